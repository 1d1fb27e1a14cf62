"""Talks to the tracker: a line of JSON each way over a socket that only its owner can reach."""

from __future__ import annotations

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

from claude_status import paths
from claude_status.core.board import Row
from claude_status.errors import UserError

Json = dict[str, Any]

DEADLINE = 15.0
_MAX_SOCKET_PATH = 100  # 104 bytes on macOS, 108 on Linux


def request(op: str, *, start: bool = True, timeout: float = DEADLINE, **arguments: Any) -> Json:
    """One answer. With `start`, a tracker is started if none runs."""
    deadline = time.monotonic() + timeout
    while True:
        for answer in _answers(op, arguments, start, timeout):
            return answer
        # It hung up, as it does when it hands over to a newer version.
        if not start or time.monotonic() > deadline:
            raise UserError("the tracker stopped before it answered; run `claude-status doctor`")


def board(*, start: bool = True) -> list[Row]:
    return [Row.from_json(row) for row in request("list", start=start)["agents"]]


def watch(**arguments: Any) -> Iterator[Json]:
    """The board now and after each change, for ever, through restarts of the tracker."""
    while True:
        yield from _answers("watch", arguments, True, None)
        time.sleep(0.05)


def connect(*, start: bool = True) -> socket.socket:
    deadline = time.monotonic() + DEADLINE
    starter: subprocess.Popen[bytes] | None = None
    while (connection := _try_connect()) is None:
        if not start:
            raise UserError("no tracker is running")
        # One that exits with 0 lost the lock to another, which may itself have been leaving.
        failed = starter is not None and starter.poll()
        if failed or time.monotonic() > deadline:
            raise UserError(f"the tracker does not start; see {paths.state('tracker.log')}")
        if starter is None or starter.returncode == 0:
            starter = _start_tracker()
        time.sleep(0.01)
    return connection


def encode(op: str, arguments: Json) -> bytes:
    return json.dumps({**arguments, "op": op, "root": paths.ROOT}).encode() + b"\n"


def _answers(op: str, arguments: Json, start: bool, timeout: float | None) -> Iterator[Json]:
    with connect(start=start) as connection, connection.makefile("rb") as lines:
        connection.settimeout(timeout)
        try:
            connection.sendall(encode(op, arguments))
            for line in lines:
                if not line.endswith(b"\n"):
                    return
                answer = json.loads(line)
                if "error" in answer:
                    raise UserError(answer["error"])
                yield answer
        except socket.timeout:
            raise UserError("the tracker does not answer; run `claude-status doctor`") from None
        except ConnectionError:
            return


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
    main = os.path.join(os.path.dirname(__file__), "__main__.py")
    return subprocess.Popen(
        [sys.executable, "-IS", "-X", "utf8", main, "--tracker"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
