"""Open a private tmux in which scripted agents go through the real hook and tracker.

It needs no agent or account, and touches neither your tmux nor your home. Only the dashboard may
need the network, for its libraries.
Detach with Ctrl-b d to end it.
"""

from __future__ import annotations

import argparse
import os
import shutil

from claude_status.core.errors import UserError


def run(args: argparse.Namespace) -> int:
    from claude_status.cli.demo.stage import perform

    if not shutil.which("tmux"):
        raise UserError("the demo needs tmux 3.1 or later, and none is on PATH")
    if not os.isatty(0):
        raise UserError("the demo needs a terminal")
    return perform()
