"""Processes on macOS, from sysctl and libproc, which start no program.

Not run on a Mac: the layouts are those of Apple's xnu 11417 (sys/sysctl.h, sys/proc_info.h and
kern_sysctl.c), which Intel and Apple silicon share. So `connect` first reads our own process, and
gives way to `ps` unless every answer is right.
"""

from __future__ import annotations

import os
import struct
import sys
import time
from contextlib import suppress
from itertools import dropwhile, takewhile
from typing import Any

from claude_status.system.processes.table import Process, ProcessTable, Usage

_CTL_KERN, _KERN_PROC, _KERN_PROCARGS2 = 1, 14, 49
_KERN_PROC_ALL, _KERN_PROC_PID = 0, 1
_STOPPED, _ZOMBIE = 4, 5
_NO_TERMINAL = -1
# Of `struct kinfo_proc`: start time, status, pid, parent, group, terminal and its foreground group.
_KINFO_PROC = struct.Struct("<q28xb3xi516xii4xii68x")
_PROC_PIDVNODEPATHINFO = 9
_VNODEPATHINFO_SIZE, _CWD_OFFSET = 2352, 152
_PROC_PIDTASKINFO = 4
# Of `struct proc_taskinfo`: user and system time in Mach's units, and the count of system calls.
_TASKINFO = struct.Struct("<16xQQ44xI16x")
# The first of the strings that the kernel puts after the environment.
_KERNELS_OWN = ("pfz=", "stack_guard=", "malloc_entropy=", "ptr_munge=", "main_stack=")


class Kernel(ProcessTable):
    tells_usage = True

    def __init__(self, libc: Any) -> None:
        import ctypes  # some Pythons are built without it

        self._libc, self._ctypes = libc, ctypes

    def _find(self, pid: int) -> Process | None:
        data = self._sysctl([_KERN_PROC, _KERN_PROC_PID, pid], _KINFO_PROC.size)
        return next(iter(parse_processes(data)), None)

    def everything(self) -> list[Process]:
        return parse_processes(self._sysctl([_KERN_PROC, _KERN_PROC_ALL]))

    def pids(self) -> set[int]:
        data = self._sysctl([_KERN_PROC, _KERN_PROC_ALL])
        return {fields[2] for fields in _KINFO_PROC.iter_unpack(data)}

    def _argv(self, pid: int) -> list[str]:
        return parse_arguments(self._sysctl([_KERN_PROCARGS2, pid]))[0]

    def _environment(self, pid: int) -> list[str]:
        return parse_arguments(self._sysctl([_KERN_PROCARGS2, pid]))[1]

    def cwd(self, pid: int) -> str:
        paths = self._pidinfo(pid, _PROC_PIDVNODEPATHINFO, _VNODEPATHINFO_SIZE)
        return os.fsdecode(paths[_CWD_OFFSET:].partition(b"\0")[0])

    def usage(self, pid: int) -> Usage:
        user, system, calls = _TASKINFO.unpack(
            self._pidinfo(pid, _PROC_PIDTASKINFO, _TASKINFO.size)
        )
        ratio = (self._ctypes.c_uint32 * 2)(1, 1)  # to nanoseconds; 125/3 on Apple silicon
        self._libc.mach_timebase_info(ratio)
        return Usage((user + system) * ratio[0] / ratio[1] / 1e9, calls)

    def run_stamp(self, pid: int) -> object:
        info = self._pidinfo(pid, _PROC_PIDTASKINFO, _TASKINFO.size)
        return info if any(info) else None

    def confinement(self, pid: int) -> frozenset[str]:
        """sandbox-exec becomes the program that it starts, so only the kernel can tell."""
        with suppress(AttributeError):  # Apple does not promise to keep this function
            if self._libc.sandbox_check(pid, None, 0) == 1:
                return frozenset({"sandbox:1"})
        return frozenset()

    def _pidinfo(self, pid: int, flavour: int, size: int) -> bytes:
        """All zeros on any failure."""
        buffer = self._ctypes.create_string_buffer(size)
        self._libc.proc_pidinfo(pid, flavour, self._ctypes.c_uint64(0), buffer, size)
        return bytes(buffer.raw)

    def _sysctl(self, name: list[int], size: int = 0) -> bytes:
        """Empty on any failure. Without `size`, the kernel is first asked how much it has."""
        ctypes = self._ctypes
        path = (ctypes.c_int * (len(name) + 1))(_CTL_KERN, *name)
        length, nothing = ctypes.c_size_t(size), ctypes.c_size_t(0)
        to_length = ctypes.pointer(length)

        def call(buffer: object) -> bool:
            return not self._libc.sysctl(path, len(path), buffer, to_length, None, nothing)

        if not size and not call(None):
            return b""
        buffer = ctypes.create_string_buffer(length.value)
        return buffer.raw[: length.value] if call(buffer) else b""


def connect() -> Kernel | None:
    with suppress(ImportError, OSError, AttributeError, struct.error):
        kernel = Kernel(_load_libc())
        me = kernel.find(os.getpid())
        expected = os.getpid(), os.getppid(), os.getpgrp()
        if me and (me.pid, me.parent, me.group) == expected and kernel.argv(me.pid):
            return kernel
    return None


def _load_libc() -> Any:
    import ctypes

    if sys.platform != "darwin":
        raise OSError("another system's sysctl has other numbers")
    return ctypes.CDLL(None)


def parse_processes(data: bytes) -> list[Process]:
    found = []
    for seconds, status, pid, parent, group, tty, foreground in _KINFO_PROC.iter_unpack(data):
        if status != _ZOMBIE:
            # As `ps` spells it, so that a stored process is the same one to either source.
            started = " ".join(time.asctime(time.gmtime(seconds)).split())
            tty = 0 if tty == _NO_TERMINAL else tty
            found.append(Process(pid, parent, group, foreground, status == _STOPPED, tty, started))
    return found


def parse_arguments(data: bytes) -> tuple[list[str], list[str]]:
    """The bytes hold a count, the program's path, padding, the arguments and the environment.

    They are the process's memory as it is now, but the count is from its start. Node fills what a
    new title leaves of the arguments with NULs, so empty strings can come before the environment.
    """
    count = int.from_bytes(data[:4], "little")
    after_path = data[4:].partition(b"\0")[2].lstrip(b"\0")
    strings = os.fsdecode(after_path).split("\0")
    rest = dropwhile(lambda string: not string, strings[count:])
    variables = takewhile(lambda string: string and not string.startswith(_KERNELS_OWN), rest)
    return strings[:count], list(variables)
