"""List every agent, most urgent first."""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import time

from claude_status import client, protocol
from claude_status.core.board import Row, age_text
from claude_status.core.text import cell_width, one_line
from claude_status.system.columns import columns
from claude_status.system.invocation import command
from claude_status.views.notes import notes, words_of
from claude_status.views.resets import reset_words

Cells = dict[str, str]  # by heading

# A terminal gets the first layout that fits it. Each comes with the least width to which a name may
# be cut, and the least room for the detail. What has no column goes below its row.
_LAYOUTS = (
    ("STATE FOR PANE WHERE AGENT PROJECT TITLE CTX CHANGES DETAIL", 20, 32),
    ("STATE FOR PANE WHERE AGENT PROJECT TITLE CTX DETAIL", 8, 24),
    ("STATE FOR PANE AGENT PROJECT TITLE CTX DETAIL", 8, 24),
    ("STATE FOR PANE AGENT NAME CTX DETAIL", 12, 24),
    ("STATE FOR PANE AGENT CTX NAME", 8, 12),
    ("STATE FOR PANE CTX NAME", 8, 0),
)
_FOR_PIPES = "STATE FOR PANE WHERE AGENT PROJECT TITLE CTX CHANGES NOTES DETAIL"
_INDENT, _BETWEEN = "  ", " · "


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON; see docs/list.schema.json")


def run(args: argparse.Namespace) -> int:
    board = client.ask(protocol.ListBoard())
    if args.json:
        print(json.dumps(board))
        return 0
    print(table(board))
    for row in map(Row.from_json, board["agents"]):
        if row.undelivered:
            print(one_line(f'Not delivered to {row.name}: "{row.undelivered[0]}"'))
            address = row.id if row.host or not row.pane else row.pane
            print(one_line(f"To get it back: {command('send --withdraw --pane')} {address}", 400))
    for note in notes(board):
        print(one_line(note))
    return 0


def table(board: protocol.Board) -> str:
    """A pipe gets one line for each agent. On a terminal, an agent's notes go below its line."""
    rows = {row.id: row for row in map(Row.from_json, board["agents"])}
    if not rows:
        return "No agents."
    remarks = [_remarks(row, rows) for row in rows.values()]
    cells = [_cells(row, board, each) for row, each in zip(rows.values(), remarks)]
    if not sys.stdout.isatty():
        return _columns(_FOR_PIPES.split(), cells)
    width = shutil.get_terminal_size().columns
    fitting = (names for names, *least in _LAYOUTS if _needs(names.split(), cells, *least) <= width)
    headings = next(fitting, _LAYOUTS[-1][0]).split()
    if headings[-1] == "NAME":  # `columns` would sooner cut the state
        room = width - _needs(headings, cells, width, 0)
        cells = [{**each, "NAME": _cut(each["NAME"], room)} for each in cells]
    head, *firsts = _columns(headings, cells).split("\n")
    lines = [head]
    for first, own, its_remarks in zip(firsts, cells, remarks):
        detail, changes = ("" if name in headings else own[name] for name in ("DETAIL", "CHANGES"))
        lines += [first, *_below([detail], width), *_below([*its_remarks, changes], width)]
    return "\n".join(lines)


def _cells(row: Row, board: protocol.Board, remarks: list[str]) -> Cells:
    state = row.state_word
    if row.parked or row.id in board.get("muted", {}):
        state += " (parked)" if row.parked else " (muted)"
    return {
        "STATE": state,
        "FOR": age_text(time.time() - row.since),
        "PANE": row.pane or "-",
        "WHERE": one_line(row.place, 40),
        "AGENT": row.agent,
        "PROJECT": row.checkout,
        "TITLE": row.title or "",
        "NAME": f"{row.host}: {row.name}" if row.host else row.name,
        "CTX": row.context_words,
        "CHANGES": row.changes_words,
        "NOTES": _BETWEEN.join(remarks),
        "DETAIL": words_of(row, board),
    }


def _remarks(row: Row, rows: dict[str, Row]) -> list[str]:
    """What the user may have to act on."""
    sharers = ", ".join(rows[id].pane or rows[id].name for id in row.overlaps or () if id in rows)
    awaited = rows.get(row.parked_after or "")
    remarks = (
        reset_words(row.resets_at, time.time()),
        row.overlap_words and f"{row.overlap_words} with {sharers}".removesuffix(" with "),
        f"context {row.context_words} full" if row.is_nearly_full else "",
        row.follow_up_words,
        f"parked until {awaited.name} finishes" if awaited else "",
    )
    return [remark for remark in remarks if remark]


def _columns(headings: list[str], cells: list[Cells]) -> str:
    return columns(headings, [[row[name] for name in headings] for row in cells])


def _needs(headings: list[str], cells: list[Cells], least: int, least_last: int) -> int:
    """The width of a table in which no state is cut."""
    *first, last = (
        max(cell_width(name), *(cell_width(row[name]) for row in cells))
        for name in headings
        if any(row[name] for row in cells)
    )
    return sum(min(width, max(least, first[0])) + 2 for width in first) + min(last, least_last)


def _below(parts: list[str], width: int) -> list[str]:
    """Indented lines that break only between parts. A part that is too long is cut."""
    lines: list[str] = []
    for part in map(one_line, filter(None, parts)):
        if lines and cell_width(lines[-1] + _BETWEEN + part) <= width:
            lines[-1] += _BETWEEN + part
        else:
            lines.append(_INDENT + _cut(part, width - len(_INDENT)))
    return lines


def _cut(text: str, width: int) -> str:
    text = one_line(text, max(2, width))
    while len(text) > 2 and cell_width(text) > width:
        text = text[:-2] + "…"
    return text
