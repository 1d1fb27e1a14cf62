"""A lost state.json, and a disk that is full for a while."""

import errno
import json
import os
import signal
from unittest import mock

from claude_status.features.history import History
from claude_status.features.presence import Presence
from claude_status.system import paths
from support.played import PlayedMachine
from support.waiting import wait_equal, wait_for


def recorded(sandbox):
    files = sandbox.state.glob("resume/*.json")
    return [entry for file in files for entry in json.loads(file.read_text())["entries"].values()]


def lose_state(sandbox, content=""):
    sandbox.board()
    sandbox.kill_tracker(signal.SIGTERM)
    (sandbox.state / "state.json").write_text(content)


def test_running_agents_are_found_again_and_none_waits_to_be_restored(sandbox, server):
    done = server.agent("done", status_file=True).reach("done")
    server.agent("asks", status_file=True).reach("question")
    server.cli("rename", "Fix login", "--pane", done.pane)
    server.cli("park", "--pane", done.pane)

    def board():
        names = ("id", "pane", "session_id", "state", "title", "parked")
        return [[row[name] for name in names] for row in sandbox.board()]

    before = board()
    lose_state(sandbox, '{"version": 2, "agents": []}')  # the next test has an empty file
    assert "restore" not in sandbox.cli("list").stdout  # outside tmux, so nothing names the server
    wait_equal(board, before)
    assert [entry["cut_at"] for entry in recorded(sandbox)] == [0, 0]


def test_one_that_had_left_its_bypass_does_not_get_it_back(desk):
    sandbox = desk.server.sandbox
    desk.start(command="claude --dangerously-skip-permissions", then=("mode plan", "prompt"))
    wait_for(lambda: any("plan" in entry["flags"] for entry in recorded(sandbox)))
    lose_state(sandbox)
    desk.server.settle()
    sandbox.kill_tracker(signal.SIGTERM)
    [entry] = recorded(sandbox)
    assert not entry["cut_at"]
    assert "plan" in entry["flags"] or entry["missing"]


def test_the_log_and_the_state_are_written_once_there_is_room():
    with PlayedMachine() as machine:
        os.makedirs(paths.state())
        history = History(machine.tracker, Presence(machine.tracker))
        machine.tracker.features.append(history)
        pid = machine.processes.start(["claude"], machine.tmux.open("%0"))
        full = OSError(errno.ENOSPC, "No space left on device")
        with mock.patch("claude_status.system.files.os.replace", side_effect=full):
            machine.hook(pid, "claude", "PermissionRequest", {"session_id": "one"}, "%0")
            machine.wait(60)
            assert history.is_busy()
            assert machine.tracker.store.is_failing
        machine.wait(3)
        [entry] = history._read().values()
        assert (entry.event, history.is_busy()) == ("asked", False)
        assert len(json.loads((machine.home / "state.json").read_text())["agents"]) == 1
