"""Clear an agent that finished, failed, died or was cut off, without going there.

With no --pane it is this pane's agent. Where there is none, it is every agent that has no pane.
An agent at a dialog cannot be dismissed; `park` sets it aside.
"""

from __future__ import annotations

import argparse
import os

from claude_status import client, protocol
from claude_status.client.address import add_pane_argument, pane_address
from claude_status.client.agent_address import agent_address
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.states import State
from claude_status.core.text import one_line
from claude_status.tmux.gateway import parse_variable

add_arguments = add_pane_argument


def run(args: argparse.Namespace) -> int:
    rows = [] if args.pane else list(map(Row.from_json, client.ask(protocol.ListBoard())["agents"]))
    paneless = [row for row in rows if not row.pane and not row.host and _is_over(row)]
    if paneless and not _has_agent_here(rows):
        for row in paneless:
            client.ask(protocol.Dismiss(id=row.id))
            print(one_line(f"Dismissed {row.agent}: {row.full_name}".rstrip(": ")))
    elif args.pane or os.environ.get("TMUX"):
        client.ask(protocol.Dismiss(**agent_address(args.pane)))
    else:
        raise UserError("no finished agent is without a pane; name a pane with --pane")
    return 0


def _is_over(row: Row) -> bool:
    """A prompt that was not delivered is only thrown away when its row is named."""
    return row.urgency in (State.DONE, State.ERROR) and not (row.is_mid_turn or row.undelivered)


def _has_agent_here(rows: list[Row]) -> bool:
    server = parse_variable(os.environ.get("TMUX", ""))
    if not server:
        return False
    here = server[0], pane_address(None)["pane"]
    return any((row.socket, row.pane) == here and not row.host for row in rows)
