"""List every agent, most urgent first."""

from __future__ import annotations

import argparse
import json
import time

from claude_status import client, protocol
from claude_status.core.board import Row, age_text
from claude_status.core.text import one_line
from claude_status.system.columns import columns
from claude_status.views.notes import notes, words_of

_HEADINGS = ("STATE", "FOR", "PANE", "WHERE", "AGENT", "PROJECT", "TITLE", "DETAIL")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON; see docs/list.schema.json")


def run(args: argparse.Namespace) -> int:
    board = client.ask(protocol.ListBoard())
    if args.json:
        print(json.dumps(board))
        return 0
    print(table(board))
    for note in notes(board):
        print(one_line(note))
    return 0


def table(board: protocol.Board) -> str:
    rows = [_cells(row, board) for row in map(Row.from_json, board["agents"])]
    return columns(_HEADINGS, rows) if rows else "No agents."


def _cells(row: Row, board: protocol.Board) -> tuple[str, ...]:
    state = row.state_word
    if row.parked or row.id in board.get("muted", {}):
        state += " (parked)" if row.parked else " (muted)"
    age = age_text(time.time() - row.since)
    place = row.pane or "-", one_line(row.place, 40)
    return state, age, *place, row.agent, row.checkout, row.title or "", words_of(row, board)
