"""Turns an agent's changes into a page's blocks: a coloured diff, and a list of its files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple, Union

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style

from claude_status.core.board import count_words
from claude_status.core.text import visible, visible_line
from claude_status.core.work import Changes, FileDiff, count_of
from claude_status.views import words
from claude_status.views.dashboard.pager import Block, Entry, blank, sentence
from claude_status.views.words import ACCENT, ADDED, BOLD, DIM, PLAIN, REMOVED, WARNING, Line

_HUNK = re.compile(r"@@ -(\d{1,9})(?:,\d+)? \+(\d{1,9})(?:,\d+)? @@")
_HEADERS = {"new file": "new", "deleted file": "deleted"}
_TOLD_AS_WRITTEN = ("new mode", "rename from", "copy from")
_STYLES = {"+": ADDED, "-": REMOVED, " ": PLAIN}
_NUMBERED = 60  # columns, from which lines have numbers
_LONGEST = 4000  # characters that are shown of one line, such as minified code
_NOT_SHOWN = "Not shown"
_NOT_ATTRIBUTED = "Not attributed: changed meanwhile, and nothing says by whom"
_Item = Union[Block, tuple[str, int, int]]  # a block, or the arguments of `_line`


class _Blocks(Sequence[Block]):
    """Lines are kept as plain tuples, or else the garbage collector would slow a long diff."""

    def __init__(self, items: Sequence[_Item]) -> None:
        self._items = items

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> Block:  # type: ignore[override]
        item = self._items[index]
        return partial(_line, *item) if isinstance(item, tuple) else item


class Diff(NamedTuple):
    summary: str
    blocks: Sequence[Block]
    starts: Sequence[int]  # the index of each file's first block
    paths: Sequence[str]  # safe to draw
    entries: Sequence[Entry]  # the list of files; an entry's key is its file's index


def diff(changes: Changes, shared: Sequence[str]) -> Diff:
    """`shared` are the files that another agent has changed too."""
    files = [file for file in changes.files if file.patch]
    hidden = [file for file in changes.files if not file.patch]
    apart = _section(
        _NOT_SHOWN, [f"{visible_line(f.path)} ({visible_line(f.note) or 'empty'})" for f in hidden]
    )
    apart += _section(_NOT_ATTRIBUTED, [*map(visible_line, changes.unattributed)])
    blocks: list[_Item] = [sentence(note, WARNING) for note in changes.notes]
    if not changes.files:
        blocks.append(sentence("No changes of its own." if apart else "No changes.", DIM))
    elif apart and files:
        counts = {"not shown": len(hidden), "not attributed": len(changes.unattributed)}
        also = " and ".join(f"{number} {what}" for what, number in counts.items() if number)
        blocks.append(sentence(f"At the end: {also}.", WARNING))
    starts, entries = [], []
    for index, file in enumerate(files):
        # A file has several patches if someone else changed it between the agent's edits.
        parts = [part.partition("\n@@ ") for part in file.patch.split("\ndiff --git ")]
        remarks = _remarks("\n".join(header for header, _, _ in parts))
        remarks += [visible_line(file.note)] * bool(file.note)
        remarks += ["shared with another agent"] * (file.path in shared)
        blocks += [blank] * bool(blocks)
        starts.append(len(blocks))
        blocks.append(partial(_heading, file, remarks, "▍", ACCENT))
        for _, start, hunks in parts:
            blocks += _hunks(start[1:] + hunks) if hunks else ()
        entries.append(Entry(str(index), partial(_heading, file, remarks, " ", PLAIN)))
    summary = count_words(count_of(changes))
    entries += [Entry("", block) for block in apart]
    paths = [visible_line(file.path) for file in files]
    return Diff(summary, _Blocks([*blocks, *apart]), starts, paths, entries)


def _section(heading: str, names: list[str]) -> list[Block]:
    lines = [partial(words.block, name, lead="   ") for name in names]
    return [blank, sentence(heading, BOLD), *lines] if names else []


def _remarks(header: str) -> list[str]:
    lines = header.split("\n")
    found = [word for start, word in _HEADERS.items() if any(n.startswith(start) for n in lines)]
    return found + [visible_line(line) for line in lines if line.startswith(_TOLD_AS_WRITTEN)]


def _heading(file: FileDiff, remarks: list[str], lead: str, style: Style, width: int) -> list[Line]:
    lines = words.block(visible_line(file.path), width, style)
    lines[0][0] = Segment(lead, style)
    counts = [Segment(f" +{file.added}", ADDED), Segment(f" −{file.removed}", REMOVED)]
    for tail in (counts, *([Segment(f" · {remark}", WARNING)] for remark in remarks)):
        if Segment.get_line_length(lines[-1] + tail) <= width:
            lines[-1] += tail
        else:
            lines += [[words.spaces(1), *tail]] if tail is counts else _folded(tail[0], width)
    return lines


def _folded(remark: Segment, width: int) -> list[Line]:
    return words.block(remark.text.removeprefix(" · "), width, WARNING, "  ")


def _hunks(text: str) -> Iterator[_Item]:
    """A carriage return shows unless every line has one, since it may be the whole change."""
    lines = text.removesuffix("\n").split("\n")
    if "\r" in text and all(line.endswith("\r") for line in lines if line[:1] in _STYLES):
        lines = [line.removesuffix("\r") for line in lines]
    old = new = digits = 0
    for line in lines:
        sign = line[:1]
        if sign in _STYLES:
            yield line, old if sign == "-" else new, digits
            old, new = old + (sign != "+"), new + (sign != "-")
        elif hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            digits = len(str(max(old, new) + len(lines)))
            yield partial(_hunk_heading, new or old, line[hunk.end() :])
        else:
            yield sentence(line.removeprefix("\\ "), DIM)


def _hunk_heading(number: int, function: str, width: int) -> list[Line]:
    text = words.fit(f"line {number}  {visible_line(function[:_LONGEST])}", width - 4).rstrip()
    return [[Segment(f" ┄ {text} {'┄' * (width - cell_len(text) - 5)}", DIM)]]


def _line(line: str, number: int, digits: int, width: int) -> list[Line]:
    """Each fold is marked, so that none passes for a line of its own."""
    gutter = f" {number:>{max(3, digits)}} " if width >= _NUMBERED else ""
    style, text = _STYLES[line[0]], visible(line[1 : 1 + _LONGEST]).expandtabs(4)
    first, *rest = words.wrap(text, width - len(gutter) - 2)
    lines = [[Segment(gutter, DIM), Segment(f"{line[0]} {first}", style)]]
    fold = Segment(" " * len(gutter) + "↪ ", style + DIM)
    lines += [[fold, Segment(part, style)] for part in rest]
    if (left_out := len(line) - 1 - _LONGEST) > 0:
        lines += words.paragraph(f"… and {left_out} more characters", width, WARNING)
    return lines
