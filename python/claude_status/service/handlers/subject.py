"""What all handlers share: how fresh an answer is, and what a request names."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.protocol import AboutAgent, Done, Request
from claude_status.service.control import Connection
from claude_status.service.features import Features
from claude_status.system.loop import Callback
from claude_status.tmux.server import Server
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources import Sources

Handler = Callable[[Any, Connection], None]
Table = dict[type[Request[Any]], Handler]

TIMEOUT = 2.0  # a server that is slower than this does not hold up an answer


class Subject:
    def __init__(self, sources: Sources, features: Features) -> None:
        self.tracker, self.sources, self.features = sources.tracker, sources, features

    def _caught_up(self, connection: Connection, then: Callback) -> None:
        """Call back once the processes, the inbox and the agents' files have been read."""

        def read() -> None:
            self.sources.catch_up()
            then()

        self.tracker.processes.refresh(partial(connection.attempt, read))

    def _with_tmux(self, handle: Callable[[Any], object]) -> Handler:
        """The handler runs on new snapshots, and its answer waits until tmux shows the result."""
        tracker = self.tracker

        def handler(request: Request[Any], connection: Connection) -> None:
            def refresh() -> None:
                if request.tmux:
                    self._server(request)
                steps = [server.refresh for server in tracker.servers.values()]
                tracker.loop.gather(steps, partial(connection.attempt, run), TIMEOUT)

            def run() -> None:
                connection.begin()
                answer = handle(request)
                tracker.save()
                self.features.badges.flush()
                steps = [server.after_drawing for server in tracker.servers.values()]
                tracker.loop.gather(steps, partial(connection.send, answer), TIMEOUT)

            self._caught_up(connection, refresh)

        return handler

    def _server(self, request: Request[Any]) -> Server:
        server = self.tracker.server_for(request.tmux, request.path)
        if server is None:
            raise UserError("the tmux server in TMUX is not running")
        return server

    def _row(self, id: str) -> Row:
        for row in self.tracker.board():
            if row.id == id:
                return row
        raise UserError("that agent has gone")

    def _agents(self, request: AboutAgent[Any]) -> list[Agent]:
        if request.id:
            if self._row(request.id).host:
                raise UserError("that agent is on another machine")
            return [self.tracker.agents[request.id]]
        server, pane = self._server(request), request.pane
        # A script's `done` that has been seen is off the board, but can be marked unread.
        scripts = [a for a in self.tracker.agents_of(server) if a.is_script and a.pane == pane]
        agents = self.tracker.agents_in(server, pane) or scripts
        if not agents:
            missing = "agent in pane" if pane in server.snapshot.panes else "pane"
            raise UserError(f"no {missing} {pane}")
        return agents

    def _remote_row(self, request: AboutAgent[Done]) -> Row | None:
        if request.id:
            row = self._row(request.id)
            return row if row.host else None
        return self.features.hosts.shown(self._server(request)).get(request.pane)
