"""The connection to one host: an ssh that streams the host's board, restarted if it ends."""

from __future__ import annotations

import os
import signal
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import IO

from claude_status.core.board import Row
from claude_status.core.text import one_line
from claude_status.features.remote import feed
from claude_status.system import ssh
from claude_status.system.loop import Loop

Environment = dict[str, str]

MAX_PAUSE = 60.0
_FIRST_BOARD = 30.0
_STEADY = 30.0  # a connection that lasts this long resets the back-off
_BYTES_PER_SECOND = 2e6  # so that a host which floods us cannot take the tracker's time


def pause_after(failures: int) -> float:
    return min(MAX_PAUSE, 2.0 ** min(failures - 1, 10))


class Link:
    """`rows` is None while the host is unreachable, and `detail` then says why."""

    def __init__(
        self,
        loop: Loop,
        host: str,
        with_environment: Callable[[Callable[[Environment], None]], None],
        changed: Callable[[], object],
    ) -> None:
        self.loop, self.host = loop, host
        self.rows: list[Row] | None = None
        self.detail = "connecting"
        self._with_environment, self._changed = with_environment, changed
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False
        self._failures = 0
        self._started_at = 0.0
        self._received = bytearray()
        self._stderr = b""  # only the last bytes
        if ssh.is_host(host):
            loop.later(0, self._connect)
        else:
            self.detail = "not a host name"

    def close(self) -> None:
        self._closed = True
        self._hang_up()

    def _connect(self) -> None:
        if not self._closed:
            self._with_environment(self._start)

    def _start(self, env: Environment) -> None:
        if self._closed:
            return
        self._started_at = self.loop.monotonic()
        self._received, self._stderr = bytearray(), b""
        try:
            self._process = process = subprocess.Popen(
                ssh.watch(self.host),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env=env,
                start_new_session=True,
            )
        except OSError as error:
            self._fail(f"cannot run ssh: {error.strerror}")
            return
        assert process.stdout and process.stderr
        os.set_blocking(process.stderr.fileno(), False)
        self._listen(process.stdout, self._read_boards)
        self._listen(process.stderr, self._read_stderr)
        self.loop.later(_FIRST_BOARD, partial(self._check_started, process))

    def _listen(self, pipe: IO[bytes], read: Callable[[IO[bytes]], None]) -> None:
        if not pipe.closed:
            self.loop.watch(pipe.fileno(), partial(read, pipe))

    def _pause_reading(
        self, pipe: IO[bytes], read: Callable[[IO[bytes]], None], seconds: float
    ) -> None:
        self.loop.forget(pipe.fileno())
        self.loop.later(seconds, partial(self._listen, pipe, read))

    def _read_boards(self, pipe: IO[bytes]) -> None:
        chunk = os.read(pipe.fileno(), 1 << 16)
        self._received += chunk
        if not chunk:
            self.loop.forget(pipe.fileno())
            self.loop.later(0.1, partial(self._ended, self._process))  # once ssh has said why
        elif len(self._received) > feed.MAX_LINE:
            self._fail(f"sent a line of more than {feed.MAX_LINE >> 20} MiB")
        elif b"\n" in chunk:
            *lines, self._received = self._received.rsplit(b"\n", 2)
            pause = max(0.03, len(lines[-1]) / _BYTES_PER_SECOND)
            self._pause_reading(pipe, self._read_boards, pause)
            self._take(bytes(lines[-1]))  # each board replaces the earlier boards

    def _take(self, line: bytes) -> None:
        if self.rows is None and b'"version"' not in line:  # a greeting from a shell's rc file
            return
        try:
            rows = feed.parse(self.host, line)
        except feed.BadFeed as fault:
            self._fail(str(fault))
            return
        if rows != self.rows:
            self.rows, self.detail = rows, ""
            self._changed()

    def _read_stderr(self, pipe: IO[bytes]) -> None:
        with suppress(BlockingIOError):
            chunk = os.read(pipe.fileno(), 1 << 16)
            self._stderr = (self._stderr + chunk)[-1024:]
            if chunk:
                self._pause_reading(pipe, self._read_stderr, 0.03)
            else:
                self.loop.forget(pipe.fileno())

    def _check_started(self, process: subprocess.Popen[bytes]) -> None:
        if process is self._process and self.rows is None:
            self._fail(f"sent no board in {_FIRST_BOARD:.0f} s")

    def _ended(self, process: subprocess.Popen[bytes] | None) -> None:
        if process and process is self._process:
            said = self._stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
            if process.poll() == ssh.NOT_INSTALLED:
                said = "claude-status is not installed there"
            self._fail(one_line(said) or "the connection closed")

    def _fail(self, detail: str) -> None:
        self._hang_up()
        steady = self.rows is not None and self.loop.monotonic() - self._started_at > _STEADY
        self._failures = 1 if steady else self._failures + 1
        self.rows, self.detail = None, detail
        self.loop.later(pause_after(self._failures), self._connect)
        self._changed()

    def _hang_up(self) -> None:
        process, self._process = self._process, None
        if process:
            for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
                self.loop.forget(pipe.fileno())
                pipe.close()
            if process.poll() is None:
                with suppress(OSError):
                    os.killpg(process.pid, signal.SIGKILL)
                self.loop.later(1, process.poll)
