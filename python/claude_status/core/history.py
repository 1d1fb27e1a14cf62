"""The entries of `log`. They name agents, and hold nothing that was said, run or answered."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import BLOCKED, State

VERSION = 1
_EVENTS = ("asked", "failed", "died", "finished")


class Happening(NamedTuple):
    """docs/triage.md describes each field."""

    at: float
    event: str
    agent: str
    name: str
    title: str | None = None
    project: str | None = None
    branch: str | None = None
    place: str = ""
    waited: float | None = None  # None while the agent still waits


def event_of(row: Row) -> str:
    """The row's event in the log. Empty for a state that is not logged."""
    if row.reason is Reason.DIED:
        return "died"
    if row.state in BLOCKED or row.reason is Reason.ASKS:
        return "asked"
    if row.reason is Reason.RETRYING:
        return ""
    return {State.ERROR: "failed", State.DONE: "finished"}.get(row.state, "")


def digest(happenings: Sequence[Happening]) -> str:
    """Such as `Fix login asked, 3 finished`."""
    parts = []
    for event in _EVENTS:
        if names := [happening.name for happening in happenings if happening.event == event]:
            parts.append(f"{names[0] if len(names) == 1 else len(names)} {event}")
    return ", ".join(parts)
