"""Talks to the tracker: a line of JSON each way over a socket that only its owner can reach."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Generic

from claude_status.core.errors import UserError
from claude_status.protocol import ASK_AGAIN, Board, Reply, Request, WatchBoard, encode
from claude_status.system import paths
from claude_status.system.invocation import command

DEADLINE = 15.0
_EXPIRY = 0.8  # of the timeout; the rest is for the answer to a request that came just in time
_MAX_SOCKET_PATH = 100  # 104 bytes on macOS, 108 on Linux


class NoAnswer(UserError):
    """The tracker may have carried the request out already, but will not start on it now."""


class Call(Generic[Reply]):
    """A request on a connection of its own, which `select` can wait on."""

    def __init__(self, request: Request[Reply], start: bool = True, timeout: float | None = None):
        self._connection = connect(start=start)
        self._connection.settimeout(timeout)
        self._received = bytearray()
        self.was_declined = False  # by a tracker that is leaving, and has done nothing
        expires = time.time() + timeout * _EXPIRY if timeout and not request.only_reads else 0.0
        with suppress(ConnectionError, socket.timeout):  # `receive` reports the failure
            # Without our root, the tracker cannot hand over to this copy and hang up.
            self._connection.sendall(encode(request, paths.ROOT if start else "", expires))

    def fileno(self) -> int:
        return self._connection.fileno()

    def close(self) -> None:
        self._connection.close()

    def receive(self) -> list[Reply]:
        """Wait for an answer, and return all that have come. Empty if the tracker hung up."""
        data = b""
        while b"\n" not in data:
            try:
                data = self._connection.recv(1 << 20)
            except socket.timeout:
                raise _no_answer("does not answer") from None
            except ConnectionError:
                return []
            if not data:
                return []
            self._received += data
        *lines, self._received = self._received.split(b"\n")
        answers = [json.loads(line) for line in lines]
        if answers[0] == ASK_AGAIN:
            self.was_declined = True
            return []
        if "error" in answers[0]:
            raise UserError(answers[0]["error"])
        return answers


def ask(request: Request[Reply], *, start: bool = True, timeout: float = DEADLINE) -> Reply:
    """One answer. With `start`, a tracker is started if none runs.

    A request that changes something is never applied twice, nor after the timeout.
    """
    deadline = time.monotonic() + timeout
    while True:
        with closing(Call(request, start, max(0.01, deadline - time.monotonic()))) as call:
            if answers := call.receive():
                return answers[0]
        # The tracker hung up, as it does when it hands over to a newer version.
        is_safe = request.only_reads or call.was_declined
        if not (start and is_safe) or time.monotonic() > deadline:
            raise _no_answer("stopped before it answered")


def watch(*, local: bool = False) -> Iterator[Board]:
    """The board now and after each change, for ever, through restarts of the tracker."""
    while True:
        with closing(Call(WatchBoard(local=local))) as call:
            while boards := call.receive():
                yield from boards
        time.sleep(0.05)


def connect(*, start: bool = True) -> socket.socket:
    deadline = time.monotonic() + DEADLINE
    starter: subprocess.Popen[bytes] | None = None
    while (connection := _try_connect()) is None:
        if not start:
            raise UserError("no tracker is running")
        # A starter that exits with 0 lost the lock to a tracker, which may have been leaving.
        failed = starter is not None and starter.poll()
        if failed or time.monotonic() > deadline:
            raise UserError(f"the tracker does not start; see {paths.state('tracker.log')}")
        if starter is None or starter.returncode == 0:
            starter = _start_tracker()
        time.sleep(0.01)
    return connection


def _try_connect() -> socket.socket | None:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(DEADLINE)
    path = paths.state("control")
    try:
        if len(os.fsencode(path)) < _MAX_SOCKET_PATH:
            connection.connect(path)
        else:
            _connect_from_its_folder(connection, path)
    except (FileNotFoundError, ConnectionError, BlockingIOError):
        connection.close()
        return None
    return connection


def _connect_from_its_folder(connection: socket.socket, path: str) -> None:
    here = os.open(".", os.O_RDONLY)
    try:
        os.chdir(os.path.dirname(path))
        connection.connect(os.path.basename(path))
    finally:
        os.fchdir(here)
        os.close(here)


def _start_tracker() -> subprocess.Popen[bytes]:
    os.makedirs(os.path.dirname(paths.state()), exist_ok=True)
    return subprocess.Popen(
        [*paths.PYTHON, paths.MAIN, "--tracker"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def _no_answer(what: str) -> NoAnswer:
    return NoAnswer(f"the tracker {what}; run `{command('doctor')}`")
