"""Tells whose files have changed. Linux pushes that; elsewhere every file is due at every beat."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, TypeVar

from claude_status.system import inotify
from claude_status.system.loop import Loop

Owner = TypeVar("Owner")


class Watcher(Generic[Owner]):
    def __init__(self, loop: Loop, changed: Callable[[set[Owner]], None]) -> None:
        self._changed = changed
        self._owners: dict[str, dict[str, set[Owner]]] = {}  # by folder and file name
        self._watches: dict[str, int] = {}  # by folder; two paths can lead to one
        self._inotify = inotify.Inotify()
        self.pushes = self._inotify.fd >= 0
        if self.pushes:
            loop.watch(self._inotify.fd, self._read)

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
                self._inotify.remove(watch)

    def due(self) -> set[Owner]:
        """The owners with a file in a folder that was not being watched until now."""
        owners: set[Owner] = set()
        for folder in self._owners.keys() - self._watches.keys():
            if not os.path.isdir(folder):
                continue
            owners.update(*self._owners[folder].values())
            watch = self._inotify.add(folder, inotify.MODIFY | inotify.MOVED_TO | inotify.DELETE)
            if watch >= 0:
                self._watches[folder] = watch
            else:  # this is not Linux, or the user has run out of watches
                self.pushes = False
        return owners

    def paths(self) -> list[str]:
        return [f"{folder}/{name}" for folder, names in self._owners.items() for name in names]

    def close(self) -> None:
        self._inotify.close()

    def _read(self) -> None:
        owners: set[Owner] = set()
        for watch, mask, name in self._inotify.read():
            has_overflowed = mask & inotify.OVERFLOW
            for folder in [f for f, w in self._watches.items() if w == watch or has_overflowed]:
                owners.update(self._owners.get(folder, {}).get(name, ()))
                if has_overflowed or mask & inotify.IGNORED:  # events or the folder are lost
                    del self._watches[folder]
        if owners:
            self._changed(owners)
