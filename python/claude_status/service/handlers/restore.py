"""Requests from `restore`, `attach` and `restart`."""

from __future__ import annotations

from typing import cast

from claude_status import protocol
from claude_status.protocol import Done
from claude_status.restore.restart.stages import Restart, Stage
from claude_status.service.control import Connection
from claude_status.service.handlers.subject import Subject, Table


class RestoreRequests(Subject):
    def table(self) -> Table:
        return {
            protocol.ListCutOff: self._with_tmux(self._cut_off),
            protocol.NoteResuming: self._with_tmux(self._resuming),
            protocol.ForgetCutOff: self._with_tmux(self._forget),
            protocol.FindEntry: self._with_tmux(self._entry),
            protocol.ListRestarts: self._restarts,
            protocol.AddRestarts: self._with_tmux(self._add_restarts),
            protocol.MoveRestart: self._with_tmux(self._move_restart),
            protocol.ListLookedAt: self._looked_at,
        }

    def _cut_off(self, request: protocol.ListCutOff) -> protocol.Waiting:
        self.sources.lives.check()  # the server may have died a moment ago
        return cast(protocol.Waiting, self.features.recorder.waiting(request.socket, request.host))

    def _resuming(self, request: protocol.NoteResuming) -> Done:
        names = ("server", "pane", "typed", "held", "session_id", "transcript")
        given = {name: getattr(request, name) for name in names}
        changes = {name: value for name, value in given.items() if value is not None}
        self.features.recorder.note_resuming(request.socket, request.key, changes)
        return {}

    def _forget(self, request: protocol.ForgetCutOff) -> Done:
        self.features.recorder.forget(request.socket)
        return {}

    def _entry(self, request: protocol.FindEntry) -> protocol.FoundEntry:
        entry = self.features.recorder.entry(request.socket, request.key)
        return {"entry": entry._asdict() if entry else None}

    def _restarts(self, request: protocol.ListRestarts, connection: Connection) -> None:
        self._caught_up(connection, lambda: connection.send(self.features.restarts.report()))

    def _add_restarts(self, request: protocol.AddRestarts) -> protocol.Json:
        self.features.restarts.add([Restart.from_json(each) for each in request.restarts])
        return self.features.restarts.report()

    def _move_restart(self, request: protocol.MoveRestart) -> protocol.Json:
        stages = Stage(request.before), Stage(request.after)
        self.features.restarts.move(request.id, *stages, request.note)
        return self.features.restarts.report()

    def _looked_at(self, request: protocol.ListLookedAt, connection: Connection) -> None:
        sessions = self.features.looked_at.sessions(request.socket)
        connection.send(protocol.Sessions(sessions=sessions))
