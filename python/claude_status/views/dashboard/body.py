"""Shares the dashboard's height between the rows and the selected agent's panel."""

from __future__ import annotations

from typing import Protocol

from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.views import words
from claude_status.views.dashboard import frame
from claude_status.views.dashboard.answer_panel import AnswerPanel
from claude_status.views.dashboard.table import Table, is_narrow
from claude_status.views.words import ACCENT, Line

_MIN_ROWS = 3  # rows that the list keeps when a dialog needs the room


class View(Protocol):
    table: Table
    listed: list[Row]
    selected: Row | None
    panel: AnswerPanel
    is_answering: bool

    def index(self) -> int: ...


class Body:
    def __init__(self, view: View) -> None:
        self._view = view
        self._top = self.room = 0  # the first row on screen, and how many fit
        self.on_lines: dict[int, int] = {}  # the index of the row at each line of the screen

    def is_below_rows(self, y: int) -> bool:
        return y > max(self.on_lines, default=y)

    def draw(self, width: int, height: int) -> list[Line]:
        view = self._view
        notes = [] if view.is_answering else frame.notes(view.table.board, width)
        if (row := view.selected) is None:
            self.on_lines = {}
            return notes + frame.nothing(bool(view.table.rows), width, height - len(notes))
        request = view.panel.height(width)
        rows = self._rows(row, width, height, request + len(notes))
        lines = [*rows, *notes, self._rule(row, width)]
        # A request repeats all that its row says, and needs the room.
        if not view.is_answering and ((is_narrow(width) and not request) or view.panel.failure):
            for text in view.table.left_out(row, rows):
                lines += words.paragraph(text, width)
        if row.reason is Reason.DIED:
            return lines
        return lines + view.panel.draw(width, height - len(lines), view.is_answering)

    def _rows(self, selected: Row, width: int, height: int, needed_below: int) -> list[Line]:
        view = self._view
        each, first_line = (2, 1) if is_narrow(width) else (1, 2)
        spare = max(_MIN_ROWS, (height - first_line - needed_below) // each)
        share = 1 if view.is_answering else max(1, min(height // 2 // each, spare))
        index, room = view.index(), min(len(view.listed), share)
        top = max(0, index - room + 1, min(self._top, index, len(view.listed) - room))
        self._top, self.room = top, room
        self.on_lines = {first_line + n: top + n // each for n in range(room * each)}
        visible = [selected] if view.is_answering else view.listed[top : top + room]
        return view.table.draw(visible, selected, width)

    def _rule(self, row: Row, width: int) -> Line:
        view = self._view
        place = view.table.place(row)
        if view.is_answering:
            labels = [f"typing into {name}" for name in (f"{row.name} · {place}", row.name, place)]
        else:
            parts = (row.name, place, row.agent, words.state_word(row))
            labels = [" · ".join(parts[first:]) for first in range(3)]
        style = ACCENT if view.is_answering else view.table.looks.style(row)
        count = f"{view.index() + 1}/{len(view.listed)}"
        return frame.rule(labels, count, style, view.is_answering, width)
