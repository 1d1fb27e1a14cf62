"""watch, wait and the completions."""

import json
import os
import shutil
import signal
import subprocess
import sys

import pytest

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


def test_wait_outlasts_a_tracker_restart(sandbox, server):
    agent = server.agent("api").reach("running")
    with waiting(server, agent, "done") as wait:
        sandbox.kill_tracker()
        wait_for(sandbox.tracker_pid)
        agent.finish()
        assert (wait.stdout.read(), wait.wait()) == ("done\n", 0)


def test_wait_exit_codes(server):
    server.agent("api").reach("running")
    done = ("wait", "--state", "done", "--timeout")
    assert server.cli(*done, "0", check=False).returncode == 124
    assert server.cli(*done, "nan", check=False).returncode == 2
    assert server.cli(*done, "9", "--pane", "%99", check=False).returncode == 1


@pytest.mark.parametrize(
    ("shell", "load"),
    [
        ("bash --norc", 'eval "$(claude-status completions bash)"'),
        ("zsh -f", 'autoload compinit; compinit -u; eval "$(claude-status completions zsh)"'),
        ("fish -N", "claude-status completions fish | source"),
    ],
)
def test_completions(sandbox, shell, load):
    if not shutil.which(shell.split()[0]):
        pytest.skip(f"{shell} is not installed")
    (sandbox.bin / "claude-status").symlink_to(sandbox.root / "scripts/claude-status")
    server = sandbox.tmux(load=False)
    pane = server.window("shell", command=shell.split())

    def type_and_see(keys, text):
        server("send-keys", "-t", pane, "-l", keys)
        capture = ("capture-pane", "-pJ", "-t", pane)
        wait_for(lambda: text in server(*capture), lambda: server(*capture))

    type_and_see(f"{load}; printf 'load%s\\n' ed\n", "loaded")
    type_and_see("claude-status wai\t--st\tque\tcomp\t", "wait --state question compacting")


def waiting(server, agent, *states):
    return following(server, "--pane", agent.pane, "--state", *states)


def following(server, *arguments):
    """A `wait` that has seen the agent: only then does it start its second thread."""
    wait = start(server, "wait", "--timeout", "30", *arguments)
    threads = ["ps", "-M" if sys.platform == "darwin" else "-L", "-p", str(wait.pid)]
    wait_for(lambda: len(server.sandbox.run(*threads).stdout.splitlines()) > 2)
    return wait


def test_wait_tells_that_the_agent_exited(server):
    agent = server.agent("api").reach("running")
    with waiting(server, agent, "done") as wait:
        agent.kill()
        assert wait.wait() == 3


def test_wait_catches_a_state_that_the_board_skipped(sandbox, server):
    agent = server.agent("api").reach("running")
    with waiting(server, agent, "done") as wait:
        os.kill(sandbox.tracker_pid(), signal.SIGSTOP)
        agent.finish().prompt()
        os.kill(sandbox.tracker_pid(), signal.SIGCONT)
        assert (wait.stdout.read(), wait.wait()) == ("done\n", 0)


def test_wait_next_ignores_the_state_that_it_is_in(sandbox, server):
    agent = server.agent("api").reach("done")
    arguments = ("--next", "--pane", agent.pane, "--state", "done", "error")
    assert server.cli("wait", *arguments, "--timeout", "0", check=False).returncode == 124
    with following(server, *arguments) as wait:
        server.cli("park", "--pane", agent.pane)
        agent.reach("error")
        assert (wait.stdout.read(), wait.wait()) == ("error\n", 0)


def test_wait_next_sees_the_same_state_come_again(sandbox, server):
    agent = server.agent("api").reach("done")
    with following(server, "--next") as wait:
        os.kill(sandbox.tracker_pid(), signal.SIGSTOP)
        agent.prompt().finish()
        os.kill(sandbox.tracker_pid(), signal.SIGCONT)
        assert (wait.stdout.read(), wait.wait()) == ("done\n", 0)


def test_wait_all_counts_a_turn_that_was_seen_and_drops_an_agent_that_exits(server):
    seen, slow, gone = (server.agent(name).reach("running") for name in ("a", "b", "c"))
    with following(server, "--all", "--state", "done", "error") as wait:
        seen.finish().wait("done")
        server("select-window", "-t", seen.pane)
        seen.wait("idle")
        gone.kill()
        slow.reach("error")
        assert (sorted(wait.stdout.read().split()), wait.wait()) == (["done", "error"], 0)


def test_wait_needs_to_know_what_for(server):
    assert server.cli("wait", check=False).returncode == 2
    assert server.cli("wait", "--all", "--pane", "%0", check=False).returncode == 2
    assert server.cli("wait", "--all").stdout == ""
