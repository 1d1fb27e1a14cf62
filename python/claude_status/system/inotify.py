"""Linux's notices of changes to files. Python's standard library has no binding for them."""

from __future__ import annotations

import os
import struct
from collections.abc import Iterator
from contextlib import suppress

ACCESS, MODIFY, ATTRIB, MOVED_FROM, MOVED_TO, CREATE = 0x1, 0x2, 0x4, 0x40, 0x80, 0x100
DELETE, DELETE_SELF, MOVE_SELF, OVERFLOW, IGNORED = 0x200, 0x400, 0x800, 0x4000, 0x8000
ONESHOT = 0x80000000
_EVENT = struct.Struct("iIII")  # watch, mask, cookie, length of the name that follows


class Inotify:
    def __init__(self) -> None:
        self.fd = -1  # on other systems, and when the user has run out of instances
        with suppress(ImportError, AttributeError, OSError):
            import ctypes

            self._libc = ctypes.CDLL(None)
            self._libc.inotify_add_watch.argtypes = ctypes.c_int, ctypes.c_char_p, ctypes.c_uint32
            self.fd = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)

    def add(self, path: str, mask: int) -> int:
        """Returns the watch's number, which is negative if the path cannot be watched."""
        if self.fd < 0:
            return -1
        return int(self._libc.inotify_add_watch(self.fd, os.fsencode(path), mask))

    def remove(self, watch: int) -> None:
        self._libc.inotify_rm_watch(self.fd, watch)

    def read(self) -> Iterator[tuple[int, int, str]]:
        """Each event's watch, mask and file name."""
        data, position = os.read(self.fd, 1 << 16), 0
        while position < len(data):
            watch, mask, _, length = _EVENT.unpack_from(data, position)
            position += _EVENT.size + length
            yield watch, mask, os.fsdecode(data[position - length : position].rstrip(b"\0"))

    def close(self) -> None:
        if self.fd >= 0:
            os.close(self.fd)
