"""Pieces of pattern that the screen rules of several agents share."""

from __future__ import annotations

SPINNER = "[\u2801-\u28ff]"  # Braille

# The last line of a pager or an editor, or a shell's prompt.
_OTHER_PROGRAM = r"[:~]$|\^G Help|.*(?:\(END\)|[$#>❯]|(?<!\d)%)(?:\s|\Z)"


def lines_until(stop: str, most: int = 40) -> str:
    """The rest of a line, then as few lines as possible, none of which starts with `stop`."""
    return rf".*\n(?:(?!{stop}).*\n){{0,{most}}}?"


def footer(most: int) -> str:
    """The rest of a line, and the end of the screen after lines that users can configure."""
    return rf".*(?:\n(?!{_OTHER_PROGRAM}).*){{0,{most}}}\Z"
