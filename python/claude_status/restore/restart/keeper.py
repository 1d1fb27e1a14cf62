"""Carries an agent's surroundings from its old process to its new one, in memory alone.

The variables hold secrets, so they go in no file or argument. A small process serves them on a
socket in our owner-only folder. It outlasts a killed worker or tracker, and ends with its socket.
"""

from __future__ import annotations

import json
import os
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from claude_status.core.conversations import Entry
from claude_status.core.digests import one_way
from claude_status.restore.restart.surroundings import Surroundings
from claude_status.system import paths

_LIFE = 600.0  # seconds; a restart takes at most a few minutes
_TIMEOUT = 10.0
_POLL = 0.5


def name_for(entry: Entry) -> str:
    return one_way(f"{entry.pid} {entry.started}")[:8]


def keep(name: str, surroundings: Surroundings) -> None:
    drop(name)
    with _socket(name) as (listener, address):
        listener.bind(address)
        listener.listen()
        if child := os.fork():
            os.waitpid(child, 0)
            return
        try:
            os.setsid()
            if not os.fork():
                os.closerange(3, listener.fileno())  # the worker's locks
                os.closerange(listener.fileno() + 1, 256)
                _serve(listener, name, json.dumps(surroundings).encode())
        finally:
            os._exit(0)


def fetch(name: str) -> Surroundings | None:
    with suppress(OSError, ValueError), _socket(name) as (connection, address):
        connection.settimeout(_TIMEOUT)
        connection.connect(address)
        with connection.makefile("rb") as stream:
            return Surroundings(*json.load(stream))
    return None


def drop(name: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(_path(name))


def _serve(listener: socket.socket, name: str, payload: bytes) -> None:
    deadline, own = time.monotonic() + _LIFE, os.stat(_path(name))
    listener.settimeout(_POLL)
    while os.stat(_path(name)).st_ino == own.st_ino:
        if time.monotonic() > deadline:
            drop(name)
            return
        with suppress(OSError), listener.accept()[0] as connection:
            connection.settimeout(_TIMEOUT)
            connection.sendall(payload)


@contextmanager
def _socket(name: str) -> Iterator[tuple[socket.socket, str]]:
    """An address is limited to about 100 bytes, so it is given from its folder."""
    os.chdir(paths.state())
    with socket.socket(socket.AF_UNIX) as opened:
        yield opened, os.path.basename(_path(name))


def _path(name: str) -> str:
    return paths.state(f"restart-{name}.socket")
