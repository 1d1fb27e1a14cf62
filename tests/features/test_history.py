"""`log`, and the line that greets a user who is back."""

import json
from pathlib import Path

import pytest

from claude_status import protocol
from claude_status.features.history import MAX_ENTRIES
from claude_status.system import paths


@pytest.fixture
def file(rig):
    return Path(paths.state("history.json"))


def entries(rig, since=0.0):
    return rig.ask(protocol.ListLog, since=since)["entries"]


def test_it_lists_each_kind_with_its_wait_and_nothing_that_was_said(rig, tmux, file):
    client, agent = tmux.attach(), tmux.agent("api").hook("SessionStart")
    agent.request(protocol.Rename, text="Fix login")
    for state in ("question", "error", "done"):
        agent.reach(state)
        rig.wait(2)
    client.press("next")
    agent.request(protocol.MarkUnread)
    tmux.agent("web").reach("running").kill()
    rig.restart_tracker(closing=True)
    *over, died = entries(rig)
    assert [entry["event"] for entry in [*over, died]] == ["asked", "failed", "finished", "died"]
    assert {(entry["title"], round(entry["waited"])) for entry in over} == {("Fix login", 2)}
    assert died["waited"] is None
    assert file.stat().st_mode & 0o777 == 0o600
    assert json.loads(file.read_text())["version"] == 1
    assert not any(said in file.read_text() for said in ("rm -rf", "All done", "rate"))


def test_a_wait_between_two_boards_is_listed(rig, tmux):
    agent = tmux.agent("api")
    for event in ("UserPromptSubmit", "PermissionRequest", "UserPromptSubmit"):
        rig.hook(agent.pid, "claude", event, {"session_id": "one"}, agent.pane)
        rig.wait(0.001)
    rig.wait(1)
    assert [(entry["event"], entry["waited"]) for entry in entries(rig)] == [("asked", 0)]


def test_it_is_bounded_and_since_narrows_it(rig, file):
    ages = [20 * 86400, *[7200] * MAX_ENTRIES, 60]
    entry = {"event": "finished", "agent": "claude", "name": "api", "waited": 1, "later": "member"}
    stored = {str(n): {**entry, "at": rig.now - age} for n, age in enumerate(ages)}
    file.write_text(json.dumps({"version": 1, "entries": stored}))
    rig.restart_tracker()
    assert len(entries(rig)) == MAX_ENTRIES
    assert len(entries(rig, since=rig.now - 3600)) == 1


def test_a_file_of_a_later_version_is_set_aside(rig, file):
    file.write_text('{"version": 99, "entries": {}}')
    rig.restart_tracker()
    assert entries(rig) == []
    assert file.with_suffix(".json.unreadable").exists()


def test_on_coming_back_one_line_says_what_happened(rig, tmux):
    tmux.set("@claude_away_minutes", "0.1")
    tmux.attach().detach()
    rig.wait(10)
    for name, state in (("api", "question"), ("one", "done"), ("two", "done")):
        tmux.agent(name).reach(state)
    rig.wait(5)
    assert tmux.attach().messages == ["While you were away: api asked, 2 finished"]


def test_the_log_command(server):
    assert server.cli("log").stdout == "Nothing has happened.\n"
    agent = server.agent("api").reach("question")
    server.cli("rename", "Fix login", "--pane", agent.pane)
    agent.reach("done")
    _, over, still_open = server.cli("log").stdout.splitlines()
    assert "Fix login" in over and "so far" in still_open
    listed = json.loads(server.cli("log", "--json", "--since", "1h").stdout)["entries"]
    assert [entry["event"] for entry in listed] == ["asked", "finished"]
    assert server.cli("log", "--since", "soon", check=False).returncode == 2
