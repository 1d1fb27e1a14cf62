"""Silence the alerts of all agents, or of one. Badges and `next` go on as before.

It lasts for DURATION, such as 90s, 30m or 2h, or else until `mute off`. Without --pane, `mute off`
unmutes every agent.
"""

from __future__ import annotations

import argparse

from claude_status import client, protocol
from claude_status.cli.durations import duration
from claude_status.client.agent_address import AgentAddress, agent_address
from claude_status.core.board import EVERY_AGENT


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("seconds", nargs="?", type=_length, metavar="DURATION|off", help="default: until `off`")
    add("--pane", metavar="ID", help="a pane id such as %%3, or any tmux target (default: all)")


def _length(text: str) -> float:
    return 0.0 if text == "off" else duration(text)


def run(args: argparse.Namespace) -> int:
    whom = AgentAddress(id=EVERY_AGENT) if args.pane is None else agent_address(args.pane)
    client.ask(protocol.Mute(seconds=args.seconds, **whom))
    return 0
