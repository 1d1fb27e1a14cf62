"""Reads a file of JSON lines from its end, with one block or one line in memory at a time."""

from __future__ import annotations

import io
import json
import os
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple

from claude_status.agents.payloads import Json
from claude_status.core.errors import UserError

MAX_LINE = 64 << 20  # bytes. A longer line is never parsed
_BLOCK = 256 << 10


class Block(NamedTuple):
    """Whole lines, or else only the start of one line that is longer than a block."""

    start: int
    end: int
    data: bytes

    @property
    def is_whole(self) -> bool:
        return len(self.data) == self.end - self.start

    def lines(self) -> list[bytes]:
        return io.BytesIO(self.data).readlines()  # several times as fast as `split`


class File:
    def __init__(self, path: str) -> None:
        self._descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)  # for a pipe
        status = os.fstat(self._descriptor)
        self.size = status.st_size
        if not stat.S_ISREG(status.st_mode):
            self.close()
            raise UserError("its log is not a regular file")

    def close(self) -> None:
        os.close(self._descriptor)

    def read(self, start: int, end: int) -> bytes:
        return os.pread(self._descriptor, end - start, start)

    def whole(self, block: Block) -> bytes:
        """Empty for a line past the limit."""
        if block.is_whole:
            return block.data
        return self.read(block.start, block.end) if block.end - block.start <= MAX_LINE else b""

    def first_entry(self) -> Json:
        return parse(self.read(0, _BLOCK).partition(b"\n")[0])

    def blocks(self, end: int) -> Iterator[Block]:
        while end > 0:
            start = max(0, end - _BLOCK)
            data = self.read(start, end)
            if len(data) < end - start:  # the file was cut short meanwhile
                return
            skipped = data.find(b"\n", 0, -1) + 1 if start else 0
            if start and not skipped:
                start = self._line_start(start)
                yield Block(start, end, self.read(start, min(end, start + _BLOCK)))
            else:
                start += skipped
                yield Block(start, end, data[skipped:])
            end = start

    def line_with(self, prefix: bytes, marker: bytes, end: int) -> tuple[int, int] | None:
        """The start and end of the last line before `end` in which `marker` follows the pattern."""
        leads_up = re.compile(b"(?:" + prefix + rb")\Z")
        margin, size, limit = len(marker) + 64, 4096, end
        while end > 0:
            start = max(0, end - size)
            base = max(0, start - margin)
            data = self.read(base, min(limit, end + margin))
            index = len(data)
            while (index := data.rfind(marker, 0, index)) >= 0:
                if leads_up.search(data, max(0, index - 64), index):
                    return self._line_start(base + index), self._line_end(base + index)
            end, size = start, min(size * 4, _BLOCK)
        return None

    def _line_start(self, position: int) -> int:
        size = 4096
        while position > 0:
            start = max(0, position - size)
            data = self.read(start, position)
            if b"\n" in data:  # on a Mac, only a search forwards is fast
                return start + data.rindex(b"\n") + 1
            position, size = start, min(size * 4, _BLOCK)
        return 0

    def _line_end(self, position: int) -> int:
        size = 4096
        while data := self.read(position, position + size):
            if b"\n" in data:
                return position + data.index(b"\n") + 1
            position, size = position + len(data), min(size * 4, _BLOCK)
        return position


def decode(line: bytes) -> object:
    """None for a line that is half written."""
    try:
        return json.loads(line.decode(errors="replace"), strict=False)
    except (ValueError, RecursionError):
        return None


def parse(line: bytes) -> Json:
    entry = decode(line)
    return entry if isinstance(entry, dict) else {}
