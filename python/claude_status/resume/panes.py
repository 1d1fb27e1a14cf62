"""Finds each entry's pane in a server that may be a later one."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from claude_status.resume.record import Entry
from claude_status.tmux.gateway import Tmux, record_format, records
from claude_status.tmux.snapshot import SIDEBAR_TITLE

Place = tuple[str, str, str]  # a session's name, a window's index and a pane's

_FIELDS = (
    *("pane_pid", "pid", "window_active_clients", "window_active", "pane_id", "pane_tty"),
    *("pane_title", "window_id", "session_id", "session_name", "window_index", "pane_index"),
)


class Pane(NamedTuple):
    pid: int
    server_pid: int
    viewers: int
    current: int  # its window is its session's
    id: str
    tty: str
    title: str
    window_id: str
    session_id: str
    session: str
    window_index: str
    pane_index: str

    @property
    def place(self) -> Place:
        return self.session, self.window_index, self.pane_index


def list_panes(tmux: Tmux) -> list[Pane]:
    """Empty if no server runs. A window that is in several sessions is listed for each."""
    query = ["list-panes", "-aF", record_format("pane", [f"#{{{name}}}" for name in _FIELDS])]
    rows = records(tmux.run(query, check=False), "pane")
    return [Pane._make([*(int(number or 0) for number in row[:4]), *row[4:]]) for row in rows]


def match(entries: dict[str, Entry], panes: list[Pane], server: str) -> dict[str, Pane]:
    """A pane goes to one entry: to one that was in this very pane, or else to the newest."""
    by_id = {pane.id: pane for pane in panes}
    windows: dict[tuple[str, str], list[Pane]] = {}
    for pane in panes:
        if pane.title != SIDEBAR_TITLE:
            windows.setdefault((pane.session, pane.window_index), []).append(pane)
    found: dict[str, Pane] = {}
    for key, entry in sorted(entries.items(), key=lambda item: item[1].server != server):
        with suppress(LookupError):
            if entry.server == server:
                pane = by_id.pop(entry.pane)
            else:
                pane = by_id.pop(windows[entry.session, str(entry.window_index)][entry.position].id)
            found[key] = pane
    return found


def saved_sidebars(resurrect_file: str) -> set[Place]:
    """From tmux-resurrect's own file, because many shells overwrite the title that it restores."""
    with suppress(OSError), open(resurrect_file, encoding="utf-8", errors="replace") as stream:
        rows = (line.split("\t") for line in stream if line.startswith("pane\t"))
        return {(row[1], row[2], row[5]) for row in rows if row[6:7] == [SIDEBAR_TITLE]}
    return set()
