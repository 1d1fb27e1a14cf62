"""Processes on Linux, from /proc."""

from __future__ import annotations

import os
import re
import stat
from contextlib import suppress

from claude_status.system.processes import terminal_modes
from claude_status.system.processes.table import OpenFiles, Process, ProcessTable, Sleep, Usage
from claude_status.system.processes.terminal_modes import Modes

_NAMESPACES = ("mnt", "net", "pid", "user")
_LIMITS = {"Uid": "user-id", "NoNewPrivs": "no-new-privs", "Seccomp_filters": "seccomp"}
# Not the size of a core file, which some agents lower for themselves.
_RESOURCES = r"Max (cpu time|file size|data size|processes|open files|address space) +\w+ +(\w+)"
# The kernel functions in which a thread sleeps. A compiler may add a suffix to each.
_READS = (b"wait_woken", b"n_tty_read")
_POLLS = (b"do_select", b"do_poll", b"do_sys_poll", b"poll_schedule_timeout", b"core_sys_select")
_EPOLLS = (b"ep_poll", b"do_epoll_wait")
_MAX_FILES, _MAX_THREADS = 256, 64  # that we look at in one process


class ProcFiles(ProcessTable):
    tells_usage = True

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
        return [process for process in map(self.find, sorted(self.pids())) if process]

    def pids(self) -> set[int]:
        return set(map(int, filter(str.isdecimal, os.listdir("/proc"))))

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

    def usage(self, pid: int) -> Usage:
        ticks = _read(f"/proc/{pid}/stat", 1024).rpartition(b")")[2].split()[11:15]
        moved = re.findall(rb"(?m)^(?:wchar|read_bytes): (\d+)", _read(f"/proc/{pid}/io", 1024))
        return Usage(sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK"), sum(map(int, moved)))

    def run_stamp(self, pid: int) -> object:
        stamp = _read(f"/proc/{pid}/schedstat", 128)
        return None if stamp[:2] in (b"", b"0 ") else stamp

    def open_files(self, process: Process) -> OpenFiles | None:
        links = _links(process.pid)
        if not links:
            return None
        terminals, connections, has_local_socket = {}, set(), False
        for fd, link in links.items():
            path = f"/proc/{process.pid}/fd/{fd}"
            with suppress(OSError):
                if device := _terminal(process, path, link):
                    if fd <= 2 or os.lstat(path).st_mode & stat.S_IRUSR:
                        terminals[fd] = device
                elif link.startswith("socket:") and fd > 2:  # Node gives a child sockets for pipes
                    protocol = os.getxattr(path, "system.sockprotoname")
                    has_local_socket |= protocol.startswith(b"UNIX")
                    if b"TCP" in protocol:
                        connections.add(int(link[8:-1]))
        opened = frozenset(device for fd, device in terminals.items() if fd > 2)
        # A pager reads its keys from standard error when its input is a pipe.
        readable = opened | {terminals[fd] for fd in (0, 2) if fd in terminals}
        output = terminals.get(1, 0)
        inherits = 0 in terminals and links[0] != "/dev/tty"
        return OpenFiles(
            readable, opened, output, frozenset(connections), has_local_socket, inherits
        )

    def sleep_of(self, process: Process) -> Sleep:
        """Not from /proc/PID/syscall, which most systems show only to a process's ancestors."""
        tasks = f"/proc/{process.pid}/task"
        places = {_read(f"{tasks}/{id}/wchan", 128) for id in _names(tasks)[:_MAX_THREADS]}
        if any(place.startswith(_READS) for place in places):
            return Sleep.READ
        if any(place.startswith(_POLLS) for place in places):
            return Sleep.POLL
        if any(place.startswith(_EPOLLS) for place in places) and _has_epoll_on_terminal(process):
            return Sleep.POLL
        return Sleep.UNKNOWN if places <= {b"", b"0"} else Sleep.OTHER

    def has_threads(self, pid: int) -> bool:
        return len(_names(f"/proc/{pid}/task")) > 1

    def modes_of(self, device: int, pid: int) -> Modes | None:
        """A sandbox can number its terminals anew, so the process's own view of it comes first."""
        path = terminal_modes.path_of(device)
        paths = (f"/proc/{pid}/fd/0", f"/proc/{pid}/root{path}", path)
        return next(filter(None, (terminal_modes.read(each, device) for each in paths)), None)

    def traffic(self) -> dict[int, tuple[int, int]]:
        from claude_status.system.processes import traffic  # commands have no use for it

        return traffic.read()


def _names(folder: str) -> list[str]:
    with suppress(OSError):
        return os.listdir(folder)
    return []


def _links(pid: int) -> dict[int, str]:
    """What each descriptor of a process leads to."""
    links = {}
    for name in _names(f"/proc/{pid}/fd")[:_MAX_FILES]:
        with suppress(OSError):
            links[int(name)] = os.readlink(f"/proc/{pid}/fd/{name}")
    return links


def _terminal(process: Process, path: str, link: str) -> int:
    """The device of the terminal that a descriptor leads to, or 0."""
    if link == "/dev/tty":
        return process.tty
    with suppress(OSError):
        if re.fullmatch(r"/dev/pts/\d+", link):
            return os.stat(path).st_rdev
    return 0


def _has_epoll_on_terminal(process: Process) -> bool:
    """Node and Go sleep in epoll whatever they wait for."""
    links, folder = _links(process.pid), f"/proc/{process.pid}"
    for epoll in (fd for fd, link in links.items() if link.endswith("[eventpoll]")):
        watched = re.findall(rb"tfd: +(\d+) events: +(\w+)", _read(f"{folder}/fdinfo/{epoll}"))
        for fd in (int(fd) for fd, events in watched if int(events, 16) & 1):  # EPOLLIN
            if _terminal(process, f"{folder}/fd/{fd}", links.get(fd, "")):
                return True
    return False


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
