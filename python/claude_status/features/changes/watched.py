"""One conversation in one checkout, with the times of its latest turns."""

from __future__ import annotations

from typing import TypedDict

from claude_status.core.machine import Facts, status
from claude_status.core.states import BLOCKED, State
from claude_status.system.stored import Json

_MAX_SPANS = 20  # that no worker has taken yet
_MAX_DIALOGS = 50  # in one turn


class Watched(TypedDict):
    about: Json  # a `Conversation`
    id: str  # of its agent; empty while it has none here
    top: str  # of its checkout; empty until that has been read
    is_git: bool
    spans: list[Json]  # each a `Span` of work/diff/attribution.py
    needs_count: bool
    has_ended: bool
    row: Json  # the members that its row shows


def follow(watched: Watched, facts: Facts, at: float, is_prompted: bool, lag: float) -> bool:
    """Brings the times in line with the facts. Returns whether they have changed.

    A turn may have started up to `lag` seconds before we heard of it.
    """
    state, spans = status(facts).state, watched["spans"]
    is_working = facts.working and state is not State.IDLE
    span = spans[-1] if spans and spans[-1]["until"] is None else None
    before = repr(spans[-1:])
    if is_working and (not span or span["end"]):
        if span:
            span["until"] = at
        continues = bool(span) or not is_prompted
        start = max([at - lag, *(each["until"] for each in spans[-1:])])
        span = {"start": start, "end": None, "until": None, "dialogs": [], "continues": continues}
        spans[:] = [*spans, span][-_MAX_SPANS:]
    if not span:
        return False
    dialogs, is_blocked = span["dialogs"], is_working and state in BLOCKED
    if dialogs and dialogs[-1][1] is None and not is_blocked:
        dialogs[-1][1] = at
    elif is_blocked and not (dialogs and dialogs[-1][1] is None):
        dialogs[:] = [*dialogs, [at, None]][-_MAX_DIALOGS:]
    if not is_working:
        span["end"] = span["end"] or at
        span["until"] = None if facts.tasks else at
    return repr(spans[-1:]) != before
