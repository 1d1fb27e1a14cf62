"""Take an agent out of the queue and alerts until it next changes state.

Its badge stays. `unread` brings it back sooner.
"""

from __future__ import annotations

import argparse

from claude_status import client, protocol
from claude_status.client.address import add_pane_argument
from claude_status.client.agent_address import agent_address

add_arguments = add_pane_argument


def run(args: argparse.Namespace) -> int:
    client.ask(protocol.Park(**agent_address(args.pane)))
    return 0
