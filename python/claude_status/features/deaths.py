"""Leaves a row for an agent that died mid-turn, until the user has been there or dismissed it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Sequence
from functools import partial

from claude_status.core.board import Row
from claude_status.core.events import Seen
from claude_status.core.reasons import Reason
from claude_status.core.transitions import Transition
from claude_status.features import status_line
from claude_status.restore.record.recorder import Recorder
from claude_status.system.invocation import command
from claude_status.system.processes import processes
from claude_status.tmux.hooks import ASK_EXITS
from claude_status.tmux.server import Server
from claude_status.tracker.interface import AgentView, Feature, Tracking

MAX_ROWS = 64
_KEYSTROKE = 3.0  # seconds from a key that ends an agent until the tracker notices


class Deaths(Feature):
    def __init__(self, tracker: Tracking, recorder: Recorder) -> None:
        super().__init__(tracker)
        self._recorder = recorder
        self._rows = [id for id in tracker.agents if id.startswith("died:")]

    def on_departure(self, agent: AgentView, row: Row) -> None:
        if agent.id in self._rows:
            self._rows.remove(agent.id)
        if agent.is_script or agent.facts.exited or not row.is_mid_turn:
            return
        if processes.is_alive(agent.pid, agent.started):
            return
        if server := self.tracker.servers.get(agent.server):
            ask_panes_not_closed(server, partial(self._check_pane, server, agent))
        elif not agent.server and (agent.terminal is None or agent.terminal.is_open()):
            self._leave_row(agent)

    def on_transition(self, agent: AgentView, transition: Transition) -> None:
        if transition.before.reason is not Reason.DIED:
            return
        self.tracker.loop.later(0, lambda: self.tracker.remove(agent.id))
        server = self.tracker.servers.get(agent.server)
        if server and transition.was_caused_by(Seen):
            server.refresh(lambda: _tell_visitors(server, agent.pane, transition.before.detail))

    def on_agents(self, agents: Sequence[AgentView]) -> None:
        """A conversation that runs again needs no row."""
        running = {a.reader.session_id for a in agents if self._rows and not a.facts.exited}
        for id in list(self._rows):
            if self.tracker.agents[id].reader.session_id in running - {""}:
                self.tracker.remove(id)

    def _check_pane(self, server: Server, agent: AgentView, not_closed: set[str]) -> None:
        """An agent has not died if the user closed its pane or server, or was typing there."""
        recently = max(agent.since, self.tracker.loop.time() - _KEYSTROKE)
        clients = [client for client in server.snapshot.clients if client.pane_id == agent.pane]
        if agent.pane in not_closed and not any(client.activity > recently for client in clients):
            self._leave_row(agent)

    def _leave_row(self, agent: AgentView) -> None:
        session_id, resume = agent.reader.session_id, agent.spec.resume
        detail = "Died mid-turn"
        if self._recorder.can_restore(agent.spec.name, session_id):
            detail += f". To resume it: {command('restore')}"
        elif resume and session_id:
            detail += f". To resume it: {shlex.join([*resume.command, session_id])}"
        if id := self.tracker.stand_in_for(agent, detail):
            self._rows.append(id)
        for oldest in self._rows[:-MAX_ROWS]:
            self.tracker.remove(oldest)


def ask_panes_not_closed(server: Server, then: Callable[[set[str]], object]) -> None:
    """`then` gets the panes that are open or that ended by themselves, if the server answers."""

    def read(ok: bool, output: str) -> None:
        then({*server.snapshot.panes, *re.findall(r"%\d+", output)} if ok else set())

    server.refresh(partial(server.send, [ASK_EXITS], read))


def _tell_visitors(server: Server, pane: str, detail: str) -> None:
    """The pane shows only a shell by now, so the status line says what happened."""
    for client in server.snapshot.clients:
        if client.pane_id == pane:
            status_line.show(server, detail, client.name)
