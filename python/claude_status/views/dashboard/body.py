"""Shares the dashboard's height between the rows and the selected agent's panel."""

from __future__ import annotations

from itertools import accumulate
from typing import Protocol

from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.views import words
from claude_status.views.dashboard import frame
from claude_status.views.dashboard.answer_panel import AnswerPanel
from claude_status.views.dashboard.follow_ups import FollowUps
from claude_status.views.dashboard.setup_offer import SetupOffer
from claude_status.views.dashboard.table import Table, is_narrow
from claude_status.views.words import ACCENT, Line

_MIN_ROWS = 3  # rows that the list keeps when a dialog needs the room


class View(Protocol):
    table: Table
    listed: list[Row]
    selected: Row | None
    panel: AnswerPanel
    follow_ups: FollowUps
    setup: SetupOffer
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
            return notes + frame.centred(*self._why_empty(), width, height - len(notes))
        request = view.panel.height(width)
        rows = self._rows(row, width, height, request + len(notes))
        lines = [*rows, *notes, self._rule(row, width)]
        # A request repeats all that its row says, and needs the room.
        if not view.is_answering and ((is_narrow(width) and not request) or view.panel.failure):
            for text in view.table.left_out(row, rows):
                lines += words.paragraph(text, width)
        if not request:
            lines += view.follow_ups.draw(width)[: max(0, height - len(lines)) // 2]
        if row.reason in (Reason.DIED, Reason.UNDELIVERED):
            return lines
        return lines + view.panel.draw(width, height - len(lines), view.is_answering)

    def _why_empty(self) -> tuple[str, str]:
        if self._view.table.rows:
            return "No agent matches", "Esc clears the filter."
        if self._view.setup.is_open():
            return "No agents yet", "None is set up yet. Press Enter to run setup."
        return "No agents yet", "Start one in any pane."

    def _rows(self, selected: Row, width: int, height: int, needed_below: int) -> list[Line]:
        view = self._view
        table, index = view.table, view.index()
        first_line, least = (1, 2 * _MIN_ROWS) if is_narrow(width) else (2, _MIN_ROWS)
        share = min(height // 2, max(least, height - first_line - needed_below))
        rows = view.listed
        if view.is_answering:
            rows, index, share = [selected], 0, 0

        def fitting(candidates: list[Row]) -> int:
            """How many of the first fit, but at least one."""
            ends = accumulate(table.height(row, width) for row in candidates[: max(1, share)])
            return max(1, sum(end <= share for end in ends))

        lowest = index + 1 - fitting(rows[index::-1])
        top = max(lowest, min(self._top, index, len(rows) - fitting(rows[::-1])))
        visible = rows[top : top + fitting(rows[top:])]
        self._top, self.room = view.index() - index + top, len(visible)
        heights = enumerate((table.height(row, width) for row in visible), self._top)
        indexes = [number for number, lines in heights for _ in range(lines)]
        self.on_lines = dict(enumerate(indexes, first_line))
        return table.draw(visible, selected, width)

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
