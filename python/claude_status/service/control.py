"""The socket for commands: one request for each connection."""

from __future__ import annotations

import json
import os
import socket
import time
from collections.abc import Callable
from contextlib import suppress

from claude_status.core.errors import UserError
from claude_status.protocol import ASK_AGAIN, Json
from claude_status.system.invocation import command
from claude_status.system.loop import Loop

MAX_REQUEST = 1 << 20
MAX_CONNECTIONS = 200


class Connection:
    def __init__(self, control: Control, peer: socket.socket) -> None:
        self.control, self.peer = control, peer
        self.message: Json = {}
        self.stays_open = False
        self._received = b""
        self._sending = b""
        self._next = b""  # a slow watcher gets only the newest board
        self._answered = self._has_begun = False
        peer.setblocking(False)
        control.loop.watch(peer.fileno(), self._ready)

    def send(self, answer: object) -> None:
        """The first answer is final, unless the connection stays open."""
        if self in self.control.connections and (self.stays_open or not self._answered):
            self._answered = True
            self._next = json.dumps(answer).encode() + b"\n"
            self._write()

    def begin(self) -> None:
        """Refuses a request whose caller has given up, and has told its user of the failure."""
        expires = self.message.get("expires")
        if self not in self.control.connections or (expires and time.time() > expires):
            raise UserError(f"the tracker was too slow; run `{command('doctor')}`")
        self._has_begun = True

    def dismiss(self) -> None:
        """The tracker is leaving. A request that has not begun can go to the next tracker."""
        if not self._has_begun:
            self.send(ASK_AGAIN)
        self.close()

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
            self.control.loop.forget(self.peer.fileno())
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
        elif self._received.endswith(b"\n") and not self.message:
            self.attempt(self._handle)

    def _handle(self) -> None:
        self.message = json.loads(self._received)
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
        if self._sending or self.stays_open or not self._answered:
            loop = self.control.loop
            loop.watch(self.peer.fileno(), self._ready, writable=bool(self._sending))
        else:
            self.close()


class Control:
    def __init__(self, loop: Loop, handle: Callable[[Connection], None]) -> None:
        self.loop, self.handle = loop, handle
        self.connections: list[Connection] = []
        self._listener = socket.socket(socket.AF_UNIX)
        # A relative name fits the limit on socket paths, however deep HOME is.
        with suppress(FileNotFoundError):
            os.unlink("control")
        self._listener.bind("control")
        self._listener.listen(128)
        self._listener.setblocking(False)
        loop.watch(self._listener.fileno(), self._accept)

    def close(self) -> None:
        while self._accept():
            pass  # callers still in the queue must also hear that nothing was done
        self._listener.close()
        for connection in list(self.connections):
            connection.dismiss()

    def _accept(self) -> bool:
        with suppress(BlockingIOError, ConnectionError):
            peer, _ = self._listener.accept()
            connection = Connection(self, peer)
            self.connections.append(connection)
            if len(self.connections) > MAX_CONNECTIONS:
                connection.send({"error": f"more than {MAX_CONNECTIONS} commands are connected"})
            return True
        return False
