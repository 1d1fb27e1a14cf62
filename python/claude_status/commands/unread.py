"""Put an idle agent's `done` back, so that you return to it later.

A parked agent rejoins the queue.
"""

from __future__ import annotations

import argparse

from claude_status import client
from claude_status.commands._target import add_pane_argument, pane_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pane_argument(parser)


def run(args: argparse.Namespace) -> int:
    client.request("unread", **pane_arguments(args.pane))
    return 0
