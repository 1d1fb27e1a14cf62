"""Finds the conversations whose files are on a mount that hangs.

A stat of such a file cannot be interrupted, and can keep its process from ending. So a shell that
we can leave behind looks first.
"""

from __future__ import annotations

import subprocess
import time
from collections.abc import Mapping
from subprocess import DEVNULL

from claude_status.core.conversations import Entry
from claude_status.restore.resume import lines
from claude_status.system.polling import wait_until

# The kernel may remember a folder, but has to ask about a name in it that nobody uses.
_LOOK = 'for path do test -e "$path/.claude-status-$$"; done'


class Probes:
    """A context manager. Each conversation's probe starts at once."""

    def __init__(self, entries: Mapping[str, Entry]) -> None:
        self._running = {key: _start(lines.needed_paths(entry)) for key, entry in entries.items()}
        self._started_at = time.monotonic()

    def __enter__(self) -> Probes:
        return self

    def __exit__(self, *error: object) -> None:
        for probe in self._running.values():
            probe.kill()

    def unanswered(self, seconds: float) -> set[str]:
        """The keys of the probes that still have no answer, this long after the start."""
        wait_until(lambda: not self._hung(), self._started_at + seconds - time.monotonic(), 0.01)
        return self._hung()

    def _hung(self) -> set[str]:
        return {key for key, probe in self._running.items() if probe.poll() is None}


def _start(paths: list[str]) -> subprocess.Popen[bytes]:
    argv = ["/bin/sh", "-c", _LOOK, "sh", *(path for path in paths if "\0" not in path)]
    return subprocess.Popen(argv, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, cwd="/")
