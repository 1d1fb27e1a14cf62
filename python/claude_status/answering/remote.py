"""`look` and `act` for an agent on another machine, where `serving.py` runs every guard.

There is one ssh for each host, with a line of JSON each way for a call. What comes back is not
trusted. A call is never repeated, because the first try may have typed something.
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

from claude_status.answering.showing import safe
from claude_status.answering.shown import Action, Outcome, Result, Shown
from claude_status.core import typed_json
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.follow_ups import FollowUp
from claude_status.core.text import one_line, visible
from claude_status.system import ssh
from claude_status.system.stored import Json

GREETING = "claude-status serves 1"  # a call that the other end lacks gets an error
_DEADLINE = 20.0
_ACT_TIME = 60.0  # a long prompt, and then its receipt
_PAUSE = 5.0  # after a failure, so that a preview does not log in four times a second
_MAX_LINE = 16 << 20
_UNKNOWN_ARGUMENT = 2  # the exit status of a release that has no `--serve`
_connections: dict[str, Connection] = {}


class Unanswered(UserError):
    """The call was sent, so the host may have carried it out."""


class Connection:
    def __init__(self, host: str) -> None:
        self._host = host
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._received = b""
        self._is_greeted = False
        self.clock: float | None = None  # the least by which the host's clock is ahead of ours
        self._started_at, self._failed_at, self._failure = 0.0, -_PAUSE, ""

    def call(self, request: Json, timeout: float = _DEADLINE) -> Json:
        """`timeout` is for connecting. A slower ssh keeps connecting, for the next call."""
        with self._lock:
            process = self._connect(time.monotonic() + timeout)
            assert process.stdin
            try:
                process.stdin.write(json.dumps(request).encode() + b"\n")
                seconds = _ACT_TIME if request["call"] == "act" else _DEADLINE
                line = self._read_line(process, time.monotonic() + seconds)
                if line is None:
                    raise self._fail("no answer; look at the agent before you try again")
                answer = dict(json.loads(line))
                self.clock = float(answer.get("now", 0)) - time.time()
            except UserError as error:
                raise Unanswered(error) from None
            except OSError:
                raise Unanswered(self._fail("the connection closed")) from None
            except (ValueError, TypeError, RecursionError, OverflowError):
                raise Unanswered(self._fail("its answer makes no sense")) from None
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


def call(row: Row, what: str, arguments: Json, timeout: float = _DEADLINE) -> Json:
    request = {"call": what, "id": row.id.removeprefix(f"{row.host}/"), **arguments}
    return _connection_to(row).call(request, timeout)


def look(row: Row, timeout: float) -> Shown:
    answer = call(row, "look", {}, timeout)
    try:
        return safe(typed_json.load(Shown, answer))
    except ValueError:
        raise UserError(f"{row.host}: its answer makes no sense") from None


def act(row: Row, fingerprint: str, action: Action, expires: float) -> Outcome:
    try:
        if _connection_to(row).clock is None:
            call(row, "look", {})
        there = expires + (_connection_to(row).clock or 0)
        members = {"fingerprint": fingerprint, "action": typed_json.dump(action), "expires": there}
        result, reason = typed_json.load(Outcome, call(row, "act", members))
    except Unanswered as error:
        return Outcome(Result.UNKNOWN, str(error))
    except ValueError:
        return Outcome(Result.UNKNOWN, f"{row.host}: its answer makes no sense")
    except (UserError, OSError) as error:
        return Outcome(Result.REFUSED, str(error))
    return Outcome(result, one_line(reason))


def about_queue(row: Row, what: str, arguments: Json) -> list[FollowUp]:
    try:
        answer = call(row, what, arguments)
        found = [typed_json.load(FollowUp, each) for each in answer["follow_ups"]]
    except Unanswered as error:
        raise UserError(f"{error}; see what is queued before you try again") from None
    except (ValueError, LookupError, TypeError):
        raise UserError(f"{row.host}: its answer makes no sense") from None
    return [each._replace(text=visible(each.text), note=one_line(each.note)) for each in found]


def _connection_to(row: Row) -> Connection:
    return _connections.setdefault(row.host or "", Connection(row.host or ""))
