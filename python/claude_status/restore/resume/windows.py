"""Makes the sessions, windows and panes that entries lack. Importing it needs libtmux."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from libtmux import Pane, Session, Window

from claude_status.core.conversations import Entry
from claude_status.core.errors import UserError
from claude_status.restore.resume import names
from claude_status.restore.resume.tmux_objects import Server
from claude_status.tmux import layouts
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.language import escaped
from claude_status.tmux.restore_hooks import CONTINUUM
from claude_status.tmux.snapshot import Snapshot

# The user's options and hooks can close whatever we make, between any two calls.
_FAILURES = (UserError, ValueError)
_HAS_CLOSED = "no server|server exited|can't find|no current target"


class _Layout(NamedTuple):
    text: str
    width: int
    height: int
    panes: int
    sidebar: int  # its index among the panes, or -1


class Builder:
    def __init__(self, tmux: Tmux) -> None:
        os.makedirs(os.path.dirname(tmux.socket), mode=0o700, exist_ok=True)  # gone after a reboot
        self._server, panes = Server(tmux), Snapshot.of(tmux).in_each_session
        self._sessions = {pane.session_name: pane.session_id for pane in panes}
        self._taken = {(pane.session_name, pane.window_index) for pane in panes}

    def build(self, entries: dict[str, Entry], problems: dict[str, str]) -> dict[str, str] | None:
        """Each entry's new pane. None if we started a server that tmux-continuum is about to fill.

        Agents that shared a window do so again, in its layout. A window that exists is never split.
        `problems` gets the reason for each entry that has no pane.
        """
        groups: dict[tuple[str, int, str], list[str]] = {}  # by session, index and old server
        for key, entry in sorted(entries.items(), key=lambda item: item[1].position):
            session = names.find(entry.session, set(self._sessions))
            groups.setdefault((session, entry.window_index, entry.server), []).append(key)
        starts_server = not self._sessions
        made = {}
        # Windows whose index is free go first, so that no displaced window takes that index.
        for place in sorted(groups, key=lambda place: (place[:2] in self._taken, place)):
            group = {key: entries[key]._replace(session=place[0]) for key in groups[place]}
            layout = _shared_layout(group.values())
            panes: list[Pane] = []
            for key, entry in _in_order(group, layout):
                try:
                    pane = self._pane(entry, panes[-1] if panes else None, layout)
                    if starts_server and pane.display_message(CONTINUUM, get_text=True) == ["1"]:
                        return None
                    starts_server = False
                    panes.append(pane)
                    if key:
                        made[key] = str(pane.id)
                except _FAILURES as error:  # the other entries may still get a pane
                    problems[key] = _reason(error)
            if layout and len(panes) == layout.panes:
                with suppress(*_FAILURES):  # the panes stay tiled
                    self._window_of(panes[0]).select_layout(layout.text)
                    if layout.sidebar >= 0:
                        panes[layout.sidebar].kill()
        return made

    def _pane(self, entry: Entry, beside: Pane | None, layout: _Layout | None) -> Pane:
        if beside:
            with suppress(UserError):  # there is no room
                pane = self._server.new_pane("split-window", entry.cwd, target=str(beside.id))
                self._window_of(pane).select_layout("tiled")
                return pane
        name = ["-n", escaped(entry.window_name)] if entry.window_name else []
        has_session = entry.session in self._sessions
        pane = self._window(entry, name) if has_session else self._session(entry, name, layout)
        if "\\" in entry.window_name:
            _rename(self._window_of(pane), "window", entry.window_name)
        return pane

    def _window(self, entry: Entry, flags: list[str]) -> Pane:
        new = partial(self._server.new_pane, "new-window", entry.cwd, *flags)
        session = self._sessions[entry.session]
        with suppress(UserError):  # the index is taken
            return new(target=f"{session}:{entry.window_index}")
        return new(target=f"{session}:")

    def _session(self, entry: Entry, flags: list[str], layout: _Layout | None) -> Pane:
        if re.fullmatch(r"[\w -]+", entry.session):  # tmux may escape or refuse any other name
            flags = [*flags, "-s", entry.session]
        if layout:  # a smaller window would squeeze the proportions
            flags = [*flags, "-x", str(layout.width), "-y", str(layout.height)]
        pane = self._server.new_pane("new-session", entry.cwd, *flags)
        _rename(Session(self._server, session_id=pane.session_id), "session", entry.session)
        session = self._sessions[entry.session] = str(pane.session_id)
        with suppress(UserError):  # the window has that index already
            place = f"{session}:{entry.window_index}"
            self._server.cmd("move-window", "-s", pane.window_id, target=place)
        return pane

    def _window_of(self, pane: Pane) -> Window:
        return Window(self._server, window_id=pane.window_id)


def _shared_layout(entries: Collection[Entry]) -> _Layout | None:
    """The window's last layout, if several agents shared it and each has its own pane there."""
    latest = max(entries, key=lambda entry: entry.cut_at)
    cells, positions = layouts.cells(latest.layout), {entry.position for entry in entries}
    panes = sum(bool(cell.pane) for cell in cells)
    if len(positions) == len(entries) > 1 and max(positions) < panes - (latest.sidebar >= 0):
        return _Layout(latest.layout, cells[0].width, cells[0].height, panes, latest.sidebar)
    return None


def _reason(error: Exception) -> str:
    if isinstance(error, UserError) and not re.search(_HAS_CLOSED, str(error)):
        return f"its window could not be made: {error}"
    return "tmux closed its new window at once, as it does with destroy-unattached on"


def _in_order(group: dict[str, Entry], layout: _Layout | None) -> list[tuple[str, Entry]]:
    """A window's panes. A pane that held no agent has no key, and gets the first agent's folder."""
    panes = list(group.items())
    if layout:
        spare = "", panes[0][1]
        by_position = {entry.position: (key, entry) for key, entry in panes}
        panes = [by_position.get(position, spare) for position in range(layout.panes)]
        if layout.sidebar >= 0:  # positions do not count the sidebar
            panes.insert(layout.sidebar, panes.pop())
    return panes


def _rename(target: Session | Window, kind: str, shown: str) -> None:
    """Take escapes off a name until tmux shows it as it did. One layer is the best guess."""
    once = names.unescaped(shown)
    for name in (shown, once, names.unescaped(once), once):
        if "\n".join(target.cmd("display-message", "-p", f"#{{{kind}_name}}").stdout) == shown:
            return
        target.cmd(f"rename-{kind}", "--", escaped(name))
