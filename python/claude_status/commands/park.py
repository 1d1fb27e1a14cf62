"""Take an agent out of the queue and alerts until it next changes state.

Its badge stays. `unread` brings it back sooner.
"""

from __future__ import annotations

import argparse

from claude_status import client
from claude_status.commands._target import add_pane_argument, pane_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pane_argument(parser)


def run(args: argparse.Namespace) -> int:
    client.request("park", **pane_arguments(args.pane))
    return 0
