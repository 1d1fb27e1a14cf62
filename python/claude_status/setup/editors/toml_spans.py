"""Finds and cuts a list of strings in TOML text, with no library: `uninstall` must work offline."""

from __future__ import annotations

import re
from typing import NamedTuple

from claude_status.setup.editors import text_block

_TOKEN = re.compile(
    r'"""(?:[^\\]|\\.)*?"{3,5}'
    r"|'''.*?'{3,5}"
    r'|"(?:[^"\\\n]|\\.)*"'
    r"|'[^'\n]*'"
    r"|#[^\n]*|[\w-]+|[][{}=,\n]",
    re.DOTALL,
)
_IN_ARRAY = ("[]",)  # the path inside an array, which matches no path of keys


class Span(NamedTuple):
    start: int
    end: int


class Setting(NamedTuple):
    span: Span  # from its key to its closing bracket
    items: dict[Span, str]


def find(text: str, keys: tuple[str, ...]) -> Setting | None:
    """The list under this path of keys, whether headers, dots or inline tables spell the path."""
    tokens = (token for token in _TOKEN.finditer(text) if not token[0].startswith("#"))
    table: tuple[str, ...] = ()
    opened: list[tuple[str, ...]] = []  # the paths of the brackets that we are inside
    words: list[re.Match[str]] = []
    path: tuple[str, ...] | None = None  # of the value that comes next
    start = 0
    for token in tokens:
        names = tuple(word[0].strip("\"'") for word in words[:20])
        if token[0] == "=" and words:
            path, start = (opened[-1] if opened else table) + names, words[0].start()
            words = []
            continue
        if token[0] == "[" and path == keys:
            items: dict[Span, str] = {}
            for item in tokens:
                if item[0] == "]":
                    return Setting(Span(start, item.end()), items)
                if item[0] not in ",\n":
                    items[Span(*item.span())] = item[0].strip("\"'")
        elif token[0] == "{":
            opened.append(path or _IN_ARRAY)
        elif token[0] == "[" and (path or opened):
            opened.append(_IN_ARRAY)
        elif token[0] in "]}" and opened:
            opened.pop()
        elif token[0] == "]" and words:
            table = names
        if token[0] in "[]{}=,\n":
            words = []
        else:
            words.append(token)
        path = None
    return None


def cut(text: str, span: Span) -> str:
    """Take out a setting or an item, with its comma, and its line if nothing else is on it."""
    line_start = text.rfind("\n", 0, span.start) + 1
    before, after = text[line_start : span.start], text[span.end :]
    line_rest = re.match(r"[ \t]*,?[ \t]*(\r?\n|\Z)", after)
    if line_rest and not before.strip():
        return text_block.cut(text, line_start, span.end + line_rest.end())
    if comma := re.search(r",[ \t]*\Z", before):
        return text[: line_start + comma.start()] + after
    return text[: span.start] + re.sub(r"\A\s*,[ \t]*", "", after)
