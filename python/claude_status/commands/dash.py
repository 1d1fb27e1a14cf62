"""Open the dashboard: every agent, a live preview, and answering without leaving.

Press ? in it for the keys.
"""

from __future__ import annotations

import argparse
import gc
import os
import re
import subprocess
import sys
from importlib.util import find_spec

from claude_status import client
from claude_status.commands._target import add_client_argument
from claude_status.errors import UserError
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.launcher import POPUP, own_command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--popup", action="store_true", help="in a popup; on tmux 3.1, a window")
    add_client_argument(parser)


def run(args: argparse.Namespace) -> int:
    if args.popup:
        return _open_popup(args.client)
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise UserError("the dashboard needs a terminal; scripts can use `list` or `watch`")
    gc.disable()  # collecting during the imports only delays the first frame
    from claude_status import libraries

    libraries.require("textual")
    if not find_spec("libtmux"):  # importing it can wait until after the first frame
        libraries.require("libtmux")
    from claude_status.views.dashboard import Dashboard

    tmux = Tmux.from_variable(os.environ.get("TMUX", ""))
    dashboard = Dashboard(client.request("list", cached=True), tmux, args.client)
    gc.freeze()
    gc.enable()
    dashboard.run()
    return dashboard.return_code or 0


def _open_popup(name: str | None) -> int:
    tmux = Tmux.here()
    command = own_command("dash", *(["--client", name] if name else []))
    if re.match(r"3\.[01](?!\d)", tmux.run(["display-message", "-p", "#{version}"])):
        clients = tmux.run(["list-clients", "-F", "#{client_name} #{session_id}"]).splitlines()
        session = dict(line.rsplit(" ", 1) for line in clients).get(name or "", "")
        tmux.run(["new-window", "-t", f"{session}:", "-n", "agents", command])
        return 0
    popup = ["display-popup", *(["-c", name] if name else []), *POPUP, command]
    return subprocess.call(tmux.argv([popup]))  # no deadline: it lasts as long as the popup
