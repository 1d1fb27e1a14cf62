"""Keeps the entry of each agent that runs in a pane current.

An entry belongs to the process in the pane. A cut-off entry stays until an agent has shown the same
conversation for a while, and that agent then inherits the entry's badge.
"""

from __future__ import annotations

import os
from functools import partial

from claude_status.agents.spec import Role
from claude_status.core.conversations import Entry
from claude_status.core.fields import Fields
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.core.transitions import Transition
from claude_status.restore.record import launch, moves
from claude_status.restore.record.last_badges import BADGE_EVENTS, Stop, badge_reason_of
from claude_status.restore.record.mode_watch import ModeWatch
from claude_status.restore.record.record_file import Record, digest, quick_secrets
from claude_status.restore.record.records import Records
from claude_status.system import slow_hash
from claude_status.system.processes import processes
from claude_status.tmux import restore_hooks
from claude_status.tracker.interface import AgentView, ReaderView, Tracking

# A failing resume also names its conversation, so a resume counts only after this long.
_PROOF_WITH_HOOK, _PROOF_WITHOUT = 1.0, 4.0
_START_UP = 60.0  # for this long, the agent's start-up events cannot wipe its inherited badge


class PaneProcess(Fields):
    """What we know of a process in a pane, besides its entry."""

    key: str
    record: Record
    session_id: str = ""
    session_since: float = 0.0  # monotonic, when the process first had this conversation
    inherited_badge: Reason = Reason.NONE
    inherited_transcript: str = ""
    entry: Entry | None = None  # current, even if too empty for the record
    was_parked: bool = False  # before the conversation was cut off
    launch: launch.Launch | None = None  # None until this tracker has inspected the process
    is_pane_command: bool = False
    killed_at: float = 0.0  # monotonic, when we heard that the user killed its pane
    last_pane_closed_at: float = 0.0
    exit_was_typed: bool = False

    @property
    def resumed(self) -> str:
        return self.launch.resumed if self.launch else ""


def key_of(agent: AgentView) -> str:
    return f"{agent.id} {agent.started}"


def worth_keeping(entry: Entry | None) -> Entry | None:
    return None if entry and entry.is_empty and not entry.restarting else entry


class LiveEntries:
    def __init__(self, tracker: Tracking, records: Records) -> None:
        self._tracker, self._records = tracker, records
        self._storage = tracker.storage("stops")
        self._stops = {
            id: Stop(Reason(reason), idle_at, goodbye_at)
            for id, (reason, idle_at, goodbye_at) in self._storage.get({}).items()
            if id in tracker.agents
        }
        self._modes = ModeWatch(tracker, self.follow)
        self.processes: dict[str, PaneProcess] = {}  # by key
        self._take_over()

    def _take_over(self) -> None:
        """An entry that the last tracker left live was cut off, unless its agent still runs."""
        known = {key_of(agent) for agent in self._tracker.agents.values()}
        for record in self._records.by_socket.values():
            for key, entry in list(record.entries.items()):
                if key in known:
                    process = self.processes[key] = PaneProcess(key, record, entry.session_id)
                    process.inherited_transcript = entry.transcript
                elif not entry.cut_at:
                    self._records.put(record, key, entry._replace(cut_at=self._tracker.loop.time()))
            self._records.trim(record)

    def stop_of(self, agent: AgentView) -> Stop:
        return self._stops.get(agent.id, Stop())

    def note(self, agent: AgentView, transition: Transition) -> None:
        stop = self.stop_of(agent).after(transition)
        if stop != self.stop_of(agent):
            self._stops[agent.id] = stop
            self._storage.set(self._stops)

    def forget(self, agent: AgentView) -> None:
        self._modes.forget(agent.id)
        if self._stops.pop(agent.id, None):
            self._storage.set(self._stops)

    def follow(self, id: str) -> None:
        """Brings the entry of an agent on the board up to date."""
        if id not in self._tracker.local_rows():
            return
        agent = self._tracker.agents[id]
        server = self._tracker.servers.get(agent.server)
        pane = server.snapshot.panes.get(agent.pane) if server else None
        is_users_own = agent.role not in (Role.HEADLESS, Role.TEAMMATE)
        if not server or not pane or not agent.spec.resume or not is_users_own:
            return
        in_pane = self._tracker.viewer_of(id) if agent.role is Role.HOSTED else agent
        if in_pane is None:
            return
        key = key_of(in_pane)
        if key not in self.processes:
            self.processes[key] = PaneProcess(key, self._records.of(server.tmux.socket))
            server.send(restore_hooks.arm(digest(server.key)))
        process = self.processes[key]
        if process.killed_at > server.refreshed_at:
            return
        process.is_pane_command, process.exit_was_typed = pane.pid == in_pane.pid, False
        # Until the agent has a conversation, it may yet move to a worktree.
        is_first = bool(agent.reader.session_id) and not process.session_id
        known = process.launch
        if is_first or not known or not known.is_whole or known.spec is not agent.spec:
            known = launch.inspect(in_pane, pane.pid, server.tmux.pid, known)
        process.launch = known
        has_begun = known.resumed or agent.status.reason not in (Reason.FRESH, Reason.DIALOG)
        if not agent.spec.resume.has_id and not agent.reader.session_id and has_begun:
            self._tracker.name_conversation(id, launch.folder_id(agent.spec, known.cwd))
        self._modes.watch(agent, pane.tty)
        reader, started = moves.conversation(agent, in_pane), moves.launch_of(agent, in_pane, known)
        if not self._has_conversation(agent, reader, process):
            process.entry = None
            return
        # An automatic window name is left out, so that tmux names the new window too.
        automatic_names = (pane.command, "bash", "zsh", "fish", "sh", *agent.spec.programs)
        row = self._tracker.local_rows()[id]
        safe_row = row.without_private_text()
        # An agent that is being ended may first call its turn interrupted, which unparks it.
        was_parked = key in process.record.entries and process.record.entries[key].parked
        entry = Entry(
            kind=agent.spec.name,
            session_id=process.session_id,
            cwd=started.cwd,
            flags=[],
            env={name: value for name, value in agent.env.items() if name != "HOME"},
            transcript="",
            pid=in_pane.pid,
            started=in_pane.started,
            server=digest(server.key),
            pane=pane.id,
            session=pane.session_name,
            window_index=pane.window_index,
            window_name="" if pane.window_name in automatic_names else safe_row.window or "",
            position=server.snapshot.positions.get(pane.id, 0),
            layout=pane.window_layout,
            sidebar=server.snapshot.sidebars.get(pane.window_id, -1),
            program=known.program,
            salt=known.salt,
            variables=known.variables,
            has_credentials=True,
            title=safe_row.title or "",
            title_is_checked=True,
            given_name=agent.given_name,
            checkout=row.checkout,
            parked=row.parked or (row.reason is Reason.INTERRUPTED and was_parked),
        )
        slow_hash.prepare(quick_secrets(entry).values())  # so that the write need not wait
        process.entry = self._updated(entry, agent, reader, started, process)
        self._records.put(process.record, key, worth_keeping(process.entry))

    def at_departure(self, entry: Entry, agent: AgentView, process: PaneProcess) -> Entry | None:
        """Takes in an agent's last events. A viewer's say nothing of the session that it showed."""
        if not agent.has_hooks or agent.reader.shown_session:
            return entry
        return worth_keeping(self._updated(entry, agent, agent.reader, process.launch, process))

    def _updated(
        self,
        entry: Entry,
        agent: AgentView,
        reader: ReaderView,
        started: launch.Launch | None,
        process: PaneProcess,
    ) -> Entry | None:
        """The entry with the conversation's present id, flags and badge. None without an id."""
        session_id, before = reader.session_id, process.record.entries.get(process.key, entry)
        if not session_id:
            return None
        transcript = reader.log_path or before.transcript
        # As it resumes, an agent may name a new transcript, and then go on in the old one.
        if process.session_id == session_id and os.path.exists(process.inherited_transcript):
            transcript = process.inherited_transcript
        is_new = transcript != before.transcript and agent.status.reason is Reason.FRESH
        is_unwritten = is_new and not os.path.exists(transcript)
        is_empty = is_unwritten and session_id != process.resumed
        if is_unwritten:
            transcript = "" if is_empty else before.transcript
        entry = entry._replace(restarting=before.restarting, is_empty=is_empty)
        if before.is_empty and agent.facts.exited:  # its goodbye makes it no longer fresh
            return before
        if started:
            flags, missing = launch.flags_now(agent, started, self._modes.shown(agent.id))
            entry = entry._replace(flags=flags, missing=missing)
        reason = badge_reason_of(agent.status)
        if agent.facts.exited:  # if the goodbye's time is lost, the recorded badge stands
            stop = self.stop_of(agent)
            reason = stop.badge_at_goodbye if stop.goodbye_at else Reason(before.todo)
        return entry._replace(session_id=session_id, transcript=transcript, todo=reason.value)

    def _has_conversation(self, agent: AgentView, reader: ReaderView, process: PaneProcess) -> bool:
        """Whether the agent should have an entry now. A resume must first prove that it lasts."""
        cut_off = self._records.cut_off()
        is_unnamed = not process.session_id and not reader.session_id
        if is_unnamed and (agent.spec.name, process.resumed) in cut_off:
            self._tracker.name_conversation(agent.id, process.resumed)
        session_id = reader.session_id
        if moves.has_moved(agent):
            if process.session_id not in ("", session_id):
                return False  # its host has gone, and its own conversation is stale
        elif not session_id.startswith(agent.reader.shown_session):
            if process.session_id.startswith(agent.reader.shown_session):
                return False  # its host has gone, and can tell us no more
            session_id = ""
        if session_id != process.session_id:
            self._records.put(process.record, process.key, None)
            process.session_id, process.session_since = session_id, self._tracker.loop.monotonic()
            process.inherited_badge, process.inherited_transcript = Reason.NONE, ""
        age = self._tracker.loop.monotonic() - process.session_since
        if earlier := self._records.cut_off().get((agent.spec.name, session_id)):
            proof = _PROOF_WITH_HOOK if agent.has_hooks else _PROOF_WITHOUT
            if age < proof or processes.find(agent.pid) is None:
                self._tracker.loop.later(max(proof - age, 0.5), partial(self.follow, agent.id))
                return False
            for record, key in earlier:
                entry = record.entries[key]
                process.inherited_badge = process.inherited_badge or Reason(entry.todo)
                process.inherited_transcript = process.inherited_transcript or entry.transcript
                process.was_parked = entry.parked
                self._tracker.give_names_back(agent.id, entry)
                if entry.parked and not agent.facts.working:
                    self._tracker.park(agent.id)
                self._records.put(record, key, None)
        was_prompted = agent.facts.working and agent.has_hooks
        if was_prompted or age > _START_UP or agent.status.reason is Reason.SEEN:
            process.inherited_badge = Reason.NONE
        has_no_badge = agent.status.state is State.IDLE and agent.facts.outcome.state is State.IDLE
        if has_no_badge and process.inherited_badge in BADGE_EVENTS:
            self._tracker.apply(agent.id, "resumed", BADGE_EVENTS[process.inherited_badge])
            if process.was_parked:
                self._tracker.park(agent.id)
        if earlier:  # save what the agent has inherited before the old entry leaves the disk
            self._tracker.save()
        return bool(session_id)
