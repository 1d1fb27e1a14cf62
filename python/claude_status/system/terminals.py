"""Finds a process's terminal, tells which program draws it, and writes to it safely."""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from claude_status.system.processes import ProcessTable, processes

# By the start of a terminal's XTVERSION answer, its TERM or its TERM_PROGRAM.
_PROGRAMS = {
    "iterm": "iterm2",
    "ghostty": "ghostty",
    "xterm-ghostty": "ghostty",
    "kitty": "kitty",
    "xterm-kitty": "kitty",
    "wezterm": "wezterm",
    "foot": "foot",
    "vscode": "vscode",
}
_SURROUNDINGS = (
    "TERM", "LC_TERMINAL", "ITERM_", "ZELLIJ_", "STY", "SSH_CONNECTION",
    "PATH", "TMPDIR", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_", "XDG_RUNTIME_DIR",
)  # fmt: skip


class Terminal(NamedTuple):
    """A device's name is reused once it closes, so it is ours only while `holder` has it."""

    path: str
    holder: int  # the outermost process on it, usually the shell
    started: str

    @classmethod
    def of(cls, pid: int, path: str = "", table: ProcessTable = processes) -> Terminal | None:
        """The process's own terminal, or else its nearest ancestor's."""
        lineage = table.lineage(pid)
        device = table.device(path) if path else next((p.tty for p in lineage if p.tty), 0)
        holders = [p for p in lineage if device and p.tty == device]
        if not holders or not (path := path or _path_of(device)):
            return None
        return cls(path, holders[-1].pid, holders[-1].started)

    def is_open(self) -> bool:
        holder = processes.find(self.holder)
        if holder is None or holder.started != self.started:
            return False
        return holder.tty == processes.device(self.path) != 0

    def open(self) -> int | None:
        """A descriptor for writing that never waits, if the terminal is still ours."""
        try:
            descriptor = os.open(self.path, os.O_WRONLY | os.O_NOCTTY | os.O_NONBLOCK)
        except OSError:
            return None
        # Checked after opening: a descriptor never passes on to a device's next user.
        if self.is_open():
            return descriptor
        os.close(descriptor)
        return None


def program(env: Mapping[str, str], termtype: str = "") -> str:
    """A value of _PROGRAMS, or empty. The terminal's own answer outranks inherited variables."""
    if env.get("ZELLIJ_PANE_ID") or env.get("STY"):
        return ""
    if termtype.lower().startswith("xterm.js"):  # many terminals embed it; only VS Code adds OSC 99
        return "vscode" if program_variable(env) == "vscode" else ""
    names = [termtype] if termtype else [env.get("TERM", ""), program_variable(env)]
    known = (_PROGRAMS[key] for name in names for key in _PROGRAMS if name.lower().startswith(key))
    return next(known, "")


@lru_cache(maxsize=64)
def surroundings(pid: int, mark: str) -> dict[str, str]:
    """The variables that describe a process's terminal and desktop. `mark` tells a reused pid."""
    return {k: v for k, v in processes.environment(pid).items() if k.startswith(_SURROUNDINGS)}


def program_variable(env: Mapping[str, str]) -> str:
    by_session = "iterm" if env.get("ITERM_SESSION_ID") else ""
    return env.get("TERM_PROGRAM") or env.get("LC_TERMINAL") or by_session


def _path_of(device: int) -> str:
    for folder, prefix in (("/dev/pts", ""), ("/dev", "tty")):
        with suppress(OSError):
            paths = (f"{folder}/{name}" for name in os.listdir(folder) if name.startswith(prefix))
            if found := next((path for path in paths if processes.device(path) == device), ""):
                return found
    return ""
