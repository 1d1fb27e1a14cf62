"""Toggle between the last two agents that you were in."""

from __future__ import annotations

import argparse

from claude_status.commands import next as next_command
from claude_status.commands._target import add_client_argument

add_arguments = add_client_argument


def run(args: argparse.Namespace) -> int:
    return next_command.run(args, "last")
