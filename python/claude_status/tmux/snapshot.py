"""A server's panes and clients at one moment, from one call."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, get_type_hints

from claude_status.core.fields import Fields, field
from claude_status.core.states import BADGED
from claude_status.tmux import hooks
from claude_status.tmux.gateway import Command, Tmux, record_format, records
from claude_status.tmux.language import value

SIDEBAR_TITLE = "claude-status sidebar"  # the title of its pane
PANE_OPTIONS = ("@claude_pane_status", "@_claude_agent")
WINDOW_OPTIONS = ("@claude_status", "@_claude_window", "@_claude_shade", "@_claude_title")
SESSION_OPTION = "@_claude_elsewhere"
_NEWEST = (99, 0)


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
    zoomed: bool  # the pane's window is zoomed
    session_id: str  # of a window in several sessions, the first
    session_name: str
    in_current_window: bool = False  # of that session
    window_layout: str = ""
    allow_set_title: str = ""  # empty before tmux 3.5, which has no such option

    @property
    def title_is_locked(self) -> bool:
        """tmux ignores the titles that the pane's program sets."""
        return self.allow_set_title == "0"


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
    display_time: int  # the session's display-time, in milliseconds
    width: int


# tmux's variable for each field, where the two have different names.
_PANE = {
    "id": "pane_id",
    "pid": "pane_pid",
    "tty": "pane_tty",
    "title": "pane_title",
    "command": "pane_current_command",
    "position": "pane_index",
    "active": "pane_active",
    "zoomed": "window_zoomed_flag",
    "in_current_window": "window_active",
    "allow_set_title": "allow-set-title",
}
_CLIENT = {
    "name": "client_name",
    "tty": "client_tty",
    "pid": "client_pid",
    "activity": "client_activity",
    "control": "client_control_mode",
    "termname": "client_termname",
    "termtype": "client_termtype",
    "flags": "client_flags",
    "display_time": "display-time",
    "width": "client_width",
}
_TYPES = {kind: get_type_hints(kind) for kind in (Pane, Client)}
_COUNTS = [f"@_claude_count_{state}" for state in BADGED]


def _formats(names: Iterable[str], variables: dict[str, str]) -> dict[str, str]:
    return {name: value(variables.get(name, name)) for name in names}


_FORMATS = {
    "pane": _formats([*Pane._fields, *PANE_OPTIONS, *WINDOW_OPTIONS, SESSION_OPTION], _PANE),
    "client": _formats(Client._fields, _CLIENT),
    "server": _formats(["pid", "version", "@_claude_trail", *_COUNTS], {}),
}
_FORMATS["pane"]["has_tint"] = "".join(hooks.HAS_TINT)
_FORMATS["server"]["outdated"] = hooks.IS_OUTDATED
QUERY: list[Command] = [
    ["list-panes", "-aF", record_format("pane", _FORMATS["pane"].values())],
    ["list-clients", "-F", record_format("client", _FORMATS["client"].values())],
    ["display-message", "-p", record_format("server", _FORMATS["server"].values())],
]


class Snapshot(Fields):
    pid: int = 0
    outdated: bool = False  # an option or a theme has changed since we last set the server up
    trail: str = ""
    version: tuple[int, int] = _NEWEST
    formats: set[str] = field(default_factory=set)  # the kinds of window format: with us or not
    panes: dict[str, Pane] = field(default_factory=dict)
    in_each_session: list[Pane] = field(default_factory=list)  # a linked window's panes repeat
    clients: list[Client] = field(default_factory=list)
    sessions_of: dict[str, list[str]] = field(default_factory=dict)  # by window
    # Our options that are set, by the id of their owner and their name. Writers keep it current.
    published: dict[tuple[str, str], str] = field(default_factory=dict)

    @staticmethod
    def of(tmux: Tmux) -> Snapshot:
        """Blocks. The snapshot is empty if no server runs."""
        return parse(tmux.run(*QUERY, check=False)) or Snapshot()

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each pane's place in its window, with no sidebar counted."""
        counts: Counter[str] = Counter()
        positions = {}
        for pane in self.panes.values():  # tmux lists a window's panes in order
            if pane.title != SIDEBAR_TITLE:
                positions[pane.id] = counts[pane.window_id]
                counts[pane.window_id] += 1
        return positions

    @cached_property
    def sidebars(self) -> dict[str, int]:
        """For each window that has a sidebar, how many panes come before it."""
        counts: Counter[str] = Counter()
        found = {}
        for pane in self.panes.values():
            if pane.title == SIDEBAR_TITLE:
                found[pane.window_id] = counts[pane.window_id]
            counts[pane.window_id] += 1
        return found

    @cached_property
    def by_terminal(self) -> dict[str, Pane]:
        return {pane.tty: pane for pane in self.panes.values() if pane.tty}

    def viewers(self, pane: Pane) -> list[Client]:
        """The clients that have this pane on screen."""
        hidden = pane.zoomed and not pane.active
        return [c for c in self.clients if c.window_id == pane.window_id and not hidden]


def parse(output: str) -> Snapshot | None:
    server = next(_records(output, "server"), None)
    if server is None:
        return None
    snapshot = Snapshot(int(server["pid"]), server["outdated"] == "1", server["@_claude_trail"])
    snapshot.version = parse_version(server["version"])
    snapshot.clients = [Client(**_typed(Client, record)) for record in _records(output, "client")]
    options = {("", name): server[name] for name in _COUNTS}
    for record in _records(output, "pane"):
        pane = Pane(**_typed(Pane, record))
        snapshot.in_each_session.append(pane)
        snapshot.panes.setdefault(pane.id, pane)
        sessions = snapshot.sessions_of.setdefault(pane.window_id, [])
        if pane.session_id not in sessions:
            sessions.append(pane.session_id)
        options.update({(pane.id, name): record[name] for name in PANE_OPTIONS})
        options.update({(pane.window_id, name): record[name] for name in WINDOW_OPTIONS})
        options[pane.session_id, SESSION_OPTION] = record[SESSION_OPTION]
        snapshot.formats.add(record["has_tint"])
    snapshot.published = {key: text for key, text in options.items() if text}
    return snapshot


def parse_version(text: str) -> tuple[int, int]:
    """From `3.2a`, `3.4-rc` or `next-3.8`. A build with no number is taken for a new one."""
    numbers = re.search(r"(\d+)\.(\d+)", text)
    return (int(numbers[1]), int(numbers[2])) if numbers else _NEWEST


def _records(output: str, tag: str) -> Iterator[dict[str, str]]:
    return (dict(zip(_FORMATS[tag], fields)) for fields in records(output, tag))


def _typed(kind: type[Pane | Client], record: dict[str, str]) -> dict[str, Any]:
    """The fields of a Pane or a Client, each as the type that it is declared with."""
    fields: dict[str, Any] = {}
    for name, wanted in _TYPES[kind].items():
        text = record[name]
        fields[name] = text if wanted is str else wanted(int(text) if text.isdecimal() else 0)
    return fields
