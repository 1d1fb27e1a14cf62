"""Cuts a prompt into the pastes that an agent takes as the user's own words, unchanged."""

from __future__ import annotations

import re

from claude_status.core.controls import Controls
from claude_status.tmux.keyboard import bracketed

_MOST_PASTES = 3000  # each paste takes the agent longer than the last


def keystrokes(controls: Controls, rows: int, text: str) -> str:
    """Uses several small pastes if the agent would mark a large paste as an attachment."""
    pieces = re.sub(controls.paste_break or "(?!)", "\\g<0>\0", text).split("\0")
    newlines = _newlines_in_a_paste(controls, rows)
    if types_newlines(controls, rows, text):
        lines = (line.split("\0") for line in "\0".join(pieces).split("\n"))
        return "\n".join(_pasted(_small(line, controls.paste_size, 0)) for line in lines)
    if controls.paste_size and (newlines or "\n" not in text):
        small = _small(pieces, controls.paste_size, newlines)
        is_quick = len(small) <= _MOST_PASTES or len(pieces) > 1
        # An older Claude would take a paste that starts with `!` for a shell command.
        if is_quick and not any(paste.startswith("!") for paste in small):
            return _pasted(small)
    return _pasted(pieces)  # a message that is nothing but a paste also counts as the user's


def types_newlines(controls: Controls, rows: int, text: str) -> bool:
    """In a low pane, the agent marks any paste with a newline as an attachment."""
    is_low = controls.takes_newline_key and not _newlines_in_a_paste(controls, rows)
    return is_low and 0 < text.count("\n") < _MOST_PASTES


def _newlines_in_a_paste(controls: Controls, rows: int) -> int:
    return max(0, min(controls.paste_lines - 1, rows - controls.paste_rows))


def _small(pieces: list[str], size: int, newlines: int) -> list[str]:
    lines = re.compile(rf"(?:[^\n]*\n){{0,{newlines}}}[^\n]*")
    pastes = []
    for piece in pieces:
        start = 0
        while start < len(piece) and (found := lines.match(piece, start, start + size)):
            paste = found[0]
            if piece.startswith("!", found.end()):  # the next paste starts a little earlier
                paste = paste.rstrip("!")[:-1] or paste
            pastes.append(paste)
            start += len(paste)
    return pastes


def _pasted(pastes: list[str]) -> str:
    return "".join(map(bracketed, pastes))
