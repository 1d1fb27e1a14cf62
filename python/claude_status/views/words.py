"""Styles, wrapping and wording that the dashboard and the sidebar share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.segment import Segment
from rich.style import Style

from claude_status.core.board import Row
from claude_status.core.text import one_line

Line = list[Segment]

PLAIN, DIM, BOLD = Style(), Style(dim=True), Style(bold=True)
ALERT, ACCENT = Style(color="color(1)", bold=True), Style(color="color(4)", bold=True)
WARNING, SUCCESS = Style(color="color(3)", bold=True), Style(color="color(2)", bold=True)
ADDED, REMOVED = Style(color="color(2)"), Style(color="color(1)")


def fit(text: object, width: int) -> str:
    """Exactly `width` cells of harmless text."""
    line = one_line(text, 1000)
    if cell_len(line) > width > 0:
        line = set_cell_size(line, width - 1).rstrip() + "…"
    return set_cell_size(line, max(0, width))


def fit_end(text: str, width: int) -> str:
    """Like `fit`, but it is the start that gives way."""
    line = one_line(text[-1000:], 1000)
    if cell_len(line) > width > 0:
        line = line[-width:]
        while cell_len(line) >= width:
            line = line[1:]
        line = "…" + line[line.find(" ", 0, width // 3) + 1 :]  # at a word, if one is near
    return fit(line, width)


def spaces(number: int) -> Segment:
    return Segment(" " * number, PLAIN)


def first_that_fits(width: int, *texts: str) -> str:
    """Returns the last text if none fits."""
    return next((text for text in texts if cell_len(text) <= width), texts[-1])


def wrap(text: str, width: int) -> list[str]:
    """Breaks between words where possible, and keeps the line's own spaces."""
    lines, width = [""], max(2, width)
    for index, word in enumerate(text.split(" ")):
        longer = f"{lines[-1]} {word}" if index else word
        if cell_len(longer) <= width:
            lines[-1] = longer
        elif cell_len(word) <= width:
            lines.append(word)
        else:
            lines[-1:] = chop_cells(longer, width)
    return lines


def paragraph(text: str, width: int, style: Style = PLAIN) -> list[Line]:
    return [[Segment(" " + line, style)] for line in wrap(one_line(text, 1000), width - 1)]


def brief(text: str, width: int, style: Style, most: int) -> list[Line]:
    """At most that many lines, unless the text names our command, which must run as printed."""
    return paragraph(text, width, style)[: None if "claude-status" in text else most]


def block(text: str, width: int, style: Style = PLAIN, lead: str = " ") -> list[Line]:
    """Every line of a text, wrapped beside `lead`. The text must be safe to draw."""
    room, indent = width - len(lead), " " * len(lead)
    lines = [part for line in text.expandtabs(4).split("\n") for part in wrap(line, room)]
    return [
        [Segment(indent if index else lead, PLAIN), Segment(line, style)]
        for index, line in enumerate(lines if text else [])
    ]


def code(line: str, width: int, style: Style) -> list[Line]:
    """Keeps every character, and marks each fold so that no fold passes for a newline."""
    parts = chop_cells(line.expandtabs(4), max(2, width - 2)) or [""]
    return [
        [Segment("↪ " if index else "  ", DIM), Segment(part, style)]
        for index, part in enumerate(parts)
    ]


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def state_word(row: Row) -> str:
    return "parked" if row.parked else row.state_word


def twins(rows: Sequence[Row]) -> set[str]:
    """The ids of the rows that only their panes tell apart."""
    counts = Counter((row.name, row.place) for row in rows)
    return {row.id for row in rows if row.pane and counts[row.name, row.place] > 1}
