"""What a process inherited: its variables, folder and limits. The new agent gets the old one's."""

from __future__ import annotations

import os
import re
import resource
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple, NoReturn

from claude_status.agents import specs
from claude_status.core.conversations import Entry
from claude_status.core.errors import UserError
from claude_status.system.processes import processes


class Surroundings(NamedTuple):
    env: dict[str, str]
    cwd: str
    niceness: int
    umask: int | None  # only Linux tells this and the limits of another process
    limits: list[tuple[int, int, int]]  # a resource, its soft limit and its hard limit

    @classmethod
    def of(cls, entry: Entry) -> Surroundings:
        pid, env = _first_process(entry), inherited_variables(entry)
        if "PWD" in env and os.path.realpath(env["PWD"]) != os.path.realpath(entry.cwd):
            env["PWD"] = entry.cwd
        with suppress(OSError):
            if env:
                return cls(env, entry.cwd, os.getpriority(os.PRIO_PROCESS, pid), *_limits(pid))
        raise UserError("its environment cannot be read")

    def become(self, argv: Sequence[str]) -> NoReturn:
        os.chdir(self.cwd)
        os.nice(max(0, self.niceness - os.nice(0)))
        if self.umask is not None:
            os.umask(self.umask)
        for kind, soft, hard in self.limits:
            with suppress(ValueError):  # the shell's own hard limit is lower still
                resource.setrlimit(kind, (soft, hard))
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, and exec keeps that
            signal.signal(number, signal.SIG_DFL)
        os.execvpe(argv[0], list(argv), self.env)


def inherited_variables(entry: Entry) -> dict[str, str]:
    """Empty unless the variables can be read exactly."""
    return processes.environment(_first_process(entry)) if processes.has_exact_argv() else {}


def _first_process(entry: Entry) -> int:
    """An agent's own launcher adds variables for its child, and will do so again."""
    recognises = specs()[entry.kind].recognises
    above = [process.pid for process in processes.lineage(entry.pid)[1:]]
    return [entry.pid, *takewhile(lambda pid: recognises(processes.argv(pid)), above)][-1]


def _limits(pid: int) -> tuple[int | None, list[tuple[int, int, int]]]:
    if sys.platform == "linux" and os.path.isdir("/proc/self/fd"):
        with open(f"/proc/{pid}/status", "rb") as status:
            umask = re.search(rb"\nUmask:\s*(\d+)", status.read())
        kinds = {value for name, value in vars(resource).items() if name.startswith("RLIMIT_")}
        limits = [(kind, *resource.prlimit(pid, kind)) for kind in kinds]
        return int(umask[1], 8) if umask else None, limits
    return None, []
