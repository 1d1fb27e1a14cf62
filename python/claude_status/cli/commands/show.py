"""Print an agent's last turns: your prompts, and what it said.

They come from the agent's own log, so they are there after a restart. Tool calls and their output
are left out.
"""

from __future__ import annotations

import argparse
import sys
import time

from claude_status import work
from claude_status.client.address import add_pane_argument
from claude_status.client.agent_address import row_of
from claude_status.core.board import Row
from claude_status.core.text import visible, without_colours
from claude_status.core.work import Turn

_MAX_TURNS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pane_argument(parser)
    parser.add_argument(
        "--turns", metavar="N", type=_count, default=3, help="how many (default: 3)"
    )


def _count(word: str) -> int:
    if not (word.isascii() and word.isdecimal() and len(word) < 9 and 0 < int(word) <= _MAX_TURNS):
        raise argparse.ArgumentTypeError(f"give a number from 1 to {_MAX_TURNS}")
    return int(word)


def run(args: argparse.Namespace) -> int:
    row = row_of(args.pane)
    turns = _last_turns(row, args.turns)
    if not turns:
        print("Nothing has been said yet.", file=sys.stderr)
    for index, turn in enumerate(turns):
        print("\n" * bool(index) + _text(turn, is_bold=sys.stdout.isatty()))
    return 0


def _last_turns(row: Row, count: int) -> list[Turn]:
    turns: list[Turn] = []
    before = ""
    while len(turns) < count:
        page = work.turns(row, count - len(turns), before)
        turns[:0], before = page.turns, page.earlier
        if not (page.turns and before):
            break
    return turns[-count:]


def _text(turn: Turn, *, is_bold: bool) -> str:
    """The reply is indented, so that nothing in it can pass for a prompt."""
    head = [_heading(turn.at), *(f"> {line}" for line in _lines(turn.prompt))]
    head = [f"\x1b[1m{line}\x1b[m" if is_bold else line for line in head]
    reply = [f"  {line}".rstrip() for line in _lines(turn.reply)]
    return "\n".join([*head, "", *reply] if reply else head)


def _heading(at: float) -> str:
    is_known = 0 < at < 1e11  # another machine's answer is not trusted
    return time.strftime("-- %Y-%m-%d %H:%M:%S", time.localtime(at)) if is_known else "--"


def _lines(text: str) -> list[str]:
    return visible(without_colours(text.replace("\r\n", "\n"))).split("\n") if text else []
