"""The socket for commands: one request per connection, and the board pushed to watchers."""

from __future__ import annotations

import json
import os
import socket
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from claude_status.core import board
from claude_status.core.board import Row
from claude_status.errors import UserError
from claude_status.outputs import Output
from claude_status.tracker.hub import Tracker

Json = dict[str, Any]

MAX_REQUEST = 1 << 20
MAX_CONNECTIONS = 200


class Connection:
    def __init__(self, control: Control, peer: socket.socket) -> None:
        self.control, self.peer = control, peer
        self.request: Json = {}
        self.watching = False
        self.shown: object = None
        self._received = b""
        self._sending = b""
        self._next = b""  # a slow watcher gets only the newest board
        self._answered = False
        peer.setblocking(False)
        control.tracker.loop.watch(peer.fileno(), self._ready)

    def send(self, answer: Json) -> None:
        """The first answer is final, except to a watcher."""
        if self in self.control.connections and (self.watching or not self._answered):
            self._answered = True
            self._next = json.dumps(answer).encode() + b"\n"
            self._write()

    def attempt(self, action: Callable[[], object]) -> None:
        """Run a step of the request, and make any failure the answer."""
        try:
            action()
        except UserError as error:
            self.send({"error": str(error)})
        except Exception as error:
            self.send({"error": f"the tracker could not do that ({type(error).__name__})"})
            raise

    def close(self) -> None:
        if self in self.control.connections:
            self.control.connections.remove(self)
            self.control.tracker.loop.forget(self.peer.fileno())
            self.peer.close()

    def _ready(self) -> None:
        try:
            data = self.peer.recv(1 << 16)
        except BlockingIOError:
            self._write()
            return
        except OSError:
            data = b""
        self._received += data
        if not data or len(self._received) > MAX_REQUEST:
            self.close()
        elif self._received.endswith(b"\n") and not self.request:
            self.attempt(self._handle)

    def _handle(self) -> None:
        self.request = json.loads(self._received)
        self.control.handle(self)

    def _write(self) -> None:
        try:
            while self._sending or self._next:
                if not self._sending:
                    self._sending, self._next = self._next, b""
                self._sending = self._sending[self.peer.send(self._sending) :]
        except BlockingIOError:
            pass
        except OSError:
            self.close()
            return
        if self._sending or self.watching or not self._answered:
            loop = self.control.tracker.loop
            loop.watch(self.peer.fileno(), self._ready, writable=bool(self._sending))
        else:
            self.close()


class Control(Output):
    def __init__(self, tracker: Tracker, handle: Callable[[Connection], None]) -> None:
        super().__init__(tracker)
        self.handle = handle
        self.connections: list[Connection] = []
        self._listener = socket.socket(socket.AF_UNIX)
        # A relative name fits the limit on socket paths, however deep HOME is.
        with suppress(FileNotFoundError):
            os.unlink("control")
        self._listener.bind("control")
        self._listener.listen(128)
        self._listener.setblocking(False)
        tracker.loop.watch(self._listener.fileno(), self._accept)

    def update(self, board: list[Row]) -> None:
        for connection in list(self.connections):
            if connection.watching:
                self.show(connection)

    def show(self, connection: Connection) -> None:
        """With `local`, only this machine's agents: two hosts may be watching each other."""
        local = connection.request.get("local")
        rows = [row for row in self.tracker.board() if not (local and row.host)]
        extras = {} if local else dict(self.tracker.board_extras)
        if (rows, extras) != connection.shown:
            connection.shown = rows, extras
            connection.send({**board.to_json(rows), **extras})

    def is_busy(self) -> bool:
        return bool(self.connections)

    def close(self, *, uninstalling: bool) -> None:
        self._listener.close()
        for connection in list(self.connections):
            connection.close()

    def _accept(self) -> None:
        with suppress(BlockingIOError, ConnectionError):
            peer, _ = self._listener.accept()
            connection = Connection(self, peer)
            self.connections.append(connection)
            if len(self.connections) > MAX_CONNECTIONS:
                connection.send({"error": f"more than {MAX_CONNECTIONS} commands are connected"})
