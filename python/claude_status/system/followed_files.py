"""Follows files that another program writes. One may be missing, huge or half-written."""

from __future__ import annotations

import json
import os
import stat
from collections.abc import Sequence
from contextlib import suppress

from claude_status.system.stored import Json

MAX_READ = 1 << 20
_CLOCK_TICK = 0.02  # two writes this close can share a file time


class JsonFile:
    def __init__(self) -> None:
        self.is_torn = False  # the last reading caught the file half-written
        self._stamp: tuple[int, int] | None = None
        self._last: tuple[Json | None, float] = (None, -1.0)  # even a missing file is news once

    @property
    def is_readable(self) -> bool:
        return self._last[0] is not None

    def poll(
        self, path: str, now: float, until: float | None = None
    ) -> tuple[Json | None, float] | None:
        """The content and its time of writing, if the file changed no later than `until`."""
        try:
            info = os.stat(path)
        except (OSError, ValueError):
            self._stamp, self.is_torn = None, False
            return self._news(None, 0.0)
        stamp = info.st_mtime_ns, info.st_size
        if stamp == self._stamp or (until is not None and info.st_mtime > until):
            return None
        age = now - info.st_mtime
        content = _parse(_read(path, 0)) if stat.S_ISREG(info.st_mode) else None
        self.is_torn = content is None and 0 <= age < 1
        if self.is_torn:
            return None
        self._stamp = stamp if abs(age) > _CLOCK_TICK else None
        return self._news(content, info.st_mtime)

    def _news(self, content: Json | None, at: float) -> tuple[Json | None, float] | None:
        if (content, at) == self._last:
            return None
        self._last = content, at
        return self._last


class LogTail:
    def __init__(self, path: str = "", offset: int = 0) -> None:
        self.path, self.offset = path, offset

    def poll(self, path: str, markers: Sequence[bytes]) -> list[Json] | None:
        """The entries added since the log was first named; None while there is no such file."""
        size = None
        with suppress(OSError, ValueError):
            info = os.stat(path)
            size = info.st_size if stat.S_ISREG(info.st_mode) else None
        if path != self.path or (size or 0) < self.offset:
            self.path, self.offset = path, size or 0
        if size is None or size == self.offset:
            return None if size is None else []
        self.offset = max(self.offset, size - 8 * MAX_READ)  # far behind, only the end matters
        entries = []
        while self.offset < size and (data := _read(path, self.offset)):
            whole = data[: data.rfind(b"\n") + 1]
            if not whole and len(data) < MAX_READ:
                break
            self.offset += len(whole) or len(data)  # a line that never ends is skipped
            for line in whole.split(b"\n"):
                if not markers or any(marker in line for marker in markers):
                    entries.append(_parse(line))
        return [entry for entry in entries if entry]


def _read(path: str, offset: int) -> bytes:
    with suppress(OSError), open(path, "rb") as stream:
        stream.seek(offset)
        return stream.read(MAX_READ)
    return b""


def _parse(data: bytes) -> Json | None:
    try:
        content = json.loads(data)
    except (ValueError, RecursionError):
        return None
    return content if isinstance(content, dict) else None
