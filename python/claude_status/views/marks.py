"""What the dashboard and the sidebar say of an agent's work, beside its state."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.text import one_line
from claude_status.views import words
from claude_status.views.resets import reset_words
from claude_status.views.words import ALERT, DIM, PLAIN, WARNING, Line


class Mark(NamedTuple):
    wordings: Sequence[str]  # the longest first
    style: Style

    @property
    def is_loud(self) -> bool:
        return self.style in (ALERT, WARNING)


def marks(row: Row, names: Mapping[str, str], *, with_changes: bool = True) -> list[Mark]:
    """`names` has each agent's name, by its id."""
    found = [Mark([row.changes_words * with_changes], PLAIN if row.wants_a_look else DIM)]
    if row.overlap_files:
        others = ", ".join(names[id] for id in row.overlaps or () if id in names)
        first, *rest = (path.rpartition("/")[2] for path in row.overlap_files)
        short = f"shares {first}" + f" +{len(rest)}" * bool(rest)
        named = [f"{row.overlap_words} with {others}"] * bool(others)
        found.append(Mark([*named, row.overlap_words, short], WARNING))
    found.append(Mark([row.follow_up_words], ALERT if row.undelivered else PLAIN))
    if row.parked and row.parked_after:
        other = names.get(row.parked_after, "another agent")
        found.append(Mark([f"until {other} has finished", f"after {other}"], DIM))
    return [mark for mark in found if mark.wordings[0]]


def lines(marks: Sequence[Mark], width: int) -> list[Line]:
    """On one line if shorter words allow that. A mark is never divided."""
    drawn: list[Line] = []
    for brevity in range(3):
        drawn = []
        for wordings, style in marks:
            choices = [one_line(text) for text in wordings[min(brevity, len(wordings) - 1) :]]
            text = words.fit(words.first_that_fits(width, *choices), width).rstrip()
            if drawn and Segment.get_line_length(drawn[-1]) + 3 + cell_len(text) <= width:
                drawn[-1] += [Segment(" · ", DIM), Segment(text, style)]
            else:
                drawn.append([Segment(text, style)])
        if len(drawn) <= 1:
            break
    return drawn


def context_style(row: Row) -> Style:
    return WARNING if row.is_nearly_full else DIM


def with_reset(row: Row, said: str) -> str:
    """The time comes first, since a limit's message is long and gets cut."""
    return " · ".join(filter(None, (reset_words(row.resets_at, time.time()), said)))


def asks(row: Row) -> bool:
    """Also true once a glance has cleared the badge."""
    return row.reason is Reason.ASKS or (row.reason is Reason.SEEN and "?" in row.detail[-40:])


def fit_words(row: Row, said: str, width: int) -> str:
    """Last words that ask have their question at the end."""
    return words.fit_end(said, width) if asks(row) else words.fit(said, width)
