"""Give an agent a title, for `list`, alerts, the views and restore.

An empty TEXT goes back to the agent's own name for the conversation.
"""

from __future__ import annotations

import argparse

from claude_status import client, protocol
from claude_status.client.address import add_pane_argument
from claude_status.client.agent_address import agent_address
from claude_status.core.errors import UserError
from claude_status.core.text import MAX_TITLE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", nargs="+", metavar="TEXT", help=f"up to {MAX_TITLE} characters")
    add_pane_argument(parser)


def run(args: argparse.Namespace) -> int:
    text = " ".join(args.text)
    if len(text) > MAX_TITLE:
        raise UserError(f"a title is limited to {MAX_TITLE} characters")
    client.ask(protocol.Rename(text=text, **agent_address(args.pane)))
    return 0
