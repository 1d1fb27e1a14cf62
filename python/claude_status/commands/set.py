"""Set a pane's state from a script.

The state stays until it is set again, and wins over an agent in the same pane. `idle` clears it,
and `done` clears on a visit like any other. For example:

  claude-status set running; make && claude-status set done || claude-status set error
"""

from __future__ import annotations

import argparse

from claude_status import client
from claude_status.commands._target import add_pane_argument, pane_arguments
from claude_status.core.states import State


def add_arguments(parser: argparse.ArgumentParser) -> None:
    states = [str(state) for state in State]
    parser.add_argument("state", metavar="STATE", choices=states, help=", ".join(states))
    add_pane_argument(parser)
    parser.add_argument("--detail", default="", metavar="TEXT", help="a few words for the board")


def run(args: argparse.Namespace) -> int:
    client.request("set", state=args.state, detail=args.detail, **pane_arguments(args.pane))
    return 0
