"""Processes from `ps`, where nothing better works. It joins a process's arguments with spaces."""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence

from claude_status.system.processes.table import Process, ProcessTable, Runner

_ENV = {"PATH": "/bin:/usr/bin:/usr/sbin", "LC_TIME": "C", "LANG": "en_US.UTF-8", "TZ": "UTC"}
_COLUMNS = "-o pid= -o ppid= -o pgid= -o tpgid= -o state= -o tty= -o lstart= -o args="
_SEPARATOR = "\nwith environments\n"
_SCRIPT = f"ps -A -ww {_COLUMNS}; printf '{_SEPARATOR}'; ps axeww -o pid= -o args="
_ROW = re.compile(r" *(\d+) +(\d+) +(\d+) +(-?\d+) +(\S+) +(\S+) +((?:\S+ +){4}\d+) +(.*)")
_MAX_AGE = 0.5  # seconds; a command can afford to wait for a newer listing


class Listing(ProcessTable):
    def __init__(self) -> None:
        self._run: Runner = _run_and_wait
        self._processes: dict[int, Process] = {}
        self._commands: dict[int, str] = {}
        self._with_environment: dict[int, str] = {}
        self._listed_at = 0.0
        self._is_listing = False
        self._waiting: list[Callable[[], object]] = []  # for the next listing

    def _find(self, pid: int) -> Process | None:
        if not self.may_exist(pid):
            self._processes.pop(pid, None)
            return None
        self._renew(pid)
        return self._processes.get(pid)

    def everything(self) -> list[Process]:
        self._renew(os.getpid())
        return list(self._processes.values())

    def _argv(self, pid: int) -> list[str]:
        self._renew(pid)
        return self._commands.get(pid, "").split()

    def _environment(self, pid: int) -> list[str]:
        self._renew(pid)
        shown = self._with_environment.get(pid, "").removeprefix(self._commands.get(pid, ""))
        return re.split(r" (?=[A-Za-z_]\w*=)", shown)[1:]

    def has_exact_argv(self) -> bool:
        return False

    def cwd(self, pid: int) -> str:
        if self._run is _run_and_wait:
            shown = _output(["lsof", "-a", "-d", "cwd", "-Fn", "-p", str(pid)], _ENV)
            return shown.partition("\nn")[2].rstrip("\n")
        return self.environment(pid).get("PWD", "")

    def never_block(self, run: Runner) -> None:
        # After a handover that failed, a listing of the earlier loop would never come back.
        self._run, self._is_listing, self._waiting = _run_and_wait, False, []
        self.refresh(lambda: None)  # the last blocking call, or stored agents would look dead
        self._run = run

    def refresh(self, then: Callable[[], object]) -> None:
        self._waiting.append(then)
        if not self._is_listing:
            self._list()

    def is_fresh(self, moment: float) -> bool:
        return moment <= self._listed_at or moment > time.time()  # the clock may have been set back

    def _renew(self, pid: int) -> None:
        is_old = pid not in self._processes or abs(time.time() - self._listed_at) > _MAX_AGE
        if is_old and self._run is _run_and_wait:
            self.refresh(lambda: None)

    def _list(self) -> None:
        asked_at, waiting = time.time(), self._waiting
        self._is_listing, self._waiting = True, []

        def listed(output: str) -> None:
            self._read(output)
            self._is_listing, self._listed_at = False, asked_at
            if self._waiting:
                self._list()
            for then in waiting:
                then()

        self._run(["/bin/sh", "-c", _SCRIPT], _ENV, listed)

    def _read(self, output: str) -> None:
        table, _, environments = output.partition(_SEPARATOR)
        rows = [row.groups() for row in map(_ROW.fullmatch, table.split("\n")) if row]
        if not rows:
            return  # one failed call must not make every agent look dead
        self._processes, self._commands = {}, {}
        for pid, parent, group, foreground, state, tty, started, command in rows:
            if not state.startswith("Z"):
                self._commands[int(pid)] = command
                self._processes[int(pid)] = Process(
                    pid=int(pid),
                    parent=int(parent),
                    group=int(group),
                    foreground=int(foreground),
                    stopped=state.startswith("T"),
                    tty=0 if "?" in tty else self.device("/dev/" + tty),
                    started=" ".join(started.split()),
                )
        found = re.findall(r"^ *(\d+) (.*)", environments, re.MULTILINE)
        self._with_environment = {int(pid): shown for pid, shown in found}


def _run_and_wait(argv: Sequence[str], env: Mapping[str, str], done: Callable[[str], None]) -> None:
    done(_output(argv, env))


def _output(argv: Sequence[str], env: Mapping[str, str]) -> str:
    try:
        return os.fsdecode(subprocess.run(argv, capture_output=True, env=env, timeout=5).stdout)
    except (OSError, subprocess.TimeoutExpired):
        return ""
