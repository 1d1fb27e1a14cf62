"""Processes on Linux, from /proc."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from claude_status.system.processes.table import Process, ProcessTable

_NAMESPACES = ("mnt", "net", "pid", "user")
_LIMITS = {"Uid": "user-id", "NoNewPrivs": "no-new-privs", "Seccomp_filters": "seccomp"}
# Not the size of a core file, which some agents lower for themselves.
_RESOURCES = r"Max (cpu time|file size|data size|processes|open files|address space) +\w+ +(\w+)"


class ProcFiles(ProcessTable):
    def __init__(self) -> None:
        # Start times count from the boot, so they repeat after the next one.
        self.boot = _read("/proc/sys/kernel/random/boot_id").decode().strip()
        self.namespace = _namespace_of("self")
        self._machine = _read("/etc/machine-id").decode(errors="replace").strip()

    def _find(self, pid: int) -> Process | None:
        fields = _read(f"/proc/{pid}/stat", 1024).rpartition(b")")[2].split(None, 20)
        if len(fields) < 20 or fields[0] in b"ZX":
            return None
        parent, group, _, tty, foreground = map(int, fields[1:6])
        started = f"{self.boot[:8]}:{fields[19].decode()}"
        return Process(pid, parent, group, foreground, fields[0] == b"T", tty, started)

    def everything(self) -> list[Process]:
        found = (self.find(int(name)) for name in os.listdir("/proc") if name.isdecimal())
        return [process for process in found if process]

    def _argv(self, pid: int) -> list[str]:
        return _strings(f"/proc/{pid}/cmdline")

    def _environment(self, pid: int) -> list[str]:
        return _strings(f"/proc/{pid}/environ")

    def cwd(self, pid: int) -> str:
        with suppress(OSError):
            return os.readlink(f"/proc/{pid}/cwd")
        return ""

    def confinement(self, pid: int) -> frozenset[str]:
        lines = _read(f"/proc/{pid}/status").decode(errors="replace").split("\n")
        status = {name: value.split() for name, _, value in (x.partition(":") for x in lines)}
        found = {f"{word}:{status[name][0]}" for name, word in _LIMITS.items() if name in status}
        with suppress(OSError):  # only its owner may read these
            found.update(os.readlink(f"/proc/{pid}/ns/{name}") for name in _NAMESPACES)
            root = os.stat(f"/proc/{pid}/root")
            found.add(f"root:{root.st_dev}/{root.st_ino}")
        return frozenset(found)

    def hard_limits(self, pid: int) -> dict[str, float]:
        rows = re.findall(_RESOURCES, _read(f"/proc/{pid}/limits").decode())
        return {name: float(limit.replace("unlimited", "inf")) for name, limit in rows}

    def inside(self, pid: int) -> tuple[str, int]:
        line = _read(f"/proc/{pid}/status").partition(b"\nNSpid:")[2].partition(b"\n")[0]
        pids = line.split()
        return (_namespace_of(pid), int(pids[-1])) if len(pids) > 1 else ("", 0)

    def is_in_domain(self, pid: int, domain: str) -> bool:
        system, _, rest = domain.partition(":")
        machine, _, namespace = rest.partition(":")
        if system != "linux" or not namespace.startswith("pid:"):
            return True  # a form that we do not know proves nothing
        actual = _namespace_of(pid) or namespace
        # A sandbox can show another machine id, and its namespace tells it well enough.
        is_here = actual != self.namespace or self._machine in ("", machine) or not machine
        return is_here and actual == namespace

    def translate(self, namespace: str, pid: int) -> int:
        pids = (int(name) for name in os.listdir("/proc") if name.isdecimal())
        there = (ours for ours in pids if _namespace_of(ours) == namespace)
        return next((ours for ours in there if self.inside(ours)[1] == pid), 0)

    def age(self, process: Process) -> float:
        ticks = int(process.started.rpartition(":")[2])
        return float(_read("/proc/uptime").split()[0]) - ticks / os.sysconf("SC_CLK_TCK")


def _namespace_of(pid: int | str) -> str:
    with suppress(OSError):
        return os.readlink(f"/proc/{pid}/ns/pid")
    return ""


def _strings(path: str) -> list[str]:
    return os.fsdecode(_read(path)).removesuffix("\0").split("\0")


def _read(path: str, limit: int = 1 << 20) -> bytes:
    try:
        descriptor = os.open(path, os.O_RDONLY)
        try:
            return os.read(descriptor, limit)
        finally:
            os.close(descriptor)
    except OSError:
        return b""
