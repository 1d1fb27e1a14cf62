"""Two machines, with a real ssh and sshd between them. test_hosts.py has the rules."""

import shutil
import subprocess

import pytest

from claude_status.system import ssh
from support.drawing_claude import DrawingClaude
from support.waiting import wait_equal, wait_for


def wait_rows(sandbox, *expected, fields=("host", "window", "state")):
    wait_equal(lambda: [tuple(map(row.get, fields)) for row in sandbox.board()], list(expected))


def wait_viewing(far, *panes):
    wait_equal(lambda: far("list-clients", "-F", "#{pane_id}").split(), list(panes))


def test_its_agents_are_listed_opened_and_parked_until_it_drops(sandbox, server, screen, box, far):
    far("new-session", "-d", "-s", "other")
    first = far.agent("api").reach("question")
    second = far.agent(beside=far.window("web", session="other")).reach("done")
    wait_rows(sandbox, ("box", "api", "question"), ("box", "web", "done"))
    assert "box main:1 api" in sandbox.cli("list").stdout
    assert server.format("#{E:@claude_summary_fmt}") == "❓1 ✅1 "
    screen.press("a")
    wait_viewing(far, first.pane)
    screen.wait_for_pane(server.format("#{pane_id}", "box"))
    server.cli("park", "--pane", "main:box")
    wait_rows(sandbox, ("web", False), ("api", True), fields=("window", "parked"))
    screen.press("a")
    wait_viewing(far, second.pane)
    second.wait("idle")
    assert server("list-windows", "-F", "#{window_name}").split() == ["home", "box"]
    box.stop()
    wait_rows(sandbox)
    assert "box is unreachable: " in sandbox.cli("list").stdout


def test_a_prompt_is_queued_there_and_reported_here_when_its_agent_exits(sandbox, box, far):
    claude = DrawingClaude.start(far).work()
    wait_rows(sandbox, ("box", "api", "running"))
    for text in ("first\nof two", "second"):
        sandbox.cli("send", "--queue", "--pane", f"box/{claude.row.id}", text)
    claude.finish()
    wait_equal(claude.received, [{"prompt": "first\nof two"}])
    wait_rows(sandbox, ("running", 1), fields=("state", "follow_ups"))
    far("kill-pane", "-t", claude.pane)
    wait_rows(sandbox, ("undelivered", ["second"]), fields=("reason", "undelivered"))
    assert (
        sandbox.cli("send", "--withdraw", "--pane", sandbox.board()[0]["id"]).stdout == "second\n"
    )
    wait_rows(sandbox)


def test_two_hosts_that_name_each_other(sandbox, server, machine, box, far):
    machine("desk", inside=sandbox, known_to=box.sandbox)
    far("set", "-g", "@claude_hosts", "desk")
    server.agent("here").reach("done")
    far.agent("there").reach("question")
    wait_rows(box.sandbox, (None, "there", "question"), ("desk", "here", "done"))
    wait_rows(sandbox, ("box", "there", "question"), (None, "here", "done"))
    for side in (sandbox, box.sandbox):
        (side.home / ".config/claude-status").mkdir(parents=True)
        (side.home / ".config/claude-status/config").write_text("@claude_hosts desk box")
    server.kill()
    far.kill()
    wait_for(lambda: not sandbox.tracker_pid() and not box.sandbox.tracker_pid())


def test_an_ssh_with_tmuxs_key_floods_us_harmlessly_and_ends_with_the_tracker(
    sandbox, server, machine, hosts
):
    box = machine(key=False)
    box.sandbox.program("claude-status", """yes >&2 & exec yes '{"version": 1, "agents": []}'""")
    server("set", "-g", "@claude_hosts", "box")
    hosts(containing="Permission denied")  # and nothing has prompted
    socket = sandbox.folder / "ssh-agent"
    with subprocess.Popen(["ssh-agent", "-Da", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_for(socket.exists)
            sandbox.run("ssh-add", box.folder / "user", env={"SSH_AUTH_SOCK": str(socket)})
            server("set-environment", "-t", "main", "SSH_AUTH_SOCK", socket)
            hosts({"box": ""})
        finally:
            agent.terminate()
    server.agent("here").reach("question")
    assert box.descendants()
    sandbox.kill_tracker()
    wait_equal(box.descendants, {})


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "tcsh"])
def test_any_login_shell_finds_the_tpm_clone(sandbox, shell):
    """sshd hands the last argument of ssh to the user's shell."""
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")

    def on_the_host(argv):
        return sandbox.run(shutil.which(shell), "-c", argv[-1])

    assert on_the_host(ssh.watch("box")).returncode == ssh.NOT_INSTALLED
    scripts = sandbox.home / ".tmux/plugins/tmux-claude-status/scripts"
    scripts.mkdir(parents=True)
    sandbox.program("claude-status", 'echo "$*"').rename(scripts / "claude-status")
    assert on_the_host(ssh.open_terminal("box", mosh=False)).stdout == "attach\n"
    line = [shutil.which(shell), "-c", ssh.watch("box")[-1]]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}  # a closed stdin ends the watch
    with subprocess.Popen(line, env=sandbox.env, **pipes) as watch:
        assert watch.stdout.readline() == b"watch --json --local\n"
