"""Toggle between the last two agents that you were in."""

from __future__ import annotations

import argparse

from claude_status import protocol
from claude_status.cli.commands.next import go
from claude_status.client.address import add_client_argument

add_arguments = add_client_argument


def run(args: argparse.Namespace) -> int:
    return go(protocol.Last, args.client)
