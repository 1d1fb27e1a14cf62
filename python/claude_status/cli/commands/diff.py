"""Print what an agent changed in its latest turn, as a patch that `git apply` takes.

Other agents' turns and your own earlier work are left out. Lines that start with `#` come first,
and name what the patch cannot show.
"""

from __future__ import annotations

import argparse
import sys

from claude_status import work
from claude_status.client.address import add_pane_argument
from claude_status.client.agent_address import row_of
from claude_status.core.board import count_words
from claude_status.core.text import visible, visible_line
from claude_status.core.work import Changes, count_of

_COLOURS = {"+": "32", "-": "31", "@": "36", "d": "1", "#": "33"}  # by a line's first character


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pane_argument(parser)
    parser.add_argument("--all", action="store_true", help="for its whole conversation")
    parser.add_argument("--stat", action="store_true", help="only count each file's lines")


def run(args: argparse.Namespace) -> int:
    changes = work.changes(row_of(args.pane), args.all)
    text = _stat(changes) if args.stat else _patch(changes)
    if sys.stdout.isatty() and not args.stat:
        lines = text.replace("\r\n", "\n").split("\n")[:-1]
        text = "".join(map(_coloured, lines)) or "No changes.\n"
    sys.stdout.buffer.write(text.encode(errors="surrogateescape"))
    return 0


def _patch(changes: Changes) -> str:
    named = [f"Not shown ({each.note}): {each.path}" for each in changes.files if each.note]
    remarks = "".join(f"# {visible_line(line)}\n" for line in [*named, *_remarks(changes)])
    return remarks + "".join(each.patch for each in changes.files)


def _stat(changes: Changes) -> str:
    width = min(60, max((len(each.path) for each in changes.files), default=0))
    lines = [
        f"{each.path:<{width}}  {each.note or f'+{each.added} −{each.removed}'}"
        for each in changes.files
    ]
    lines += [count_words(count_of(changes)), *_remarks(changes)]
    return "".join(f"{visible_line(line)}\n" for line in lines)


def _remarks(changes: Changes) -> list[str]:
    return [*(f"Not attributed: {path}" for path in changes.unattributed), *changes.notes]


def _coloured(line: str) -> str:
    colour = _COLOURS.get(line[:1])
    return f"\x1b[{colour}m{visible(line)}\x1b[m\n" if colour else f"{visible(line)}\n"
