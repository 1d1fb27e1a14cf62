"""Keeps an agent from alerting while it is muted, or while the user is answering it."""

from __future__ import annotations

from collections.abc import Sequence

from claude_status.core.board import EVERY_AGENT, Row
from claude_status.restore.restart.queue import Restarts
from claude_status.tracker.interface import AgentView, Feature, Tracking

_LAST_ALERT = 10.0  # seconds for which the death of a muted agent stays silent too


class Silence(Feature):
    def __init__(self, tracker: Tracking, restarts: Restarts) -> None:
        super().__init__(tracker)
        self._restarts = restarts
        self._storage = tracker.storage("muted")
        self._muted: dict[str, float | None] = dict(self._storage.get({}))
        self._attended: dict[str, float] = {}  # by row: until when the user is answering

    def mute(self, id: str, seconds: float | None) -> None:
        """With `seconds` of None, the mute lasts until `unmute`."""
        until = None if seconds is None else self.tracker.loop.time() + seconds
        self._keep({**self.muted(), id: until})

    def unmute(self, id: str) -> None:
        others = {other: until for other, until in self.muted().items() if other != id}
        self._keep({} if id == EVERY_AGENT else others)

    def muted(self) -> dict[str, float | None]:
        """When each mute ends, by the id of a row or EVERY_AGENT."""
        now = self.tracker.loop.time()
        return {id: until for id, until in self._muted.items() if until is None or until > now}

    def on_clock_set_back(self, seconds: int) -> None:
        self._keep({id: until and until - seconds for id, until in self._muted.items()})

    def attend(self, id: str, seconds: float) -> None:
        now = self.tracker.loop.monotonic()
        self._attended = {other: until for other, until in self._attended.items() if until > now}
        self._attended[id] = now + seconds

    def covers(self, row: Row) -> bool:
        is_attended = self._attended.get(row.id, 0) > self.tracker.loop.monotonic()
        return is_attended or not self.muted().keys().isdisjoint((row.id, EVERY_AGENT))

    def on_departure(self, agent: AgentView, row: Row) -> None:
        if agent.id in self._muted and not self._restarts.conversation_of(agent.id):
            self.mute(agent.id, _LAST_ALERT)

    def on_agents(self, agents: Sequence[AgentView]) -> None:
        """A restarted agent has a new row, which takes over the old row's mute."""
        for old in self._muted.keys() - self.tracker.agents.keys():
            session_id = self._restarts.conversation_of(old)
            new = next((each.id for each in agents if each.reader.session_id == session_id), "")
            if session_id and new:
                self._keep({new if id == old else id: end for id, end in self._muted.items()})

    def _keep(self, muted: dict[str, float | None]) -> None:
        self._muted = muted
        self._storage.set(muted)
        self.tracker.send_board_soon()
