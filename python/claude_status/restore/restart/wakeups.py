"""The wakeups of an agent that sends no hooks, which the tracker therefore does not know of."""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from functools import lru_cache

from claude_status.agents import specs
from claude_status.agents.spec import Spec
from claude_status.core.conversations import Entry
from claude_status.protocol import Candidate
from claude_status.system.processes import Process, processes

HadHooks = Callable[[Spec, Process], bool]  # whether our hooks were installed when it started


def last_wakeup(candidate: Candidate, had_hooks: HadHooks = lambda *_: False) -> float | None:
    """When the agent will last wake itself. 0 if it will not, and None if we cannot tell."""
    entry = Entry.from_json(candidate["entry"])
    spec, process = specs()[entry.kind], processes.find(entry.pid)
    if candidate["has_hooks"] or not spec.hooks or not process or entry.is_empty:
        return 0.0
    if not spec.last_wakeup:  # some agents send their first hook only with the first prompt
        return 0.0 if had_hooks(spec, process) else None
    try:
        return _logged(entry.kind, entry.transcript, os.path.getsize(entry.transcript), process)
    except OSError:
        return None


@lru_cache(maxsize=256)
def _logged(kind: str, transcript: str, size: int, process: Process) -> float | None:
    """A pending restart asks each second, so a transcript is read once for each size."""
    read = specs()[kind].last_wakeup
    assert read
    with open(transcript, "rb") as stream:
        return read(stream, time.time() - processes.age(process) - 1)
