"""Toggle a narrow board that follows you across windows. A click on an agent jumps to it."""

from __future__ import annotations

import argparse
import fcntl
import os

from claude_status import paths
from claude_status.commands._target import add_client_argument
from claude_status.errors import UserError
from claude_status.tmux.gateway import Tmux, literal
from claude_status.tmux.launcher import own_command
from claude_status.tmux.snapshot import SIDEBAR_TITLE
from claude_status.views import dock


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_client_argument(parser)
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    tmux, pane = Tmux.here(), os.environ.get("TMUX_PANE", "")
    if args.inside:
        from claude_status import libraries

        print(f"\x1b]2;{SIDEBAR_TITLE}\x07", end="", flush=True)
        libraries.require("libtmux", "rich")
        from claude_status.views.sidebar import Sidebar

        Sidebar(tmux, pane).run()
        return 0
    os.makedirs(paths.state(), mode=0o700, exist_ok=True)
    with open(paths.state("sidebar.lock"), "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two quick presses must not open two
        try:
            if not dock.close(tmux):
                there = dock.window(tmux, dock.viewers(tmux).get(args.client, pane))
                dock.open_in(tmux, there, own_command("sidebar", "--inside"))
        except UserError as error:
            if args.client:  # a key binding has nowhere else to print
                tmux.run(["display-message", "-c", args.client, literal(str(error))], check=False)
            raise
    return 0
