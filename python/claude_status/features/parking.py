"""Keeps an agent parked until another has finished, and then announces it.

A visit or a dialog does not end such a parking. `unread` does, and so does a new turn. The tracker
that was asked keeps it, also for another machine's agent, because that tracker sends the alerts.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.core.states import BLOCKED, State
from claude_status.core.transitions import Transition
from claude_status.features.alerts.notifier import Notifier
from claude_status.features.remote.hosts import Hosts
from claude_status.restore.restart.queue import Restarts
from claude_status.tracker.interface import AgentView, Feature, Tracking

_OUT_OF_REACH = 300.0  # seconds for which we wait for a host to come back


class _Parked(NamedTuple):
    after: str  # the other agent's id
    name: str  # the other agent's
    was_busy: bool  # the parked agent, on the last board


class Parking(Feature):
    def __init__(
        self, tracker: Tracking, hosts: Hosts, notifier: Notifier, restarts: Restarts
    ) -> None:
        super().__init__(tracker)
        self._hosts, self._notifier, self._restarts = hosts, notifier, restarts
        self._storage = tracker.storage("parked after")
        self._parked: dict[str, _Parked] = {}
        self._lost_at: dict[str, float] = {}  # by parked agent: since when a host is out of reach
        for id, stored in self._storage.get({}).items():
            self._set(id, _Parked(*stored[:3]))

    def park(self, row: Row, other: Row) -> None:
        if other.id == row.id:
            raise UserError("an agent cannot wait for itself")
        if not other.is_busy:
            raise UserError(f"{other.name} is not at work, so there is nothing to wait for")
        link = other.id
        while link in self._parked:
            if (link := self._parked[link].after) == row.id:
                raise UserError(f"{other.name} is itself parked until this agent has finished")
        self._set(row.id, _Parked(other.id, other.without_private_text().name, row.is_busy))

    def forget(self, id: str) -> None:
        if id in self._parked:
            self._set(id, None)

    def on_transition(self, agent: AgentView, transition: Transition) -> None:
        # A change of state has ended the plain parking.
        if agent.id in self._parked and transition.before != transition.after:
            self.tracker.park(agent.id)

    def on_agents(self, agents: Sequence[AgentView]) -> None:
        """A restarted agent has a new row."""
        for old in self._parked.keys() - self.tracker.agents.keys():
            session_id = self._restarts.conversation_of(old)
            for agent in agents:
                if session_id and agent.reader.session_id == session_id and old in self._parked:
                    self._set(agent.id, self._parked[old])
                    self.forget(old)

    def on_board(self, board: list[Row]) -> None:
        rows = {row.id: row for row in board} if self._parked else {}
        for id, parked in list(self._parked.items()):
            row, other = rows.get(id), rows.get(parked.after)
            if row and other:
                self._lost_at.pop(id, None)
            if row is None:
                if not self._may_return(id, id):
                    self.forget(id)
            elif row.is_busy and not parked.was_busy:
                # If the turn is at a dialog already, the parking has swallowed that alert.
                self._release(row, row.words if row.state in BLOCKED else "")
            elif other is None and not self._may_return(id, parked.after):
                is_lost = self._is_out_of_reach(parked.after)
                self._release(
                    row, f"{parked.name} {'is out of reach' if is_lost else 'has exited'}"
                )
            elif other and not other.is_busy:
                self._release(row, f"{other.without_private_text().name} {_ending(other)}")
            elif row.is_busy != parked.was_busy:
                self._set(id, parked._replace(was_busy=row.is_busy))

    def _is_out_of_reach(self, id: str) -> bool:
        host, is_remote, _ = id.partition("/")
        return bool(is_remote) and host not in self.tracker.remote

    def _may_return(self, parked: str, missing: str) -> bool:
        if not (self._is_out_of_reach(missing) or self._restarts.conversation_of(missing)):
            return False
        now = self.tracker.loop.monotonic()
        return now - self._lost_at.setdefault(parked, now) < _OUT_OF_REACH

    def _release(self, row: Row, news: str) -> None:
        self.forget(row.id)
        if not row.host:
            self.tracker.unpark(row.id)
        elif news and row.pane and row.socket:
            self._hosts.mark(row, "unread")
        if news:
            self._notifier.announce("unparked", row.id, news)

    def _set(self, id: str, parked: _Parked | None) -> None:
        self._lost_at.pop(id, None)
        if parked:
            self._parked[id] = parked
        else:
            del self._parked[id]
        self._storage.set(self._parked or None)
        after = parked.after if parked else None
        if "/" in id:
            self._hosts.park_after(id, after)
        elif id in self.tracker.agents:
            self.tracker.show_on_row(id, parked_after=after)
            if parked:
                self.tracker.park(id)


def _ending(row: Row) -> str:
    if row.state is State.ERROR:
        return "has failed"
    return "was interrupted" if row.reason is Reason.INTERRUPTED else "has finished"
