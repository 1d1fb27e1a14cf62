"""An agent's timers, when a signal is the first sign that the clock was set back."""

import pytest

from support.played_agent import PlayedAgent


@pytest.mark.parametrize(("earlier", "left"), [(3600, 10), (1, 11)], ids=["set back", "read late"])
def test_timers_follow_the_clock_but_not_a_signal_that_is_read_late(machine, earlier, left):
    PlayedAgent.in_pane(machine).prompt()
    [agent] = machine.tracker.agents.values()
    agent.timers = {"wait": agent.now + 10}
    agent.set_clock(agent.now - earlier)
    assert agent.timers["wait"] - agent.now == pytest.approx(left)
