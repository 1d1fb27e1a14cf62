"""Makes the sessions, windows and panes that entries lack. Importing it needs libtmux."""

from __future__ import annotations

import os
import re
from contextlib import suppress

from libtmux import Pane, Session, Window
from libtmux.exc import LibTmuxException, TmuxObjectDoesNotExist

from claude_status.core.conversations import Entry
from claude_status.core.errors import UserError
from claude_status.restore.resume import layouts, names
from claude_status.restore.resume.tmux_objects import server_of
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.language import escaped
from claude_status.tmux.restore_hooks import CONTINUUM

# The user's options and hooks can close whatever we make, between any two calls.
_FAILURES = (UserError, LibTmuxException, TmuxObjectDoesNotExist, LookupError)


class Builder:
    def __init__(self, tmux: Tmux) -> None:
        os.makedirs(os.path.dirname(tmux.socket), mode=0o700, exist_ok=True)  # gone after a reboot
        self._server = server_of(tmux)
        self._sessions = {str(session.name): session for session in self._server.sessions}

    def build(self, entries: dict[str, Entry], problems: dict[str, str]) -> dict[str, str] | None:
        """Each entry's new pane. None if it started a server that tmux-continuum is about to fill.

        Agents that shared a window do so again, in its layout. A window that exists is never split.
        `problems` gets the reason for each entry that has no pane.
        """
        groups: dict[tuple[str, int, str], list[str]] = {}  # by session, index and old server
        for key, entry in sorted(entries.items(), key=lambda item: item[1].position):
            session = names.find(entry.session, set(self._sessions))
            groups.setdefault((session, entry.window_index, entry.server), []).append(key)
        windows = self._server.windows if self._sessions else []
        taken = {(window.session_name, int(window.index or 0)) for window in windows}
        starts_server = not self._sessions
        made = {}
        # Those whose index is free go first, so that no other takes it.
        for place in sorted(groups, key=lambda place: (place[:2] in taken, place)):
            group = {key: entries[key]._replace(session=place[0]) for key in groups[place]}
            layout = layouts.shared_by(list(group.values()))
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
                except _FAILURES as error:  # the others may still get theirs
                    problems[key] = _reason(error)
            if layout and len(panes) == layout.panes:
                with suppress(*_FAILURES):  # they stay tiled
                    panes[0].window.select_layout(layout.text)
                    if layout.sidebar >= 0:
                        panes[layout.sidebar].kill()
        return made

    def _pane(self, entry: Entry, beside: Pane | None, layout: layouts.Layout | None) -> Pane:
        if beside:
            with suppress(UserError):  # there is no room
                pane = beside.split(start_directory=escaped(entry.cwd))
                pane.window.select_layout("tiled")
                return pane
        has_session = entry.session in self._sessions
        window = self._window(entry) if has_session else self._session(entry, layout)
        if "\\" in entry.window_name:
            _rename(window, entry.window_name)
        return window.panes[0]

    def _window(self, entry: Entry) -> Window:
        session = self._sessions[entry.session]
        name, folder = escaped(entry.window_name) or None, escaped(entry.cwd)
        with suppress(UserError):  # the index is taken
            index = str(entry.window_index)
            return session.new_window(name, start_directory=folder, window_index=index)
        return session.new_window(name, start_directory=folder)

    def _session(self, entry: Entry, layout: layouts.Layout | None) -> Window:
        # libtmux refuses some names that tmux allows, so an unusual one is given afterwards.
        is_plain = re.fullmatch(r"[\w -]+", entry.session)
        session = self._sessions[entry.session] = self._server.new_session(
            entry.session if is_plain else None,
            start_directory=escaped(entry.cwd),
            window_name=escaped(entry.window_name),
            x=layout.width if layout else None,  # a smaller window would squeeze the proportions
            y=layout.height if layout else None,
        )
        _rename(session, entry.session)
        window = session.windows[0]
        with suppress(UserError):  # it has that index already
            window.move_window(str(entry.window_index))
        return window


def _reason(error: Exception) -> str:
    if isinstance(error, UserError) and not re.search("no server|server exited", str(error)):
        return f"its window could not be made: {error}"
    return "tmux closed its new window at once, as it does with destroy-unattached on"


def _in_order(group: dict[str, Entry], layout: layouts.Layout | None) -> list[tuple[str, Entry]]:
    """A window's panes. One that held no agent has no key, and gets the first agent's folder."""
    panes = list(group.items())
    if layout:
        spare = "", panes[0][1]
        by_position = {entry.position: (key, entry) for key, entry in panes}
        panes = [by_position.get(position, spare) for position in range(layout.panes)]
        if layout.sidebar >= 0:  # which positions do not count
            panes.insert(layout.sidebar, panes.pop())
    return panes


def _rename(target: Session | Window, shown: str) -> None:
    """Take escapes off a name until tmux shows it as it did. One layer is the best guess."""
    command = "rename-session" if isinstance(target, Session) else "rename-window"
    once = names.unescaped(shown)
    for name in (shown, once, names.unescaped(once), once):
        if target.name == shown:
            return
        target.cmd(command, "--", escaped(name))  # libtmux's own would take -x for a flag
        target.refresh()
