"""Reaches the pane of an agent on another machine, where `serving.py` runs the guard.

There is one ssh for each host, with a line of JSON each way for a call. What comes back is not
trusted. A call is never repeated, because it may have typed something.
"""

from __future__ import annotations

import json
import os
import select
import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from typing import Union

from claude_status.cli.views import dialogs
from claude_status.cli.views.answering import AgentPane, Capture, Key
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.states import State
from claude_status.core.text import one_line
from claude_status.system import ssh
from claude_status.system.stored import Json

GREETING = "claude-status serves 1"  # the number is the version of the calls
_DEADLINE = 20.0
_GLANCE = 0.1  # seconds that a preview waits for a host to connect
_PAUSE = 5.0  # after a failure, so that a preview does not log in four times a second
_MAX_LINE = 2 << 20
_UNKNOWN_ARGUMENT = 2  # the status of a release that has no `--serve`
_connections: dict[str, Connection] = {}


class Connection:
    def __init__(self, host: str) -> None:
        self._host = host
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._received = b""
        self._is_greeted = False
        self._started_at, self._failed_at, self._failure = 0.0, -_PAUSE, ""

    def call(self, request: Json, patience: float = _DEADLINE) -> Json:
        """`patience` is for connecting. An ssh that takes longer goes on, for the next call."""
        with self._lock:
            process = self._connect(time.monotonic() + patience)
            assert process.stdin
            try:
                process.stdin.write(json.dumps(request).encode() + b"\n")
                line = self._read_line(process, time.monotonic() + _DEADLINE)
                if line is None:
                    raise self._fail("no answer; look at the agent before you try again")
                answer = dict(json.loads(line))
            except OSError:
                raise self._fail("the connection closed") from None
            except (ValueError, TypeError, RecursionError):
                raise self._fail("its answer makes no sense") from None
        if "error" in answer:
            raise UserError(one_line(answer["error"]))
        return answer

    def _connect(self, deadline: float) -> subprocess.Popen[bytes]:
        if self._process and self._is_greeted and self._process.poll() is not None:
            self._process = None
        process = self._process = self._process or self._start()
        while not self._is_greeted:
            line = self._read_line(process, deadline)
            if time.monotonic() > self._started_at + _DEADLINE and line != GREETING:
                raise self._fail("no answer")
            if line is None:
                raise UserError(f"connecting to {self._host}")
            self._is_greeted = line == GREETING  # a shell's rc file may print something first
        return process

    def _start(self) -> subprocess.Popen[bytes]:
        if time.monotonic() < self._failed_at + _PAUSE:
            raise UserError(self._failure)
        self._received, self._is_greeted, self._started_at = b"", False, time.monotonic()
        self._complaints = tempfile.TemporaryFile()  # noqa: SIM115 (it lasts as long as the ssh)
        return subprocess.Popen(
            ssh.serve(self._host),
            bufsize=0,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._complaints,
            env={**os.environ, **ssh.NO_PROMPT},
            start_new_session=True,
        )

    def _read_line(self, process: subprocess.Popen[bytes], deadline: float) -> str | None:
        """None if the deadline comes first."""
        assert process.stdout
        while b"\n" not in self._received:
            if not select.select([process.stdout], [], [], max(0, deadline - time.monotonic()))[0]:
                return None
            chunk = process.stdout.read(1 << 16)
            if not chunk:
                raise self._fail(self._why_it_ended(process))
            self._received += chunk
            if len(self._received) > _MAX_LINE:
                raise self._fail(f"it sent a line of more than {_MAX_LINE >> 20} MiB")
        line, _, self._received = self._received.partition(b"\n")
        return line.decode("utf-8", "replace")

    def _why_it_ended(self, process: subprocess.Popen[bytes]) -> str:
        with suppress(subprocess.TimeoutExpired):
            if process.wait(1) in (_UNKNOWN_ARGUMENT, ssh.NOT_INSTALLED):
                return "update claude-status there"
        self._complaints.seek(0)
        said = self._complaints.read(1 << 16).decode("utf-8", "replace").strip()
        return one_line(said.rpartition("\n")[2]) or "the connection closed"

    def _fail(self, why: str) -> UserError:
        if self._process:
            self._process.kill()
            self._process.wait()
        self._process, self._failed_at = None, time.monotonic()
        self._failure = f"{self._host}: {why}"
        return UserError(self._failure)


def call(row: Row, what: str, patience: float = _DEADLINE, **arguments: object) -> Json:
    host = row.host or ""
    connection = _connections.setdefault(host, Connection(host))
    request = {"call": what, "id": row.id.removeprefix(f"{host}/"), **arguments}
    return connection.call(request, patience)


class RemotePane:
    """Stands for an AgentPane on the row's machine."""

    def __init__(self, row: Row) -> None:
        self.id, self._row = row.id, row
        self._handle = 0  # its name there, once it exists

    def begin(self) -> None:
        if self._handle:
            call(self._row, "begin", handle=self._handle)

    def capture(self, row: Row) -> Capture:
        answer = call(row, "capture", _GLANCE, handle=self._handle)
        try:
            row = row._replace(state=State(answer["state"]), detail=one_line(answer["detail"]))
            self._handle = int(answer["handle"])
            return Capture(row, dialogs.harmless(answer["screen"]), int(answer["edition"]))
        except (LookupError, ValueError, TypeError, OverflowError):
            raise UserError(f"{row.host}: its answer makes no sense") from None

    def send(self, edition: int, key: Key) -> None:
        call(self._row, "send", handle=self._handle, edition=edition, key=key._asdict())


AnyPane = Union[AgentPane, RemotePane]


def pane_of(row: Row) -> AnyPane:
    return RemotePane(row) if row.host else AgentPane(row.id)
