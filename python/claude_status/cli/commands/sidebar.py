"""Toggle a narrow board that follows you across windows. A click on an agent jumps to it."""

from __future__ import annotations

import argparse
import os

from claude_status.client.address import add_client_argument
from claude_status.core.errors import UserError
from claude_status.system import paths
from claude_status.system.locks import locked
from claude_status.tmux import messages
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.launcher import own_command
from claude_status.tmux.snapshot import SIDEBAR_TITLE
from claude_status.tmux.wiring import Survey
from claude_status.views.sidebar import dock, saves


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_client_argument(parser)
    parser.add_argument("--inside", action="store_true", help=argparse.SUPPRESS)
    parser.add_argument("--omit-from", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    tmux, pane = Tmux.here(), os.environ.get("TMUX_PANE", "")
    if args.omit_from:
        saves.omit_sidebar(tmux, args.omit_from)
        return 0
    if args.inside:
        from claude_status.system import libraries

        print(f"\x1b]2;{SIDEBAR_TITLE}\x07", end="", flush=True)
        libraries.require("rich")
        from claude_status.views.sidebar.process import Sidebar

        Sidebar(tmux, pane).run()
        return 0
    with locked(paths.state("sidebar.lock")):  # two quick presses must not open two sidebars
        try:
            if not dock.close(tmux):
                there = dock.window(tmux, dock.viewers(tmux).get(args.client, pane))
                width = dock.width_in(Survey.of(tmux).settings)
                dock.open_in(tmux, there, width, own_command("sidebar", "--inside"))
        except UserError as error:
            if args.client:  # a key binding has nowhere else to print
                messages.show(tmux, str(error), args.client)
            raise
    return 0
