"""What a release stored opens in the next, whatever fields come and go.

Each file in tests/fixtures/stored is named for the release that wrote it. We changed its paths.
"""

import json
import os
import shutil
import signal

import pytest

from claude_status.core.history import Happening
from claude_status.features import history
from claude_status.restore.record.record_file import Record
from claude_status.system import stored
from claude_status.tracker import inbox
from claude_status.tracker.agent import Agent
from claude_status.tracker.upgrades import FORMAT
from support import machine
from support.played import PlayedMachine
from support.sandbox import ROOT

FIXTURES = ROOT / "tests/fixtures/stored"
FIRST_STATE = FIXTURES / "state-1.0.0.json"


def first_agents():
    return FORMAT.read(FIRST_STATE)["agents"]


def test_the_first_releases_agents_open_whole():
    agents = [Agent.from_json(entry) for entry in first_agents()]
    assert [f"{agent.spec.name} {agent.status.state}" for agent in agents] == [
        "claude question",
        "claude error",
        "claude plan",
        "claude done",
        "claude running",
        "claude compacting",
        "claude shells",
        "claude loop",
        "codex question",
        "gemini done",
        "copilot running",
        "script done",
    ]
    assert (agents[0].status.detail, agents[1].parked) == ("rm -rf build", True)
    for old, agent in zip(json.loads(FIRST_STATE.read_text())["agents"], agents):
        new, adapter = json.loads(json.dumps(agent.to_json())), old["adapter"]
        assert agent.title == old["title"]  # a pane's title may hold a prompt, so is not rewritten
        assert all(new[name] == old[name] for name in old.keys() - {"adapter", "terminal", "title"})
        assert all(new[name] == adapter[name] for name in ("pid", "env", "now"))
        adapter["facts"]["is_still"] = adapter["facts"].pop("stalled")
        assert adapter["facts"].items() <= new["facts"].items()
        assert (new["has_hooks"], new["has_log"]) == (adapter["hooked"], adapter["logged"])
        assert sorted(new["timers"].values()) == sorted(adapter["timers"].values())
        assert all(
            new["reader"][name] == adapter[name] for name in ("session_id", "cwd", "log_path")
        )


@pytest.mark.parametrize("kind", ["claude", "codex", "copilot"])
def test_a_title_that_the_last_release_stored_still_shows(kind):
    entry = FORMAT.read(FIXTURES / "state-1.6.0.json")["agents"][0]
    agent = Agent.from_json({**entry, "kind": kind, "reader": {"title": "Fix login"}})
    with PlayedMachine() as played:
        row = played.tracker.row_of(agent)
    assert (row.title, row.title_is_private) == ("Fix login", kind != "claude")


def test_the_first_releases_terminal_and_memory_carry_over():
    old = json.loads(FIRST_STATE.read_text())
    tty = {"tty": "/dev/ttys001", "holder": "7", "holder_started": "then"}
    old["agents"][0]["terminal"] = {**tty, "TERM_PROGRAM": "iTerm.app"}
    new = FORMAT.upgrade(old)
    agent = Agent.from_json(new["agents"][0])
    assert (agent.terminal, agent.hints) == (
        ("/dev/ttys001", 7, "then"),
        {"TERM_PROGRAM": "iTerm.app"},
    )
    assert old["memory"].items() <= new["storage"].items()
    assert new["storage"]["servers"] == old["servers"]


def test_a_tracker_starts_from_the_first_releases_state(sandbox):
    (sandbox.state.with_name("local") if machine.PROCESSES else sandbox.state).mkdir(parents=True)
    shutil.copy(FIRST_STATE, sandbox.state / "state.json")
    assert sandbox.request("ping")["heard"] == json.loads(FIRST_STATE.read_text())["heard"]
    assert sandbox.log() == ""


def test_the_first_releases_inbox_opens_whole():
    reader, writer = os.pipe()
    os.set_blocking(reader, False)
    messages = inbox.Inbox(str(FIXTURES / "inbox-1.0.0"), reader).read()
    os.close(reader)
    os.close(writer)
    asked, pressed = sorted(messages, key=lambda message: message.agent)
    assert (asked.agent, asked.event) == ("claude", "PermissionRequest")
    assert (asked.root, asked.env["TMUX_PANE"]) == ("/home/user/plugin", "%5")
    assert asked.parent == int(asked.env["CLAUDE_PID"])
    assert asked.payload["tool_input"] == {"command": "make test"}
    assert (pressed.event, pressed.arguments) == ("next", ["/dev/pts/1", "$0", "%1", ""])


def test_an_older_head_goes_through_the_steps(monkeypatch):
    renaming = stored.Format((lambda fields: {**fields, "event": fields["what"]},))
    monkeypatch.setattr(inbox, "HEAD", renaming)
    assert inbox.parse(b"format=1\0agent=x\0what=Stop\0", b"", 0).event == "Stop"


def parts_of(entry):
    return [entry, entry["reader"], entry["facts"], *entry["facts"]["dialogs"]]


def test_any_member_may_be_new_to_the_reader():
    for entry in first_agents():
        expected = Agent.from_json(entry).to_json()
        for part in parts_of(entry):
            part["from_another_release"] = [1]
        assert Agent.from_json(entry).to_json() == expected


@pytest.mark.parametrize("level", range(4), ids=["agent", "reader", "facts", "dialog"])
def test_any_member_but_the_names_may_be_missing(level):
    for name in parts_of(first_agents()[0])[level].keys() - {"id", "kind", "key"}:
        entry = first_agents()[0]
        del parts_of(entry)[level][name]
        agent = Agent.from_json(entry)
        assert agent.id == entry["id"]
        holds_the_dialogs = (level, name) in [(0, "facts"), (2, "dialogs")]
        assert bool(agent.facts.dialogs) != holds_the_dialogs, name


def test_live_agents_outlast_a_state_with_other_fields(server):
    sandbox = server.sandbox
    server.agent("api").reach("question")
    before = sandbox.board()
    sandbox.kill_tracker(signal.SIGTERM)
    file = sandbox.state / "state.json"
    state = json.loads(file.read_text())
    [entry] = state["agents"]
    for part in (state, *parts_of(entry)):
        part["from_another_release"] = 1
    del state["storage"]["heard"], entry["offered"], entry["facts"]["is_still"]
    state["storage"] |= {"alerts": {entry["id"]: 1}, "iterm": [[1]], "zellij": [{}], "remote": []}
    file.write_text(json.dumps(state))
    assert sandbox.board() == before


def holds_all_of(new, old):
    """Members may have been added, at any depth."""
    if isinstance(old, dict):
        return all(holds_all_of(new[name], old[name]) for name in old)
    return json.loads(json.dumps(new)) == old


def test_the_last_releases_agents_open_whole():
    entries = FORMAT.read(FIXTURES / "state-1.6.0.json")["agents"]
    agents = [Agent.from_json(entry) for entry in entries]
    states = ["question", "error", "plan", "done", "shells", "done"]
    assert [agent.status.state for agent in agents] == states
    assert all(holds_all_of(agent.to_json(), entry) for agent, entry in zip(agents, entries))


def test_a_still_screen_that_was_stored_under_its_earlier_name_stays_one(tmp_path):
    state = json.loads((FIXTURES / "state-1.6.0.json").read_text())
    state["agents"][0]["facts"] |= {"dialogs": [], "stalled": True}
    (tmp_path / "state.json").write_text(json.dumps(state))
    agent = Agent.from_json(FORMAT.read(tmp_path / "state.json")["agents"][0])
    assert agent.status.reason == "interrupted"


def test_the_last_releases_conversations_open_whole():
    file = FIXTURES / "resume-1.6.0.json"
    entries = {key: entry._asdict() for key, entry in Record.read(str(file)).entries.items()}
    assert holds_all_of(entries, json.loads(file.read_text())["entries"])
    assert "Fix login" in [entry["given_name"] for entry in entries.values()]


def test_the_last_releases_history_opens_whole():
    entries = history.FORMAT.read(FIXTURES / "history-1.6.0.json")["entries"].values()
    happenings = [Happening(**stored.known_members(Happening, entry)) for entry in entries]
    assert [each.event for each in happenings] == ["asked", "failed", "asked", *["finished"] * 2]
    assert all(holds_all_of(each._asdict(), entry) for each, entry in zip(happenings, entries))
