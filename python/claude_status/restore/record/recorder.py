"""Passes the tracker's news to live_entries.py and departures.py, and answers `restore`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from claude_status.agents.spec import SCRIPT
from claude_status.core.board import Row
from claude_status.core.conversations import HELD, Entry
from claude_status.core.events import Exited
from claude_status.core.transitions import Transition
from claude_status.restore.record.departures import Departures
from claude_status.restore.record.live_entries import LiveEntries, key_of, worth_keeping
from claude_status.restore.record.record_file import digest, files
from claude_status.restore.record.records import Records
from claude_status.system.stored import Json
from claude_status.tracker.interface import AgentView, Feature, Tracking


class Recorder(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self._records = Records(tracker.loop)
        self._live = LiveEntries(tracker, self._records)
        self._departures = Departures(tracker, self._records, self._live)
        self._changed: set[str] = set()  # agents' ids; recorded only after badges are drawn

    def on_transition(self, agent: AgentView, transition: Transition) -> None:
        self._live.note(agent, transition)
        if agent.facts.exited and transition.was_caused_by(Exited):
            self._departures.on_goodbye(agent, transition.at)

    def on_agents(self, agents: Sequence[AgentView]) -> None:
        self._changed.update(agent.id for agent in agents)

    def on_board(self, board: list[Row]) -> None:
        changed, self._changed = self._changed, set()
        for row in board:
            if row.id in changed:
                self._live.follow(row.id)
        for row in board:
            if row.agent == SCRIPT.name and row.detail.startswith(HELD) and not row.host:
                self._check_held_badge(self.tracker.agents[row.id])

    def on_departure(self, agent: AgentView, row: Row) -> None:
        self._departures.on_departure(agent)
        self._live.forget(agent)

    def on_panes_closed(
        self, at: float, server_name: str, left: set[str], exited: set[str]
    ) -> None:
        """`left` are the server's panes now, and `exited` those whose process has lately ended."""
        self._departures.on_panes_closed(at, server_name, left, exited)

    def is_busy(self) -> bool:
        return self._departures.needs_tracker() or self._records.has_failed()

    def close(self, *, uninstalling: bool) -> None:
        self.on_board(self.tracker.board())
        self._records.close(erase=uninstalling)

    def waiting(self, socket: str, host: str) -> Json:
        """The conversations that `restore` can bring back. See `protocol.Waiting`."""
        record, seems_ended = self._records.of(socket), self._departures.seems_ended
        unknown_hosts = self._records.adopt(host)
        self._records.check(record)
        self._records.trim(record)
        shown = {each.session_id or each.resumed for each in self._live.processes.values()}
        by_socket = {
            name: {key: entry for key, entry in each.cut_off().items() if not seems_ended(key)}
            for name, each in self._records.by_socket.items()
        }
        entries = by_socket.pop(record.socket)
        return {
            "entries": {key: entry._asdict() for key, entry in entries.items()},
            "starting": [key for key, entry in entries.items() if entry.session_id in shown],
            "servers": {str(s.tmux.pid): digest(key) for key, s in self.tracker.servers.items()},
            "elsewhere": [name for name, others in by_socket.items() if others],
            "hosts": unknown_hosts,
            "damaged": [path for path in files(".damaged") if path.startswith(record.path)],
        }

    def can_restore(self, kind: str, session_id: str) -> bool:
        """Whether the conversation was cut off, and is not on its way back."""
        return any(
            not self._departures.seems_ended(key) and not record.entries[key].typed
            for record, key in self._records.cut_off().get((kind, session_id), ())
        )

    def remembers(self, kind: str, session_id: str) -> bool:
        """Whether a conversation that has no agent now may yet come back."""
        return (kind, session_id) in self._records.cut_off()

    def count_waiting(self) -> int:
        """For all sockets."""
        return sum(self.can_restore(*conversation) for conversation in self._records.cut_off())

    def note_resuming(self, socket: str, key: str, changes: Mapping[str, Any]) -> None:
        """Called before typing, so that a second `restore` finds the pane, and after a check."""
        record = self._records.of(socket)
        if entry := record.entries.get(key):
            self._records.put(record, key, entry._replace(**changes))

    def running(self, id: str) -> tuple[str, str, Entry] | None:
        """The socket, key and entry of an agent whose conversation we could resume."""
        if id not in self.tracker.local_rows():
            return None
        agent = self.tracker.viewer_of(id) or self.tracker.agents[id]
        process = self._live.processes.get(key_of(agent))
        if process is None or process.entry is None or id in self._changed:
            self._live.follow(id)
            process = self._live.processes.get(key_of(agent))
        if process is None or process.entry is None:
            return None
        return process.record.socket, process.key, process.entry

    def entry(self, socket: str, key: str) -> Entry | None:
        return self._records.of(socket).entries.get(key)

    def protect(self, key: str, is_restarting: bool) -> bool:
        """Keeps a running agent's entry however the agent ends. False if that was not saved."""
        process = self._live.processes.get(key)
        if process is None or process.entry is None:
            return False
        process.entry = process.entry._replace(restarting=is_restarting)
        self._records.put(process.record, key, worth_keeping(process.entry))
        return self._records.save_now(process.record)

    def forget(self, socket: str) -> None:
        record = self._records.of(socket)
        for key in record.cut_off():
            self._records.put(record, key, None)

    def _check_held_badge(self, badge: AgentView) -> None:
        """A held conversation's badge goes once the conversation no longer waits in that pane."""
        place = digest(badge.server), badge.pane
        here = [e for *_, e in self._records.in_panes() if (e.server, e.pane) == place]
        is_held = any((entry.held or entry.restarting) and not entry.typed for entry in here)
        has_live_agent = any(not entry.cut_at for entry in here)
        if has_live_agent or not is_held:
            self.tracker.remove(badge.id)
