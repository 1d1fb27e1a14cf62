"""How a command names the pane that it acts on."""

from __future__ import annotations

import argparse
import os
from contextlib import suppress

from claude_status import client
from claude_status.client import Json
from claude_status.errors import UserError
from claude_status.tmux.gateway import Tmux


def add_pane_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pane",
        metavar="ID",
        help="a pane id such as %%3, or any tmux target (default: this pane)",
    )


def add_client_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--client", metavar="NAME", help="the tmux client (default: this one)")


def chosen_server() -> Tmux:
    """The one that a bare `tmux` would reach, or else the only one that the tracker knows."""
    try:
        return Tmux.here()
    except UserError:
        with suppress(UserError, ValueError):
            [server] = client.request("ping", start=False)["servers"]
            return Tmux(server["socket"], server["pid"])
        raise


def server_arguments() -> Json:
    return {"tmux": chosen_server().variable, "path": os.environ.get("PATH", "")}


def pane_arguments(target: str | None) -> Json:
    """The server and pane, as the tracker's requests take them."""
    # run-shell sets TMUX but no TMUX_PANE, and there tmux knows the current pane.
    if not target and not os.environ.get("TMUX"):
        raise UserError("not inside tmux; name a pane with --pane")
    target = target or os.environ.get("TMUX_PANE", "")
    target = "%" + target if target.isdecimal() else target
    if not (target.startswith("%") and target[1:].isdecimal()):
        # display-message alone would fall back to the current pane for a target that is wrong.
        where = ["-t", target] if target else []
        ask = (["has-session", *where], ["display-message", "-p", *where, "#{pane_id}"])
        target = chosen_server().run(*ask).strip()
    return {**server_arguments(), "pane": target}
