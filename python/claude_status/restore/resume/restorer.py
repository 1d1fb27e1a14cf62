"""One run of `restore`: finds each conversation a shell, and starts a few at a time."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from itertools import starmap

from claude_status import client, protocol
from claude_status.agents import specs
from claude_status.client.address import server_address
from claude_status.core.conversations import Entry
from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.restore.record_path import record_path
from claude_status.restore.resume import lines, moves, names
from claude_status.restore.resume.probes import Probes
from claude_status.system import libraries
from claude_status.system.locks import locked
from claude_status.system.polling import wait_until
from claude_status.system.processes import processes
from claude_status.tmux import shells
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.snapshot import Pane, Snapshot

AT_ONCE = 3
SHELL_TIMEOUT = 30.0  # from a shell's start to its prompt
START_TIMEOUT = 60.0  # from typing to the tracker's confirmation
_PROMPT_WATCH = 2.0  # for an old pane to show a prompt, and for a prompt to mean failure
_EXIT_TIMEOUT = 5.0  # for agents that are still exiting
_POLL = 0.2
_QUICK_DISK, _SLOW_DISK = 0.5, 5.0  # how long a slow folder holds up all entries, and its own


def exclusive(socket: str, say: Callable[[str], None]) -> AbstractContextManager[int]:
    """Held by whoever resumes conversations on that server."""
    lock = record_path(os.path.realpath(socket)) + ".lock"
    return locked(lock, on_wait=lambda: say("Waiting for another restore to end."))


@dataclass(eq=False)
class _Job:
    key: str
    entry: Entry
    pane: Pane
    deadline: float
    prompt_since: float = 0.0
    refusal: str = ""  # why the line could not be typed


class Restorer:
    def __init__(self, socket: str, say: Callable[[str], None], *, yes: bool = False) -> None:
        self.socket, self.say = socket, say
        self.problems: dict[str, str] = {}  # by key; empty for a conversation that is back
        self.held: dict[str, Entry] = {}  # the entries that wait for a yes
        self.find_server()
        self.wanted = dict(self.entries)
        self._yes = yes
        self._agreed: dict[str, Sequence[str]] = {}  # by key, what the user agreed to do without
        # A conversation that was open twice comes back once.
        newest = {(e.kind, e.session_id): key for key, e in reversed(self.wanted.items())}
        self._due = {k: e for k, e in self.wanted.items() if newest[e.kind, e.session_id] == k}
        self.total = len(self._due)

    @property
    def failed(self) -> int:
        return sum(map(bool, self.problems.values()))

    @property
    def resumed(self) -> int:
        return len(self.problems) - self.failed

    def agree(self, keys: Iterable[str]) -> None:
        """The next run starts these held conversations, and no others."""
        self.find_server()
        self._due = {key: self.held.pop(key) for key in keys}
        for key, entry in self._due.items():
            self._agreed[key] = entry.held
            del self.problems[key]

    def find_server(self) -> None:
        self.snapshot = Snapshot.of(Tmux(self.socket))
        self.tmux = Tmux(self.socket, self.snapshot.pid)
        self._refresh()

    def _refresh(self) -> None:
        """Naming the server makes the tracker watch it, even if the plugin is not loaded there."""
        server = server_address(self.tmux if self.snapshot.panes else None)
        self.waiting = client.ask(protocol.ListCutOff(socket=self.socket, **server))
        self.entries = {key: Entry.from_json(e) for key, e in self.waiting["entries"].items()}
        self.server = self.waiting["servers"].get(str(self.tmux.pid), "")

    def dry_run(self) -> None:
        with Probes(self._due) as probes:
            entries = self._resumable(self._answered(probes, self._due))
        found = self._find_panes(entries)
        for key, entry in entries.items():
            shell = shells.at_prompt(self.tmux, found[key]) if key in found else ""
            where = f"pane {found[key].id}" if shell else "a new pane"
            self.say(f"# {one_line(entry.full_name)}, {where}")
            line = lines.plain_line(entry, shell or os.path.basename(os.environ.get("SHELL", "")))
            if lacking := lines.missing_settings(entry):
                self.say(one_line(f"# held: it would lack {', '.join(lacking)}", 1000))
            self.say(f"# {line}" if lacking and not self._yes else line)

    def run(self) -> bool:
        """False if we started a server, and tmux-continuum has yet to restore its layout."""
        with Probes(self._due) as probes:
            slow = probes.unanswered(_QUICK_DISK)
            if not self._run(self._resumable(self._due.keys() - slow)):
                return False
            return self._run(self._resumable(self._answered(probes, slow)))

    def _run(self, entries: dict[str, Entry]) -> bool:
        for key, entry in list(entries.items()):
            was_held_here = entry.held and entry.server == self.server  # its pane already says why
            if was_held_here and entry.missing and not self._yes and key not in self._agreed:
                self._hold(key, entries.pop(key))
        found = self._find_panes(entries)
        jobs = [_Job(k, entries[k], pane, _prompt_deadline(pane)) for k, pane in found.items()]
        without_pane = {key: entry for key, entry in entries.items() if key not in found}
        for job in self._start_all(jobs):
            if job.entry.typed and not shells.interactive_shell(job.pane):
                self._report(job.key, f"pane {job.pane.id} is busy, perhaps still starting it")
            else:
                without_pane[job.key] = job.entry
        return self._start_in_new_windows(without_pane) if without_pane else True

    def make_windows(self) -> None:
        """Give each conversation a pane, where a later run will start it."""
        with Probes(self._due) as probes:
            entries = self._resumable(self._due.keys() - probes.unanswered(_QUICK_DISK))
        found = self._find_panes(entries)
        if without_pane := {key: entry for key, entry in entries.items() if key not in found}:
            self._make_panes(without_pane)

    def _find_panes(self, entries: dict[str, Entry]) -> dict[str, Pane]:
        """Each pane goes to the entry that was in this very pane, or else to the newest."""
        free, panes = dict(self.snapshot.panes), self.snapshot.in_each_session
        positions, sessions = self.snapshot.positions, {pane.session_name for pane in panes}
        ids = {(p.session_name, p.window_index, positions.get(p.id)): p.id for p in panes}
        found = {}
        for key, entry in sorted(entries.items(), key=lambda item: item[1].server != self.server):
            place = names.find(entry.session, sessions), entry.window_index, entry.position
            id = entry.pane if entry.server == self.server else ids.get(place, "")
            if id in free:
                found[key] = free.pop(id)
        return found

    def _start_in_new_windows(self, entries: dict[str, Entry]) -> bool:
        """This comes last, so that existing panes are used even if libtmux cannot be installed."""
        jobs = self._make_panes(entries)
        for job in self._start_all(jobs or []):
            self._report(job.key, job.refusal or f"no shell prompt in pane {job.pane.id}")
        return jobs is not None

    def _make_panes(self, entries: dict[str, Entry]) -> list[_Job] | None:
        problems: dict[str, str] = {}
        try:
            libraries.require("libtmux")
            from claude_status.restore.resume.windows import Builder

            made = Builder(self.tmux).build(entries, problems)
        except (UserError, OSError) as error:
            self.say(one_line(error, 1000))
            made = {}
        if made is None:
            return None
        self.find_server()
        jobs = []
        for key, entry in entries.items():
            if pane := self.snapshot.panes.get(made.get(key, "")):
                self._claim(key, entry, pane, typed=False)
                jobs.append(_Job(key, entry, pane, _prompt_deadline(pane)))
            else:
                self._report(key, problems.get(key, "its window could not be made"))
        return jobs

    def _answered(self, probes: Probes, keys: Collection[str]) -> set[str]:
        """The keys of the entries whose files answer. Hung entries are reported."""
        hung = probes.unanswered(_SLOW_DISK)
        for key in hung:
            what = f"the folder {self._due[key].cwd}, or a file that it needs,"
            self._report(key, f"{what} does not answer; is a mount hung?")
        return set(keys) - hung

    def _resumable(self, keys: Collection[str]) -> dict[str, Entry]:
        """The entries that can be resumed. The rest are reported."""
        entries = {key: entry for key, entry in self._due.items() if key in keys}
        pids = [(entry.pid, entry.started) for entry in entries.values()]
        wait_until(lambda: not any(starmap(processes.is_alive, pids)), _EXIT_TIMEOUT, _POLL)
        for key, entry in list(entries.items()):
            is_alive = processes.is_alive(entry.pid, entry.started)
            still_runs = f"it still runs, as process {entry.pid}" if is_alive else ""
            if problem := obstacle(entry) or still_runs:
                self._report(key, problem)
                del entries[key]
        return {key: moves.latest(entry) for key, entry in entries.items()}

    def _start_all(self, jobs: list[_Job]) -> list[_Job]:
        """Visible panes go first. Returns the jobs whose panes never showed a prompt."""
        viewers = self.snapshot.viewers
        waiting = sorted(jobs, key=lambda j: (not viewers(j.pane), not j.pane.in_current_window))
        starting: list[_Job] = []
        refused = []
        while waiting or starting:
            starting = [job for job in starting if not self._has_ended(job)]
            for job in list(waiting):
                if len(starting) >= AT_ONCE:
                    break
                if self._start(job):
                    starting.append(job)
                elif time.monotonic() > job.deadline:
                    refused.append(job)
                else:
                    if viewers(job.pane) and len(waiting) > AT_ONCE - len(starting):
                        break  # a hidden pane must not take a visible pane's turn
                    continue
                waiting.remove(job)
            if waiting or starting:
                time.sleep(_POLL)
                self._refresh()
        return refused

    def _start(self, job: _Job) -> bool:
        """False if nothing could be typed. A conversation that is already starting needs none."""
        if job.key in self.entries and job.key not in self.waiting["starting"]:
            shell = shells.at_prompt(self.tmux, job.pane)
            if not shell:
                return False
            self._claim(job.key, job.entry, job.pane, typed=True)
            line = lines.check_line(job.entry, shell, yes=self._yes)
            if self._yes or job.key in self._agreed or not job.entry.missing:
                line += " && " + lines.start_line(job.entry, shell)
            try:
                shells.type_line(self.tmux, job.pane, line)
            except UserError as error:
                self._claim(job.key, job.entry, job.pane, typed=False)
                job.refusal = f"nothing was typed in pane {job.pane.id}: {error}"
                return False
        job.deadline = time.monotonic() + START_TIMEOUT
        return True

    def _claim(self, key: str, entry: Entry, pane: Pane, *, typed: bool) -> None:
        agreed = self._agreed.get(key, []) if typed else []
        note = partial(protocol.NoteResuming, socket=self.socket, key=key, typed=typed, held=agreed)
        id, transcript = entry.session_id, entry.transcript
        client.ask(note(server=self.server, pane=pane.id, session_id=id, transcript=transcript))

    def _has_ended(self, job: _Job) -> bool:
        now = time.monotonic()
        job.entry = self.entries.get(job.key, job.entry)
        if processes.find_now(job.pane.pid) is None:
            self._report(job.key, f"pane {job.pane.id} has closed")
        elif job.key not in self.entries:
            self._report(job.key, "", without=job.entry.held)
        elif job.entry.held and not job.entry.typed and job.key not in self.waiting["starting"]:
            self._hold(job.key, job.entry)
        elif now > job.deadline:
            self._report(job.key, f"not confirmed yet; look at pane {job.pane.id}")
        elif job.key in self.waiting["starting"] or not shells.at_prompt(self.tmux, job.pane):
            job.prompt_since = 0.0
            return False
        elif job.prompt_since and now - job.prompt_since > _PROMPT_WATCH:
            self._report(job.key, self._why_it_failed(job))
        else:
            job.prompt_since = job.prompt_since or now
            return False
        return True

    def _why_it_failed(self, job: _Job) -> str:
        """Only the pane's shell knows its PATH, so we read the shell's complaint off the screen."""
        screen = self.tmux.run(["capture-pane", "-pJ", "-t", job.pane.id], check=False)
        program = os.path.basename(lines.argv(job.entry)[0])
        said = screen.rpartition(job.entry.session_id)[2]
        if re.search(rf"{program}: (command )?not found|(not found|command): {program}", said):
            return f"the program {program} is missing"
        return f"{program} ended at once; look at pane {job.pane.id}"

    def _hold(self, key: str, entry: Entry) -> None:
        self.held[key] = entry
        self._report(key, f"held, as it would lack {', '.join(entry.held)}")

    def _report(self, key: str, problem: str, without: Iterable[str] = ()) -> None:
        entry, self.problems[key] = self.wanted[key], problem
        outcome = problem or (f"resumed without {', '.join(without)}" if without else "resumed")
        count = f"[{len(self.problems)}/{self.total}]"
        self.say(one_line(f"{count} {entry.full_name} {entry.kind}: {outcome}", 1000))


def _prompt_deadline(pane: Pane) -> float:
    shell, me = processes.find(pane.pid), processes.find(os.getpid())
    if shell is None or (me and shell.foreground == me.group):  # this very command runs there
        return 0.0
    return time.monotonic() + max(_PROMPT_WATCH, SHELL_TIMEOUT - processes.age(shell))


def obstacle(entry: Entry) -> str:
    """Why a conversation cannot be resumed; empty if it can."""
    spec = specs().get(entry.kind)
    if spec is None or spec.resume is None:
        return "this version cannot resume that agent; if a file of yours describes it, see doctor"
    if entry.session_id.startswith("-"):
        return "its conversation id would be read as a flag"
    if not os.path.isabs(entry.cwd) or not os.path.isdir(entry.cwd):
        return f"the folder {entry.cwd} is missing"
    if entry.transcript and not os.path.exists(entry.transcript):
        return f"the transcript {entry.transcript} is missing"
    cannot_start_empty = entry.is_empty and not spec.resume.new_session_flag
    return "nothing has been said in it" if cannot_start_empty else ""
