"""Which waits deserve an alert, when, and in what words. Pure: the time is an argument.

- A wait is one agent's stay in one state. A wait alerts once, after lasting for SETTLE.
- A stall counts as a wait, though its state is `running`.
- Waits that begin close together are held back to go as one message.
- An agent that is still blocked gets one reminder.
- A wait that began while the user was here and is still open is announced when they leave.
- A wait from before we knew its agent gets only the reminder. A parked agent gets nothing.
- A finished turn that a queued prompt will continue alerts only if that prompt is held up.
- A wait that began while its host was out of reach is announced when the host is back.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

from claude_status.core.board import Row, by_urgency, earlier_wait
from claude_status.core.reasons import CUT_OFF, Reason
from claude_status.core.states import BLOCKED, WAITING, State
from claude_status.core.text import one_line

SETTLE = 1.0
HELD_UP = 10.0  # for a finished turn that has a queued prompt
MAX_HOLD = 3.0  # for the rest of a burst
GAP = 3.0  # between two messages
RECHECK = 30.0  # for an alert that was put off
OLD = 30.0  # a wait of this age is no news

_SILENT_REASONS = {Reason.RETRYING, Reason.UNREAD, Reason.UNDELIVERED, *CUT_OFF}
# News that is about no wait. The user gets it even while looking at the agent.
ANNOUNCEMENTS = {"undelivered": "did not get a queued prompt", "unparked": "is no longer parked"}
_WANTS = {
    (State.QUESTION, Reason.PERMISSION): "needs permission",
    (State.QUESTION, Reason.STILL_SCREEN): "may be waiting",
    (State.QUESTION, Reason.TERMINAL_PROMPT): "waits at a terminal prompt",
    (State.QUESTION, Reason.NONE): "has a question",
    (State.PLAN, Reason.NONE): "has a plan to approve",
    (State.ERROR, Reason.NONE): "hit an error",
    (State.DONE, Reason.ASKS): "asks",
    (State.DONE, Reason.NONE): "is done",
    (State.RUNNING, Reason.STALLED): "has stalled",
}
_NAMED_IN_A_BURST = 4
_FOUND = "found"  # replaces an old wait's first alert: nothing is sent, but a reminder is set


class Alert(NamedTuple):
    event: str  # wait, reminder, died, test, or one of ANNOUNCEMENTS
    row: Row


IsNews = Callable[[Alert], bool]  # whether an alert is still worth sending, before each new try


class _Wait(NamedTuple):
    name: str  # state and start time, which tell this wait from the agent's next
    event: str = ""  # the alert that is still to be sent, if any
    due: float = 0.0
    is_kept_for_away: bool = False  # due while the user was here, so repeated when they leave
    was_told: bool = False  # the user's terminal has had the alert


_RETRY = _Wait("retry")


class Policy:
    def __init__(self, saved: dict[str, list[Any]]) -> None:
        known = len(_Wait._fields)  # a later release may keep more
        self.waits = {id: _Wait(*wait[:known]) for id, wait in saved.items()}  # by agent
        self._rows: dict[str, Row] = {}
        self._notices: list[tuple[float, Alert]] = []  # deaths and announcements, and when due
        self._hosts: set[str] = set()  # every host that has ever connected
        self._sent_at = float("-inf")
        self._away_since: float | None = None

    def observe(
        self,
        board: Sequence[Row],
        now: float,
        hosts: Collection[str] = (),
        was_found: Callable[[Row], bool] = lambda row: False,
        is_away: bool = False,
    ) -> None:
        """`hosts` are connected now. `was_found` marks a wait that began before its `since`."""
        if not is_away:
            self._away_since = None
        elif self._away_since is None or self._away_since > now:
            self._away_since = now
        before, self.waits = self.waits, {}
        self._rows = {row.id: row for row in board if _is_wait(row)}
        for id, row in self._rows.items():
            name, wait = _name(row.state, row.since), before.get(id)
            if wait is None or wait.name != name:
                if row.host:  # another machine's clock cannot be compared with ours
                    is_old = row.host not in self._hosts
                elif row.reason is Reason.STALLED:  # its `since` is that of the turn
                    is_old = False
                else:  # a failure after retries has the `since` of the first retry
                    is_old = (now - row.since > OLD and wait != _RETRY) or was_found(row)
                pause = HELD_UP if row.follow_ups and row.state is State.DONE else SETTLE
                wait = _Wait(name, _FOUND if is_old else "wait", now + pause)
                if row.reason is Reason.DIED and not row.host:  # `died` queues the first alert
                    wait = _Wait(name, is_kept_for_away=not is_away, was_told=True)
            self.waits[id] = _Wait(name) if row.parked else wait
        self.waits.update({row.id: _RETRY for row in board if row.reason is Reason.RETRYING})
        self._hosts.update(hosts)
        out_of_reach = self._hosts.difference(hosts)
        for id, wait in before.items():  # kept, since the agent may return to the board
            if id.partition("/")[0] in out_of_reach or (
                wait.event == "reminder" and wait.due > now
            ):
                self.waits.setdefault(id, wait)

    def set_clock_back(self, seconds: int, local: Collection[str]) -> None:
        """`local` are the agents whose `since` has moved with the clock."""
        for id, wait in self.waits.items():
            name = earlier_wait(wait.name, seconds) if id in local else wait.name
            self.waits[id] = wait._replace(name=name, due=wait.due and wait.due - seconds)
        self._notices = [(due - seconds, alert) for due, alert in self._notices]
        self._sent_at -= seconds

    def silence(self, id: str, state: State, since: float) -> None:
        self.waits[id] = _Wait(_name(state, since))

    def died(self, row: Row, now: float) -> None:
        if row.is_mid_turn and not row.parked:
            self.announce(Alert("died", row), now)

    def announce(self, alert: Alert, now: float) -> None:
        self._notices.append((now + SETTLE, alert))

    def due_at(self, now: float) -> float | None:
        """When `take` will next return an alert."""
        times = [due for due, _ in self._notices]
        times += [self.waits[id].due for id in self._rows if self.waits[id].event]
        if self._away_since is not None:
            times += [self._away_since for id in self._rows if self.waits[id].is_kept_for_away]
        if not times:
            return None
        first = min(times)
        end_of_burst = max(due for due in times if due <= max(first, now) + SETTLE)
        end_of_gap = self._sent_at + GAP if self._sent_at <= now else now
        return max(min(end_of_burst, first + MAX_HOLD), end_of_gap)

    def take(self, now: float, reminder_delay: Callable[[Row], float]) -> list[Alert]:
        """The alerts for one message, most urgent first. No alert is returned twice."""
        due_at = self.due_at(now)
        if due_at is None or now < due_at:
            return []
        alerts = {alert.row.id: alert for due, alert in self._notices if due <= now}
        self._notices = [(due, alert) for due, alert in self._notices if due > now]
        is_away = self._away_since is not None
        for id, row in self._rows.items():
            wait = self.waits[id]
            if wait.event == _FOUND:
                delay = reminder_delay(row) if row.state in BLOCKED else 0
                self.waits[id] = _Wait(wait.name, "reminder" if delay else "", now + delay)
                continue
            if wait.event and wait.due <= now:
                event, may_remind = wait.event, wait.event == "wait"
            elif wait.is_kept_for_away and is_away:
                event, may_remind = "wait", bool(wait.event)  # the reminder starts over
            else:
                continue
            alerts.setdefault(id, Alert("died" if row.reason is Reason.DIED else event, row))
            delay = reminder_delay(row) if may_remind and row.state in BLOCKED else 0
            is_kept = not is_away and (event == "wait" or wait.is_kept_for_away)
            next_event = "reminder" if delay else ""
            self.waits[id] = _Wait(wait.name, next_event, now + delay, is_kept, wait.was_told)
        return [alerts[row.id] for row in by_urgency(alert.row for alert in alerts.values())]

    def put_off(self, alert: Alert, now: float) -> None:
        """Make the alert due again later: nothing signals the end of what held it back."""
        if wait := self._wait_of(alert.row):
            self.waits[alert.row.id] = wait._replace(event=alert.event, due=now + RECHECK)

    def is_repeat(self, alert: Alert) -> bool:
        """Whether the user's terminal had this alert before the user left."""
        wait = self._wait_of(alert.row)
        return (
            wait is not None and wait.was_told and alert.event not in ("reminder", *ANNOUNCEMENTS)
        )

    def note_outcome(self, alert: Alert, *, was_told: bool, is_away: bool) -> None:
        """The snapshot taken just before sending may show that the user has come or gone."""
        if wait := self._wait_of(alert.row):
            is_kept = not is_away and (alert.event != "reminder" or wait.is_kept_for_away)
            was_told = was_told or wait.was_told
            self.waits[alert.row.id] = wait._replace(is_kept_for_away=is_kept, was_told=was_told)

    def _wait_of(self, row: Row) -> _Wait | None:
        wait = self.waits.get(row.id) if row.id in self._rows else None
        return wait if wait and wait.name == _name(row.state, row.since) else None

    def sent(self, now: float) -> None:
        self._sent_at = now

    def has_notices(self) -> bool:
        return bool(self._notices)


def _name(state: State, since: float) -> str:
    return f"{state} {round(since, 3)}"


def _is_wait(row: Row) -> bool:
    is_waiting = row.urgency in WAITING and row.reason not in _SILENT_REASONS
    return is_waiting or row.reason is Reason.STALLED


def words(alerts: Sequence[Alert]) -> tuple[str, str]:
    """A title and a body: one line each, with no control characters."""
    if len(alerts) == 1:
        event, row = alerts[0]
        detail = "" if event == "died" else one_line(row.detail, 120)
        text = (row.undelivered or [""])[-1] if event == "undelivered" else ""
        parts = [one_line(row.full_name, 120), detail, text and f'"{one_line(text, 120)}"']
        return _headline(alerts[0]), ": ".join(filter(None, parts))
    named = alerts[:_NAMED_IN_A_BURST]
    parts = [f"{one_line(alert.row.full_name, 120)}: {_headline(alert)}" for alert in named]
    if len(alerts) > len(parts):
        parts.append(f"{len(alerts) - len(parts)} more")
    return f"{len(alerts)} agents need you", " | ".join(parts)


def _headline(alert: Alert) -> str:
    event, row = alert
    if event == "test":
        return f"{row.agent} test alert"
    if event == "died":
        return one_line(f"{row.agent} died mid-turn")
    if event in ANNOUNCEMENTS:
        return one_line(f"{row.agent} {ANNOUNCEMENTS[event]}")
    wants = _WANTS.get((row.state, row.reason)) or _WANTS[row.state, Reason.NONE]
    return one_line(f"{row.agent} {'still ' if event == 'reminder' else ''}{wants}")
