"""The board: a row per agent, most urgent first. Every output is a view of it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from claude_status.core.states import RANK, State

VERSION = 1


class Row(NamedTuple):
    """docs/list.schema.json describes each field."""

    id: str
    agent: str
    state: State
    reason: str
    detail: str
    since: float
    pane: str | None = None
    window: str | None = None
    session: str | None = None
    cwd: str | None = None
    session_id: str | None = None
    host: str | None = None
    pid: int | None = None
    socket: str | None = None
    window_id: str | None = None
    window_index: int | None = None
    parked: bool = False
    queued: bool = False

    @property
    def place(self) -> str:
        """Where the agent is, for a person."""
        inside = f"{self.session}:{self.window_index} {self.window}" if self.pane else "-"
        return f"{self.host} {inside}" if self.host else inside

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> Row:
        known = {name: row[name] for name in cls._fields if name in row}
        return cls(**{**known, "state": State(row["state"])})


def to_json(rows: Iterable[Row]) -> dict[str, Any]:
    return {"version": VERSION, "agents": [row._asdict() for row in rows]}


def by_urgency(rows: Iterable[Row], newest_first: bool = False) -> list[Row]:
    """By rank, then turns that end in a question, then the longest wait. Parked ones follow."""

    def urgency(row: Row) -> tuple[bool, int, bool, float]:
        waited = -row.since if newest_first else row.since
        return row.parked, RANK[row.state], row.reason != "asks", waited

    return sorted(rows, key=urgency)


def age_text(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= size:
            return f"{int(seconds // size)}{unit}"
    return f"{max(0, int(seconds))}s"
