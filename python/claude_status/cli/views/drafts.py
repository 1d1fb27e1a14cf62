"""Finds an agent's prompt box on its screen, and what the user has typed there but not sent."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from claude_status.core.colours import rgb

_RUN = re.compile(r"(\x1b\[[\d;:]*m)?([^\x1b]*)")
_CODE = re.compile(r"[345]8;5;\d+|[345]8;2;\d+;\d+;\d+|[\d:]+")
_EDGE = re.compile(r" *(?:[╭╰]─|─{8}|▄{8}|╹?▀{8})")
_MARKER = re.compile(r"[ │]*[❯›>*](?:\s|$)")
_OTHER_MODE = re.compile(r"[ │]*[!/&](?:\s|$)")  # in place of the marker. `!` runs a command
_BAR = re.compile(" *┃")
_CHOICE = re.compile(r" *\d+\. ")
_FOOT = 14  # lines with text that may follow the box: a status line, notices, completions
_GREYS = range(70, 180)


class _Cell(NamedTuple):
    character: str
    is_faint: bool
    is_cursor: bool


def unsent_text(screen: str) -> str | None:
    """Empty if the box is, and None if there is no box. `screen` has its colours.

    They tell a placeholder or a suggestion from what was typed. In doubt, it was typed.
    """
    lines = list(_cells(screen))
    box = find_box(["".join(cell.character for cell in line) for line in lines])
    if box is None:
        return None
    inside = [cell for y, x in box for cell in (*lines[y][x:], _Cell(" ", False, False))]
    inside = [cell for cell in inside if cell.character not in "│┃"]
    words = [cell for cell in inside if not cell.character.isspace()]
    styled = [cell for cell in words if not cell.is_cursor]
    if styled and all(cell.is_faint for cell in styled):
        return ""
    return " ".join("".join(cell.character for cell in inside).split())


def find_box(lines: list[str]) -> list[tuple[int, int]] | None:
    """Each line of the box, with the column at which its text starts."""
    edges = [y for y, line in enumerate(lines) if _EDGE.match(line)]
    for top, bottom in reversed(list(zip([-1, *edges], edges))):
        below = [line for line in lines[bottom + 1 :] if line.strip()]
        if len(below) > _FOOT or any(_is_pointed_choice(line) for line in below):
            return None
        if "╹" in lines[bottom]:  # OpenCode's has a bar at its side, and ends with the model
            first = bottom
            while first and _BAR.match(lines[first - 1]):
                first -= 1
            return [(y, 0) for y in range(first, bottom - 1)]
        rest = [(y, 0) for y in range(top + 2, bottom)]
        if top >= 0 and (marker := _MARKER.match(lines[top + 1])):
            return [(top + 1, marker.end()), *rest]
        if top >= 0 and _OTHER_MODE.match(lines[top + 1]):
            return [(top + 1, 0), *rest]
    return None


def _is_pointed_choice(line: str) -> bool:
    marker = _MARKER.match(line)
    return bool(marker and _CHOICE.match(line, marker.end()))


def _cells(screen: str) -> Iterator[list[_Cell]]:
    """A style lasts from line to line."""
    is_dim = is_grey = is_inverse = False
    for line in screen.split("\n"):
        cells: list[_Cell] = []
        for style, text in _RUN.findall(line):
            for code in _CODE.findall(style.replace("[m", "[0m")):
                is_dim = code == "2" or (is_dim and code not in ("0", "22"))
                is_inverse = code == "7" or (is_inverse and code not in ("0", "27"))
                if re.match(r"0$|[39]\d", code):
                    is_grey = _is_grey(code)
            cells += (_Cell(character, is_dim or is_grey, is_inverse) for character in text)
        yield cells


def _is_grey(code: str) -> bool:
    if code in ("90", "38;5;8"):  # the palette's bright black
        return True
    numbers = [int(number) for number in code.split(";")[2:]]
    levels = rgb(f"colour{numbers[0]}") if len(numbers) == 1 else numbers
    return bool(levels and max(levels) - min(levels) <= 40 and max(levels) in _GREYS)
