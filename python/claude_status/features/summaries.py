"""Each session's summary of the agents that wait in other sessions."""

from __future__ import annotations

from collections.abc import Iterable

from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.tmux import formats
from claude_status.tmux.options import Settings
from claude_status.tmux.snapshot import Snapshot


def by_session(snapshot: Snapshot, settings: Settings, rows: Iterable[Row]) -> dict[str, str]:
    # An inner server's agent is among the rows once for each pane that shows it.
    # A row with no window yet may belong to any session.
    placed = (row for row in rows if row.pane and (row.window_id or row.host))
    waits = list({row.id: row for row in placed if row.waits}.values())
    sessions = {session for linked in snapshot.sessions_of.values() for session in linked}
    summaries = dict.fromkeys(sessions, _summary(waits, settings))  # what most sessions show
    for session in {session for row in waits for session in _sessions_of(row, snapshot)}:
        unseen = [row for row in waits if session not in _sessions_of(row, snapshot)]
        summaries[session] = _summary(unseen, settings)
    return summaries


def _sessions_of(row: Row, snapshot: Snapshot) -> list[str]:
    """The sessions in which the row has a tab."""
    return [] if row.host else snapshot.sessions_of.get(row.window_id or "", [])


def _summary(waits: list[Row], settings: Settings) -> str:
    places: dict[State, list[str]] = {}
    for row in waits:
        places.setdefault(row.urgency, []).append(row.host or row.session or "")
    return formats.elsewhere(settings, places)
