"""The tracker's state: its agents and tmux servers, and the board that is read off them."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import Any

from claude_status.adapters.base import Role
from claude_status.core.board import Row, by_urgency
from claude_status.core.events import Event
from claude_status.core.states import State
from claude_status.options import Settings
from claude_status.outputs import Output
from claude_status.outputs.badges import Painter
from claude_status.tmux.gateway import Command, Tmux, parse_variable
from claude_status.tracker import processes
from claude_status.tracker.agent import Agent
from claude_status.tracker.log import contained, log
from claude_status.tracker.loop import Loop, Paced
from claude_status.tracker.server import Server

MAX_AGENTS = 2000
# Seconds between updates, so that a burst is one update. Each costs in proportion to the agents.
_OUTPUT_PAUSE = 0.03
_OUTPUT_PAUSE_PER_AGENT, _PAINT_PAUSE_PER_AGENT = 0.0005, 0.0002


class Tracker:
    def __init__(self) -> None:
        self.loop = Loop()
        self.clock = time.time
        self.agents: dict[str, Agent] = {}
        self.servers: dict[str, Server] = {}
        self.remote: dict[str, list[Row]] = {}  # other machines' rows, by host
        self.board_extras: dict[str, Any] = {}  # further top-level members of its JSON
        self.outputs: list[Output] = []
        self.settings = Settings()  # the config file's, for agents outside tmux
        self.memory: dict[str, Any] = {}  # JSON that outputs keep across restarts, by their name
        self.unsaved = False
        self.heard = 0  # agents' events, which tells a load test that none was lost
        self.refused = 0  # events and agents turned away at the limit
        self.on_add: list[Callable[[Agent], None]] = []
        self.on_look: list[Callable[[Server], None]] = []
        self._rows: dict[str, Row] = {}
        self._stale: set[Agent] = set()
        self._board: list[Row] | None = None
        self._flush_due = self._paint_due = False
        self._paints = Paced(self.loop, self._paint)
        self._updates = Paced(self.loop, self._update_outputs, delay=0.005)  # badges go first

    # Agents

    def add(self, agent: Agent) -> bool:
        if len(self.agents) >= MAX_AGENTS:
            self.refused += 1
            if self.refused == 1:
                log(f"more than {MAX_AGENTS} agents: further ones get no badge")
            return False
        self.agents[agent.id] = agent
        for callback in self.on_add:
            callback(agent)
        self.touch(agent)
        return True

    def signal(self, agent: Agent, label: str, at: float, source: str, *signal: Any) -> None:
        """Hand a signal to an agent's adapter."""
        agent.encoded, self.unsaved = "", True
        with contained():
            changes = agent.adapter.feed(at, source, *signal)
            if changes or source in ("hook", "status"):
                self.record(agent, label, at, changes)

    def apply(self, agent: Agent, label: str, event: Event) -> None:
        """Apply an event that the tracker itself observed."""
        if changes := agent.adapter.apply([event]):
            self.record(agent, label, self.clock(), changes)

    def record(self, agent: Agent, label: str, at: float, changes: list[Event]) -> None:
        agent.note(at, label, changes)
        self.touch(agent)

    def remove(self, agent: Agent) -> None:
        if self.agents.pop(agent.id, None):
            row = self._rows.pop(agent.id, None) or self.row_of(agent)
            self._stale.discard(agent)
            self.unsaved = True
            self.changed()
            for output in self.outputs:
                with contained():
                    output.departed(agent, row)

    def agents_in(self, server: Server, pane: str) -> list[Agent]:
        """Those on the board, most urgent first."""
        rows = (row for row in self.board() if row.pane == pane and not row.host)
        found = (self.agents[row.id] for row in rows)
        return [agent for agent in found if agent.server == server.key]

    # Servers

    def server_for(
        self, variable: str, search_path: str = "", expected_key: str = ""
    ) -> Server | None:
        """The live server that a value of TMUX names. A new one gets set up."""
        socket, pid = parse_variable(variable) or ("", 0)
        if not pid:  # a script made the variable up, and knew only the socket
            return next((s for s in self.servers.values() if s.tmux.socket == socket), None)
        process = processes.find(pid)
        if process is None:
            return None
        key = f"{pid}:{process.started}"
        if expected_key not in ("", key):
            return None
        if key not in self.servers:
            if "tmux" not in " ".join(processes.argv(pid)[:2]):  # its pid has been reused
                return None
            tmux, paint = Tmux(socket, pid, search_path), partial(self._badges, Painter())
            self.servers[key] = Server(self.loop, tmux, process.started, self._looked, paint)
            self.servers[key].pump()
            self.unsaved = True
        return self.servers[key]

    def drop_server(self, server: Server) -> None:
        del self.servers[server.key]
        server.close()
        for agent in self.agents_of(server):
            self.leave_pane(agent)
        self.unsaved = True
        self.changed()

    def agents_of(self, server: Server) -> list[Agent]:
        return [agent for agent in self.agents.values() if agent.server == server.key]

    def leave_pane(self, agent: Agent) -> None:
        """The pane is gone. Only a hosted session outlives it."""
        if agent.role is Role.HOSTED:
            agent.server = agent.pane = ""
            self.touch(agent)
        else:
            self.remove(agent)

    def settings_for(self, agent: Agent | None) -> Settings:
        server = self.servers.get(agent.server) if agent else None
        return server.settings if server else self.settings

    def _looked(self, server: Server) -> None:
        for callback in self.on_look:
            with contained():
                callback(server)
        self._stale.update(self.agents_of(server))
        self.changed()

    def _badges(self, painter: Painter, server: Server) -> list[Command]:
        self._refresh_rows()
        local = {id: row for id, row in self._rows.items() if self.agents[id].server == server.key}
        remote = [row for rows in self.remote.values() for row in rows]
        return painter.changes(server.snapshot, server.settings, local, remote, self.clock())

    # The board

    def touch(self, agent: Agent) -> None:
        self._stale.add(agent)
        agent.encoded = ""
        self.unsaved = True
        self._flush_soon()

    def changed(self) -> None:
        self._paint_due = True
        self._flush_soon()

    def _flush_soon(self) -> None:
        """Publish once the signals in hand are all applied, so that none shows on its own."""
        self._board = None
        if not self._flush_due:
            self._flush_due = True
            self.loop.later(0, self._flush)

    def board(self) -> list[Row]:
        if self._board is None:
            self._refresh_rows()
            remote = [row for rows in self.remote.values() for row in rows]
            self._board = by_urgency([*self._rows.values(), *remote])
        return self._board

    def row_of(self, agent: Agent) -> Row:
        server = self.servers.get(agent.server)
        pane = server.snapshot.panes.get(agent.pane) if server else None
        return Row(
            agent.id,
            agent.adapter.name,
            *agent.status,
            since=round(agent.since, 3),
            pane=agent.pane or None,
            window=pane.window_name if pane else None,
            session=pane.session_name if pane else None,
            cwd=agent.adapter.cwd or None,
            session_id=agent.adapter.session_id or None,
            pid=agent.pid or None,
            socket=server.tmux.socket if server else None,
            window_id=pane.window_id if pane else None,
            window_index=pane.window_index if pane else None,
            parked=agent.parked,
            queued=agent.queued,
        )

    def _refresh_rows(self) -> None:
        stale, self._stale = self._stale, set()
        for agent in stale:
            before = self._rows.get(agent.id)
            idle = agent.status.state is State.IDLE
            unused = idle and (agent.is_script or (agent.role is Role.HOSTED and not agent.pane))
            if unused or agent.adapter.facts.exited or agent.lent:
                self._rows.pop(agent.id, None)
            elif agent.id in self.agents:
                self._rows[agent.id] = self.row_of(agent)
            self._paint_due |= self._rows.get(agent.id) != before

    def _flush(self) -> None:
        self._flush_due = False
        self._refresh_rows()
        if self._paint_due:  # most events, such as a tool's end, change no row
            self._paint_due = False
            self._paints.ask(len(self.agents) * _PAINT_PAUSE_PER_AGENT)
        self.update_outputs_soon()

    def update_outputs_soon(self) -> None:
        self._updates.ask(max(_OUTPUT_PAUSE, len(self.agents) * _OUTPUT_PAUSE_PER_AGENT))

    def _paint(self) -> None:
        for server in list(self.servers.values()):
            server.publish()

    def _update_outputs(self) -> None:
        for output in self.outputs:
            with contained():
                output.update(self.board())
