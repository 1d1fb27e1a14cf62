"""Whatever is wrong, the hook drains stdin, says nothing and exits 0."""

import itertools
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
BROKEN = [
    {},
    {"HOME": "/nowhere"},
    {"HOME": "/dev/null"},
    {"PATH": ""},
    {"TMUX": "/nowhere,1,0", "TMUX_PANE": "%0"},
    {"TMUX": ",,,", "TMUX_PANE": "-t", "CLAUDE_PID": "²"},
    {"CLAUDE_PLUGIN_ROOT": "/deleted"},
    {"CLAUDE_STATUS_DISABLE": "1"},
]
GARBAGE = b"\xff\0garbage" * 20_000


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


def use_scripts_only(sandbox, change):
    """A plugin with no Python files, whose scripts/claude-status has been through `change`."""
    shutil.copytree(sandbox.root / "scripts", sandbox.folder / "plugin/scripts")
    sandbox.root = sandbox.folder / "plugin"
    command = sandbox.root / "scripts/claude-status"
    command.write_text(change(command.read_text()))


@pytest.mark.parametrize("shell", SHELLS, ids=" ".join)
def test_a_broken_environment_on_the_first_run(sandbox, shell):
    use_scripts_only(sandbox, lambda text: "#!/bin/sh\n")
    for env in BROKEN:
        fire(sandbox, GARBAGE, shell=shell, **env)
        shutil.rmtree(sandbox.home / ".local", ignore_errors=True)


def test_a_broken_environment_paints_no_pane(sandbox):
    for shell, env in itertools.product(SHELLS, BROKEN):
        fire(sandbox, GARBAGE, shell=shell, **env)
        assert not [agent for agent in sandbox.board() if agent["pane"]], (shell, env)


def variables_of(agent):
    return {**agent.server.env, "TMUX_PANE": agent.pane, "CLAUDE_PID": str(agent.pid)}


def test_the_event_arrives_from_any_shell_at_any_size_and_from_a_deleted_plugin(server):
    agent = server.agent("api")
    for shell in SHELLS:
        agent.reach("running")
        payload = json.dumps({"last_assistant_message": shell[0]}).encode()
        fire(server.sandbox, payload, shell=shell, **variables_of(agent))
        agent.wait("done")
        assert server.sandbox.board()[0]["detail"] == shell[0]

    agent.reach("running")
    huge = {"tool_name": "Write", "tool_input": {"content": "x" * 10_000_000}}
    fire(server.sandbox, json.dumps(huge).encode(), "PermissionRequest", **variables_of(agent))
    agent.wait("question")
    assert server.sandbox.board()[0]["detail"] == "Write"

    agent.hook("Stop", root="/deleted").wait("done")  # an update has removed the agent's copy


def test_the_hook_avoids_what_hangs_the_bash_of_macos():
    """For the machines that have no bash 3.2 to run it under."""
    lines = (ROOT / "scripts/hook").read_text().splitlines()
    assert not [line for line in lines if "command exec" in line.partition("#")[0]]


def test_disabled_it_leaves_no_trace(sandbox):
    fire(sandbox, CLAUDE_STATUS_DISABLE="1")
    assert list(sandbox.home.iterdir()) == []


def test_a_closed_pane_paints_no_other(machine):
    machine.hook(machine.processes.start(["sh"]), "claude", "Stop", {}, "%7")
    machine.wait(2)
    assert machine.board() == []


def test_with_no_python_nothing_private_is_left(sandbox):
    use_scripts_only(sandbox, lambda text: text.replace("python3", "no-python"))
    fire(sandbox, b'{"prompt": "secret"}')
    wait_for(lambda: not list((sandbox.state / "inbox").iterdir()))
    assert "Python 3.9" in sandbox.cli("list", check=False).stderr


def test_an_inbox_that_nobody_reads_stays_bounded_and_keeps_the_newest(server):
    sandbox = server.sandbox
    agent = server.agent("api").reach("running")
    os.kill(sandbox.tracker_pid(), signal.SIGSTOP)
    for slot in range(1024):  # as that many hooks would leave it
        (sandbox.state / f"inbox/{slot}.body").write_text("{}")
        (sandbox.state / f"inbox/{slot}.head").write_text("format=1\0agent=unknown\0end\0")
    hook = f"'{sandbox.root}/scripts/hook' claude PostToolUse </dev/null"
    agent.shell(f"n=0; while [ $((n += 1)) -le 10 ]; do {hook}; done")
    agent.hook("Stop", last_assistant_message="x" * 3_000_000)
    sizes = [file.stat().st_size for file in (sandbox.state / "inbox").iterdir()]
    assert len(sizes) <= 2 * 1024
    assert max(sizes) <= 2 << 20
    os.kill(sandbox.tracker_pid(), signal.SIGCONT)
    agent.wait("done")


def test_our_files_are_the_owners_alone_and_payloads_do_not_stay(server):
    sandbox = server.sandbox
    agent = server.agent("api").hook("UserPromptSubmit", prompt="a secret prompt")
    agent.hook("PostToolUse", tool_response="secret output").wait("running")
    wait_for(lambda: not list((sandbox.state / "inbox").iterdir()))
    sandbox.kill_tracker(signal.SIGTERM)
    for path in [sandbox.state, *sandbox.state.rglob("*")]:
        assert path.stat().st_mode & 0o077 == 0, path
        assert not path.is_file() or b"secret" not in path.read_bytes(), path
