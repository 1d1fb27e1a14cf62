"""Takes the Markdown out of a model's words. The text of code stays as it is."""

from __future__ import annotations

import re

from claude_status.core.text import MAX_DETAIL

_FENCE = re.compile(r"^ *(?:```|~~~).*\n((?s:.*?))(?:^ *(?:```|~~~) *$|\Z)", re.MULTILINE)
_CODE = re.compile(r"(`+)([^`]+)\1")
_RULES = tuple(
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"^[ |:]*[-=*_]{3}[-=*_ |:]*$", ""),  # a rule, also under a table's head
        (r"^ *#{1,6} +(.*[^.:!?\s]) *\n(?=\s*\S)", r"\1: "),  # a heading with more after it
        (r"^ *(?:(?:#{1,6}|>|[-*+]|\[[ x]]) +)+", ""),  # the start of a heading, quote or item
        (r"^ *\| *(.*)\| *$", lambda row: row[1].replace(" | ", ", ").strip() + ";"),
        (r"!?\[([^][\n]+)]\([^)\s]+\)", r"\1"),  # a link
        (r"(?<![\w*/)\]])(\*{1,3}|~~)(?![\s*./])([^\n]*?[^\s*])\1(?![\w*])", r"\2"),  # emphasis
        (r"(?<![\w/.])(_{1,2})(?![\s_])([^_\n]*[^\s_])\1(?!\w|\.\w|\()", r"\2"),
    )
)
_FIRST_STAND_IN = 0xF0000  # private characters, which no rule touches


def plain(markdown: str) -> str:
    """Converts only the start of a long text, which is all that a row's detail can show."""
    code: dict[int, str] = {}

    def set_aside(text: str) -> str:
        number = _FIRST_STAND_IN + len(code)
        code[number] = text
        return chr(number)

    text = _FENCE.sub(lambda block: set_aside(block[1]), markdown[: MAX_DETAIL * 5])
    text = _CODE.sub(lambda span: set_aside(span[2]), text)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return text.translate(code)
