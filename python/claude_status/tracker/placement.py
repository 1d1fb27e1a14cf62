"""Decides which pane a process may paint. These functions read their arguments, and change nothing.

An environment is inherited, so TMUX_PANE is only a claim. The first case that applies decides:

1. A pane's own process is the agent or an ancestor of it, and TMUX_PANE names no other: that pane.
2. The process has Zellij's variables, and no tmux server above it: no pane.
3. The process has a terminal, and the server in TMUX is not above it, as in an editor: no pane.
4. The process has TMUX_PANE: that pane.
5. Otherwise no pane, until a snapshot makes the first case apply.
"""

from __future__ import annotations

import os
import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from claude_status.agents import recognise
from claude_status.agents.reader import Environment
from claude_status.agents.spec import Role, Spec
from claude_status.system.processes import Process, ProcessTable
from claude_status.tmux.snapshot import Snapshot
from claude_status.tracker.interface import AgentView

_TERMINAL_VARIABLES = ("TERM_PROGRAM", "LC_TERMINAL", "ITERM_SESSION_ID")
_ZELLIJ_VARIABLES = ("ZELLIJ_SESSION_NAME", "ZELLIJ_PANE_ID", "PATH")
VARIABLES = ("TMUX", "TMUX_PANE", "PWD", *_TERMINAL_VARIABLES, *_ZELLIJ_VARIABLES)


class Place(NamedTuple):
    server_pid: int = 0  # with no pane: a server above the process, whose snapshot may be too old
    pane: str = ""
    hints: Mapping[str, str] = {}


def find_place(
    spec: Spec,
    process: Process,
    env: Environment,
    table: ProcessTable,
    snapshots: Mapping[int, Snapshot],
) -> Place:
    """`snapshots` are by their server's pid."""
    pids = [process.pid, *(ancestor.pid for ancestor in table.ancestors(process))]
    hints = {name: env[name] for name in _TERMINAL_VARIABLES if env.get(name)}
    servers_above = [(pid, child) for child, pid in zip(pids, pids[1:]) if pid in snapshots]
    for server_pid, child in servers_above:
        for pane in snapshots[server_pid].panes.values():
            if pane.pid == child and pane.id == env.get("TMUX_PANE", pane.id):
                return Place(server_pid, pane.id, hints)

    claimed_server = _server_pid(env.get("TMUX", ""))
    # Zellij's server is no child of the tmux around it, but a tmux inside Zellij is our parent.
    if env.get("ZELLIJ_PANE_ID") and claimed_server not in pids:
        return Place(hints={name: env.get(name, "") for name in _ZELLIJ_VARIABLES})
    has_own_terminal = bool(process.tty) and spec.recognises(table.argv(process.pid))
    is_inherited = has_own_terminal and claimed_server not in pids
    if not is_inherited and re.fullmatch(r"%[0-9]{1,9}", env.get("TMUX_PANE", "")):
        return Place(claimed_server, env["TMUX_PANE"], hints)
    return Place(servers_above[0][0] if servers_above else 0, "", hints)


def _server_pid(variable: str) -> int:
    found = re.search(r",(\d{1,9}),[^,]*$", variable)
    return int(found[1]) if found else 0


def agent_behind(process: Process, spec: Spec, table: ProcessTable) -> Process:
    """A hook's parent is the agent, unless the agent's shell or helper stands in between."""
    program, *words = table.argv(process.pid) or [""]
    name = os.path.basename(program)
    runs_a_command = name.endswith("sh") and bool(words) and "c" in words[0]
    parent = table.find(process.parent) if runs_a_command or name in spec.helpers else None
    if parent is None or not spec.recognises(table.argv(parent.pid)):
        return process
    return agent_behind(parent, spec, table)


def replaces(spec: Spec, process: Process, other: AgentView, table: ProcessTable) -> bool:
    """Whether `other`, an agent in the same pane, is the process's launcher or its earlier self."""
    running = table.find(other.pid)
    # A launcher shares its job with the program that it starts; a tool call gets a new job.
    same_job = running is not None and running.group == process.group
    return other.pid == process.pid or (other.spec is spec and not other.has_hooks and same_job)


def is_nested(
    spec: Spec,
    role: Role,
    process: Process,
    place: Place,
    neighbours: Sequence[AgentView],
    hosts: Iterable[int],
    table: ProcessTable,
) -> bool:
    """Whether the process works for another agent. `hosts` are the pids that host sessions."""
    ancestors = list(table.ancestors(process))
    above = [ancestor.pid for ancestor in ancestors]
    if not set(above).isdisjoint([*hosts, *(other.pid for other in neighbours)]):
        return True
    if not place.pane:
        return False
    active = [a for a in neighbours if not a.facts.suspended and table.find(a.pid)]
    if role is Role.HEADLESS and active:
        return True
    # An ancestor may be an agent that we do not follow yet.
    in_pane = ancestors[: above.index(place.server_pid)] if place.server_pid in above else []
    for ancestor in in_pane:
        found = recognise(table.argv(ancestor.pid)) if ancestor.tty else None
        is_launcher = found is spec and ancestor.group == process.group
        if found and not is_launcher:
            return True
    return False


def find_viewers(
    hosted: Iterable[AgentView], others: Iterable[AgentView], opened: Mapping[str, str] = {}
) -> dict[str, str]:
    """The id of the process that shows each hosted session, by that session's id on the board.

    A viewer reports only the start of a session's id. A start that fits two sessions names neither.
    `opened` has the job of each viewer that shows a different job than it reports.
    """
    sessions = sorted(
        (a.reader.job or a.reader.session_id, a.spec.name, a.id)
        for a in hosted
        if a.reader.job_session in ("", a.reader.session_id)
    )
    viewers: dict[str, str] = {}
    for viewer in others:
        if start := opened.get(viewer.id, viewer.reader.shown_session):
            first = bisect_left(sessions, (start,))
            fits = [each for each in sessions[first : first + 2] if each[0].startswith(start)]
            if len(fits) == 1 and fits[0][1] == viewer.spec.name:
                viewers.setdefault(fits[0][2], viewer.id)
    return viewers
