"""Which waits deserve an alert, when, and in what words. Pure: the time is an argument.

- A wait is one agent's stay in one state. It alerts once, after it has lasted for SETTLE.
- Waits that begin close together are held back to go as one message.
- An agent that is still blocked gets one reminder.
- A wait that was there before we looked, or that the user has parked, stays silent.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from claude_status.core.board import Row, by_urgency
from claude_status.core.states import BLOCKED, MID_TURN, WAITING, State
from claude_status.core.text import one_line

SETTLE = 1.0
MAX_HOLD = 3.0  # for the rest of a burst
GAP = 3.0  # between two messages
OLD = 30.0  # a wait of this age is no news

_SILENT_REASONS = ("retrying", "unread", "cut_off")  # the last begins those of restored sessions
_WANTS = {
    (State.QUESTION, "permission"): "needs permission",
    (State.QUESTION, ""): "has a question",
    (State.PLAN, ""): "has a plan to approve",
    (State.ERROR, ""): "hit an error",
    (State.DONE, "asks"): "asks",
    (State.DONE, ""): "is done",
}
_NAMED_IN_A_BURST = 4


class Alert(NamedTuple):
    event: str  # wait, reminder or died
    row: Row


class _Owed(NamedTuple):
    """What a wait is still to get."""

    wait: str
    event: str = ""
    due: float = 0.0


class Policy:
    def __init__(self, saved: dict[str, list[Any]]) -> None:
        self.owed = {id: _Owed(*entry) for id, entry in saved.items()}
        self._rows: dict[str, Row] = {}
        self._deaths: list[tuple[float, Row]] = []
        self._hosts: set[str] = set()
        self._sent_at = float("-inf")

    def observe(
        self,
        board: Sequence[Row],
        now: float,
        hosts: Collection[str] = (),
        was_found: Callable[[Row], bool] = lambda row: False,
    ) -> None:
        """`hosts` are those connected. `was_found` tells a wait that is older than it looks."""
        before, self.owed = self.owed, {}
        self._rows = {row.id: row for row in board if _is_wait(row)}
        for id, row in self._rows.items():
            wait = f"{row.state} {row.since}"
            owed = before.get(id)
            if owed is None or owed.wait != wait:
                # Another machine's clock says nothing here. A retry's age is not its failure's.
                stale = now - row.since > OLD and not (owed and owed.wait == "retry")
                old = row.host not in self._hosts if row.host else stale or was_found(row)
                owed = _Owed(wait) if old else _Owed(wait, "wait", now + SETTLE)
            elif owed.event == "wait" and owed.due > now + SETTLE:  # the clock was set back
                owed = owed._replace(due=now)
            self.owed[id] = _Owed(wait) if row.parked else owed
        self.owed.update({row.id: _Owed("retry") for row in board if row.reason == "retrying"})
        for id, owed in before.items():  # its host may be back in time
            if owed.event == "reminder" and owed.due > now:
                self.owed.setdefault(id, owed)
        self._hosts = set(hosts)

    def died(self, row: Row, now: float) -> None:
        if (row.state in MID_TURN or row.reason == "retrying") and not row.parked:
            self._deaths.append((now + SETTLE, row))

    def due_at(self, now: float) -> float | None:
        """When `take` will next have something."""
        times = [due for due, _ in self._deaths]
        times += [self.owed[id].due for id in self._rows if self.owed[id].event]
        if not times:
            return None
        first = min(times)
        last = max(due for due in times if due <= max(first, now) + SETTLE)
        return max(min(last, first + MAX_HOLD), min(self._sent_at, now) + GAP)

    def take(self, now: float, reminder_delay: Callable[[Row], float]) -> list[Alert]:
        """The alerts for one message, most urgent first. None is given twice."""
        due_at = self.due_at(now)
        if due_at is None or now < due_at:
            return []
        events = {row: "died" for due, row in self._deaths if due <= now}
        self._deaths = [(due, row) for due, row in self._deaths if due > now]
        for id, row in self._rows.items():
            wait, event, due = self.owed[id]
            if event and due <= now:
                events[row] = event
                delay = reminder_delay(row) if event == "wait" and row.state in BLOCKED else 0
                self.owed[id] = _Owed(wait, "reminder", now + delay) if delay else _Owed(wait)
        return [Alert(events[row], row) for row in by_urgency(events)]

    def sent(self, now: float) -> None:
        self._sent_at = now

    def mourns(self) -> bool:
        return bool(self._deaths)


def _is_wait(row: Row) -> bool:
    return row.state in WAITING and not row.reason.startswith(_SILENT_REASONS)


def words(alerts: Sequence[Alert]) -> tuple[str, str]:
    """A title and a body: one line each, with no control characters."""
    if len(alerts) == 1:
        event, row = alerts[0]
        detail = "" if event == "died" else one_line(row.detail, 120)
        return _headline(alerts[0]), ": ".join(filter(None, (_where(row), detail)))
    parts = [f"{_where(a.row)}: {_headline(a)}" for a in alerts[:_NAMED_IN_A_BURST]]
    if len(alerts) > len(parts):
        parts.append(f"{len(alerts) - len(parts)} more")
    return f"{len(alerts)} agents need you", " | ".join(parts)


def _headline(alert: Alert) -> str:
    event, row = alert
    if event == "died":
        return one_line(f"{row.agent} died mid-turn")
    wants = _WANTS.get((row.state, row.reason)) or _WANTS[row.state, ""]
    return one_line(f"{row.agent} {'still ' if event == 'reminder' else ''}{wants}")


def _where(row: Row) -> str:
    if row.window is not None:
        return one_line(row.place, 60)
    folder = (row.cwd or "").rstrip("/").rpartition("/")[2]
    return one_line(f"{row.host or ''} {folder}", 60)
