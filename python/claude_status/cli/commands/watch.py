"""Print the board now, and again each time it changes."""

from __future__ import annotations

import argparse
import json
import os
import select
import sys
import threading

from claude_status import client
from claude_status.cli.commands.list import table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="a line of JSON per change")
    parser.add_argument("--local", action="store_true", help="leave out other machines' agents")


def run(args: argparse.Namespace) -> int:
    threading.Thread(target=_leave_with_reader, daemon=True).start()
    shown = None
    for board in client.watch(local=args.local):
        if board != shown:  # a restarted tracker repeats itself
            shown = board
            print(json.dumps(board) if args.json else table(board) + "\n", flush=True)
    return 0


def _leave_with_reader() -> None:
    """Exit once stdout is closed. Under ssh no signal comes, and a quiet board writes nothing."""
    poll = select.poll()
    poll.register(sys.stdout, select.POLLERR | select.POLLHUP)
    if not poll.poll()[0][1] & select.POLLNVAL:  # macOS cannot poll a terminal
        os._exit(141)
