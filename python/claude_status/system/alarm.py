"""Has the kernel wake a resting tracker when a process ends, a file changes or a terminal is used.

An alarm says only that something has happened. The tracker's polls then find out what.
"""

from __future__ import annotations

import gc
import os
import select
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from claude_status.system import inotify
from claude_status.system.loop import Callback, Loop, Timer

_SPARE_DESCRIPTORS = 300  # for commands that connect, and for our calls to tmux
_TERMINAL_PAUSE = 1.0
_O_EVTONLY = 0x8000  # macOS: the descriptor does not keep a disk from being ejected


class Triggers(NamedTuple):
    pids: Collection[int]  # ring when one ends
    paths: Collection[str]  # when one changes, appears or goes; for a folder, its list of names
    keys: Collection[str]  # terminals: when a program reads from one
    output: Collection[str]  # terminals: when a program reads from one or writes to it


class Alarm:
    """For a system that can wake us for nothing, so that the tracker never rests."""

    def __init__(self, loop: Loop, ring: Callback) -> None:
        self._loop, self._ring = loop, ring

    def set(self, triggers: Triggers) -> bool:
        """False if a trigger cannot be watched. The alarm may also ring for earlier triggers."""
        return False

    def close(self) -> None:
        pass


class LinuxAlarm(Alarm):
    def __init__(self, loop: Loop, ring: Callback) -> None:
        super().__init__(loop, ring)
        self._pidfds: dict[int, int] = {}  # by pid
        self._inotify = inotify.Inotify()
        if self._inotify.fd >= 0:
            loop.watch(self._inotify.fd, self._hear_files)

    def set(self, triggers: Triggers) -> bool:
        if self._inotify.fd < 0 or not _can_open(len(triggers.pids)):
            return False
        for pid in self._pidfds.keys() - set(triggers.pids):
            self._forget(pid)
        for pid in set(triggers.pids) - self._pidfds.keys():
            try:
                self._pidfds[pid] = vars(os)["pidfd_open"](pid)
            except ProcessLookupError:
                continue  # the poll that follows finds this
            except OSError:  # before Linux 5.3, or in a sandbox that forbids the call
                return False
            self._loop.watch(self._pidfds[pid], partial(self._hear_end, pid))
        _give_memory_back()
        gone = inotify.DELETE_SELF | inotify.MOVE_SELF
        names = inotify.CREATE | inotify.DELETE | inotify.MOVED_FROM | inotify.MOVED_TO
        masks = {
            path: gone | (names if os.path.isdir(path) else inotify.MODIFY | inotify.ATTRIB)
            for path in map(_nearest_existing, triggers.paths)
        }
        masks.update(dict.fromkeys(triggers.keys, inotify.ACCESS))
        masks.update(dict.fromkeys(triggers.output, inotify.ACCESS | inotify.MODIFY))
        # What we may not read, such as a terminal after `su`, only the tick looks at.
        return all(
            self._inotify.add(path, mask | inotify.ONESHOT) >= 0 or not os.access(path, os.R_OK)
            for path, mask in masks.items()
        )

    def close(self) -> None:
        for pid in list(self._pidfds):
            self._forget(pid)
        self._inotify.close()

    def _hear_files(self) -> None:
        if list(self._inotify.read()):
            self._ring()

    def _hear_end(self, pid: int) -> None:
        self._forget(pid)
        self._ring()

    def _forget(self, pid: int) -> None:
        self._loop.forget(self._pidfds[pid])
        os.close(self._pidfds.pop(pid))


class KqueueAlarm(Alarm):
    """For macOS. To watch a terminal we would have to hold it open, so its times are polled."""

    def __init__(self, loop: Loop, ring: Callback, api: Any = select) -> None:
        super().__init__(loop, ring)
        self._api = api
        self._queue: Any = None
        self._files: list[int] = []
        self._poll = Timer(ring)

    def set(self, triggers: Triggers) -> bool:
        self.close()
        if not _can_open(len(triggers.paths)):
            return False
        try:
            self._queue = self._api.kqueue()
            self._watch(triggers)
        except OSError:
            self.close()
            return False
        self._loop.watch(self._queue.fileno(), self._hear)
        self._check_terminals(triggers, _times(triggers))
        return True

    def close(self) -> None:
        self._poll.cancel()
        if self._queue is not None:
            self._loop.forget(self._queue.fileno())
            self._queue.close()
            self._queue = None
        while self._files:
            os.close(self._files.pop())

    def _watch(self, triggers: Triggers) -> None:
        api = self._api

        def add(subject: int, kind: int, notes: int) -> None:
            self._queue.control([api.kevent(subject, kind, api.KQ_EV_ADD, notes)], 0)

        changed = api.KQ_NOTE_WRITE | api.KQ_NOTE_EXTEND | api.KQ_NOTE_DELETE | api.KQ_NOTE_RENAME
        for pid in triggers.pids:
            with suppress(ProcessLookupError, PermissionError):
                add(pid, api.KQ_FILTER_PROC, api.KQ_NOTE_EXIT)
        for path in set(map(_nearest_existing, triggers.paths)):
            with suppress(PermissionError):
                self._files.append(os.open(path, _O_EVTONLY | os.O_NONBLOCK))
                add(self._files[-1], api.KQ_FILTER_VNODE, changed)

    def _check_terminals(self, triggers: Triggers, before: list[object]) -> None:
        if _times(triggers) != before:
            self._hear()
        else:
            check = partial(self._check_terminals, triggers, before)
            self._poll = self._loop.later(_TERMINAL_PAUSE, check)

    def _hear(self) -> None:
        self.close()
        self._ring()


def best_alarm(loop: Loop, ring: Callback) -> Alarm:
    if hasattr(os, "pidfd_open"):
        return LinuxAlarm(loop, ring)
    return KqueueAlarm(loop, ring) if hasattr(select, "kqueue") else Alarm(loop, ring)


def _give_memory_back() -> None:
    """glibc keeps what a busy spell has freed. Other C libraries lack the call."""
    gc.collect()
    with suppress(ImportError, AttributeError):
        import ctypes

        ctypes.CDLL(None).malloc_trim(0)


def _can_open(count: int) -> bool:
    return count + _SPARE_DESCRIPTORS < os.sysconf("SC_OPEN_MAX")


def _nearest_existing(path: str) -> str:
    """A path that is missing can appear only by a change of this folder."""
    path = os.path.abspath(path)
    while not os.path.exists(path):
        path = os.path.dirname(path)
    return path


def _times(triggers: Triggers) -> list[object]:
    times: list[object] = []
    for terminal in sorted({*triggers.keys, *triggers.output}):
        with suppress(OSError):
            status = os.stat(terminal)
            times.append((status.st_atime, terminal in triggers.output and status.st_mtime))
    return times
