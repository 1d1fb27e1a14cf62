"""Finds the agents that send no hooks: started before us, or with their hooks off."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from functools import partial

from claude_status import paths
from claude_status.adapters import adapters, recognise
from claude_status.adapters.base import Adapter, Role
from claude_status.tmux.snapshot import Pane
from claude_status.tracker import processes
from claude_status.tracker.hub import Tracker
from claude_status.tracker.inbox import to_pid
from claude_status.tracker.placement import Placement
from claude_status.tracker.processes import Process
from claude_status.tracker.server import Server

_RESCAN = 30.0  # a wrapper can start its agent long after it has become the pane's command
_SHELLS = ("sh", "bash", "zsh", "fish", "dash", "ksh", "tcsh", "nu")


class Discovery:
    def __init__(self, tracker: Tracker, placement: Placement) -> None:
        self.tracker, self.placement = tracker, placement
        self._scanned: dict[str, tuple[set[tuple[int, str]], float]] = {}
        self._folder_times: dict[str, float] = {}
        home = {"HOME": paths.home()}
        self._folders = {kind.pid_folder(home): kind for kind in adapters().values()}
        self._folders.pop("", None)
        tracker.on_look.append(self._scan_panes)

    def check_pid_folders(self) -> None:
        """One stat tells that an agent has started, with no need to ask tmux."""
        for folder, kind in self._folders.items():
            with suppress(OSError):
                changed_at = os.stat(folder).st_mtime
                if self._folder_times.get(folder) != changed_at:
                    self._folder_times[folder] = changed_at
                    # A status file that is replaced changes the folder too, and a look is dear.
                    if self._newcomers(folder):
                        for server in self.tracker.servers.values():
                            server.look(partial(self._scan_folder, folder, kind))

    def _scan_folder(self, folder: str, kind: type[Adapter]) -> None:
        for process in self._newcomers(folder):
            self._admit(kind, process)

    def _newcomers(self, folder: str) -> list[Process]:
        tracked, found = {agent.pid for agent in self.tracker.agents.values()}, []
        for name in os.listdir(folder):
            pid = to_pid(name.removesuffix(".json"))
            if process := processes.find(pid) if pid not in tracked else None:
                with suppress(OSError):
                    # A file left by `kill -9` is older than a process that has reused its pid.
                    written = time.time() - os.stat(f"{folder}/{name}").st_mtime
                    if written < processes.age(process) + 2:
                        found.append(process)
        return found

    def _scan_panes(self, server: Server) -> None:
        agents = self.tracker.agents_of(server)
        taken = {a.pane for a in agents if not a.is_script and not a.adapter.facts.suspended}
        panes = [pane for pane in server.snapshot.panes.values() if pane.id not in taken]
        commands = {(pane.pid, pane.command) for pane in panes}
        self._scanned = {key: v for key, v in self._scanned.items() if key in self.tracker.servers}
        known, scanned_at = self._scanned.get(server.key, (set(), -_RESCAN))
        if server.key not in self._scanned:
            self._folder_times.clear()
        overdue = time.monotonic() - scanned_at > _RESCAN
        self._scanned[server.key] = commands, time.monotonic() if overdue else scanned_at
        terminals = {
            processes.device(pane.tty)
            for pane in panes
            if (overdue or (pane.pid, pane.command) not in known) and not _at_prompt(pane)
        } - {0}
        if not terminals:
            return
        jobs = [p for p in processes.everything() if p.tty in terminals and p.group == p.foreground]
        found = {p: kind for p in jobs if (kind := recognise(processes.argv(p.pid)))}
        for process, kind in found.items():
            # Of a launcher and the program that it starts, the program is the agent.
            if not any(p.parent == process.pid and found[p] is kind for p in found):
                self._admit(kind, process)

    def _admit(self, kind: type[Adapter], process: Process) -> None:
        above = {process.pid, *(ancestor.pid for ancestor in processes.ancestors(process))}
        in_a_pane = any(
            pane.pid in above
            for server in self.tracker.servers.values()
            for pane in server.snapshot.panes.values()
        )
        role = kind.role({}, processes.argv(process.pid))
        silenced = processes.environment(process.pid).get("CLAUDE_STATUS_DISABLE") == "1"
        if in_a_pane and role is not Role.HOSTED and not silenced:
            agent = self.placement.admit(kind, process, role, {})
            if agent and not agent.evidence:
                self.tracker.record(agent, "process found", self.tracker.clock(), [])


def _at_prompt(pane: Pane) -> bool:
    shell = processes.find(pane.pid) if pane.command in _SHELLS else None
    return (
        shell is not None
        and shell.foreground == shell.pid
        and "-c" not in processes.argv(shell.pid)
    )
