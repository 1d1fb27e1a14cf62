"""Sends the board to the commands that watch it."""

from __future__ import annotations

from typing import cast

from claude_status.core import board
from claude_status.core.board import Row
from claude_status.features.alerts.silence import Silence
from claude_status.features.remote.hosts import Hosts
from claude_status.protocol import Board, HostReport, WatchBoard
from claude_status.restore.record.recorder import Recorder
from claude_status.restore.restart.queue import Restarts
from claude_status.service.control import Connection
from claude_status.tracker.interface import Feature, Tracking

_Shown = tuple[list[Row], Board]  # the rows, and the other members


class Watchers(Feature):
    def __init__(
        self,
        tracker: Tracking,
        hosts: Hosts,
        silence: Silence,
        recorder: Recorder,
        restarts: Restarts,
    ) -> None:
        super().__init__(tracker)
        self._hosts, self._silence, self._recorder = hosts, silence, recorder
        self._restarts = restarts
        self._watchers: dict[Connection, tuple[WatchBoard, _Shown | None]] = {}

    def add(self, request: WatchBoard, connection: Connection) -> None:
        connection.stays_open = True
        self._watchers[connection] = request, None
        self._show(connection)

    def on_board(self, board: list[Row]) -> None:
        for connection in list(self._watchers):
            if connection in connection.control.connections:
                self._show(connection)
            else:
                del self._watchers[connection]

    def board(self) -> Board:
        return _as_json(*self._contents(local=False))

    def _show(self, connection: Connection) -> None:
        request, shown = self._watchers[connection]
        contents = self._contents(request.local)
        if contents != shown:
            self._watchers[connection] = request, contents
            connection.send(_as_json(*contents))

    def _contents(self, local: bool) -> _Shown:
        rest = Board(version=board.VERSION, agents=[])
        if local:
            return [row for row in self.tracker.board() if not row.host], rest
        if reports := self._hosts.report():
            rest["hosts"] = cast("list[HostReport]", reports)
        if muted := self._silence.muted():
            rest["muted"] = muted
        if restarts := self._restarts.pending():
            rest["restarts"] = restarts
        if restorable := self._recorder.count_waiting():
            rest["restorable"] = restorable
        options = [server.settings for server in self.tracker.servers.values()]
        if any(s["@claude_next_order"] == "newest" for s in options or [self.tracker.settings]):
            rest["newest_first"] = True
        return self.tracker.board(), rest


def _as_json(rows: list[Row], rest: Board) -> Board:
    return {**rest, "agents": [row._asdict() for row in rows]}
