"""`log`, and the line that greets a user who is back."""

import json
import signal
import time

from claude_status.features.history import MAX_ENTRIES, History
from claude_status.features.presence import Presence
from support.played import PlayedMachine
from support.waiting import wait_equal, wait_for


def entries(server, *arguments):
    return json.loads(server.cli("log", "--json", *arguments).stdout)["entries"]


def test_it_lists_each_kind_with_its_wait_and_nothing_that_was_said(sandbox, server, screen):
    assert server.cli("log").stdout == "Nothing has happened.\n"
    agent = server.agent("api").hook("SessionStart")
    server.cli("rename", "Fix login", "--pane", agent.pane)
    for state in ("question", "error", "done"):
        agent.reach(state)
        server.settle()
    screen.press("a")
    agent.wait("idle")
    server.cli("unread", "--pane", agent.pane)
    server.agent("web").reach("running").kill()
    wait_equal(
        lambda: [e["event"] for e in entries(server)], ["asked", "failed", "finished", "died"]
    )
    sandbox.kill_tracker(signal.SIGTERM)
    *over, died = entries(server)
    assert all(entry["title"] == "Fix login" and entry["waited"] >= 0 for entry in over)
    assert died["waited"] is None
    lines = server.cli("log").stdout.splitlines()
    assert "Fix login" in lines[1]
    assert "so far" in lines[4]
    file = sandbox.state / "history.json"
    assert file.stat().st_mode & 0o777 == 0o600
    assert json.loads(file.read_text())["version"] == 1
    assert not any(said in file.read_text() for said in ("rm -rf", "All done", "rate"))


def test_a_wait_between_two_boards_is_listed():
    with PlayedMachine() as machine:
        history = History(machine.tracker, Presence(machine.tracker))
        machine.tracker.features.append(history)
        pid = machine.processes.start(["claude"], machine.tmux.open("%0"))
        for event in ("UserPromptSubmit", "PermissionRequest", "UserPromptSubmit"):
            machine.hook(pid, "claude", event, {"session_id": "one"}, pane="%0")
            machine.wait(0.001)
        machine.wait(1)
        assert [(each.event, each.waited) for each in history.since(0)] == [("asked", 0)]


def test_it_is_bounded_and_since_narrows_it(sandbox, server):
    server.settle()
    sandbox.kill_tracker(signal.SIGTERM)
    ages = [20 * 86400, *[7200] * MAX_ENTRIES, 60]
    entry = {"event": "finished", "agent": "claude", "name": "api", "waited": 1, "later": "member"}
    stored = {str(n): {**entry, "at": time.time() - age} for n, age in enumerate(ages)}
    (sandbox.state / "history.json").write_text(json.dumps({"version": 1, "entries": stored}))
    assert len(entries(server)) == MAX_ENTRIES
    assert len(entries(server, "--since", "1h")) == 1
    assert server.cli("log", "--since", "soon", check=False).returncode == 2


def test_a_file_of_a_later_version_is_set_aside(sandbox, server):
    server.settle()
    sandbox.kill_tracker(signal.SIGTERM)
    (sandbox.state / "history.json").write_text('{"version": 99, "entries": {}}')
    assert entries(server) == []
    assert (sandbox.state / "history.json.unreadable").exists()


def test_on_coming_back_one_line_says_what_happened(sandbox):
    server = sandbox.tmux("set -g @claude_away_minutes 0.05")
    screen = server.attach()
    server.settle()
    left_at = int(screen.format("#{client_activity}"))
    screen.press("d")
    wait_equal(lambda: server("list-clients"), "")
    wait_for(lambda: time.time() > left_at + 4)
    server.agent("api").reach("question")
    for name in ("one", "two"):
        server.agent(name).reach("done")
    server.settle()
    server.attach().wait_for_text("While you were away: api asked, 2 finished")
