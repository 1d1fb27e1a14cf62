"""Reads several panes' screens in one call, and never piles such calls up on a slow server."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from claude_status.tmux.gateway import FIELD, RECORD, Command
from claude_status.tmux.server import Server

MAX_PANES = 50


class Captures:
    def __init__(self) -> None:
        self._asking: set[str] = set()

    def is_free(self, server: Server) -> bool:
        return server.key not in self._asking

    def read(
        self, server: Server, panes: Sequence[str], then: Callable[[dict[str, str]], object]
    ) -> None:
        """`then` gets the screens by pane. A closed pane drops every later pane from the answer."""

        def answered(ok: bool, output: str) -> None:
            self._asking.discard(server.key)
            parts = (part.partition(FIELD + "\n") for part in output.split(RECORD))
            then({f"%{number}": screen for number, _, screen in parts if screen})

        commands: list[Command] = []
        for pane in panes[:MAX_PANES]:
            commands.append(["display-message", "-p", RECORD + pane[1:] + FIELD])
            commands.append(["capture-pane", "-p", "-t", pane])
        if commands and self.is_free(server):
            self._asking.add(server.key)
            server.send(commands, answered)
