"""The dashboard's rows: a line for each agent, or two where there is no room for columns."""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from claude_status.core.board import Row, age_text
from claude_status.protocol import Board
from claude_status.views import words
from claude_status.views.looks import Looks
from claude_status.views.notes import words_of
from claude_status.views.words import BOLD, DIM, PLAIN, Line, first_that_fits, fit

_NARROW, _WIDE = 70, 110  # terminal widths. From _WIDE on, the table has an AGENT column
_SELECTED = Style(reverse=True, bold=True)


class _Cells(NamedTuple):
    state: str
    age: str
    name: str
    project: str
    place: str
    agent: str
    detail: str


_HEADINGS = _Cells("STATE", "FOR", "NAME", "PROJECT", "WHERE", "AGENT", "DETAIL")


def is_narrow(width: int) -> bool:
    return width < _NARROW


class Table:
    def __init__(self, board: Board, looks: Looks) -> None:
        self.rows = [Row.from_json(row) for row in board["agents"]]
        self.muted, self.board = board.get("muted", {}), board
        self.looks, self._twins = looks, words.twins(self.rows)

    def matching(self, query: str) -> list[Row]:
        def matches(row: Row) -> bool:
            text = " ".join(self._cells(row)._replace(age=row.window or "")).casefold()
            return all(word in text for word in query.casefold().split())

        return list(filter(matches, self.rows)) if query else self.rows

    def draw(self, rows: Sequence[Row], selected: Row, width: int) -> list[Line]:
        if is_narrow(width):
            entries, lines = [self._two_lines(row, width) for row in rows], []
        else:
            indent = self.looks.glyph_width + 2
            widths = _widths([self._cells(row) for row in rows], width - indent)
            entries = [[self._one_line(row, widths)] for row in rows]
            lines = [[Segment(" " * indent + "".join(_padded(_HEADINGS, widths)), DIM)]]
        for row, entry in zip(rows, entries):
            is_selected = row.id == selected.id
            lines += [[Segment(_text(line), _SELECTED)] if is_selected else line for line in entry]
        return lines

    def left_out(self, row: Row, lines: Sequence[Line]) -> list[str]:
        """The row's texts that `lines` cut short or leave out."""
        cells, shown = self._cells(row), "\n".join(map(_text, lines))
        names = [text for text in (cells.name, cells.project) if text not in shown]
        return [text for text in (" · ".join(names), cells.detail) if text not in shown]

    def place(self, row: Row) -> str:
        """Leaves out the window's name if the agent is already called by that name."""
        place = row._replace(window="").place if row.name == row.window else row.place
        return f"{place} {row.pane}" if row.id in self._twins else place

    def _cells(self, row: Row) -> _Cells:
        return _Cells(
            words.state_word(row),
            age_text(time.time() - row.since),
            row.agent if row.name == row.checkout else row.name,
            row.checkout,
            self.place(row),
            row.agent,
            "(muted) " * (row.id in self.muted) + words_of(row, self.board),
        )

    def _one_line(self, row: Row, widths: Sequence[int]) -> Line:
        glyph, cells = self.looks.glyph(row), self._cells(row)
        strong, weak = (BOLD, PLAIN) if row.wants_a_look else (PLAIN, DIM)
        styles = [self.looks.style(row), DIM, strong, PLAIN, DIM, DIM, weak]
        return [Segment(f" {glyph} ", styles[0]), *map(Segment, _padded(cells, widths), styles)]

    def _two_lines(self, row: Row, width: int) -> list[Line]:
        cells, indent = self._cells(row), self.looks.glyph_width + 2
        room = width - indent - 5
        name = fit(cells.name, room).rstrip()
        room -= cell_len(name) + 1
        project = first_that_fits(room, cells.project, row.project or "", "")
        first = [
            Segment(f" {self.looks.glyph(row)} ", self.looks.style(row)),
            Segment(name + " ", BOLD if row.waits else PLAIN),
            Segment(f"{fit(project, room)}{cells.age:>4} ", DIM),
        ]
        place = fit(cells.place, width // 2).rstrip()
        start = " " * indent + place + (" · parked · " if row.parked else " · ")
        detail = fit(cells.detail, width - cell_len(start))
        return [first, [Segment(start, DIM), Segment(detail, PLAIN if row.wants_a_look else DIM)]]


def _widths(table: Sequence[_Cells], width: int) -> list[int]:
    """Each column gets the width that it needs, with a gap, and the widest give way first."""
    gap = 1 if width < _WIDE else 2
    needs = (max(map(cell_len, column)) + gap for column in zip(_HEADINGS, *table))
    widths = dict(zip(_Cells._fields, needs))
    if width < _WIDE:
        widths["agent"] = 0
    while sum(widths.values()) > width:
        widths[max(("detail", "place", "project", "name"), key=widths.__getitem__)] -= 1
    widths["detail"] += width - sum(widths.values())
    return list(widths.values())


def _padded(cells: _Cells, widths: Sequence[int]) -> list[str]:
    return [fit(cell, width - 1) + " " if width else "" for cell, width in zip(cells, widths)]


def _text(line: Line) -> str:
    return "".join(segment.text for segment in line)
