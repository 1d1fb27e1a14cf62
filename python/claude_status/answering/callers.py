"""Keeps the programs that answer one agent out of each other's way.

Each agent has two empty files: a lock, and a stamp that is touched after each action. The stamp's
time is part of every fingerprint, so whoever looked before an action must look again.
"""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from claude_status.core.digests import one_way
from claude_status.system import paths
from claude_status.system.locks import locked

_KEEP = 24 * 3600


@contextmanager
def one_at_a_time(agent: str) -> Iterator[bool]:
    """Yields whether we had to wait for another caller."""
    waits: list[bool] = []
    with locked(_path(agent) + ".lock", lambda: waits.append(True)) as lock:
        os.utime(lock)  # or `note_act` would delete the lock as stale
        yield bool(waits)


def last_act(agent: str) -> str:
    with suppress(FileNotFoundError):
        return str(os.stat(_path(agent)).st_mtime_ns)
    return ""


def note_act(agent: str) -> None:
    with suppress(OSError):  # a full disk must not turn an answer that arrived into a failure
        os.close(os.open(_path(agent), os.O_WRONLY | os.O_CREAT, 0o600))
        os.utime(_path(agent), ns=(time.time_ns(), time.time_ns()))
        for entry in os.scandir(paths.state("answers")):
            if entry.stat().st_mtime < time.time() - _KEEP:
                os.remove(entry)


def _path(agent: str) -> str:
    return paths.state("answers", one_way(agent)[:32])
