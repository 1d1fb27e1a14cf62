"""How a command names the tmux server, pane and client that it acts on."""

from __future__ import annotations

import argparse
import os
from contextlib import suppress
from typing import TypedDict

from claude_status import client, protocol
from claude_status.core.errors import UserError
from claude_status.tmux.gateway import Tmux, parse_variable


class ServerAddress(TypedDict, total=False):
    """The fields of a request that name a server."""

    tmux: str
    path: str


class PaneAddress(ServerAddress, total=False):
    pane: str


class NoPaneHere(UserError):
    def __init__(self, id: str) -> None:
        super().__init__(f"the agent with that title has no pane here; its id is {id}")
        self.id = id


def add_pane_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--pane",
        metavar="ID",
        help="a pane id such as %%3, any tmux target, or an agent's title (default: this pane)",
    )


def add_client_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--client", metavar="NAME", help="the tmux client (default: this one)")


def add_socket_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--socket", metavar="PATH", help="the tmux server's; default: as for tmux")


def socket_path(given: str | None) -> str:
    """The socket that tmux would use, whether or not a server is there."""
    if given:
        return os.path.abspath(given)
    if address := parse_variable(os.environ.get("TMUX", "")):
        return address[0]
    folder = os.path.realpath(os.environ.get("TMUX_TMPDIR") or "/tmp")
    return f"{folder}/tmux-{os.getuid()}/default"


def chosen_server() -> Tmux:
    """The server that a bare `tmux` would reach, or else the only server that the tracker knows."""
    try:
        return Tmux.here()
    except UserError:
        with suppress(UserError, ValueError):
            [server] = client.ask(protocol.Ping(is_brief=True), start=False)["servers"]
            return Tmux(server["socket"], server["pid"])
        raise


def server_address(tmux: Tmux | None) -> ServerAddress:
    return {"tmux": tmux.variable, "path": os.environ.get("PATH", "")} if tmux else {}


def pane_address(target: str | None, board: protocol.Board | None = None) -> PaneAddress:
    """A caller that has a `board` saves us asking for one."""
    # run-shell sets TMUX but no TMUX_PANE, and there tmux knows the current pane.
    if not target and not os.environ.get("TMUX"):
        raise UserError("not inside tmux; name a pane with --pane")
    target = target or os.environ.get("TMUX_PANE", "")
    target = "%" + target if target.isdecimal() else target
    if not (target.startswith("%") and target[1:].isdecimal()):
        # display-message alone would fall back to the current pane for a target that is wrong.
        where = ["-t", target] if target else []
        show = ["display-message", "-p", *where, "#{pane_id} #{session_name}"]
        try:
            found = chosen_server().run(["has-session", *where], show)
        except UserError:
            if address := _pane_with_title(target, board):
                return address
            raise
        pane, _, session = found.rstrip("\n").partition(" ")
        # tmux also takes the start of a session's name, which must not beat a whole title.
        is_near_match = target and target.partition(":")[0] not in ("", session)
        if is_near_match and (address := _pane_with_title(target, board)):
            return address
        target = pane
    return {**server_address(chosen_server()), "pane": target}


def _pane_with_title(title: str, board: protocol.Board | None) -> PaneAddress | None:
    """Only a whole title counts, and only one agent's: a prompt must not go to a near match."""
    try:
        rows = (board or client.ask(protocol.ListBoard(cached=True), start=False))["agents"]
    except UserError:  # with no tracker there are no titles
        return None
    found = [row for row in rows if row["title"] == title]
    found = [row for row in found if row["pid"]] or found  # a dead agent's row keeps its title
    if len(found) > 1:
        raise UserError(f"{len(found)} agents have that title; name a pane instead")
    for row in found:
        if row["host"] or not (row["pane"] and row["socket"]):
            raise NoPaneHere(row["id"])
        server = Tmux(row["socket"])
        pid = int(server.run(["display-message", "-p", "#{pid}"]))
        return {**server_address(Tmux(server.socket, pid)), "pane": row["pane"]}
    return None
