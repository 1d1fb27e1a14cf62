"""The dashboard's rows, as lines of a given width."""

from __future__ import annotations

import time

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from claude_status.core.board import Row, age_text
from claude_status.core.states import WAITING
from claude_status.views.words import COLOURS, GLYPHS, branch, fit, folder

Line = list[Segment]

PLAIN, DIM, BOLD = Style(), Style(dim=True), Style(bold=True)
_HEADINGS = ("STATE", "FOR", "WHERE", "AGENT", "PROJECT", "DETAIL")
_BRANCH_LASTS = 5.0


def colour(row: Row) -> Style:
    known = row.state in COLOURS and not row.parked
    return Style(color=f"color({COLOURS[row.state]})") if known else DIM


class Table:
    def __init__(self) -> None:
        self._branches: dict[str, tuple[float, str]] = {}

    def cells(self, row: Row) -> tuple[str, ...]:
        state = f"{GLYPHS[row.state]} {'parked' if row.parked else row.state}"
        age = age_text(time.time() - row.since)
        return state, age, row.place, row.agent, self._project(row), row.detail

    def matches(self, row: Row, query: str) -> bool:
        state, _, *rest = self.cells(row)
        text = " ".join([state, *rest]).casefold()
        return all(word in text for word in query.casefold().split())

    def lines(self, rows: list[Row], selected: str, width: int) -> list[Line]:
        """The headings, then a line for each row."""
        table = [_HEADINGS, *map(self.cells, rows)]
        limits = (12, 4, width // 5, 11, width // 5)
        widths = [min(most, max(map(cell_len, c))) for most, c in zip(limits, zip(*table))]
        gap = " " if width < 100 else "  "
        widths.append(width - 1 - sum(widths) - 5 * len(gap))
        lines = [[Segment(" " + gap.join(map(fit, _HEADINGS, widths)), DIM)]]
        for row, cells in zip(rows, table[1:]):
            waits = row.state in WAITING and not row.parked
            styles = [colour(row), DIM, BOLD if waits else PLAIN, DIM, PLAIN]
            styles.append(PLAIN if waits else DIM)
            texts = [fit(cell, size) + gap for cell, size in zip(cells, widths)]
            if row.id == selected:
                lines.append([Segment(" " + "".join(texts), Style(reverse=True, bold=True))])
            else:
                lines.append([Segment(" ", PLAIN), *map(Segment, texts, styles)])
        return lines

    def _project(self, row: Row) -> str:
        if row.host or not row.cwd:
            return folder(row)
        until, name = self._branches.get(row.cwd, (0.0, ""))
        if until < time.monotonic():
            name = branch(row.cwd)
            self._branches[row.cwd] = time.monotonic() + _BRANCH_LASTS, name
        return f"{folder(row)}:{name}" if name else folder(row)
