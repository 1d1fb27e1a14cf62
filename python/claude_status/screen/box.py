"""Reads what the user has typed in a prompt box and not sent. In doubt, text counts as typed."""

from __future__ import annotations

import re

from claude_status.core.colours import rgb
from claude_status.screen.layout import Layout
from claude_status.screen.panels import first_cells

_RUN = re.compile(r"(\x1b\[[\d;:]*m)?([^\x1b]*)")
_CODE = re.compile(r"[345]8;5;\d+|[345]8;2;\d+;\d+;\d+|[\d:]+")
_SIDES = re.compile(r"^ *[│┃]|[│┃] *$")
_GREYS = range(70, 180)
_FAINT, _CURSOR, _TYPED = "f", "c", "t"  # how a character is drawn


def draft_in(box: re.Match[str], layout: Layout, coloured: str) -> str:
    """The unsent text. Empty if the box shows only a placeholder or a suggestion."""
    first = box.string.count("\n", 0, box.start("draft"))
    column = box.start("draft") - box.string.rfind("\n", 0, box.start("draft")) - 1
    lines = box["draft"].split("\n")
    styles = _styles(coloured)[first : first + len(lines)]
    styles[0] = styles[0][column:]
    if edge := box.groupdict().get("edge"):
        lines = [first_cells(line, len(edge)) for line in lines]
    lines = [_SIDES.sub(lambda side: " " * len(side[0]), line) for line in lines]
    drawn = {
        style
        for line, line_styles in zip(lines, styles)
        for character, style in zip(line, line_styles)
        if not character.isspace()
    }
    draft = "\n".join(line.strip() for line in lines)
    is_named = layout.placeholder and re.fullmatch(layout.placeholder, " ".join(draft.split()))
    return "" if is_named or drawn - {_CURSOR} == {_FAINT} else draft


def _styles(coloured: str) -> list[str]:
    """How each character of each line is drawn. A style lasts from line to line."""
    is_dim = is_grey = is_inverse = False
    lines = []
    for line in coloured.split("\n"):
        styles = ""
        for escape, text in _RUN.findall(line):
            for code in _CODE.findall(escape.replace("[m", "[0m")):
                is_dim = code == "2" or (is_dim and code not in ("0", "22"))
                is_inverse = code == "7" or (is_inverse and code not in ("0", "27"))
                if re.match(r"0$|[39]\d", code):
                    is_grey = _is_grey(code)
            style = _CURSOR if is_inverse else _FAINT if is_dim or is_grey else _TYPED
            styles += style * len(text)
        lines.append(styles)
    return lines


def _is_grey(code: str) -> bool:
    if code in ("90", "38;5;8"):  # the palette's bright black
        return True
    numbers = [int(number) for number in code.split(";")[2:]]
    levels = rgb(f"colour{numbers[0]}") if len(numbers) == 1 else numbers
    return bool(levels and max(levels) - min(levels) <= 40 and max(levels) in _GREYS)
