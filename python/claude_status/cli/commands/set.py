"""Set a pane's state from a script.

The state stays until it is set again, and wins over an agent in the same pane. `idle` clears it,
and `done` clears on a visit like any other. With CLAUDE_STATUS_DISABLE=1 it does nothing.
For example:

  claude-status set running; make && claude-status set done || claude-status set error
"""

from __future__ import annotations

import argparse
import os

from claude_status import client, protocol
from claude_status.client.address import add_pane_argument, pane_address
from claude_status.core.states import State

# The words that scripts for other status plugins use.
_SYNONYMS = {
    "working": State.RUNNING,
    "waiting": State.QUESTION,
    "clear": State.IDLE,
    "set-active": State.RUNNING,
    "set-waiting": State.QUESTION,
    "set-finished": State.DONE,
    "set-compacting": State.COMPACTING,
    "set-error": State.ERROR,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    words = [*map(str, State), *_SYNONYMS]
    parser.add_argument("state", metavar="STATE", choices=words, help=", ".join(words))
    add_pane_argument(parser)
    parser.add_argument("--detail", default="", metavar="TEXT", help="a few words for the board")


def run(args: argparse.Namespace) -> int:
    if os.environ.get("CLAUDE_STATUS_DISABLE") != "1":
        state = str(_SYNONYMS.get(args.state, args.state))
        client.ask(protocol.SetState(state=state, detail=args.detail, **pane_address(args.pane)))
    return 0
