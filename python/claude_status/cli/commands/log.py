"""List what finished, asked, failed or died, oldest first, and how long each waited for you.

It holds titles, but no commands or answers.
"""

from __future__ import annotations

import argparse
import json
import time

from claude_status import client, protocol
from claude_status.cli.durations import duration
from claude_status.core.board import age_text
from claude_status.core.history import Happening
from claude_status.system.columns import columns
from claude_status.system.stored import known_members

_HEADINGS = ("WHEN", "WHAT", "WAITED", "WHERE", "AGENT", "PROJECT", "TITLE")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--since", type=duration, metavar="DURATION", help="only the last 30m, 2h, 1d, ...")
    add("--json", action="store_true", help="print JSON; see docs/triage.md")


def run(args: argparse.Namespace) -> int:
    now = time.time()
    log = client.ask(protocol.ListLog(since=0.0 if args.since is None else now - args.since))
    if args.json:
        print(json.dumps(log))
        return 0
    entries = [Happening(**known_members(Happening, entry)) for entry in log["entries"]]
    rows = [_cells(entry, now) for entry in entries]
    print(columns(_HEADINGS, rows) if rows else "Nothing has happened.")
    return 0


def _cells(entry: Happening, now: float) -> tuple[str, ...]:
    at = time.localtime(entry.at)
    is_today = at[:3] == time.localtime(now)[:3]
    when = time.strftime("%H:%M" if is_today else "%b %d %H:%M", at)
    so_far = f"{age_text(now - entry.at)} so far"
    waited = so_far if entry.waited is None else age_text(entry.waited)
    checkout = ":".join(filter(None, (entry.project, entry.branch)))
    return when, entry.event, waited, entry.place, entry.agent, checkout, entry.title or ""
