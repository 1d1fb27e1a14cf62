"""What a process is, and what a table of them can tell.

/proc and sysctl answer at once. `ps` takes its time, so after `never_block` it runs only in the
background, when `refresh` asks for it, and answers come from its last run.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

from claude_status.system.processes import terminal_modes
from claude_status.system.processes.terminal_modes import Modes

# Starts a program with an environment, and calls back with what it printed.
Runner = Callable[[Sequence[str], Mapping[str, str], Callable[[str], None]], None]


class Process(NamedTuple):
    pid: int
    parent: int
    group: int
    foreground: int  # the group that owns its terminal
    stopped: bool
    tty: int  # the terminal's device number, or 0
    started: str  # with the pid, this names one process for ever


class Usage(NamedTuple):
    """Totals, which only grow."""

    cpu: float  # seconds. On Linux, with those of its children that have ended
    moved: int  # bytes written, or read from a disk. macOS counts system calls instead


class OpenFiles(NamedTuple):
    """What a process has open, besides its plain files and pipes."""

    terminals: frozenset[int] = frozenset()  # that it could read, by device
    opened_terminals: frozenset[int] = frozenset()  # of those, the ones beyond standard input
    output_terminal: int = 0  # its standard output, if that is a terminal
    connections: frozenset[int] = frozenset()  # TCP sockets, as `traffic` names them
    has_local_socket: bool = False
    inherits_input: bool = False  # its standard input is a terminal, and not by way of /dev/tty


class Sleep(Enum):
    """What a process waits for."""

    READ = "read"  # of a terminal or a connection
    POLL = "poll"  # of several files, which may include a terminal
    OTHER = "other"  # a child, a timer, a pipe or a lock
    UNKNOWN = "unknown"  # it runs, or the system does not tell us


def _is_blanked(argv: list[str]) -> bool:
    """A title blanks the arguments after it. macOS shows only as many as there were, even one."""
    return argv[-2:] == ["", ""] or argv[1:] == [""]


class ProcessTable:
    boot = ""  # on Linux, a name for this boot
    namespace = ""  # on Linux, a name for our own pid namespace
    tells_usage = False  # whether we can follow what a command does

    # Each system supplies the methods below.

    def _find(self, pid: int) -> Process | None:
        raise NotImplementedError

    def _argv(self, pid: int) -> list[str]:
        raise NotImplementedError

    def _environment(self, pid: int) -> list[str]:
        raise NotImplementedError

    def everything(self) -> list[Process]:
        raise NotImplementedError

    def cwd(self, pid: int) -> str:
        raise NotImplementedError

    # The methods below are the same on most systems.

    def find(self, pid: int) -> Process | None:
        """A live process. From `ps`, every fact except that the process lives may be old."""
        return self._find(pid) if pid > 0 else None

    def may_exist(self, pid: int) -> bool:
        """Far cheaper than `find`, but also true of a zombie and of a pid that was reused."""
        try:
            os.kill(pid, 0)
        except OSError as error:
            return not isinstance(error, ProcessLookupError)
        return True

    def find_now(self, pid: int) -> Process | None:
        """Like `find`, but never stale. It may block, so the tracker must not call it."""
        self.refresh(lambda: None)
        return self.find(pid)

    def is_alive(self, pid: int, started: str) -> bool:
        """Whether this very process lives, and not another that has been given its pid."""
        process = self.find(pid)
        return process is not None and process.started == started

    def ancestors(self, process: Process) -> Iterator[Process]:
        """Nearest first."""
        for _ in range(64):
            parent = self.find(process.parent) if process.parent > 1 else None
            if parent is None:
                return
            yield parent
            process = parent

    def lineage(self, pid: int) -> list[Process]:
        """A process and its ancestors. Empty if it has gone."""
        process = self.find(pid)
        return [process, *self.ancestors(process)] if process else []

    def has_exact_argv(self) -> bool:
        """If False, `argv` and `environment` come from a string that was split at its spaces."""
        return True

    def argv(self, pid: int) -> list[str]:
        words = self._argv(pid)
        if _is_blanked(words):
            words = "\0".join(words).rstrip("\0").split("\0")
        return words if words and words[0] else []

    def has_set_title(self, pid: int) -> bool:
        """Whether the process has overwritten its arguments with a title."""
        return _is_blanked(self._argv(pid))

    def environment(self, pid: int) -> dict[str, str]:
        """The environment at the start. macOS hides it for its own programs, such as /bin/zsh."""
        pairs = (entry.partition("=") for entry in self._environment(pid))
        return {name: value for name, _, value in pairs if name}

    def confinement(self, pid: int) -> frozenset[str]:
        """What confines a process, each as KIND:VALUE: namespaces, user, root folder or sandbox."""
        return frozenset()

    def hard_limits(self, pid: int) -> dict[str, float]:
        """The limits that `ulimit` sets, by name. Only Linux shows them for another process."""
        return {}

    def inside(self, pid: int) -> tuple[str, int]:
        """A sandboxed process's namespace, and its pid there. Empty and 0 for one in ours."""
        return "", 0

    def is_in_domain(self, pid: int, domain: str) -> bool:
        """False if `domain`, as in linux:MACHINE-ID:pid:[N], is not where this process runs."""
        return True

    def translate(self, namespace: str, pid: int) -> int:
        """The pid here of a process in another namespace. 0 if we can see no such process."""
        return 0

    def age(self, process: Process) -> float:
        """Seconds since the process started, to within a second."""
        from calendar import timegm  # slow to import, and Linux counts in another way

        return time.time() - timegm(time.strptime(process.started, "%a %b %d %H:%M:%S %Y"))

    def device(self, terminal: str) -> int:
        """The number by which a process names the terminal at this path."""
        with suppress(OSError):
            return os.stat(terminal).st_rdev
        return 0

    def written_at(self, terminal: str) -> float:
        """When a program last wrote to the terminal at this path."""
        with suppress(OSError):
            return os.stat(terminal).st_mtime
        return 0.0

    def pids(self) -> set[int]:
        return {process.pid for process in self.everything()}

    def usage(self, pid: int) -> Usage:
        return Usage(0.0, 0)

    def run_stamp(self, pid: int) -> object:
        """A cheap value that changes whenever the process has run. None if we cannot tell."""
        return None

    def open_files(self, process: Process) -> OpenFiles | None:
        """None on macOS, and for a process with more rights than ours, such as sudo."""
        return None

    def sleep_of(self, process: Process) -> Sleep:
        return Sleep.UNKNOWN

    def has_threads(self, pid: int) -> bool:
        return False

    def modes_of(self, device: int, pid: int) -> Modes | None:
        """Of a pseudo-terminal that this process uses."""
        return terminal_modes.read(terminal_modes.path_of(device), device)

    def traffic(self) -> dict[int, tuple[int, int]]:
        """The bytes that each TCP connection has received and sent. Only Linux tells."""
        return {}

    def never_block(self, run: Runner) -> None:
        """From now on, a program that we need runs through `run`."""

    def refresh(self, then: Callable[[], object]) -> None:
        """Call back once the answers are no older than this call."""
        then()

    def is_fresh(self, moment: float) -> bool:
        """Whether the answers include a process that was there at this time."""
        return True
