"""A server's panes and clients at one moment, from one call."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from claude_status.core.states import BADGED
from claude_status.tmux import hooks
from claude_status.tmux.gateway import Command, record_format, records

SIDEBAR_TITLE = "claude-status sidebar"  # the title of its pane
PANE_OPTIONS = ("@claude_pane_status", "@_claude_agent")
WINDOW_OPTIONS = ("@claude_status", "@_claude_window", "@_claude_shade")


class Pane(NamedTuple):
    id: str
    pid: int
    tty: str
    title: str
    command: str
    position: int  # its index in the window
    active: bool
    window_id: str
    window_index: int
    window_name: str
    zoomed: bool  # its window is
    session_id: str  # of a window in several sessions, the first
    session_name: str


class Client(NamedTuple):
    name: str
    tty: str
    pid: int
    session_id: str
    window_id: str
    pane_id: str
    activity: int
    control: bool
    termname: str
    termtype: str
    flags: str


_PANE = (
    *("pane_id", "pane_pid", "pane_tty", "pane_title", "pane_current_command", "pane_index"),
    *("pane_active", "window_id", "window_index", "window_name", "window_zoomed_flag"),
    *("session_id", "session_name", *PANE_OPTIONS, *WINDOW_OPTIONS),
)
_CLIENT = (
    *("client_name", "client_tty", "client_pid", "session_id", "window_id", "pane_id"),
    *("client_activity", "client_control_mode", "client_termname", "client_termtype"),
    "client_flags",
)
_COUNTS = [f"@_claude_count_{state}" for state in BADGED]
_SERVER = ("#{pid}", hooks.IS_OUTDATED, "#{@_claude_trail}", *(f"#{{{n}}}" for n in _COUNTS))
_HAS_FRAGMENTS = "".join(f"#{{m:*@_claude_tint*,#{{{name}}}}}" for name in hooks.WINDOW_FORMATS)
QUERY: list[Command] = [
    ["list-panes", "-aF", record_format("pane", [*(f"#{{{n}}}" for n in _PANE), _HAS_FRAGMENTS])],
    ["list-clients", "-F", record_format("client", [f"#{{{name}}}" for name in _CLIENT])],
    ["display-message", "-p", record_format("server", _SERVER)],
]


@dataclass
class Snapshot:
    pid: int = 0
    outdated: bool = False  # an option or a theme has changed since we last set the server up
    trail: str = ""
    formats: set[str] = field(default_factory=set)  # the kinds of window format: with us or not
    panes: dict[str, Pane] = field(default_factory=dict)
    clients: list[Client] = field(default_factory=list)
    sessions_of: dict[str, list[str]] = field(default_factory=dict)  # by window
    # Our options that are set, by pane or window id and name. Writers keep it current.
    published: dict[tuple[str, str], str] = field(default_factory=dict)

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each pane's place in its window, with no sidebar counted."""
        counts: dict[str, int] = {}
        positions = {}
        for pane in self.panes.values():  # tmux lists a window's panes in order
            if pane.title != SIDEBAR_TITLE:
                positions[pane.id] = counts[pane.window_id] = counts.get(pane.window_id, -1) + 1
        return positions

    def viewers(self, pane: Pane) -> list[Client]:
        """The clients that have this pane on screen."""
        hidden = pane.zoomed and not pane.active
        return [c for c in self.clients if c.window_id == pane.window_id and not hidden]


def parse(output: str) -> Snapshot | None:
    server = records(output, "server")
    if not server:
        return None
    pid, outdated, trail, *counts = server[0]
    seen = Snapshot(int(pid), outdated == "1", trail)
    seen.published = {("", name): count for name, count in zip(_COUNTS, counts) if count}
    for row in records(output, "pane"):
        pane = Pane(
            *(row[0], _number(row[1]), row[2], row[3], row[4], _number(row[5]), row[6] == "1"),
            *(row[7], _number(row[8]), row[9], row[10] == "1", row[11], row[12]),
        )
        seen.panes.setdefault(pane.id, pane)
        sessions = seen.sessions_of.setdefault(pane.window_id, [])
        if pane.session_id not in sessions:
            sessions.append(pane.session_id)
        for name, value in zip(PANE_OPTIONS + WINDOW_OPTIONS, row[13:]):
            if value:
                seen.published[pane.id if name in PANE_OPTIONS else pane.window_id, name] = value
        seen.formats.add(row[-1])
    for row in records(output, "client"):
        seen.clients.append(
            Client(
                *(row[0], row[1], _number(row[2]), row[3], row[4], row[5]),
                *(_number(row[6]), row[7] == "1", row[8], row[9], row[10]),
            )
        )
    return seen


def _number(text: str) -> int:
    return int(text) if text.isdecimal() else 0
