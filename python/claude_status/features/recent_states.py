"""Remembers each agent's last few states. The board merges a burst, and `wait` must miss none."""

from __future__ import annotations

from collections import deque

from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.core.transitions import Transition
from claude_status.tracker.interface import AgentView, Feature, Tracking

MAX_TRANSITIONS = 16  # for each agent


class RecentStates(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self._recent: dict[str, deque[tuple[float, State]]] = {}

    def on_transition(self, agent: AgentView, transition: Transition) -> None:
        recent = self._recent.setdefault(agent.id, deque(maxlen=MAX_TRANSITIONS))
        recent.append((transition.at, transition.after.state))

    def on_departure(self, agent: AgentView, row: Row) -> None:
        self._recent.pop(agent.id, None)

    def on_clock_set_back(self, seconds: int) -> None:
        for id, recent in self._recent.items():
            self._recent[id] = deque(((at - seconds, s) for at, s in recent), MAX_TRANSITIONS)

    def since(self, id: str, moment: float) -> list[State]:
        """Oldest first."""
        return [state for at, state in self._recent.get(id, ()) if at > moment]
