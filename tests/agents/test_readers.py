"""What the traces do not show: bad input, races and screens."""

import copy
import json

import pytest

from claude_status.agents import sender_of, specs
from claude_status.core.fields import asdict
from support.readers import Agent
from support.replay import NAMES, load, spec_of

# Any input


def spoiled(value):
    """Copies of a payload that are cut short, or have one member of the wrong type."""
    if isinstance(value, dict):
        for count, (key, member) in enumerate(value.items()):
            yield dict(list(value.items())[:count])
            for wrong in (None, 7, "\ud800", [None], {"": []}, *spoiled(member)):
                yield {**value, key: wrong}
    elif isinstance(value, list) and value:
        yield from ([wrong] for wrong in spoiled(value[0]))


@pytest.mark.parametrize("name", sorted({spec.name for spec in map(spec_of, NAMES) if spec.hooks}))
def test_no_payload_raises_or_spoils_the_saved_state(name):
    signals = {}
    for line in (line for trace in NAMES if spec_of(trace).name == name for line in load(trace)):
        for event, payload in line["sent"]:
            signals[("hook", event, *payload)] = ("hook", event), payload
        if entry := line.get("transcript"):
            signals["log", str(entry)[:80]] = ("log",), entry
    assert signals
    agent = Agent(name, has_log=True)
    for source, payload in signals.values():
        for variant in (payload, *spoiled(payload)):
            agent.feed(*source, variant)
            assert isinstance(agent.spec.session_of(variant), str)
            sender_of(name, {}, variant)
        agent.reader.watched_pids()
        saved = json.loads(json.dumps(asdict(agent.reader)))
        again = type(agent.reader)(agent, **saved)
        assert json.loads(json.dumps(asdict(again))) == saved


@pytest.mark.parametrize("name", specs())
@pytest.mark.parametrize("title", ["", " ", "bash", "user@host: ~", "|", "π", "x" * 5000])
def test_a_title_that_is_not_the_agents_says_nothing(name, title):
    agent = Agent(name)
    agent.title(title)
    assert agent.wait(60) == "idle"


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("antigravity", "PreInvocation", "Stop"),
        ("codex", "UserPromptSubmit", "Stop"),
        ("copilot", "userPromptSubmitted", "agentStop"),
        ("gemini", "BeforeAgent", "AfterAgent"),
        ("grok", "UserPromptSubmit", "Stop"),
        ("kiro", "UserPromptSubmit", "Stop"),
        ("omp", "agent_start", "agent_end"),
        ("pi", "agent_start", "agent_end"),
        ("vibe", "pre_tool", "post_agent"),
    ],
)
def test_an_events_name_alone_follows_a_turn(name, start, end):
    agent = Agent(name)
    assert agent.hook(start) == "running"
    agent.hook(end)
    assert agent.wait(5) == "done"


# Rules that hold for every agent


@pytest.mark.parametrize(
    ("name", "event", "payload"),
    [
        *((name, "Unlisted", {}) for name in specs()),
        ("claude", "PreToolUse", {"tool_name": "Bash"}),  # `setup` of 1.0.0 installed it
        ("grok", "PermissionRequest", {}),  # it runs Claude's hooks too
        ("opencode", "session.idle", {"status": "busy"}),
    ],
)
def test_an_event_that_the_spec_does_not_list_is_ignored(name, event, payload):
    agent = Agent(name)
    before = copy.deepcopy(asdict(agent.reader)), agent.facts
    ids = dict.fromkeys(("session_id", "session", agent.spec.session_member), "one")
    agent.hook(event, cwd="/project", **ids, **payload)
    assert (asdict(agent.reader), agent.facts, agent.timers) == (*before, {})


@pytest.mark.parametrize("name", ["kilo", "omp", "opencode", "pi"])
def test_the_spec_lists_each_event_that_its_shim_sent_in_a_trace(name):
    lines = (line for trace in NAMES if spec_of(trace).name == name for line in load(trace))
    sent = {event for line in lines for event, _ in line["sent"]}
    assert sent
    assert sent <= specs()[name].events


@pytest.mark.parametrize(
    ("name", "event"),
    [("copilot", "preCompact"), ("gemini", "PreCompress"), ("pi", "session_before_compact")],
)
def test_a_compaction_that_never_reports_its_end_is_over_after_five_minutes(name, event):
    agent = Agent(name)
    agent.hook(event, trigger="manual")
    assert agent.wait(299) == "compacting"
    assert agent.wait(2) != "compacting"


# One agent each


@pytest.mark.parametrize(
    "name", ["codex/subagent", "copilot/subagent", "omp/subagent", "opencode/subagent"]
)
def test_a_subagent_never_gives_its_id(name):
    agent, ids = Agent(spec_of(name).name), set()
    for event, payload in (sent for line in load(name) for sent in line["sent"]):
        agent.feed("hook", event, payload)
        ids.add(agent.reader.session_id)
    assert len(ids - {""}) == 1


@pytest.mark.parametrize(
    ("name", "prompt_hook", "interrupt"),
    [
        ("codex", "UserPromptSubmit", {"payload": {"type": "turn_aborted"}}),
        ("gemini", "BeforeAgent", {"type": "info", "content": "Request cancelled."}),
        ("copilot", "userPromptSubmitted", {"type": "abort"}),
    ],
)
def test_an_interrupt_that_is_read_after_the_next_prompt_is_noted(name, prompt_hook, interrupt):
    agent = Agent(name, has_log=True)
    agent.hook(prompt_hook, prompt="instead")
    assert agent.feed("log", {**interrupt, "timestamp": agent.stamp(ago=2)}) == "running"
    assert agent.reader.interrupted_at == pytest.approx(agent.now - 2, abs=0.1)
