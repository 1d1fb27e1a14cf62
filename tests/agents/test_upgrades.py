"""An agent that the first release was following in mid-turn is followed on."""

import json

import pytest

from claude_status.agents.reader import Reader
from claude_status.agents.upgrades import from_version_1
from claude_status.core import events as ev
from claude_status.system.stored import known_members
from support.readers import Agent

NOW = 1_000_000.0


def upgraded(name, events, fields, timers=()):
    """Each of the timers is due in a second."""
    agent = Agent(name, has_log=True)
    agent.has_hooks = True
    agent.apply(events)
    old = {"hooked": True, "session_id": "id", **fields}
    old["timers"] = dict.fromkeys(timers, NOW + 1)
    new, kind = json.loads(json.dumps(from_version_1(name, old))), type(agent.reader)
    agent.timers, agent.reader = new["timers"], kind(agent, **known_members(kind, new))
    assert agent.reader.session_id == "id"
    return agent


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({"stop_at": NOW, "at_dialog": False}, "done"),
        ({"stop_at": 0.0, "summarised": True}, "error"),
        ({"stop_at": 0.0, "at_dialog": True, "crons": [[0, True]]}, "loop"),
        ({"stop_at": 0.0, "at_dialog": False, "crons": [[0, True]]}, "idle"),
    ],
)
def test_claudes_flags_become_its_phase(fields, state):
    events = [ev.Working(), ev.CompactionStarted(), ev.Scheduled("crons" in fields)]
    agent = upgraded("claude", events, {"status": "busy", "prompt": [], **fields})
    agent.status_file("idle")
    assert agent.wait(1) == state


def test_claude_keeps_its_prompt():
    reader = upgraded("claude", [], {"prompt": ["turn", "123"], "queued": True}).reader
    assert (reader.prompt_id, reader.prompt_digest) == ("turn", "123")
    assert reader.has_queued_prompt


@pytest.mark.parametrize(
    ("name", "event", "fields", "timer", "state"),
    [
        ("claude", ev.TaskStarted("subagent:1"), {}, "subagent:1", "idle"),
        ("codex", ev.TaskStarted("subagent:1"), {}, "subagent:1", "idle"),
        ("opencode", ev.TaskStarted("ses_1"), {}, "ses_1", "idle"),
        ("copilot", ev.TaskStarted("1"), {"waits": False}, "title", "idle"),
        ("copilot", ev.CompactionStarted(), {}, "compacted", "done"),
        ("pi", ev.CompactionStarted(), {}, "compacted", "idle"),
        ("gemini", ev.CompactionStarted(), {}, "compressed", "done"),
        ("gemini", ev.Working(), {"last_words": "Done."}, "stop", "done"),
        (
            "gemini",
            ev.Working(),
            {"look": "rests", "look_at": NOW, "lively": True},
            "title",
            "idle",
        ),
        ("grok", ev.DialogOpened("permission"), {"look": "asks"}, "blink", "idle"),
        ("vibe", ev.Working(), {}, "unread", "idle"),
    ],
)
def test_a_timer_still_does_its_work(name, event, fields, timer, state):
    agent = upgraded(name, [event], fields, [timer])
    assert agent.wait(0.5) != state
    assert agent.wait(1) == state


def test_a_script_or_an_unknown_agent_has_the_common_fields():
    for kind in ("script", "gone"):
        new = from_version_1(kind, {"cwd": "/", "look": ""})
        assert (known_members(Reader, new), new["timers"]) == ({"cwd": "/"}, {})


def test_the_dialog_of_a_codex_subagent_that_has_ended_is_closed():
    dialogs = [{"key": "a", "owner": "1"}, {"key": "b", "owner": "2"}]
    old = {"facts": {"dialogs": dialogs}, "timers": {"subagent:1": NOW}}
    assert from_version_1("codex", old)["facts"] == {"dialogs": dialogs[1:]}
