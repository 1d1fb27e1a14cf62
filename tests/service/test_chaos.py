"""Quick, seeded versions of the benchmark's fault run."""

import os
import subprocess
import sys

import pytest

from support import faults
from support.fleet import Fleet
from support.waiting import wait_equal

needs_root = pytest.mark.skipif(
    os.geteuid() != 0 or sys.platform != "linux", reason="mounts, or acts as another user"
)


def run_with(fleet, *to_inject):
    for fault in to_inject:
        for _ in range(6):
            fleet.step()
        undo = fault(fleet)
        for _ in range(6):
            fleet.step()
        if undo:
            undo()
    fleet.step()  # the next event is what starts a tracker
    fleet.wait_until_right()
    wait_equal(lambda: len(fleet.sandbox.trackers()), 1)


def test_after_any_faults_every_badge_is_right_and_no_event_is_lost(sandbox):
    faults.prepare(sandbox)
    fleet = Fleet(sandbox.tmux(), 4, seed=1)
    run_with(fleet, *fleet.random.sample(faults.ANY_USER, len(faults.ANY_USER)))
    assert fleet.lost() == 0


@needs_root
def test_a_full_disk(sandbox):
    sandbox.root = sandbox.copy_plugin("plugin")
    unmount = faults.mount_small_disk(sandbox)
    try:
        fleet = Fleet(sandbox.tmux(), 3)
        free = faults.fill_disk(fleet)
        run_with(fleet, lambda fleet: None)
        free()
        wait_equal(lambda: os.listdir(sandbox.state / "inbox"), [])  # no slot stays taken
        run_with(fleet, faults.kill_tracker)
        sandbox.kill_tracker()
    finally:
        unmount()


@needs_root
def test_another_user_can_neither_read_nor_send(server):
    sandbox = server.sandbox
    agent = server.agent("api").reach("question")
    for folder in (sandbox.folder, *list(sandbox.state.parents)[:4]):
        folder.chmod(0o755)
    attempts = (
        'ls "$0"; cat "$0/state.json"; echo >"$0/wake"; echo >"$0/inbox/1.head"; ls "$0/control"'
    )
    as_nobody = {"user": 65534, "group": 65534, "extra_groups": [], "capture_output": True}
    tried = subprocess.run(["sh", "-c", attempts, sandbox.state], text=True, **as_nobody)
    assert (tried.stdout, tried.stderr.count("Permission denied")) == ("", 5)
    hook = [sandbox.copy_plugin("readable") / "scripts/hook", "claude", "Stop"]
    env = {**sandbox.env, **server.env, "TMUX_PANE": agent.pane, "CLAUDE_PID": str(agent.pid)}
    assert subprocess.run(hook, env=env, input=b"{}", **as_nobody).returncode == 0
    server.settle()
    assert agent.state == "question"
