"""Tells whose files have changed. Linux pushes that; elsewhere every file is due at every beat."""

from __future__ import annotations

import os
import struct
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Generic, TypeVar

from claude_status.system.loop import Loop

_MODIFY, _MOVED_TO, _DELETE, _OVERFLOW, _IGNORED = 0x2, 0x80, 0x200, 0x4000, 0x8000
_EVENT = struct.Struct("iIII")  # watch, mask, cookie, length of the name that follows
Owner = TypeVar("Owner")


class Watcher(Generic[Owner]):
    def __init__(self, loop: Loop, changed: Callable[[set[Owner]], None]) -> None:
        self._changed = changed
        self._owners: dict[str, dict[str, set[Owner]]] = {}  # by folder and file name
        self._watches: dict[str, int] = {}  # by folder; two paths can lead to one
        self._fd = -1
        with suppress(ImportError, AttributeError, OSError):
            import ctypes

            self._libc = ctypes.CDLL(None)
            self._fd = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self.pushes = self._fd >= 0
        if self.pushes:
            loop.watch(self._fd, self._read)

    def follow(self, owner: Owner, paths: Iterable[str]) -> None:
        for path in filter(None, paths):
            folder, _, name = path.rpartition("/")
            self._owners.setdefault(folder, {}).setdefault(name, set()).add(owner)

    def follow_only(self, wanted: Mapping[Owner, Iterable[str]]) -> None:
        self._owners = {}
        for owner, paths in wanted.items():
            self.follow(owner, paths)
        for folder in self._watches.keys() - self._owners.keys():
            watch = self._watches.pop(folder)
            if watch not in self._watches.values():
                self._libc.inotify_rm_watch(self._fd, watch)

    def due(self) -> set[Owner]:
        """The owners with a file in a folder that was not being watched until now."""
        owners: set[Owner] = set()
        for folder in self._owners.keys() - self._watches.keys():
            if not os.path.isdir(folder):
                continue
            owners.update(*self._owners[folder].values())
            if self._fd >= 0:
                mask = _MODIFY | _MOVED_TO | _DELETE
                watch = self._libc.inotify_add_watch(self._fd, os.fsencode(folder), mask)
                if watch >= 0:
                    self._watches[folder] = watch
                else:  # the user has run out of watches
                    self.pushes = False
        return owners

    def close(self) -> None:
        if self._fd >= 0:
            os.close(self._fd)

    def _read(self) -> None:
        data, position = os.read(self._fd, 1 << 16), 0
        owners: set[Owner] = set()
        while position < len(data):
            watch, mask, _, length = _EVENT.unpack_from(data, position)
            position += _EVENT.size + length
            name = os.fsdecode(data[position - length : position].rstrip(b"\0"))
            for folder in [f for f, w in self._watches.items() if w == watch or mask & _OVERFLOW]:
                owners.update(self._owners.get(folder, {}).get(name, ()))
                if mask & (_IGNORED | _OVERFLOW):  # the folder is gone, or events were lost
                    del self._watches[folder]
        if owners:
            self._changed(owners)
