"""Takes off a panel that an agent draws beside its conversation and its dialogs."""

from __future__ import annotations

import re
from itertools import takewhile

from claude_status.core.text import cell_width, without_colours

_FEWEST_LINES = 6
_LEFTMOST = 60  # cells. A panel opens only in a wide pane


def without_panel(coloured: str, edge: str) -> str:
    """The panel starts on the first line, and has the character `edge` all down its left side."""
    lines = coloured.split("\n")
    plain = [without_colours(line) for line in lines]
    columns = (cell_width(plain[0][: found.start()]) for found in re.finditer(edge, plain[0]))
    for column in (column for column in columns if column >= _LEFTMOST):
        cut = (first_cells(line, column + 1) for line in plain)
        beside = [*takewhile(lambda line: line.endswith(edge), cut)]
        if len(beside) >= _FEWEST_LINES:
            # The colours stay, since they last into the lines below.
            colours = ("".join(re.findall(r"\x1b\[[\d;:]*m", line)) for line in lines)
            lines[: len(beside)] = [line[:-1] + next(colours) for line in beside]
            break
    return "\n".join(lines)


def first_cells(line: str, count: int) -> str:
    for index, character in enumerate(line):
        if count <= 0:
            return line[:index]
        count -= cell_width(character)
    return line
