"""List every agent, most urgent first."""

from __future__ import annotations

import argparse
import json
import time
from collections.abc import Sequence

from claude_status import client
from claude_status.core.board import Row, age_text
from claude_status.core.text import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON; see docs/list.schema.json")


def run(args: argparse.Namespace) -> int:
    board = client.request("list")
    print(json.dumps(board) if args.json else table([Row.from_json(r) for r in board["agents"]]))
    for host in [] if args.json else board.get("hosts", []):
        if not host["reachable"]:
            print(f"{host['host']} is unreachable: {host['detail']}")
    return 0


def table(rows: Sequence[Row]) -> str:
    if not rows:
        return "No agents."
    lines = [("STATE", "FOR", "PANE", "WHERE", "AGENT", "DETAIL")]
    for row in rows:
        state = f"{row.state} (parked)" if row.parked else str(row.state)
        age = age_text(time.time() - row.since)
        place = one_line(row.place, 40)
        lines.append((state, age, row.pane or "-", place, row.agent, row.detail or row.reason))
    widths = [max(map(len, column)) for column in zip(*lines)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
