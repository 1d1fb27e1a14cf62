"""Reads and writes tmux's description of a layout, such as `b25d,80x24,0,0{40x24,0,0,1,...}`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

_CELL = re.compile(r"(\d+)x(\d+),(\d+),(\d+)(?:,(\d+)(?![\dx]))?")
BESIDE, _STACKED = "{}", "[]"


class Cell(NamedTuple):
    width: int
    height: int
    x: int
    y: int
    pane: str = ""
    brackets: str = ""
    children: Sequence[Cell] = ()

    @property
    def is_row(self) -> bool:
        return self.brackets == BESIDE

    @property
    def leaves(self) -> list[Cell]:
        return [leaf for child in self.children for leaf in child.leaves] or [self]

    @property
    def panes(self) -> list[str]:
        return [leaf.pane for leaf in self.leaves]

    @property
    def least_width(self) -> int:
        widths = [child.least_width for child in self.children]
        return sum(widths) + len(widths) - 1 if self.is_row else max(widths, default=1)


def is_layout(text: str) -> bool:
    """Of a window with no floating panes."""
    return bool(re.fullmatch(r"[0-9a-f]{4},\d+x\d+,[][{}\d,x]+", text))


def cells(layout: str) -> list[Cell]:
    """Flat, with the whole window first. Unlike `parse`, this takes any text."""
    return list(map(_cell, _CELL.finditer(layout)))


def parse(layout: str) -> Cell:
    return _parse(layout, layout.index(",") + 1)[0]


def text(root: Cell) -> str:
    body, checksum = _text(root), 0
    for character in body:
        checksum = ((checksum >> 1) + ((checksum & 1) << 15) + ord(character)) & 0xFFFF
    return f"{checksum:04x},{body}"


def _cell(found: re.Match[str]) -> Cell:
    width, height, x, y = map(int, found.groups()[:4])
    return Cell(width, height, x, y, f"%{found[5]}" if found[5] else "")


def _parse(layout: str, at: int) -> tuple[Cell, int]:
    found = _CELL.match(layout, at)
    assert found, layout
    cell, at = _cell(found), found.end()
    if cell.pane:
        return cell, at
    brackets, children = BESIDE if layout[at] == "{" else _STACKED, []
    while layout[at] != brackets[1]:
        child, at = _parse(layout, at + 1)
        children.append(child)
    return cell._replace(brackets=brackets, children=children), at + 1


def _text(cell: Cell) -> str:
    inside = ",".join(map(_text, cell.children))
    rest = inside.join(cell.brackets) if cell.children else f",{cell.pane[1:]}"
    return f"{cell.width}x{cell.height},{cell.x},{cell.y}{rest}"
