"""Go to the pane that most needs you, in any tmux session.

The order is by rank, then the longest wait. Running it again goes on through the rest.
"""

from __future__ import annotations

import argparse
import os

from claude_status import client, protocol
from claude_status.client.address import add_client_argument, chosen_server, server_address

add_arguments = add_client_argument


def run(args: argparse.Namespace) -> int:
    return go(protocol.Next, args.client)


def go(request: type[protocol.Next | protocol.Last], client_name: str | None) -> int:
    server, pane = server_address(chosen_server()), os.environ.get("TMUX_PANE", "")
    if message := client.ask(request(client=client_name, pane=pane, **server)).get("message"):
        print(message)
    return 0
