"""Go to the pane that most needs you, in any tmux session.

The order is by rank, then the longest wait. Running it again goes on through the rest.
"""

from __future__ import annotations

import argparse
import os

from claude_status import client
from claude_status.commands._target import add_client_argument, server_arguments

add_arguments = add_client_argument


def run(args: argparse.Namespace, op: str = "next") -> int:
    here = os.environ.get("TMUX_PANE", "")
    answer = client.request(op, client=args.client, pane=here, **server_arguments())
    if answer.get("message"):
        print(answer["message"])
    return 0
