from types import SimpleNamespace

from claude_status import protocol
from claude_status.core.machine import Status
from claude_status.core.states import State
from claude_status.core.transitions import Transition
from claude_status.features.recent_states import MAX_TRANSITIONS, RecentStates


def test_states_are_kept_in_order_bounded_and_freed():
    recent, agent = RecentStates(tracker=None), SimpleNamespace(id="a")
    for at, state in enumerate([State.RUNNING, State.DONE] * MAX_TRANSITIONS):
        recent.on_transition(agent, Transition(at, Status(State.IDLE), Status(state), ()))
    assert recent.since("a", at - 2) == [State.RUNNING, State.DONE]
    assert len(recent.since("a", -1)) == MAX_TRANSITIONS
    recent.on_departure(agent, row=None)
    assert recent.since("a", -1) == []


def test_states_from_before_the_clock_was_set_back_stay_in_the_past(rig, tmux):
    agent = tmux.agent("api").reach("done")
    rig.loop.set_clock_back(3600)
    rig.wait(10)
    moment = rig.now - 1
    agent.prompt()
    assert rig.ask(protocol.StatesSince, id=agent.row.id, since=moment)["states"] == ["running"]
