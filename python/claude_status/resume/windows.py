"""Makes the sessions, windows and panes that entries lack, with libtmux.

It runs as a process of its own: getting the library can restart the command, or fail, and neither
may disturb the agents that already have a pane.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
from typing import TYPE_CHECKING

from claude_status.errors import UserError
from claude_status.resume.hooks import CONTINUUM
from claude_status.resume.panes import list_panes
from claude_status.resume.record import Entry
from claude_status.tmux.gateway import Tmux

if TYPE_CHECKING:
    import libtmux

_MAIN = os.path.join(os.path.dirname(os.path.dirname(__file__)), "__main__.py")
_DEADLINE = 60  # for one call: the first may wait for the user's whole tmux.conf


def make(socket: str, entries: dict[str, Entry]) -> dict[str, str] | None:
    """Each entry's new pane. None if it started a server that tmux-continuum is about to fill."""
    child = subprocess.run(
        [sys.executable, "-IS", _MAIN, "restore", "--socket", socket, "--make-windows"],
        input=json.dumps({key: entry._asdict() for key, entry in entries.items()}),
        stdout=subprocess.PIPE,
        encoding="utf-8",
    )
    if child.returncode:
        raise UserError("its window could not be made")
    made: dict[str, str] | None = json.loads(child.stdout)
    return made


def serve(socket: str) -> None:
    """The other end of `make`."""
    from claude_status import libraries

    libraries.require("libtmux")
    entries = {key: Entry.from_json(entry) for key, entry in json.load(sys.stdin).items()}
    print(json.dumps(_Builder(socket).build(entries)))


class _Builder:
    def __init__(self, socket: str) -> None:
        from libtmux import Server

        panes = list_panes(Tmux(socket))
        if panes:  # libtmux runs the first tmux on PATH, and the server needs its own
            own = os.path.realpath(Tmux(socket, panes[0].server_pid).binary)
            os.environ["PATH"] = os.pathsep.join([os.path.dirname(own), *os.get_exec_path()])
        os.makedirs(os.path.dirname(socket), mode=0o700, exist_ok=True)  # a reboot empties /tmp
        os.environ.pop("TMUX", None)
        self.server: libtmux.Server = Server(socket_path=socket)
        self.is_new = not panes
        self.sessions = {pane.session: pane.session_id for pane in panes}
        self.taken = {(pane.session, int(pane.window_index)) for pane in panes}

    def build(self, entries: dict[str, Entry]) -> dict[str, str] | None:
        """Agents that shared a window do so again. A window that exists is never split."""
        windows: dict[tuple[str, int, str], list[str]] = {}
        for key, entry in sorted(entries.items(), key=lambda item: item[1].position):
            windows.setdefault((entry.session, entry.window_index, entry.server), []).append(key)
        made = {}
        # Those whose index is free go first, so that no other takes it.
        for place in sorted(windows, key=lambda place: (place[:2] in self.taken, place)):
            pane = ""
            for key in windows[place]:
                pane = (pane and self._split(pane, entries[key])) or self._window(entries[key])
                if self.is_new and self._tmux("display-message", "-p", CONTINUUM) == "1":
                    return None
                self.is_new = False
                made[key] = pane
        return made

    def _window(self, entry: Entry) -> str:
        """Ids are read from each command: libtmux's objects cannot list a path with a newline."""
        options = ["-dP", "-c", _text(entry.cwd)]
        options += ["-n", _text(entry.window_name)] if entry.window_name else []
        index = "" if (entry.session, entry.window_index) in self.taken else entry.window_index
        self.taken.add((entry.session, entry.window_index))
        if session := self.sessions.get(entry.session):
            new = ["new-window", *options, "-F#{pane_id}", "-t"]
            return self._tmux(*new, f"{session}:{index}") or self._tmux(*new, f"{session}:")
        ids = self._tmux(
            "new-session", *options, "-F#{session_id} #{pane_id}", "-s", _text(entry.session)
        )
        session, _, pane = ids.partition(" ")
        if pane:
            self.sessions[entry.session] = session
            self._tmux("move-window", "-s", pane, "-t", f"{session}:{index}")
        return pane

    def _split(self, pane: str, entry: Entry) -> str:
        new = self._tmux("split-window", "-dP", "-F#{pane_id}", "-c", _text(entry.cwd), "-t", pane)
        self._tmux("select-layout", "-t", pane, "tiled")
        return new

    def _tmux(self, *words: str) -> str:
        signal.alarm(_DEADLINE)  # libtmux has no deadline of its own
        return "".join(self.server.cmd(*words).stdout)


def _text(word: str) -> str:
    """tmux expands formats in these arguments, and takes a final semicolon for a command's end."""
    word = word.replace("#", "##")
    return word[:-1] + "\\;" if word.endswith(";") else word
