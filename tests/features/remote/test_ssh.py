"""Two machines, with a real ssh and sshd between them."""

import json
import shutil
import subprocess

import pytest

from support.waiting import wait_equal, wait_for


@pytest.fixture
def box(machine):
    return machine()


@pytest.fixture
def far(box, server, hosts):
    """A tmux server on a host that `server` follows."""
    far = box.sandbox.tmux()
    far.settle()
    server("set", "-g", "@claude_hosts", "box")
    hosts({"box": ""})
    return far


def wait_rows(sandbox, *expected, fields=("host", "window", "state")):
    wait_equal(lambda: [tuple(map(row.get, fields)) for row in sandbox.board()], list(expected))


def windows(server):
    return server("list-windows", "-F", "#{window_name}").split()


def wait_viewing(far, *panes):
    wait_equal(lambda: far("list-clients", "-F", "#{pane_id}").split(), list(panes))


def test_its_agents_join_the_list_and_the_summary(sandbox, server, far):
    server.agent("here").reach("done")
    far.agent("api").reach("question")
    wait_rows(sandbox, ("box", "api", "question"), (None, "here", "done"))
    assert "box main:1 api" in sandbox.cli("list").stdout
    assert server.format("#{E:@claude_summary_fmt}") == "❓1 ✅1 "
    assert server.state("here") == "done"  # the two panes have the same id


def test_a_host_that_drops_is_unreachable_and_comes_back(sandbox, server, box, far, hosts):
    server("set", "-g", "@claude_notify_command", "cat >>events")
    events = sandbox.home / "events"
    far.agent("api").reach("question")
    wait_for(events.exists)
    box.stop()
    hosts(containing="refused")
    assert sandbox.board() == []
    assert "box is unreachable: ssh: connect" in sandbox.cli("list").stdout
    box.start()
    wait_rows(sandbox, ("box", "api", "question"))
    far.agent("web").reach("done")
    wait_for(lambda: events.read_text().count("\n") == 2)
    bodies = [json.loads(line)["body"] for line in events.read_text().splitlines()]
    assert bodies == ["box main:1 api: rm -rf build", "box main:2 web: All done."]


def test_removing_a_host_ends_its_ssh(server, box, far, hosts):
    server("set", "-gu", "@claude_hosts")
    hosts({})
    wait_equal(box.descendants, {})


def test_ssh_does_not_outlive_a_killed_tracker(sandbox, box, far):
    assert box.descendants()
    sandbox.kill_tracker()
    wait_equal(box.descendants, {})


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


def test_next_opens_one_window_and_reuses_it(sandbox, server, screen, far):
    far("new-session", "-d", "-s", "other")
    server("new-session", "-d", "-s", "twin", "-t", "main")
    other_client = server.attach("twin")
    first = far.agent("api").reach("question")
    second = far.agent(beside=far.window("web", session="other")).reach("done")
    wait_rows(sandbox, ("box", "api", "question"), ("box", "web", "done"))
    screen.press("a")
    wait_viewing(far, first.pane)
    screen.wait_for_text(r"1:api.*\n.*1:box")
    screen.press("a")
    wait_viewing(far, second.pane)
    wait_rows(sandbox, ("box", "api", "question"), ("box", "web", "idle"))
    assert windows(server) == ["home", "box"]
    assert other_client.pane == "%0"


def test_last_toggles_between_machines(sandbox, server, screen, far):
    here = server.agent("here").reach("running")
    there = far.agent("api").reach("question")
    wait_rows(sandbox, ("box", "api", "question"), (None, "here", "running"))
    screen.press("1")
    screen.press("a")
    wait_viewing(far, there.pane)
    window = server.format("#{pane_id}", "box")
    screen.wait_for_pane(window)
    screen.press("Tab")
    screen.wait_for_pane(here.pane)
    screen.press("Tab")
    screen.wait_for_pane(window)


def test_a_window_that_the_user_has_taken_over_is_not_killed(sandbox, server, screen, far):
    agent = far.agent("api").reach("question")
    wait_rows(sandbox, ("box", "api", "question"))
    screen.press("a")
    wait_viewing(far, agent.pane)
    server("respawn-pane", "-k", "-t", "box", "cat")
    wait_viewing(far)
    screen.press("a")
    wait_viewing(far, agent.pane)
    assert windows(server) == ["home", "box", "box"]


def test_park_and_unread_reach_the_other_machine(sandbox, server, screen, box, far):
    agent = far.agent("api").reach("question")
    wait_rows(sandbox, ("box", "api", "question"))
    screen.press("a")
    wait_viewing(far, agent.pane)
    server.cli("park", "--pane", "main:box")
    wait_rows(sandbox, (True, False), fields=("parked", "queued"))
    assert box.sandbox.board()[0]["parked"]
    server.cli("unread", "--pane", "main:box")
    wait_rows(sandbox, (False, True), fields=("parked", "queued"))


def test_a_turn_with_background_work_comes_up_once(sandbox, screen, far):
    far.agent("api").reach("shells")
    wait_rows(sandbox, ("shells", True), fields=("state", "queued"))
    screen.press("a")
    wait_rows(sandbox, ("shells", False), fields=("state", "queued"))


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish", "tcsh"])
def test_any_login_shell_finds_the_tpm_clone(server, machine, hosts, shell):
    if not shutil.which(shell):
        pytest.skip(f"needs {shell}")
    machine(shell=shutil.which(shell)).install()
    server("set", "-g", "@claude_hosts", "box")
    hosts({"box": ""})


def test_a_host_without_us_and_names_that_are_not_hosts(server, box, hosts):
    server("set", "-g", "@claude_hosts", "box -V a;b")
    refused = dict.fromkeys(["-V", "a;b"], "not a host name")
    hosts({"box": "claude-status is not installed there", **refused})


def test_the_key_comes_from_tmuxs_agent_and_nothing_prompts(sandbox, server, machine, hosts):
    box = machine(key=False)
    box.install()
    server("set", "-g", "@claude_hosts", "box")
    hosts(containing="Permission denied")
    socket = sandbox.folder / "ssh-agent"
    with subprocess.Popen(["ssh-agent", "-Da", socket], stdout=subprocess.DEVNULL) as agent:
        try:
            wait_for(socket.exists)
            sandbox.run("ssh-add", box.folder / "user", env={"SSH_AUTH_SOCK": str(socket)})
            server("set-environment", "-t", "main", "SSH_AUTH_SOCK", socket)
            hosts({"box": ""})
        finally:
            agent.terminate()


@pytest.mark.parametrize(
    ("script", "detail"),
    [
        ("cat /dev/zero", "more than 2 MiB"),
        ("""echo '{"version": 2}'; sleep 60""", "another format"),
        ("""echo '{"version": 1, "agents": []}'; sleep 1; yes""", "not a board"),
    ],
)
def test_a_host_that_sends_rubbish_is_dropped(server, box, hosts, script, detail):
    box.sandbox.program("claude-status", script)
    server("set", "-g", "@claude_hosts", "box")
    hosts(containing=detail)
    server.agent("here").reach("question")


def test_a_flood_of_boards_leaves_the_tracker_working(server, box, hosts):
    box.sandbox.program("claude-status", """yes >&2 & yes '{"version": 1, "agents": []}'""")
    server("set", "-g", "@claude_hosts", "box")
    hosts({"box": ""})
    server.agent("here").reach("question")
