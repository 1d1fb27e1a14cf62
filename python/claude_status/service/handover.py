"""Passes the tracker's lock to another copy of the plugin, and finds out whether that copy starts.

The successor gets the locked file as its stdin, so no third tracker can slip in between. It says
on its stdout when it serves. Until then the old tracker waits, with its own code still in memory.
Every later release must keep to this.
"""

from __future__ import annotations

import os
import select
import signal
import subprocess
import time
from contextlib import suppress

from claude_status.core.text import one_line

VARIABLE = "CLAUDE_STATUS_HANDOVER"  # set for the successor; __main__.py knows it too
_SERVING = b"\0serving\0"
_TIMEOUT = 10.0  # less than a command waits for its answer


def hand_over(command: str, lock: int) -> str | None:
    """None once the successor serves. Otherwise the cause, and the lock is still ours."""
    try:
        successor = subprocess.Popen(
            [command, "--tracker"],
            stdin=lock,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, VARIABLE: "1"},
            start_new_session=True,
        )
    except OSError as error:
        return str(error)
    assert successor.stdout
    with successor.stdout as pipe:
        cause = _await_serving(pipe.fileno())
    if cause is not None:
        with suppress(OSError):
            os.killpg(successor.pid, signal.SIGKILL)
        successor.wait()
    return cause


def _await_serving(pipe: int) -> str | None:
    deadline = time.monotonic() + _TIMEOUT
    said = b""
    while _SERVING not in said:
        left = deadline - time.monotonic()
        if left <= 0 or not select.select([pipe], [], [], left)[0]:
            return f"it was not ready after {_TIMEOUT:.0f} s"
        more = os.read(pipe, 4096)
        if not more:
            last_line = said.decode(errors="replace").strip().rpartition("\n")[2]
            return one_line(last_line, 300) or "it ended without a word"
        said = said[-4096:] + more
    return None


def take_lock() -> int:
    """The successor's first step."""
    lock = os.dup(0)
    _close_stream(0)
    return lock


def confirm() -> None:
    """The successor's last step, which lets the old tracker go."""
    with suppress(OSError):
        os.write(1, _SERVING)
    _close_stream(1)
    _close_stream(2)


def _close_stream(descriptor: int) -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, descriptor)
    os.close(nothing)
