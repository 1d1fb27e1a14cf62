"""Finds the conversations whose files are on a mount that hangs.

A look at such a file cannot be called off, and can keep its process from ending. So the first look
is taken by a shell that we can leave behind.
"""

from __future__ import annotations

import subprocess
import time
from collections.abc import Mapping

from claude_status.core.conversations import Entry
from claude_status.restore.resume import lines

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
        """The keys of those that have had no answer, this long after the start."""
        while True:
            self._running = {key: p for key, p in self._running.items() if p.poll() is None}
            if not self._running or time.monotonic() > self._started_at + seconds:
                return set(self._running)
            time.sleep(0.01)


def _start(paths: list[str]) -> subprocess.Popen[bytes]:
    argv, nowhere = (
        ["/bin/sh", "-c", _LOOK, "sh", *(p for p in paths if "\0" not in p)],
        subprocess.DEVNULL,
    )
    return subprocess.Popen(argv, stdin=nowhere, stdout=nowhere, stderr=nowhere, cwd="/")
