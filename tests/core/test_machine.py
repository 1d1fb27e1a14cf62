"""The state machine's rules, as named cases and as invariants over random event orders."""

import json
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from claude_status.agents.spec import SCRIPT
from claude_status.core import events as ev
from claude_status.core.machine import Facts, status, step
from claude_status.core.states import BLOCKED, State
from claude_status.core.text import MAX_DETAIL, one_line
from claude_status.tracker.agent import Agent

START, END, SEEN = ev.TurnStarted(), ev.TurnEnded(), ev.Seen()
ASK, SUBAGENT_ASKS = ev.DialogOpened("a"), ev.DialogOpened("b", owner="sub")
PLAN = ev.DialogOpened("p", "plan")
CASES = {
    "a turn ends": ([START, END], "done"),
    "a look clears done": ([START, END, SEEN], "idle"),
    "a look before the end does not count": ([START, SEEN, END], "done"),
    "a look does not clear an error": ([START, ev.TurnFailed(), SEEN], "error"),
    "idle after a failure leaves the error": ([START, ev.TurnFailed(), END], "error"),
    "the next turn clears an error": ([START, ev.TurnFailed(), START], "running"),
    "work does not hide a dialog": ([START, ASK, ev.Working()], "question"),
    "a question outranks a plan": ([START, PLAN, SUBAGENT_ASKS], "question"),
    "a subagent's dialog outlives the turn": ([START, SUBAGENT_ASKS, END], "question"),
    "a retry is an error": ([START, ev.Retrying(), ev.Working()], "error"),
    "a retry that works": ([START, ev.Retrying(), ev.Recovered()], "running"),
    "background work holds back done": ([START, ev.TaskStarted("x"), END], "shells"),
    "a look at background work does not spend done": (
        [START, ev.TaskStarted("x"), END, SEEN, ev.TaskEnded("x")],
        "done",
    ),
    "shells outrank a loop": ([ev.Scheduled(True), ev.TaskStarted("x")], "shells"),
    "background work survives a reset": ([START, ev.TaskStarted("x"), ev.Reset()], "shells"),
    "compaction in a turn": ([START, ev.CompactionStarted(), ev.CompactionEnded()], "running"),
    "compaction on request": ([ev.CompactionStarted(), ev.CompactionEnded()], "done"),
    "a still screen": ([START, ev.StoodStill(True)], "idle"),
    "output resumes": ([START, ev.StoodStill(True), ev.StoodStill(False)], "running"),
    "Ctrl-Z and back": ([START, ASK, ev.Suspended(True), ev.Suspended(False)], "question"),
    "unread": ([START, END, SEEN, ev.Unread()], "done"),
    "unread leaves a turn alone": ([START, ev.Unread()], "running"),
}


def after(events):
    return reduce(step, events, Facts())


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    events, state = CASES[name]
    assert status(after(events)).state == state


names, owners, texts = st.sampled_from("abc"), st.sampled_from(["", "sub"]), st.text(max_size=300)
events = st.one_of(
    st.sampled_from([START, SEEN, ev.Working(), ev.Interrupted(), ev.Recovered(), ev.Reset()]),
    st.sampled_from([ev.CompactionStarted(), ev.CompactionEnded(), ev.Unread()]),
    *(st.builds(kind, texts) for kind in (ev.TurnEnded, ev.TurnFailed, ev.Retrying)),
    *(st.builds(kind, names) for kind in (ev.TaskStarted, ev.TaskEnded)),
    *(st.builds(kind, st.booleans()) for kind in (ev.Scheduled, ev.StoodStill)),
    st.builds(ev.DialogOpened, names, st.sampled_from(["permission", "plan"]), texts, owners),
    st.builds(ev.DialogClosed, st.none() | names, st.none() | owners),
)
histories = st.lists(events, max_size=25).map(after)


@given(histories)
def test_done_means_that_nothing_is_left(facts):
    if status(facts).state is State.DONE:
        assert not (facts.working or facts.dialogs or facts.tasks or facts.scheduled or facts.seen)


@given(histories)
def test_a_look_changes_only_done(facts):
    before, now = status(facts).state, status(step(facts, SEEN)).state
    assert now is (State.IDLE if before is State.DONE else before)


@given(histories, st.lists(events, max_size=10))
def test_only_closing_it_hides_a_subagents_dialog(facts, later):
    later = [event for event in later if not isinstance(event, (ev.DialogClosed, ev.Reset))]
    asking = step(facts, ev.DialogOpened("z", owner="sub"))
    assert status(reduce(step, later, asking)).state is State.QUESTION


@given(histories, events)
def test_a_repeated_event_changes_nothing(facts, event):
    once = step(facts, event)
    assert status(step(once, event)) == status(once)


@given(histories)
def test_every_history_can_be_left(facts):
    assert status(step(facts, ev.Exited())).state is State.IDLE
    assert status(step(facts, START)).state in {State.RUNNING, State.COMPACTING, *BLOCKED}


@given(histories)
def test_facts_survive_being_saved(facts):
    saved = json.dumps(Agent("id", SCRIPT, facts=facts).to_json())
    assert Agent.from_json(json.loads(saved)).facts == facts


@given(st.text(st.characters(), max_size=400))
def test_text_becomes_one_short_harmless_line(text):
    line = one_line(text)
    assert len(line.encode().decode()) <= MAX_DETAIL
    assert not {"\x1b", "\x07", "\n", "\r", "\x9b", "\u202e"} & set(line)
