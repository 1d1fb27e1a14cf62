"""Lets a hook that waits beside a dialog go, as soon as that dialog has closed."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from claude_status.system import waiting_hooks
from claude_status.tracker.agent import Agent
from claude_status.tracker.tracker import Tracker


class Waiters:
    def __init__(self, tracker: Tracker) -> None:
        self._known: WeakKeyDictionary[Agent, set[int]] = WeakKeyDictionary()
        tracker.on_change.append(self._release_stale)

    def note(self, agent: Agent) -> None:
        """Remember the waiting hook, so that it is released even if the reader ignores it."""
        if agent.waiter:
            self._known.setdefault(agent, set()).add(agent.waiter)

    def _release_stale(self, agent: Agent) -> None:
        if agent.reader.asks or agent in self._known:
            needed = {ask["waiter"] for ask in agent.reader.asks.values() if ask.get("waiter")}
            for pid in self._known.pop(agent, set()) - needed:
                waiting_hooks.release(pid)
            if needed:
                self._known[agent] = needed
