"""Plays macOS's sysctl and proc_pidinfo on Linux, from /proc.

The structures are declared member by member, so the compiler's rules give their offsets, and not
the numbers in the product. This file imports nothing of ours: it is copied into a plugin.
"""

import os
from ctypes import (
    Structure,
    addressof,
    c_char,
    c_int,
    c_int64,
    c_short,
    c_ubyte,
    c_void_p,
    memmove,
    sizeof,
)


def structure(*members):
    """A member is a type, or a name and a type."""
    named = [m if isinstance(m, tuple) else (f"_{n}", m) for n, m in enumerate(members)]
    return type("Struct", (Structure,), {"_fields_": named})


POINTER = c_void_p
TimeValue = structure(("seconds", c_int64), c_int)
# fmt: off
ExternProc = structure(
    ("start", TimeValue), POINTER * 2, c_int, ("status", c_ubyte), ("pid", c_int), c_int * 2,
    POINTER * 2, c_int * 5, POINTER * 2, c_int * 2, TimeValue * 3, c_int64 * 3, c_int, POINTER,
    c_int, POINTER, c_int * 4, c_char * 3, c_char * 17, POINTER * 2, c_short * 2, POINTER,
)
EProc = structure(
    POINTER * 2,
    structure(c_char * 72, POINTER, c_int * 5),  # the process's credentials
    structure(c_int * 2, c_short, c_int * 16),  # the current ones
    structure(c_int, POINTER, c_int * 5, POINTER * 3),  # its address space
    ("parent", c_int), ("group", c_int), c_short, ("tty", c_int), ("foreground", c_int),
    POINTER, c_char * 8, c_int, c_short * 3, c_int, c_char * 12, c_int * 4,
)
KinfoProc = structure(("proc", ExternProc), ("eproc", EProc))
VnodeStat = structure(
    c_int, c_short * 2, c_int64, c_int * 2, c_int64 * 10, c_int * 4, c_int64 * 2,
)
VnodePath = structure(structure(VnodeStat, c_int * 2, c_int * 2), ("path", c_char * 1024))
VnodePaths = structure(("cwd", VnodePath), ("root", VnodePath))
TaskInfo = structure(
    c_int64 * 2, ("user", c_int64), ("system", c_int64), c_int64 * 2, c_int * 7, ("calls", c_int),
    c_int * 4,
)
# fmt: on
TIMEBASE = 125, 3  # Apple silicon's
STATUSES = {"R": 2, "T": 4, "Z": 5}
SLEEPING = 3
BOOT_FRACTION = 0.0  # of a second, which /proc/stat and `ps` drop. A plugin's copy is given it


def kinfo_proc(pid, parent, group, tty, foreground, status, started):
    info = KinfoProc()
    info.proc.pid, info.proc.status, info.proc.start.seconds = pid, status, started
    info.eproc.parent, info.eproc.group = parent, group
    info.eproc.tty, info.eproc.foreground = tty or -1, max(foreground, 0)
    return bytes(info)


def procargs2(path, argv, environment, count=None):
    """The path is padded to eight bytes, and the kernel's own strings follow the environment.

    `count` is the number of arguments at the start, if the process has overwritten them since.
    """
    strings = b"".join(string + b"\0" for string in [*argv, *environment])
    padded = path + b"\0" * (8 - len(path) % 8)
    head = (count or len(argv)).to_bytes(4, "little")
    return head + padded + strings + b"\0\0\0ptr_munge=\0main_stack=\0"


def read(pid, name):
    with open(f"/proc/{pid}/{name}", "rb") as stream:
        return stream.read()


def describe(pid):
    try:
        fields = read(pid, "stat").rpartition(b")")[2].decode().split()
    except OSError:
        return b""
    booted = int(read("..", "proc/stat").partition(b"btime ")[2].split()[0])
    parent, group, _, tty, foreground = map(int, fields[1:6])
    started = int(booted + BOOT_FRACTION + int(fields[19]) / os.sysconf("SC_CLK_TCK"))
    return kinfo_proc(
        pid, parent, group, tty, foreground, STATUSES.get(fields[0], SLEEPING), started
    )


def task_info(pid):
    info, fields = TaskInfo(), read(pid, "stat").rpartition(b")")[2].split()
    units = 1e9 / os.sysconf("SC_CLK_TCK") * TIMEBASE[1] / TIMEBASE[0]
    info.user, info.system = (int(int(ticks) * units) for ticks in fields[11:13])
    info.calls = sum(int(count) for count in read(pid, "io").split()[5:8:2])
    return bytes(info)


def answer(name):
    if name[:3] == [1, 14, 0]:
        return b"".join(describe(int(pid)) for pid in os.listdir("/proc") if pid.isdecimal())
    if name[:3] == [1, 14, 1]:
        return describe(name[3])
    assert name[:2] == [1, 49]
    argv, environment = (read(name[2], file).split(b"\0")[:-1] for file in ("cmdline", "environ"))
    # Linux forgets the first count. A title's padding shows that there was one: `node SCRIPT`.
    count = 2 if argv[-2:] == [b"", b""] else None
    return procargs2(os.readlink(b"/proc/%d/exe" % name[2]), argv, environment, count)


class Libc:
    def sysctl(self, name, count, buffer, length, new, new_length):
        try:
            data = answer(name[:count])
        except OSError:
            return -1
        if buffer is None:
            length[0] = len(data) + 5 * sizeof(KinfoProc)  # room for newcomers, as Apple leaves
        elif len(data) > length[0]:
            return -1
        else:
            memmove(buffer, data, len(data))
            length[0] = len(data)
        return 0

    def sandbox_check(self, pid, operation, flags):
        """Linux's nearest to a sandbox that a wrapper leaves behind."""
        try:
            return int(b"NoNewPrivs:\t1" in read(pid, "status"))
        except OSError:
            return -1

    def mach_timebase_info(self, ratio):
        ratio[:] = TIMEBASE

    def proc_pidinfo(self, pid, flavour, argument, buffer, size):
        if (flavour, size) == (4, sizeof(TaskInfo)):
            try:
                memmove(buffer, task_info(pid), size)
            except OSError:
                return 0
            return size
        assert (flavour, size) == (9, sizeof(VnodePaths))
        paths = VnodePaths()
        try:
            paths.cwd.path = os.readlink(b"/proc/%d/cwd" % pid)
        except OSError:
            return 0
        memmove(buffer, addressof(paths), size)
        return size
