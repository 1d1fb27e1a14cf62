"""Requests for the board and its history, and for moving about in it."""

from __future__ import annotations

from functools import partial
from typing import Any

from claude_status import protocol
from claude_status.core import history
from claude_status.features.navigation import Position
from claude_status.protocol import Done, Notice
from claude_status.service.control import Connection
from claude_status.service.handlers.subject import TIMEOUT, Subject, Table

_BARRIER_POLL = 0.005


class BoardRequests(Subject):
    def table(self) -> Table:
        return {
            protocol.ListBoard: self._list,
            protocol.WatchBoard: self._watch,
            protocol.Barrier: self._barrier,
            protocol.ListLog: self._with_tmux(self._log),
            protocol.StatesSince: self._with_tmux(self._states_since),
            protocol.Next: self._with_tmux(self._next),
            protocol.Last: self._with_tmux(self._last),
            protocol.Jump: self._with_tmux(self._jump),
        }

    def _list(self, request: protocol.ListBoard, connection: Connection) -> None:
        if request.cached:
            self.sources.hooks.read()
            connection.send(self.features.watchers.board())
        else:
            self._with_tmux(lambda _: self.features.watchers.board())(request, connection)

    def _watch(self, request: protocol.WatchBoard, connection: Connection) -> None:
        def start() -> None:
            steps = [s.refresh for s in self.tracker.servers.values() if not s.refreshed_at]
            watch = partial(self.features.watchers.add, request, connection)
            self.tracker.loop.gather(steps, watch, TIMEOUT)

        self._caught_up(connection, start)

    def _barrier(self, request: protocol.Barrier, connection: Connection) -> None:
        tracker = self.tracker
        self.sources.hooks.read()  # the hook's wake-up would do this a moment later
        self.features.badges.flush()
        is_drawn = all(server.is_idle for server in tracker.servers.values())
        if is_drawn and not tracker.has_news() and not self.sources.hooks.postponed:
            tracker.save()
            connection.send(self.features.watchers.board())
        else:
            tracker.loop.later(_BARRIER_POLL, partial(self._barrier, request, connection))

    def _log(self, request: protocol.ListLog) -> protocol.Log:
        self.features.history.on_board(self.tracker.board())
        entries = [each._asdict() for each in self.features.history.since(request.since)]
        return {"version": history.VERSION, "entries": entries}

    def _states_since(self, request: protocol.StatesSince) -> protocol.States:
        states = self.features.recent_states.since(request.id, request.since)
        return {"states": [str(state) for state in states]}

    def _next(self, request: protocol.Next) -> Notice:
        return {"message": self.features.navigation.next(self._position(request))}

    def _last(self, request: protocol.Last) -> Notice:
        here = self._position(request)
        return {"message": self.features.navigation.last(here, here.server.snapshot.trail)}

    def _jump(self, request: protocol.Jump) -> Done:
        self.features.navigation.jump(self._position(request), self._row(request.id))
        return {}

    def _position(self, request: protocol.FromClient[Any]) -> Position:
        return self.features.navigation.locate(self._server(request), request.client, request.pane)
