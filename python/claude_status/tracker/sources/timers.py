"""Wakes each reader when one of its timers is due."""

from __future__ import annotations

from functools import partial

from claude_status.system.beat import TICK
from claude_status.system.loop import Timer
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources.files import Files
from claude_status.tracker.tracker import Tracker

# A later timer may yet move, and a laptop may sleep, so `set_all` sets it once it is this near.
_NEAR = TICK + 2


class Timers:
    def __init__(self, tracker: Tracker, files: Files) -> None:
        self.tracker, self.files = tracker, files
        self._alarms: dict[Agent, Timer] = {}
        tracker.on_change.append(self._set)

    def set_all(self) -> None:
        now = self.tracker.loop.time()
        for agent in self.tracker.agents.values():
            if agent.now > now:  # the agent's last hook came before the clock was set back
                agent.set_clock(now)
            self._set(agent)

    def _set(self, agent: Agent) -> None:
        if alarm := self._alarms.pop(agent, None):
            alarm.cancel()
        if agent.timers:
            wait = max(0, min(agent.timers.values()) - self.tracker.loop.time())
            if wait < _NEAR:
                self._alarms[agent] = self.tracker.loop.later(wait, partial(self._ring, agent))

    def _ring(self, agent: Agent) -> None:
        del self._alarms[agent]
        if self.tracker.agents.get(agent.id) is not agent:
            return
        self.files.read_status(agent)  # a reader may have set the timer to wait for this file
        agent.set_clock(self.tracker.loop.time())
        for name in sorted(agent.timers, key=agent.timers.__getitem__):
            if name in agent.timers and agent.timers[name] <= agent.now:
                del agent.timers[name]
                self.tracker.feed(agent, "timer", partial(agent.reader.on_timer, name))
        self._set(agent)
