"""Requests about what one agent shows, has said and has changed."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from claude_status import protocol
from claude_status.core import typed_json
from claude_status.features.changes.conversations import conversation_of
from claude_status.protocol import Done
from claude_status.service.control import Connection
from claude_status.service.handlers.subject import Subject, Table
from claude_status.tracker import sights
from claude_status.tracker.agent import Agent


class ConversationRequests(Subject):
    def table(self) -> Table:
        return {
            protocol.Look: self._look,
            protocol.FindConversation: self._conversation,
            protocol.FindChanges: self._changes,
            protocol.NoteWindow: self._window,
        }

    def _look(self, request: protocol.Look, connection: Connection) -> None:
        """Sent before and after each key, so the answer waits for no snapshot."""

        def send(sight: Callable[[], object]) -> None:
            connection.attempt(lambda: connection.send(typed_json.dump(sight())))

        def take() -> None:
            sights.take(self.sources, lambda: request.id or self._agents(request)[0].id, send)

        def is_alive(agent: Agent) -> bool:
            return self.tracker.processes.is_alive(agent.pid, agent.started)

        server = None if request.id else self._server(request)
        if server is None or any(map(is_alive, self.tracker.agents_in(server, request.pane))):
            take()
        else:  # the pane's agent may be new
            refresh = partial(server.refresh, partial(connection.attempt, take))
            self._caught_up(connection, refresh)

    def _conversation(self, request: protocol.FindConversation, connection: Connection) -> None:
        agent = self._agents(request)[0]
        connection.send({**conversation_of(agent), "title": agent.title or ""})

    def _changes(self, request: protocol.FindChanges, connection: Connection) -> None:
        connection.send(self.features.changes.job_for(self._agents(request)[0]))

    def _window(self, request: protocol.NoteWindow, connection: Connection) -> None:
        connection.begin()
        if (agent := self.tracker.agents.get(request.id)) and request.size > 0:
            read = partial(agent.reader.on_window, request.size, request.model)
            self.tracker.feed(agent, "status line", read)
        connection.send(Done())
