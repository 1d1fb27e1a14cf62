"""Open the dashboard: every agent, a live preview, and answering without leaving.

Press ? in it for the keys.
"""

from __future__ import annotations

import argparse
import gc
import os
import subprocess
import sys

from claude_status import client, protocol
from claude_status.client.address import add_client_argument
from claude_status.core.errors import UserError
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.launcher import POPUP, own_command
from claude_status.tmux.snapshot import Snapshot


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--popup", action="store_true", help="in a popup; on tmux 3.1, a window")
    add_client_argument(parser)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    if args.popup:
        return _open_popup(args.client)
    if args.serve:
        from claude_status.answering.serving import serve
        from claude_status.work import asking

        serve({"changes": asking.serve_changes, "turns": asking.serve_turns})
        return 0
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError("the dashboard needs a terminal; scripts can use `list` or `watch`")
    gc.disable()  # collecting during the imports only delays the first frame
    from claude_status.system import libraries

    libraries.require("textual")
    from concurrent.futures import ThreadPoolExecutor

    from claude_status.views.looks import Looks

    tmux = Tmux.from_variable(os.environ.get("TMUX", ""))
    if tmux:  # tmux takes every colour, whatever TERM says, and adapts each to the terminal
        os.environ["COLORTERM"] = "truecolor"
    with ThreadPoolExecutor() as pool:  # tmux and the tracker answer while Textual loads
        board = pool.submit(client.ask, protocol.ListBoard(cached=True))
        looks = pool.submit(Looks, tmux)
        from claude_status.views.dashboard.app import Dashboard
    dashboard = Dashboard(board.result(), looks.result(), tmux, args.client, _needs_setup)
    gc.freeze()
    gc.enable()
    dashboard.run()
    return dashboard.return_code or 0


def _needs_setup() -> bool:
    from claude_status.setup.targets import is_setup_needed

    return is_setup_needed()


def _open_popup(name: str | None) -> int:
    tmux = Tmux.here()
    snapshot = Snapshot.of(tmux)
    command = own_command("dash", "--client", name) if name else own_command("dash")
    if snapshot.version < (3, 2):
        session = next((each.session_id for each in snapshot.clients if each.name == name), "")
        tmux.run(["new-window", "-t", f"{session}:", "-n", "agents", command])
        return 0
    on_client = ["-c", name] if name else []
    # No deadline, because this call lasts as long as the popup.
    return subprocess.call(tmux.argv([["display-popup", *on_client, *POPUP, command]]))
