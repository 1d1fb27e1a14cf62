"""Take an agent out of the queue and alerts until it next changes state.

Its badge stays. `unread` brings it back sooner.

With --after it stays parked until that other agent has finished, failed or exited, and then
you get an alert. A new turn of its own also ends that.
"""

from __future__ import annotations

import argparse

from claude_status import client, protocol
from claude_status.client.address import add_pane_argument
from claude_status.client.agent_address import agent_address


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pane_argument(parser)
    parser.add_argument("--after", metavar="ID", help="the agent to wait for, named as for --pane")


def run(args: argparse.Namespace) -> int:
    request = protocol.Park(**agent_address(args.pane))
    if args.after is not None:
        other = agent_address(args.after)
        request.after, request.after_pane = other.get("id", ""), other.get("pane", "")
        request.after_tmux = other.get("tmux", "")
    client.ask(request)
    return 0
