"""Tables for the commands that print one, with the standard library alone."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Sequence

from claude_status.core.text import cell_width, one_line

_GAP = "  "
_MAX_CELL, _MIN_CELL, _MIN_LAST = 40, 8, 24


def columns(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A column with nothing in it is left out. A terminal gets lines that fit it."""
    kept = [index for index in range(len(headings)) if any(row[index] for row in rows)]
    table = [[one_line(row[index]) for index in kept] for row in [headings, *rows]]
    widths = [max(map(cell_width, column)) for column in zip(*table)]
    if sys.stdout.isatty():
        widths = _squeezed(widths, shutil.get_terminal_size().columns)
    lines = (_GAP.join(map(_fit, row, widths)).rstrip() for row in table)
    return "\n".join(lines)


def _squeezed(widths: list[int], room: int) -> list[int]:
    """Narrows the widest columns until the last column has enough room."""
    *first, last = widths
    first = [min(width, _MAX_CELL) for width in first]
    room -= len(_GAP) * len(first)
    while first and sum(first) + min(last, _MIN_LAST) > room and max(first) > _MIN_CELL:
        first[first.index(max(first))] -= 1
    return [*first, max(room - sum(first), min(last, _MIN_CELL))]


def _fit(text: str, width: int) -> str:
    if cell_width(text) > width:
        text = text[:width]
        while cell_width(text) >= width:
            text = text[:-1]
        text = text.rstrip() + "…"
    return text + " " * (width - cell_width(text))
