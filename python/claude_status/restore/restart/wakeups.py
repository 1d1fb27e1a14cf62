"""The wakeups of an agent that sends no hooks, which the tracker therefore does not know of."""

from __future__ import annotations

import os
import time
from functools import lru_cache

from claude_status.agents import specs
from claude_status.core.conversations import Entry
from claude_status.protocol import Candidate
from claude_status.setup import outdated
from claude_status.system import paths
from claude_status.system.processes import Process, processes


def last_wakeup(candidate: Candidate) -> float | None:
    """When it will last wake itself. 0 if it will not, and None if we cannot tell."""
    entry = Entry.from_json(candidate["entry"])
    spec, process = specs()[entry.kind], processes.find(entry.pid)
    if candidate["has_hooks"] or not spec.hooks or not process or entry.is_empty:
        return 0.0
    started_at = time.time() - processes.age(process)
    if spec.last_wakeup:
        try:
            return _logged_wakeup(
                entry.kind, entry.transcript, os.path.getsize(entry.transcript), process
            )
        except OSError:
            return None
    # Some agents send their first hook with the first prompt.
    env = {"HOME": paths.home(), **processes.environment(entry.pid)}
    return 0.0 if outdated.started_with_hooks(spec, env, started_at) else None


@lru_cache(maxsize=256)
def _logged_wakeup(kind: str, transcript: str, size: int, process: Process) -> float | None:
    """A pending restart asks each second, so a transcript is read once for each size."""
    read = specs()[kind].last_wakeup
    assert read
    with open(transcript, "rb") as stream:
        return read(stream, time.time() - processes.age(process) - 1)
