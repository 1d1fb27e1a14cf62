"""watch, wait and the completions."""

import json
import shutil
import subprocess
import sys
from unittest import mock

import pytest

from claude_status import client, protocol
from claude_status.cli import following
from claude_status.core.errors import UserError
from support.waiting import wait_for


def start(server, *arguments):
    command = [server.sandbox.root / "scripts/claude-status", *arguments]
    env = {**server.sandbox.env, **server.env}
    return subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True)


def test_watch_streams_and_leaves_with_its_reader(server):
    with start(server, "watch", "--json", "--local") as watch:
        assert json.loads(watch.stdout.readline())["agents"] == []
        server.cli("set", "done", "--pane", "main:home")
        assert json.loads(watch.stdout.readline())["agents"][0]["state"] == "done"
        watch.stdout.close()
        assert watch.wait(20) == 141


def test_wait_outlasts_a_tracker_restart_but_not_its_timeout(sandbox, server):
    agent = server.agent("api").reach("running")
    done = ("wait", "--pane", agent.pane, "--state", "done", "--timeout")
    assert server.cli(*done, "0", check=False).returncode == 124
    with start(server, *done, "30") as wait:
        # Only once `wait` has seen the agent does it start its second thread.
        threads = ["ps", "-M" if sys.platform == "darwin" else "-L", "-p", str(wait.pid)]
        wait_for(lambda: len(sandbox.run(*threads).stdout.splitlines()) > 2)
        sandbox.kill_tracker()
        wait_for(sandbox.tracker_pid)
        agent.finish()
        assert (wait.stdout.read(), wait.wait()) == ("done\n", 0)


def test_wait_exit_codes(tmux, cli):
    tmux.agent("api").reach("running")
    done = ("wait", "--state", "done", "--timeout")
    assert cli(*done, "0", check=False).returncode == 124
    assert cli(*done, "nan", check=False).returncode == 2
    assert cli(*done, "9", "--pane", "%99", check=False).returncode == 1


@pytest.mark.parametrize(
    ("shell", "load"),
    [
        ("bash --norc", 'eval "$(claude-status completions bash)"'),
        ("zsh -f", 'autoload compinit; compinit -uD; eval "$(claude-status completions zsh)"'),
        ("fish -N", "claude-status completions fish | source"),
    ],
)
def test_completions(sandbox, shell, load):
    if not shutil.which(shell.split()[0]):
        pytest.skip(f"{shell} is not installed")
    # Without this folder, an interactive fish starts to read every manual page.
    (sandbox.home / ".local/share/fish/generated_completions").mkdir(parents=True)
    (sandbox.bin / "claude-status").symlink_to(sandbox.root / "scripts/claude-status")
    server = sandbox.tmux(load=False)
    pane = server.window("shell", command=shell.split())

    def type_and_see(keys, text):
        server("send-keys", "-t", pane, "-l", keys)
        capture = ("capture-pane", "-pJ", "-t", pane)
        wait_for(lambda: text in server(*capture), lambda: server(*capture))

    type_and_see(f"{load}; printf 'load%s\\n' ed\n", "loaded")
    type_and_see("claude-status wai\t--st\tque\tcomp\t", "wait --state question compacting")


def test_wait_tells_that_the_agent_exited(tmux, cli):
    agent = tmux.agent("api").reach("running")
    wait = cli("wait", "--pane", agent.pane, "--state", "done", meanwhile=[agent.kill], check=False)
    assert wait.returncode == 3


def test_wait_catches_a_state_that_the_board_skipped(tmux, cli):
    agent = tmux.agent("api").reach("running")
    burst = [lambda: agent.finish().prompt()]
    assert cli("wait", "--pane", agent.pane, "--state", "done", meanwhile=burst).stdout == "done\n"


def test_wait_next_ignores_the_state_that_it_is_in(tmux, cli):
    agent = tmux.agent("api").reach("done")
    wait = ("wait", "--next", "--pane", agent.pane, "--state", "done", "error")
    assert cli(*wait, check=False).returncode == 124
    changes = [lambda: agent.request(protocol.Park), lambda: agent.reach("error")]
    assert cli(*wait, meanwhile=changes).stdout == "error\n"


def test_wait_next_sees_the_same_state_come_again(tmux, cli):
    agent = tmux.agent("api").reach("done")
    assert cli("wait", "--next", meanwhile=[lambda: agent.prompt().finish()]).stdout == "done\n"


def test_wait_all_counts_a_turn_that_was_seen_and_drops_an_agent_that_exits(tmux, cli):
    user = tmux.attach()
    seen, slow, gone = (tmux.agent(name).reach("running") for name in ("a", "b", "c"))
    changes = [seen.finish, lambda: user.go(seen.pane), gone.kill, lambda: slow.reach("error")]
    wait = cli("wait", "--all", "--state", "done", "error", meanwhile=changes)
    assert (seen.state, sorted(wait.stdout.split())) == ("idle", ["done", "error"])


def test_wait_takes_a_state_that_set_has_cleared_for_idle(rig, tmux, cli):
    pane = tmux.window("build")
    cli("set", "running", "--pane", pane)
    clear = [lambda: rig.ask(protocol.SetState, pane=pane, state="idle")]
    assert cli("wait", "--pane", pane, "--state", "idle", meanwhile=clear).stdout == "idle\n"


def test_wait_needs_to_know_what_for(cli):
    assert cli("wait", check=False).returncode == 2
    assert cli("wait", "--all", "--pane", "%0", check=False).returncode == 2
    assert cli("wait", "--all").stdout == ""


def test_following_passes_on_a_lost_tracker_but_not_a_lost_agent(monkeypatch):
    def fail(*_):
        raise UserError("gone")

    monkeypatch.setattr(client, "ask", fail)
    monkeypatch.setattr(client, "watch", fail)
    assert following.states_since("an id", 0) == []
    with pytest.raises(UserError, match="gone"):
        list(following.boards({"agents": []}, 60))


def test_wait_for_two_panes_waits_for_both(tmux, cli):
    first, second = (tmux.agent(name).reach("running") for name in "ab")
    wait = ("wait", "--pane", first.pane, "--pane", second.pane, "--state", "done", "question")
    assert cli(*wait, meanwhile=[second.finish], check=False).returncode == 124
    changes = [second.prompt, first.ask]
    assert cli(*wait, meanwhile=changes).stdout == "question\ndone\n"
    first.prompt()
    assert cli(*wait, meanwhile=[second.finish, first.kill], check=False).returncode == 3


def test_wait_asks_for_one_board_however_many_panes(rig, tmux, cli):
    panes = [f"--pane={tmux.agent(name).reach('done').pane}" for name in "abc"]
    with mock.patch.object(rig, "ask", wraps=rig.ask) as ask:
        assert cli("wait", *panes, "--state", "done").stdout == "done\n" * 3
    assert ask.call_count == 1


def test_a_whole_title_names_one_agent(server):
    first, second = (server.agent(name).reach("done") for name in ("api", "web"))
    server.cli("rename", "Fix v1.2: login", "--pane", second.pane)
    server.cli("park", "--pane", "Fix v1.2: login")
    assert {row["pane"] for row in server.sandbox.board() if row["parked"]} == {second.pane}
    assert server.cli("park", "--pane", "Fix v1", check=False).returncode == 1
    server.cli("rename", "mai", "--pane", first.pane)  # which tmux takes for the session `main`
    server.cli("park", "--pane", "mai")
    assert all(row["parked"] for row in server.sandbox.board())
    server.cli("rename", "Fix v1.2: login", "--pane", first.pane)
    refusal = server.cli("park", "--pane", "Fix v1.2: login", check=False)
    assert "2 agents have that title" in refusal.stderr
