"""The dashboard's rows: a line for each agent, or two where there is no room for columns.

What there is to say of an agent's work follows on a line of its own.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from claude_status.core.board import Row, age_text
from claude_status.protocol import Board
from claude_status.views import marks, words
from claude_status.views.looks import Looks
from claude_status.views.notes import words_of
from claude_status.views.words import ALERT, BOLD, DIM, PLAIN, WARNING, Line, first_that_fits, fit

_NARROW, _WIDE = 70, 110  # terminal widths. From _WIDE on, the table has an AGENT column
_WIDEST = 140  # from here on, it has a CHANGES column
_SELECTED = Style(reverse=True, bold=True)


class _Cells(NamedTuple):
    state: str
    age: str
    name: str
    project: str
    place: str
    agent: str
    changes: str
    context: str
    detail: str


_HEADINGS = _Cells("STATE", "FOR", "NAME", "PROJECT", "WHERE", "AGENT", "CHANGES", "CTX", "DETAIL")


def is_narrow(width: int) -> bool:
    return width < _NARROW


class Table:
    def __init__(self, board: Board, looks: Looks) -> None:
        self.rows = [Row.from_json(row) for row in board["agents"]]
        self.muted, self.board = board.get("muted", {}), board
        self.looks, self._twins = looks, words.twins(self.rows)
        self._names = {row.id: row.name for row in self.rows}

    def matching(self, query: str) -> list[Row]:
        def matches(row: Row) -> bool:
            cells = self._cells(row)._replace(age=row.window or "", changes="", context="")
            text = " ".join([*cells, row.overlap_words, row.follow_up_words]).casefold()
            return all(word in text for word in query.casefold().split())

        return list(filter(matches, self.rows)) if query else self.rows

    def draw(self, rows: Sequence[Row], selected: Row, width: int) -> list[Line]:
        if is_narrow(width):
            entries, lines = [self._two_lines(row, width) for row in rows], []
        else:
            indent = self.looks.glyph_width + 2
            widths = _widths([self._cells(row) for row in rows], width - indent, width)
            entries = [[self._one_line(row, widths)] for row in rows]
            lines = [[Segment(" " * indent + "".join(_padded(_HEADINGS, widths)), DIM)]]
        for row, entry in zip(rows, entries):
            for line in entry + self._marks(row, width):
                lines.append(_selected(line, width) if row.id == selected.id else line)
        return lines

    def height(self, row: Row, width: int) -> int:
        return 1 + is_narrow(width) + len(self._marks(row, width))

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
            row.changes_words,
            row.context_words,
            "(muted) " * (row.id in self.muted) + marks.with_reset(row, words_of(row, self.board)),
        )

    def _marks(self, row: Row, width: int) -> list[Line]:
        indent = self.looks.glyph_width + 2
        found = marks.marks(row, self._names, with_changes=width < _WIDEST)
        return [[words.spaces(indent), *line] for line in marks.lines(found, width - indent)]

    def _one_line(self, row: Row, widths: Sequence[int]) -> Line:
        glyph, cells = self.looks.glyph(row), self._cells(row)
        strong, weak = (BOLD, PLAIN) if row.wants_a_look else (PLAIN, DIM)
        styles = [self.looks.style(row), DIM, strong, PLAIN, DIM, DIM, weak]
        styles += [marks.context_style(row), _detail_style(row)]
        cells = cells._replace(detail=marks.fit_words(row, cells.detail, widths[-1] - 1))
        return [Segment(f" {glyph} ", styles[0]), *map(Segment, _padded(cells, widths), styles)]

    def _two_lines(self, row: Row, width: int) -> list[Line]:
        cells, indent = self._cells(row), self.looks.glyph_width + 2
        context = cells.context and f" {cells.context}"
        room = width - indent - 5 - len(context)
        name = fit(cells.name, room).rstrip()
        room -= cell_len(name) + 1
        project = first_that_fits(room, cells.project, row.project or "", "")
        first = [
            Segment(f" {self.looks.glyph(row)} ", self.looks.style(row)),
            Segment(name + " ", BOLD if row.waits else PLAIN),
            Segment(fit(project, room), DIM),
            Segment(context, marks.context_style(row)),
            Segment(f"{cells.age:>4} ", DIM),
        ]
        place = fit(cells.place, width // 2).rstrip()
        start = " " * indent + place + (" · parked · " if row.parked else " · ")
        detail = marks.fit_words(row, cells.detail, width - cell_len(start))
        return [first, [Segment(start, DIM), Segment(detail, _detail_style(row))]]


def _detail_style(row: Row) -> Style:
    return PLAIN if row.wants_a_look or marks.asks(row) else DIM


def _selected(line: Line, width: int) -> Line:
    """A warning keeps its colour."""
    styled = [
        Segment(text, _SELECTED + style if style in (WARNING, ALERT) else _SELECTED)
        for text, style, _ in line
    ]
    return Segment.adjust_line_length(styled, width, _SELECTED)


def _widths(table: Sequence[_Cells], width: int, terminal: int) -> list[int]:
    """Each column gets the width that it needs, with a gap, and the widest give way first.

    The detail counts as two thirds of its width, since it says the most.
    """
    gap = 1 if width < _WIDE else 2
    needs = (max(map(cell_len, column)) + gap for column in zip(_HEADINGS, *table))
    widths = dict(zip(_Cells._fields, needs))
    if width < _WIDE:
        widths["agent"] = 0
    if terminal < _WIDEST or not any(cells.changes for cells in table):
        widths["changes"] = 0
    if not any(cells.context for cells in table):
        widths["context"] = 0
    while sum(widths.values()) > width:
        names = max(("place", "project", "name"), key=widths.__getitem__)
        widths["detail" if widths["detail"] >= 1.5 * widths[names] else names] -= 1
    widths["detail"] += width - sum(widths.values())
    return list(widths.values())


def _padded(cells: _Cells, widths: Sequence[int]) -> list[str]:
    return [fit(cell, width - 1) + " " if width else "" for cell, width in zip(cells, widths)]


def _text(line: Line) -> str:
    return "".join(segment.text for segment in line)
