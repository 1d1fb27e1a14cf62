"""Keeps the records current, and answers `restore`.

An entry belongs to the process in a pane. It is live until that process goes; then it is either
dropped or marked as cut off, and stays until an agent has shown the same conversation for a while.
"""

from __future__ import annotations

import os
import re
import time
from dataclasses import dataclass
from functools import partial

from claude_status.adapters.base import Role
from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.outputs import Output
from claude_status.resume import endings, hooks, launch, record
from claude_status.resume.endings import GRACE, Verdict
from claude_status.resume.record import Entry, Record
from claude_status.resume.records import Records
from claude_status.tmux.snapshot import Pane
from claude_status.tracker import processes
from claude_status.tracker.agent import Agent
from claude_status.tracker.control import Json
from claude_status.tracker.hub import Tracker
from claude_status.tracker.inbox import Message
from claude_status.tracker.requests import Requests
from claude_status.tracker.senses import Senses
from claude_status.tracker.server import Server

# A resume that fails can also start and name its conversation. It is believed after this long.
_PROOF_WITH_HOOK, _PROOF_WITHOUT = 1.0, 4.0
_START_UP = 60.0  # for this long, the agent's start-up events cannot wipe its to-do


@dataclass
class _Holder:
    """What we know of a process in a pane, besides its entry."""

    record: Record
    launch: launch.Launch
    is_pane_command: bool = False
    session_id: str = ""
    shown_since: float = 0.0  # monotonic, when it first had this conversation
    owed: str = ""  # the to-do that it inherited
    killed_at: float = 0.0  # monotonic, when we heard that the user killed its pane
    last_pane_closed_at: float = 0.0
    at_keyboard: bool = False


class Recorder(Output):
    def __init__(self, tracker: Tracker, requests: Requests, senses: Senses) -> None:
        super().__init__(tracker)
        self._senses = senses
        requests.handlers.update(
            cut_off=self._cut_off, resuming=self._resuming, forget=self._forget
        )
        self.records = Records(tracker.loop)
        self._holders: dict[str, _Holder] = {}
        self._departed: dict[str, tuple[Agent, _Holder]] = {}
        self._rows: dict[str, Row] = {}
        self._doubts: dict[str, str] = {}  # by entry, the server that must live on, if any
        self._take_over()

    def _take_over(self) -> None:
        """Of the entries that the last tracker left live, those with no agent were cut off."""
        known = {_key(agent) for agent in self.tracker.agents.values()}
        for kept in self.records.by_socket.values():
            for key, entry in list(kept.entries.items()):
                if key in known:
                    started = launch.Launch(entry.cwd, entry.flags, "")
                    self._holders[key] = _Holder(kept, started, session_id=entry.session_id)
                elif not entry.cut_at:
                    self.records.put(kept, key, entry._replace(cut_at=self.tracker.clock()))
            self._trim(kept)

    # Following the board

    def update(self, board: list[Row]) -> None:
        """A row is a new object only if its agent or its server's snapshot has changed."""
        before, self._rows = self._rows, {row.id: row for row in board if not row.host}
        for id, row in self._rows.items():
            if before.pop(id, None) is not row and (agent := self.tracker.agents.get(id)):
                self._follow(agent)
        for id in before:
            if (agent := self.tracker.agents.get(id)) and agent.adapter.facts.exited:
                self._hear_goodbye(agent)

    def _follow(self, agent: Agent) -> None:
        server = self.tracker.servers.get(agent.server)
        pane = server.snapshot.panes.get(agent.pane) if server else None
        process = self._process_of(agent) if pane and agent.adapter.resume else None
        if not server or not pane or not process:
            return
        key = _key(process)
        holder = self._holders.get(key) or self._meet(process, server)
        if holder.killed_at > server.looked_at:
            return
        holder.is_pane_command, holder.at_keyboard = pane.pid == process.pid, False
        if not self._has_conversation(agent, key, holder):
            return
        entry = Entry(
            kind=agent.adapter.name,
            session_id=holder.session_id,
            cwd=holder.launch.cwd,
            flags=holder.launch.flags,
            env={name: value for name, value in agent.adapter.env.items() if name != "HOME"},
            transcript="",
            pid=process.pid,
            started=process.started,
            server=record.digest(server.key),
            pane=pane.id,
            session=pane.session_name,
            window_index=pane.window_index,
            window_name=_chosen_name(pane, agent),
            position=server.snapshot.positions.get(pane.id, 0),
        )
        self.records.put(holder.record, key, self._current(entry, agent, key, holder))

    def _process_of(self, agent: Agent) -> Agent | None:
        """The agent in the pane: for a hosted session, the one that shows it."""
        if agent.role is Role.HOSTED:
            beside = (a for a in self.tracker.agents.values() if a.lent and a.pane == agent.pane)
            return next((a for a in beside if a.server == agent.server), None)
        return agent if agent.role is Role.OWNER else None

    def _meet(self, process: Agent, server: Server) -> _Holder:
        argv, cwd = processes.argv(process.pid), processes.cwd(process.pid) or process.adapter.cwd
        started = launch.read(type(process.adapter), argv, cwd, exact=processes.HAS_PROC)
        holder = self._holders[_key(process)] = _Holder(
            self.records.of(server.tmux.socket), started
        )
        server.send(hooks.arm(record.digest(server.key)))
        return holder

    def _has_conversation(self, agent: Agent, key: str, holder: _Holder) -> bool:
        """Whether it should have an entry now. One that resumes another's must first last."""
        adapter, now = agent.adapter, time.monotonic()
        resumed = (adapter.name, holder.launch.resumed)
        if not holder.session_id and not adapter.session_id and resumed in self.records.cut_off():
            adapter.session_id = holder.launch.resumed  # some send no hook before the first prompt
            self.tracker.touch(agent)
        session = adapter.session_id
        if adapter.shows and not session.startswith(adapter.shows):
            if holder.session_id.startswith(adapter.shows):
                return False  # its host has gone, and can tell us no more
            session = ""
        if session != holder.session_id:
            self.records.put(holder.record, key, None)
            holder.session_id, holder.shown_since, holder.owed = session, now, ""
        if earlier := self.records.cut_off().get((adapter.name, session)):
            wait = holder.shown_since - now
            wait += _PROOF_WITH_HOOK if adapter.hooked else _PROOF_WITHOUT
            if wait > 0 or processes.find(agent.pid) is None:
                self.tracker.loop.later(max(wait, 0.5), partial(self._follow_again, agent))
                return False
            for kept, other in earlier:
                holder.owed = holder.owed or kept.entries[other].todo
                self.records.put(kept, other, None)
        self._repay(agent, holder)
        return bool(session)

    def _follow_again(self, agent: Agent) -> None:
        if self.tracker.agents.get(agent.id) is agent and not agent.adapter.facts.exited:
            self._follow(agent)

    def _repay(self, agent: Agent, holder: _Holder) -> None:
        prompted = agent.adapter.facts.working and agent.adapter.hooked
        late = time.monotonic() - holder.shown_since > _START_UP
        if prompted or late or agent.status.reason == "seen":
            holder.owed = ""
        elif holder.owed in endings.TODOS and agent.status.state is State.IDLE:
            self.tracker.apply(agent, "resumed", endings.TODOS[holder.owed])

    def _current(self, entry: Entry, agent: Agent, key: str, holder: _Holder) -> Entry | None:
        """With what the conversation is now. None if nothing has been said in it."""
        adapter, before = agent.adapter, holder.record.entries.get(key, entry)
        transcript = adapter.log_path or before.transcript
        unproven = transcript != before.transcript and agent.status.reason == "fresh"
        if unproven and not os.path.exists(transcript):
            if adapter.session_id != holder.launch.resumed:
                return None
            transcript = before.transcript
        if not adapter.session_id:
            return None
        todo = endings.todo(agent, before.todo)
        return entry._replace(session_id=adapter.session_id, transcript=transcript, todo=todo)

    # Endings

    def _hear_goodbye(self, agent: Agent) -> None:
        key, server = _key(agent), self.tracker.servers.get(agent.server)
        holder, at = self._holders.get(key), endings.goodbye_time(agent)
        if holder and agent.adapter.facts.by_user:
            self.records.put(holder.record, key, None)
        elif holder and server and agent.adapter.facts.by_user is None:
            server.look(partial(self._check_keyboard, holder, key, server, agent.pane, at))

    def _check_keyboard(
        self, holder: _Holder, key: str, server: Server, pane: str, at: float
    ) -> None:
        """A server that is itself going down answers no look, and so proves nothing."""
        answered = time.monotonic() - server.looked_at < self.tracker.clock() - at
        if answered and endings.was_at_keyboard(server.snapshot, pane, at):
            holder.at_keyboard = True
            if key in self._doubts:
                self.records.put(holder.record, key, None)

    def departed(self, agent: Agent, row: Row) -> None:
        key = _key(agent)
        holder = self._holders.pop(key, None)
        entry = holder.record.entries.get(key) if holder else None
        if not holder or not entry:
            return
        if agent.adapter.hooked and not agent.lent:  # its last events may be news to us
            entry = self._current(entry, agent, key, holder)
        self.records.put(holder.record, key, entry and entry._replace(cut_at=self.tracker.clock()))
        self._trim(holder.record)
        # tmux's word on its pane may be just behind.
        self._departed[key] = agent, holder
        self.tracker.loop.later(2, lambda: self._departed.pop(key, None))
        self._judge(agent, holder)

    def _judge(self, agent: Agent, holder: _Holder) -> None:
        key = _key(agent)
        verdict = endings.judge(agent, holder.last_pane_closed_at, holder.is_pane_command)
        if verdict is Verdict.CUT_OFF:
            return
        if verdict is Verdict.ENDED or holder.at_keyboard:
            self.records.put(holder.record, key, None)
            return
        self._doubts[key] = agent.server if verdict is Verdict.IF_TMUX_LIVES else ""
        self.tracker.loop.later(GRACE, partial(self._settle, holder.record, key))
        if server := self.tracker.servers.get(agent.server):
            at = endings.goodbye_time(agent) or self.tracker.clock()
            server.look(partial(self._check_keyboard, holder, key, server, agent.pane, at))

    def _is_in_doubt(self, key: str) -> bool:
        witness = self._doubts.get(key)
        server = self.tracker.servers.get(witness or "")
        return witness == "" or bool(server and processes.find(server.tmux.pid))

    def _settle(self, kept: Record, key: str) -> None:
        if self._is_in_doubt(key) and key not in self._holders:
            self.records.put(kept, key, None)
        self._doubts.pop(key, None)

    def hear(self, message: Message) -> None:
        """A pane has closed. Those that are gone, and did not exit, were killed by the user."""
        if (message.agent, message.event) != ("tmux", "closed") or len(message.arguments) < 3:
            return
        name, *lists = message.arguments[:3]
        left, exited = (set(re.findall(r"%\d+", panes)) for panes in lists)
        ours = [
            (kept, key, entry)
            for kept in self.records.by_socket.values()
            for key, entry in kept.entries.items()
            if entry.server == name and entry.pane
        ]
        booted_at = time.time() - time.clock_gettime(time.CLOCK_MONOTONIC)
        recent = [e for _, _, e in ours if not e.cut_at or e.cut_at > message.time - GRACE]
        shutdown = message.time < booted_at or any(entry.pane in exited for entry in recent)
        for kept, key, entry in ours:
            holder = self._holders.get(key)
            if entry.pane in left or entry.pane in exited:
                if entry.pane in exited and entry.cut_at < message.time - GRACE and not holder:
                    self.records.put(kept, key, entry._replace(pane=""))  # tmux forgets old exits
            elif left:
                self.records.put(kept, key, None)
                if holder:
                    holder.killed_at = time.monotonic()
            elif holder and not shutdown:
                holder.last_pane_closed_at = message.time
            elif key in self._departed and not shutdown:
                self._departed[key][1].last_pane_closed_at = message.time
                self._judge(*self._departed[key])

    # Requests

    def _cut_off(self, request: Json) -> Json:
        kept = self.records.of(request["socket"])
        self._senses.check_processes()  # the server may have died a moment ago
        self.records.check(kept)
        self._trim(kept)
        shown = {holder.session_id or holder.launch.resumed for holder in self._holders.values()}
        waiting = {
            socket: {k: e for k, e in found.cut_off().items() if not self._is_in_doubt(k)}
            for socket, found in self.records.by_socket.items()
        }
        entries = waiting.pop(kept.socket)
        return {
            "entries": {key: entry._asdict() for key, entry in entries.items()},
            "starting": [key for key, entry in entries.items() if entry.session_id in shown],
            "servers": {str(s.tmux.pid): record.digest(k) for k, s in self.tracker.servers.items()},
            "elsewhere": [socket for socket, others in waiting.items() if others],
            "damaged": [path for path in record.files(".damaged") if path.startswith(kept.path)],
        }

    def _resuming(self, request: Json) -> None:
        """Comes before the typing, so that a second run knows where to look."""
        kept = self.records.of(request["socket"])
        if entry := kept.entries.get(request["key"]):
            moved = entry._replace(**{name: request[name] for name in ("server", "pane", "typed")})
            self.records.put(kept, request["key"], moved)

    def _forget(self, request: Json) -> None:
        kept = self.records.of(request["socket"])
        for key in kept.cut_off():
            self.records.put(kept, key, None)

    def _trim(self, kept: Record) -> None:
        for key in kept.excess(self.tracker.clock()):
            self.records.put(kept, key, None)

    def is_busy(self) -> bool:
        return "" in self._doubts.values()

    def close(self, *, uninstalling: bool) -> None:
        self.update(self.tracker.board())
        self.records.close(erase=uninstalling)


def _key(agent: Agent) -> str:
    return f"{agent.id} {agent.started}"


def _chosen_name(pane: Pane, agent: Agent) -> str:
    """Empty for a name that follows the command, so that the new window's does too."""
    automatic = (pane.command, "bash", "zsh", "fish", "sh", *agent.adapter.programs)
    return "" if pane.window_name in automatic else pane.window_name
