"""Finds the agents that send no hooks: started before us, or with their hooks off."""

from __future__ import annotations

import os
from contextlib import suppress
from functools import partial
from weakref import WeakKeyDictionary

from claude_status.agents import recognise, specs
from claude_status.agents.spec import Role, Spec
from claude_status.core.fields import Fields, field
from claude_status.system import paths
from claude_status.system.followed_files import JsonFile
from claude_status.system.processes import Process
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Pane
from claude_status.tracker.admission import Admission
from claude_status.tracker.inbox import to_pid
from claude_status.tracker.sources.files import is_about
from claude_status.tracker.sources.output import Output
from claude_status.tracker.sources.relays import Relays
from claude_status.tracker.tracker import Tracker

_RESCAN = 30.0  # a wrapper can start its agent long after it has become the pane's command
_SHELLS = ("sh", "bash", "zsh", "fish", "dash", "ksh", "tcsh", "nu")


class _FreePane(Fields):
    pid: int
    output: Output
    job: object = None  # what has the pane's terminal


class _Scans(Fields):
    """What we know of one server. A command is a pane's pid with the name of what runs there."""

    commands: set[tuple[int, str]] = field(default_factory=set)  # in the last snapshot
    scanned: set[tuple[int, str]] = field(default_factory=set)  # the commands of the free panes
    free: dict[str, _FreePane] = field(default_factory=dict)  # panes with no agent, by terminal
    all_scanned_at: float = -_RESCAN
    waiting: int = 0  # scans that wait for a list of processes


class Discovery:
    def __init__(self, tracker: Tracker, admission: Admission, relays: Relays) -> None:
        self.relays = relays
        self.tracker, self.admission, self.processes = tracker, admission, tracker.processes
        self._scans: WeakKeyDictionary[Server, _Scans] = WeakKeyDictionary()
        home = {"HOME": paths.home()}
        self._folders = {spec.status_folder(home): spec for spec in specs().values()}
        self._folders.pop("", None)
        self._listings: dict[str, tuple[float, set[str]]] = {}  # each folder's time and names
        tracker.on_snapshot.append(self._check_panes)

    # Finding agents by their status files

    def status_folders(self) -> list[str]:
        return list(self._folders)

    def check_status_folders(self) -> None:
        """One `stat` of a folder shows that an agent has started, with no call to tmux."""
        for folder, spec in self._folders.items():
            listed_at, names = self._listings.get(folder, (0.0, set()))
            with suppress(OSError):
                changed_at = os.stat(folder).st_mtime
                if changed_at != listed_at:
                    self._listings[folder] = changed_at, set(os.listdir(folder))
                    if self._listings[folder][1] - names:  # only a new name means a new agent
                        self.processes.refresh(partial(self._scan_folder, folder, spec))

    def _scan_folder(self, folder: str, spec: Spec) -> None:
        def admit_newcomers() -> None:
            for process in self._newcomers(folder, spec):
                self._admit(spec, process)

        if self._newcomers(folder, spec):
            for server in self.tracker.servers.values():
                server.refresh(admit_newcomers)

    def _newcomers(self, folder: str, spec: Spec) -> list[Process]:
        tracked, found = {agent.pid for agent in self.tracker.agents.values()}, []
        now = self.tracker.loop.time()
        for name in os.listdir(folder):
            pid = to_pid(name.removesuffix(".json"))
            if process := self.processes.find(pid) if pid not in tracked else None:
                with suppress(OSError):
                    # A file left by `kill -9` is older than a process that has reused its pid.
                    age = now - os.stat(f"{folder}/{name}").st_mtime
                    content, _ = JsonFile().poll(f"{folder}/{name}", now) or (None, 0)
                    is_its_file = is_about(spec, content, pid, self.processes)
                    if is_its_file and age < self.processes.age(process) + 2:
                        found.append(process)
        return found

    # Finding agents by their panes

    def check_terminals(self) -> None:
        """Notice a new job in a free pane, since a large server's snapshots are far apart."""
        for server, scans in list(self._scans.items()):
            for terminal, pane in scans.free.items():
                if pane.output.is_unread(terminal):
                    # Not `note_reading`: a pane that prints all day must not keep us awake.
                    pane.output.read_at = self.tracker.loop.monotonic()
                    job, pane.job = pane.job, self._job_in(pane.pid)
                    if job != pane.job:  # to tmux, a script has the same name as a shell
                        known = {each for each in scans.commands if each[0] == pane.pid}
                        scans.commands, scans.scanned = (
                            scans.commands - known,
                            scans.scanned - known,
                        )
                        server.refresh()

    def scan_again(self) -> None:
        """Scan every pane again, after the user's agent files have changed."""
        for server, scans in list(self._scans.items()):
            scans.commands, scans.scanned = set(), set()
            server.refresh()

    def _job_in(self, pane_pid: int) -> object:
        """A shell's child has the terminal a moment before it becomes the program."""
        shell = self.processes.find(pane_pid)
        return shell and (shell.foreground, self.processes.argv(shell.foreground)[:2])

    def _check_panes(self, server: Server) -> None:
        if server not in self._scans:
            self._listings.clear()  # an agent that had no pane may be in this server
        scans = self._scans.setdefault(server, _Scans())
        commands = {(pane.pid, pane.command) for pane in server.snapshot.panes.values()}

        def scan_with_new_list() -> None:
            scans.waiting -= 1
            self._scan_panes(server, scans)

        if commands != scans.commands:  # only a changed command is worth a new list of processes
            scans.commands = commands
            scans.waiting += 1
            self.processes.refresh(scan_with_new_list)
        elif not scans.waiting:
            self._scan_panes(server, scans)

    def _scan_panes(self, server: Server, scans: _Scans) -> None:
        agents, now = self.tracker.agents_of(server), self.tracker.loop.monotonic()
        taken = {agent.pane for agent in agents if not (agent.is_script or agent.facts.suspended)}
        free = [pane for pane in server.snapshot.panes.values() if pane.id not in taken]
        scans.free = {pane.tty: scans.free.get(pane.tty) or self._free_pane(pane) for pane in free}
        if now - scans.all_scanned_at > _RESCAN:
            scans.scanned, scans.all_scanned_at = set(), now
        due = [pane for pane in free if (pane.pid, pane.command) not in scans.scanned]
        scans.scanned = {(pane.pid, pane.command) for pane in free}
        busy = {self.processes.device(pane.tty): pane for pane in due if not self._at_prompt(pane)}
        busy.pop(0, None)
        found: dict[Process, Spec] = {}
        for process in self.processes.everything() if busy else ():
            if process.tty in busy and process.group == process.foreground:
                argv = self.processes.argv(process.pid)
                self.relays.consider(server, busy[process.tty].id, process, argv)
                if {"restart", "--as"} <= set(argv):  # `restart`, about to become an agent
                    scans.scanned.discard((busy[process.tty].pid, busy[process.tty].command))
                if spec := recognise(argv):
                    found[process] = spec
        # Of a launcher and the program that it starts, the program is the agent.
        launchers = {(process.parent, spec) for process, spec in found.items()}
        for process, spec in found.items():
            if (process.pid, spec) not in launchers:
                self._admit(spec, process)

    def _free_pane(self, pane: Pane) -> _FreePane:
        return _FreePane(pane.pid, Output(self.tracker), self._job_in(pane.pid))

    def _at_prompt(self, pane: Pane) -> bool:
        shell = self.processes.find(pane.pid) if pane.command in _SHELLS else None
        if shell is None or shell.foreground != shell.pid:
            return False
        return "-c" not in self.processes.argv(shell.pid)

    def _admit(self, spec: Spec, process: Process) -> None:
        lineage = {each.pid for each in self.processes.lineage(process.pid)}
        snapshots = [server.snapshot for server in self.tracker.servers.values()]
        in_a_pane = any(pane.pid in lineage for each in snapshots for pane in each.panes.values())
        role = self.admission.role_of(spec, process, {})
        is_disabled = self.processes.environment(process.pid).get("CLAUDE_STATUS_DISABLE") == "1"
        if in_a_pane and role is not Role.HOSTED and not is_disabled:
            agent = self.admission.admit(spec, process, role, {})
            if agent and not agent.now:  # the agent is new, and has had no signal
                self.tracker.feed(agent, "process found", lambda: (), self.tracker.loop.time())
