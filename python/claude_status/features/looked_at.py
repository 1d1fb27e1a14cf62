"""Remembers which sessions were last looked at, so that `attach` finds them in the next server."""

from __future__ import annotations

import os

from claude_status.tmux.server import Server
from claude_status.tracker.interface import Feature, Tracking

_MAX_SESSIONS = _MAX_SOCKETS = 20


class LookedAt(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self._storage = tracker.storage("looked_at")
        self._by_socket: dict[str, list[str]] = dict(self._storage.get({}))

    def sessions(self, socket: str) -> list[str]:
        """The names of the sessions, most recently viewed first."""
        return self._by_socket.get(os.path.realpath(socket), [])

    def on_snapshot(self, server: Server) -> None:
        names = {pane.session_id: pane.session_name for pane in server.snapshot.in_each_session}
        clients = sorted(server.snapshot.clients, key=lambda client: -client.activity)
        shown = [names[client.session_id] for client in clients if client.session_id in names]
        before = self.sessions(server.tmux.socket)
        if before[: len(shown)] != shown:
            latest = list(dict.fromkeys([*shown, *before]))[:_MAX_SESSIONS]
            self._by_socket[os.path.realpath(server.tmux.socket)] = latest
            self._storage.set(dict(list(self._by_socket.items())[-_MAX_SOCKETS:]))
