"""Whatever is wrong, the hook drains stdin, says nothing and exits 0."""

import json
import os
import shutil
import signal
import subprocess

import pytest

from support.sandbox import ROOT
from support.waiting import DEADLINE, wait_for

PLUGIN_HOOKS = json.loads((ROOT / "hooks.json").read_text())["hooks"]
# Those that are /bin/sh somewhere. A Mac has no busybox, and .ci/run installs all three.
SHELLS = [["sh"], ["dash"], ["bash", "--posix"], ["busybox", "sh"]]
SHELLS = [shell for shell in SHELLS if shutil.which(shell[0])]


def fire(sandbox, payload=b"{}", event="Stop", shell=("sh",), **env):
    """As Claude does. Writing the payload fails unless the hook reads all of it."""
    command = PLUGIN_HOOKS[event][0]["hooks"][0]["command"]
    hook = subprocess.Popen(
        [shutil.which(shell[0], path=sandbox.env["PATH"]), *shell[1:], "-c", command],
        env={**sandbox.env, "CLAUDE_PLUGIN_ROOT": str(sandbox.root), **env},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    with hook:
        hook.stdin.write(payload)
        hook.stdin.close()
        try:
            assert (hook.wait(DEADLINE), hook.stdout.read()) == (0, b"")
        finally:
            hook.kill()


@pytest.mark.parametrize("shell", SHELLS, ids=" ".join)
@pytest.mark.parametrize(
    "env",
    [
        {},
        {"HOME": "/nowhere"},
        {"HOME": "/dev/null"},
        {"PATH": ""},
        {"TMUX": "/nowhere,1,0", "TMUX_PANE": "%0"},
        {"TMUX": ",,,", "TMUX_PANE": "-t", "CLAUDE_PID": "²"},
        {"CLAUDE_PLUGIN_ROOT": "/deleted"},
        {"CLAUDE_STATUS_DISABLE": "1"},
    ],
    ids=str,
)
def test_a_broken_environment(sandbox, env, shell):
    fire(sandbox, b"\xff\0garbage" * 20_000, shell=shell, **env)
    assert not [agent for agent in sandbox.board() if agent["pane"]]


@pytest.mark.parametrize("shell", SHELLS, ids=" ".join)
def test_each_shell_delivers_the_event(server, shell):
    agent = server.agent("api").reach("running")
    env = {**server.env, "TMUX_PANE": agent.pane, "CLAUDE_PID": str(agent.pid)}
    fire(server.sandbox, b'{"last_assistant_message": "Ready."}', shell=shell, **env)
    agent.wait("done")
    assert server.sandbox.board()[0]["detail"] == "Ready."


def test_the_hook_avoids_what_hangs_the_bash_of_macos():
    """For the machines that have no bash 3.2 to run it under."""
    lines = (ROOT / "scripts/hook").read_text().splitlines()
    assert not [line for line in lines if "command exec" in line.partition("#")[0]]


def test_disabled_it_leaves_no_trace(sandbox):
    fire(sandbox, CLAUDE_STATUS_DISABLE="1")
    assert list(sandbox.home.iterdir()) == []


def test_ten_megabytes_still_say_what_they_begin_with(server):
    agent = server.agent("api").reach("running")
    payload = {"tool_name": "Write", "tool_input": {"content": "x" * 10_000_000}}
    env = {**server.env, "TMUX_PANE": agent.pane, "CLAUDE_PID": str(agent.pid)}
    fire(server.sandbox, json.dumps(payload).encode(), "PermissionRequest", **env)
    agent.wait("question")
    assert server.sandbox.board()[0]["detail"] == "Write"


def test_a_closed_pane_paints_no_other(server):
    closed = server.window("gone")
    server("kill-pane", "-t", closed)
    fire(server.sandbox, TMUX_PANE=closed, **server.env)
    server.settle()
    assert (server.state("home"), server.sandbox.board()) == ("idle", [])


def test_with_no_python_nothing_private_is_left(sandbox):
    sandbox.root = sandbox.copy_plugin("plugin")
    command = sandbox.root / "scripts/claude-status"
    command.write_text(command.read_text().replace("python3", "no-python"))
    fire(sandbox, b'{"prompt": "secret"}')
    wait_for(lambda: not list((sandbox.state / "inbox").iterdir()))
    assert "Python 3.9" in sandbox.cli("list", check=False).stderr


def test_an_inbox_that_nobody_reads_stays_bounded_and_keeps_the_newest(server):
    sandbox = server.sandbox
    agent = server.agent("api").reach("running")
    os.kill(sandbox.tracker_pid(), signal.SIGSTOP)
    hook = f"'{sandbox.root}/scripts/hook' claude PostToolUse </dev/null"
    for _ in range(24):  # in parts, because each call has a deadline
        agent.shell(f"n=0; while [ $((n += 1)) -le 50 ]; do {hook}; done")
    agent.hook("Stop", last_assistant_message="x" * 3_000_000)
    sizes = [file.stat().st_size for file in (sandbox.state / "inbox").iterdir()]
    assert len(sizes) <= 2 * 1024
    assert max(sizes) <= 2 << 20
    os.kill(sandbox.tracker_pid(), signal.SIGCONT)
    agent.wait("done")


def test_running_agents_outlive_an_update_that_deletes_their_plugin_folder(server):
    agent = server.agent("api").reach("running")
    agent.hook("Stop", root="/deleted").wait("done")


def test_our_files_are_the_owners_alone_and_payloads_do_not_stay(server):
    sandbox = server.sandbox
    agent = server.agent("api").hook("UserPromptSubmit", prompt="a secret prompt")
    agent.hook("PostToolUse", tool_response="secret output").wait("running")
    wait_for(lambda: not list((sandbox.state / "inbox").iterdir()))
    sandbox.kill_tracker(signal.SIGTERM)
    for path in [sandbox.state, *sandbox.state.rglob("*")]:
        assert path.stat().st_mode & 0o077 == 0, path
        assert not path.is_file() or b"secret" not in path.read_bytes(), path
