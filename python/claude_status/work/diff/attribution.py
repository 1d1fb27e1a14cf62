"""Decides whose a change is. What neither the times nor the logs settle is left to nobody."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from claude_status.core.work import Edit
from claude_status.work.diff import replay
from claude_status.work.diff.copies import Change, Content

LOG_LAG = 10.0  # seconds from a write to the end of its call, which may wait for a formatter
_DIALOG_LAG = 2.0  # we may hear this late that a dialog has opened or closed


class Span(NamedTuple):
    """The times of one turn. Each is None until it has come."""

    conversation: str
    start: float
    end: float | None = None
    until: float | None = None  # the end of the work that it left in the background
    dialogs: Sequence[Sequence[float | None]] = ()  # when each opened and closed
    continues: bool = False  # it may go on with the prompt of the turn before

    @property
    def name(self) -> str:
        return f"{self.conversation} {self.start}"

    def waited(self, earliest: float, latest: float) -> bool:
        """Whether it surely stood at a dialog for some of this time."""
        waits = (((a or 0) + _DIALOG_LAG, (b or math.inf) - _DIALOG_LAG) for a, b in self.dialogs)
        return any(max(opened, earliest) <= min(closed, latest) for opened, closed in waits)


class Part(NamedTuple):
    """One turn's part in a change."""

    span: Span | None  # None if nothing says whose it is
    old: Content
    new: Content


def spans_near(change: Change, spans: Sequence[Span]) -> list[Span]:
    earliest, latest = change.earliest, change.latest
    return [each for each in spans if each.start <= latest and earliest <= (each.until or math.inf)]


def only_worker(change: Change, near: Sequence[Span]) -> Span | None:
    """The one turn that ran for all of the change's time, and was at work at its last write."""
    turns = [each for each in near if change.earliest <= (each.end or math.inf)]
    if change.doubt or len(turns) != 1 or turns[0].waited(change.latest, change.latest):
        return None
    covers = turns[0].start <= change.earliest and change.latest <= (turns[0].end or math.inf)
    return turns[0] if covers else None


def sure_owner(change: Change, near: Sequence[Span]) -> Span | None:
    """The turn that the times alone point to."""
    span = only_worker(change, near) if len(near) == 1 else None
    return span if span and not span.waited(change.earliest, change.latest) else None


def divide(
    change: Change,
    near: Sequence[Span],
    old: Content,
    new: Content,
    edits: Mapping[str, Sequence[Edit]],
) -> list[Part]:
    """By each conversation's edit calls on this file. Oldest first."""
    calls = sorted(
        (
            (edit, max(begun, key=lambda span: span.start))
            for conversation, its_edits in edits.items()
            for edit in its_edits
            if change.earliest <= edit.at <= change.seen_at + LOG_LAG
            if (begun := [s for s in near if s.conversation == conversation and s.start <= edit.at])
        ),
        key=lambda call: call[0].at,
    )
    if old.mode and not any(edit.deletes for edit, _ in calls):  # some logs call any write new
        calls = [(edit._replace(creates=False), span) for edit, span in calls]
    last: list[Part] = []
    left = []
    for edit, span in reversed(calls):
        before = replay.undo(edit, new)
        # A call that ended around a snapshot may belong on its other side.
        if before and replay.shows_in(edit, old, new):
            last.append(Part(span, before, new))
            new = before
        elif not before and edit.at <= change.seen_at:
            left.append((edit, span))
    first: list[Part] = []
    for edit, span in reversed(left):  # a command has since changed what these calls wrote
        after = replay.redo(edit, old) if not replay.undo(edit, old) else None
        if after and after != old:
            first.append(Part(span, old, after))
            old = after
        elif (whole := replay.logged(edit, old)) and whole[1].data != old.data:
            first.append(Part(span, *whole))
    worker = only_worker(change, near)
    if worker and calls and worker.waited(change.earliest, change.latest):
        worker = None  # the user may have written the rest while the dialog was open
    rest = [Part(worker, old, new)] if old != new or old.lack else []
    return [*first, *rest, *reversed(last)]
