"""One run of `restore`: finds each conversation a shell, and starts a few at a time."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from claude_status import client
from claude_status.adapters import adapters
from claude_status.core.text import one_line
from claude_status.errors import UserError
from claude_status.resume import shells, windows
from claude_status.resume.panes import Pane, list_panes, match
from claude_status.resume.record import Entry
from claude_status.tmux.gateway import Tmux
from claude_status.tracker import processes

AT_ONCE = 3
SHELL_PATIENCE = 30.0  # from a shell's start to its prompt
START_PATIENCE = 60.0  # from typing to the tracker's confirmation
_GLANCE = 2.0  # how long an older pane is watched for a prompt, or a prompt for an agent
_POLL = 0.2


@dataclass(eq=False)
class _Job:
    key: str
    entry: Entry
    pane: Pane
    deadline: float
    prompt_since: float = 0.0


class Restorer:
    def __init__(self, socket: str, say: Callable[[str], None]) -> None:
        self.socket, self.say = socket, say
        self.resumed = self.failed = 0
        self.survey()
        self._refresh()
        self.wanted = dict(self.entries)

    def survey(self) -> None:
        self.panes = list_panes(Tmux(self.socket))
        self.tmux = Tmux(self.socket, self.panes[0].server_pid if self.panes else 0)

    def _refresh(self) -> None:
        """Naming the server makes the tracker watch it, even if the plugin is not loaded there."""
        server: client.Json = {"tmux": self.tmux.variable, "path": os.environ.get("PATH", "")}
        self.answer = client.request("cut_off", socket=self.socket, **server if self.panes else {})
        self.entries = {key: Entry.from_json(e) for key, e in self.answer["entries"].items()}
        self.server = self.answer["servers"].get(str(self.tmux.pid), "")

    def dry_run(self) -> None:
        entries = self._resumable()
        found = match(entries, self.panes, self.server)
        for key, entry in entries.items():
            shell = shells.at_prompt(self.tmux, found[key]) if key in found else ""
            where = f"pane {found[key].id}" if shell else "a new pane"
            self.say(f"# {one_line(entry.place)}, {where}")
            self.say(_command(entry, shell or os.path.basename(os.environ.get("SHELL", ""))))

    def run(self) -> bool:
        """False if we started a server, and tmux-continuum has yet to restore its layout."""
        entries = self._resumable()
        found = match(entries, self.panes, self.server)
        refused = self._start_all({key: (entries[key], pane) for key, pane in found.items()})
        homeless = {key: entry for key, entry in entries.items() if key not in found}
        for job in refused:
            if job.entry.typed and not shells.interactive_shell(job.pane):
                self._report(job.entry, f"pane {job.pane.id} is busy, perhaps still starting it")
            else:
                homeless[job.key] = job.entry
        return self._rehouse(homeless) if homeless else True

    def _rehouse(self, entries: dict[str, Entry]) -> bool:
        try:
            made = windows.make(self.socket, entries)
        except UserError:
            made = {}
        if made is None:
            return False
        self.survey()
        self._refresh()
        by_id = {pane.id: pane for pane in self.panes}
        housed = {key: (entries[key], by_id[pane]) for key, pane in made.items() if pane in by_id}
        for key in entries.keys() - housed.keys():
            self._report(entries[key], "its window could not be made")
        for key, (_, pane) in housed.items():
            self._claim(key, pane, typed=False)
        for job in self._start_all(housed):
            self._report(job.entry, f"no shell prompt in pane {job.pane.id}")
        return True

    def _resumable(self) -> dict[str, Entry]:
        """Reports the others. A conversation that was open twice comes back once."""
        newest = {(e.kind, e.session_id): key for key, e in reversed(self.wanted.items())}
        entries = {k: e for k, e in self.wanted.items() if newest[e.kind, e.session_id] == k}
        self.total = len(entries)
        dying_until = time.monotonic() + 5
        for key, entry in list(entries.items()):
            while _still_runs(entry) and time.monotonic() < dying_until:
                time.sleep(_POLL)
            if obstacle := _obstacle(entry):
                self._report(entries.pop(key), obstacle)
        return entries

    def _start_all(self, placed: dict[str, tuple[Entry, Pane]]) -> list[_Job]:
        """Returns the jobs whose panes never showed a prompt."""
        waiting = [_Job(key, *both, _prompt_deadline(both[1])) for key, both in placed.items()]
        waiting.sort(key=lambda job: (not job.pane.viewers, not job.pane.current))
        starting: list[_Job] = []
        refused = []
        while waiting or starting:
            if not processes.HAS_PROC:
                processes.everything()  # or `find` would answer from a table that is seconds old
            starting = [job for job in starting if not self._has_ended(job)]
            for job in list(waiting):
                if len(starting) >= AT_ONCE:
                    break
                if self._start(job):
                    starting.append(job)
                elif time.monotonic() > job.deadline:
                    refused.append(job)
                else:
                    if job.pane.viewers and len(waiting) > AT_ONCE - len(starting):
                        break  # those behind it would take the place of a visible one
                    continue
                waiting.remove(job)
            if waiting or starting:
                time.sleep(_POLL)
                self._refresh()
        return refused

    def _start(self, job: _Job) -> bool:
        """One that somebody else has started meanwhile only needs waiting for."""
        if job.key in self.entries and job.key not in self.answer["starting"]:
            shell = shells.at_prompt(self.tmux, job.pane)
            if not shell:
                return False
            self._claim(job.key, job.pane, typed=True)
            shells.type_line(self.tmux, job.pane, _command(job.entry, shell))
        job.deadline = time.monotonic() + START_PATIENCE
        return True

    def _claim(self, key: str, pane: Pane, *, typed: bool) -> None:
        place = {"socket": self.socket, "server": self.server, "pane": pane.id}
        client.request("resuming", key=key, typed=typed, **place)

    def _has_ended(self, job: _Job) -> bool:
        now = time.monotonic()
        if processes.find(job.pane.pid) is None:
            self._report(job.entry, f"pane {job.pane.id} has closed")
        elif job.key not in self.entries:
            self._report(job.entry, "")
        elif now > job.deadline:
            self._report(job.entry, f"not confirmed yet; look at pane {job.pane.id}")
        elif job.key in self.answer["starting"] or not shells.at_prompt(self.tmux, job.pane):
            job.prompt_since = 0.0
            return False
        elif now - (job.prompt_since or now) > _GLANCE:
            self._report(job.entry, self._why_it_failed(job))
        else:
            job.prompt_since = job.prompt_since or now
            return False
        return True

    def _why_it_failed(self, job: _Job) -> str:
        """Only the pane's shell knows its PATH and aliases, so it is the one to miss a program."""
        screen = self.tmux.run(["capture-pane", "-pJ", "-t", job.pane.id], check=False)
        program, said = _argv(job.entry)[0], screen.rpartition(job.entry.session_id)[2]
        if re.search(rf"{program}: (command )?not found|(not found|command): {program}", said):
            return f"the program {program} is missing"
        return f"{program} ended at once; look at pane {job.pane.id}"

    def _report(self, entry: Entry, problem: str) -> None:
        self.resumed += not problem
        self.failed += bool(problem)
        count = f"[{self.resumed + self.failed}/{self.total}]"
        self.say(one_line(f"{count} {entry.place} {entry.kind}: {problem or 'resumed'}", 1000))


def _prompt_deadline(pane: Pane) -> float:
    shell, me = processes.find(pane.pid), processes.find(os.getpid())
    if shell is None or (me and shell.foreground == me.group):  # this very command runs there
        return 0.0
    return time.monotonic() + max(_GLANCE, SHELL_PATIENCE - processes.age(shell))


def _still_runs(entry: Entry) -> bool:
    process = processes.find(entry.pid)
    return process is not None and process.started == entry.started


def _obstacle(entry: Entry) -> str:
    kind = adapters().get(entry.kind)
    if kind is None or kind.resume is None:
        return "this version cannot resume that agent"
    if entry.session_id.startswith("-"):
        return "its conversation id would be read as a flag"
    if not os.path.isabs(entry.cwd) or not os.path.isdir(entry.cwd):
        return f"the folder {entry.cwd} is missing"
    if entry.transcript and not os.path.exists(entry.transcript):
        return f"the transcript {entry.transcript} is missing"
    return f"it still runs, as process {entry.pid}" if _still_runs(entry) else ""


def _argv(entry: Entry) -> list[str]:
    resume = adapters()[entry.kind].resume
    assert resume
    return [*resume.command, entry.session_id, *entry.flags]


def _command(entry: Entry, shell: str) -> str:
    known = adapters()[entry.kind].config_variables
    env = {name: value for name, value in entry.env.items() if name in known}
    return shells.command_line(entry.cwd, env, _argv(entry), shell)
