"""A tmux client can run in a pane of another server, or of its own. Its windows then show there."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import NamedTuple

from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Client, Pane

MAX_DEPTH = 3  # also ends a server that shows itself


class Step(NamedTuple):
    """A pane, and the client of its server that is attached to that pane's session."""

    server: Server
    pane: Pane
    client: Client


class Way(NamedTuple):
    """An outer pane, and the steps inwards from it to the pane that was asked about."""

    server: Server
    pane: Pane
    steps: tuple[Step, ...]


def pane_around(client: Client, servers: Collection[Server]) -> tuple[Server, Pane] | None:
    for server in servers:
        if pane := server.snapshot.by_terminal.get(client.tty):
            return server, pane
    return None


def ways_in(
    server: Server, pane: Pane, servers: Collection[Server], inner: tuple[Step, ...] = ()
) -> Iterator[Way]:
    """Every outer pane through which this pane can be reached, the nearest first."""
    for client in server.snapshot.clients if len(inner) < MAX_DEPTH else ():
        around = pane_around(client, servers)
        if around and client.session_id in server.snapshot.sessions_of[pane.window_id]:
            steps = (Step(server, pane, client), *inner)
            yield Way(*around, steps)
            yield from ways_in(*around, servers, steps)


def is_in_view(server: Server, pane: Pane, servers: Collection[Server], depth: int = 0) -> bool:
    """Whether a person has the pane on screen. A control client with no terminal is a script."""
    for client in server.snapshot.viewers(pane) if server.answers else ():
        if around := pane_around(client, servers):
            if depth < MAX_DEPTH and is_in_view(*around, servers, depth + 1):
                return True
        elif client.tty and ("focused" in client.flags or not client.flags):  # 3.1 has no flags
            return True
    return False
