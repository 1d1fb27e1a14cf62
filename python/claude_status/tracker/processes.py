"""Facts about processes: from /proc on Linux, and from ps elsewhere."""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

HAS_PROC = os.path.isdir("/proc/self/fd")
_PS_COLUMNS = "pid=,ppid=,pgid=,tpgid=,state=,tty=,lstart="
_PS_MAX_AGE = 5.0


class Process(NamedTuple):
    pid: int
    parent: int
    group: int
    foreground: int  # the group that owns its terminal
    stopped: bool
    tty: int  # the terminal's device number, or 0
    started: str  # with the pid, this names one process for ever


def find(pid: int) -> Process | None:
    """A live process. Without /proc, all but its being alive may be a few seconds old."""
    if pid <= 0:
        return None
    if HAS_PROC:
        return _from_proc(pid)
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        _ps_table.pop(pid, None)
        return None
    except PermissionError:
        pass  # such as `login`, between a terminal and its shell
    if pid not in _ps_table or time.monotonic() - _ps_read_at[0] > _PS_MAX_AGE:
        _read_ps()
    return _ps_table.get(pid)


def everything() -> list[Process]:
    if not HAS_PROC:
        _read_ps()
        return list(_ps_table.values())
    found = (_from_proc(int(name)) for name in os.listdir("/proc") if name.isdecimal())
    return [process for process in found if process]


def ancestors(process: Process) -> Iterator[Process]:
    """Nearest first."""
    for _ in range(64):
        parent = find(process.parent) if process.parent > 1 else None
        if parent is None:
            return
        yield parent
        process = parent


def argv(pid: int) -> list[str]:
    """ps cannot say where an argument ends, so there one with a space comes back as two."""
    if HAS_PROC:
        words = os.fsdecode(_read(f"/proc/{pid}/cmdline")).rstrip("\0").split("\0")
        return words if words[0] else []
    return _output("ps", "-ww", "-o", "args=", "-p", str(pid)).split()


def environment(pid: int) -> dict[str, str]:
    if HAS_PROC:
        entries = os.fsdecode(_read(f"/proc/{pid}/environ")).split("\0")
    else:
        shown = _output("ps", "eww", "-o", "args=", "-p", str(pid)).rstrip("\n")
        entries = re.split(r" (?=[A-Za-z_]\w*=)", shown)[1:]
    return {name: value for name, _, value in (entry.partition("=") for entry in entries)}


def cwd(pid: int) -> str:
    if HAS_PROC:
        with suppress(OSError):
            return os.readlink(f"/proc/{pid}/cwd")
        return ""
    return (
        _output("lsof", "-a", "-d", "cwd", "-Fn", "-p", str(pid)).partition("\nn")[2].rstrip("\n")
    )


def age(process: Process) -> float:
    """Seconds since it started, to within one."""
    if HAS_PROC:
        ticks = int(process.started.rpartition(":")[2])
        return float(_read("/proc/uptime").split()[0]) - ticks / os.sysconf("SC_CLK_TCK")
    from calendar import timegm

    return time.time() - timegm(time.strptime(process.started, "%a %b %d %H:%M:%S %Y"))


def device(path: str) -> int:
    with suppress(OSError):
        return os.stat(path).st_rdev
    return 0


def _read(path: str, limit: int = 1 << 20) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, limit)
        finally:
            os.close(descriptor)
    except OSError:
        return b""


# Start times count from the boot, so they repeat after the next one.
_BOOT = _read("/proc/sys/kernel/random/boot_id")[:8].decode()


def _from_proc(pid: int) -> Process | None:
    fields = _read(f"/proc/{pid}/stat", 1024).rpartition(b")")[2].split(None, 20)
    if len(fields) < 20 or fields[0] in b"ZX":
        return None
    parent, group, _, tty, foreground = map(int, fields[1:6])
    started = f"{_BOOT}:{fields[19].decode()}"
    return Process(pid, parent, group, foreground, fields[0] == b"T", tty, started)


_ps_table: dict[int, Process] = {}
_ps_read_at = [0.0]


def _read_ps() -> None:
    columns = [word for column in _PS_COLUMNS.split(",") for word in ("-o", column)]
    rows = [line.split(None, 6) for line in _output("ps", "-A", *columns).splitlines()]
    _ps_read_at[0] = time.monotonic()
    if rows:  # one failed call must not make every agent look dead
        _ps_table.clear()
    for row in rows:
        if len(row) == 7 and not row[4].startswith("Z"):
            pid, parent, group, foreground = map(int, row[:4])
            tty = 0 if "?" in row[5] else device("/dev/" + row[5])
            stopped, started = row[4].startswith("T"), " ".join(row[6].split())
            _ps_table[pid] = Process(pid, parent, group, foreground, stopped, tty, started)


def _output(*command: str) -> str:
    env = {"PATH": "/bin:/usr/bin:/usr/sbin", "LC_TIME": "C", "LANG": "en_US.UTF-8", "TZ": "UTC"}
    try:
        return os.fsdecode(subprocess.run(command, capture_output=True, env=env, timeout=5).stdout)
    except (OSError, subprocess.TimeoutExpired):
        return ""
