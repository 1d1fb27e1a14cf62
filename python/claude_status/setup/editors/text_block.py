"""Keeps lines of ours between marker comments."""

from __future__ import annotations

import re

from claude_status.agents.integration import TextBlock
from claude_status.setup import Refusal

BEGIN = "# >>> tmux-claude-status >>>"
END = "# <<< tmux-claude-status <<<"
# Oh my tmux also runs its .local file as a shell script, from this line on.
_SCRIPT = re.compile(r"^(# # /!\\ do not remove the following line\r?\n)?# EOF\r?$", re.MULTILINE)


def install(text: str, edit: TextBlock) -> str:
    text = _without(text, _blocks(text, edit.name)[1:])
    for start, end in _blocks(text, edit.name):
        newline = line_end(text[start:end])
        block = snippet(edit).replace("\n", newline)
        ending = block if text[:end].endswith("\n") else block.removesuffix(newline)
        return text[:start] + ending + text[end:]
    script = _SCRIPT.search(text) if edit.path.endswith(".local") else None
    return insert(text, snippet(edit), script.start() if script else len(text))


def remove(text: str, edit: TextBlock, original: str | None) -> str:
    return _without(text, _blocks(text, edit.name))


def snippet(edit: TextBlock) -> str:
    begin, end = _markers(edit.name)
    return f"{begin}\n{edit.text.strip()}\n{end}\n"


def is_in(text: str, name: str) -> bool:
    return _markers(name)[0] in text


def outside(text: str, name: str) -> str:
    """The text around a block, to read and not to write."""
    return re.sub("(?s){}.*?{}".format(*_markers(name)), "", text)


def line_end(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def insert(text: str, lines: str, position: int) -> str:
    """Put whole lines at the start of a line, or at the end. A missing final newline stays so."""
    newline = line_end(text)
    lines = lines.replace("\n", newline)
    if position == len(text) and text and not text.endswith("\n"):
        return text + newline + lines.removesuffix(newline)
    return text[:position] + lines + text[position:]


def cut(text: str, start: int, end: int) -> str:
    """The inverse of `insert`."""
    if text[start:end].endswith("\n"):
        return text[:start] + text[end:]
    newline = line_end(text[start - 2 : end])
    return text[:start].removesuffix(newline if text.endswith(newline, 0, start) else "\n")


def _without(text: str, blocks: list[tuple[int, int]]) -> str:
    for start, end in reversed(blocks):
        text = cut(text, start, end)
    return text


def _markers(name: str) -> list[str]:
    return [marker.replace("-status", f"-status {name}".rstrip()) for marker in (BEGIN, END)]


def _blocks(text: str, name: str) -> list[tuple[int, int]]:
    pair = _markers(name)
    markers = list(re.finditer(rf"(?m)^[ \t]*({'|'.join(pair)})[ \t]*(?:\r?\n|\Z)", text))
    if [marker[1] for marker in markers] != pair * (len(markers) // 2):
        raise Refusal(f'has a "{pair[0]}" or "{pair[1]}" line without its partner')
    return [(begin.start(), end.end()) for begin, end in zip(markers[::2], markers[1::2])]
