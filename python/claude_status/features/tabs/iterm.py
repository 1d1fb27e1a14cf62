"""Colours iTerm2's tabs: red when an agent is blocked, amber when it is done.

A tab is an agent's own terminal outside tmux, a whole client in plain tmux, and a window under
`tmux -CC`, where the colour belongs to each pane and travels as that pane's output.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from claude_status.core import colours
from claude_status.core.board import Row
from claude_status.core.states import WAITING, State
from claude_status.system.terminal_writer import Writer
from claude_status.system.terminals import Terminal, program
from claude_status.tmux.clients import client_program
from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tracker.interface import Feature, Tracking

RED, AMBER = (255, 59, 48), (255, 176, 0)
RESET = "\x1b]6;1;bg;*;default\a"
_UNKNOWN = ""  # what a tab shows after a write that failed, perhaps halfway

# A terminal, the colour's escape sequence, and the pids of the -CC clients that would receive it.
Paint = tuple[Terminal, str, list[int]]


def sequence(row: Row | None, settings: Settings, now: float) -> str:
    if row is None or not settings.is_on("@claude_terminal_tabs"):
        return RESET
    step = colours.fade_step(now - row.since, float(settings["@claude_fade_hours"]))
    shade = colours.faded(AMBER if row.state is State.DONE else RED, step)
    levels = zip(("red", "green", "blue"), shade or ())
    return "".join(f"\x1b]6;1;bg;{name};brightness;{level}\a" for name, level in levels) or RESET


class ItermTabs(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self.writer = Writer(tracker.loop)
        self._storage = tracker.storage("iterm")
        stored = self._storage.get([])
        self.painted = {Terminal(*where): (text, audience) for where, text, audience in stored}

    def on_board(self, board: list[Row]) -> None:
        waits = [row for row in board if row.waits and row.state in WAITING and not row.host]
        if not waits and not self.painted:
            return
        waits.sort(key=lambda row: row.state is State.DONE)  # a tab's first wait decides its colour
        wanted: dict[Terminal, tuple[str, list[int]]] = {}
        for terminal, text, audience in self._paints(waits):
            wanted.setdefault(terminal, (text, audience))
        before = dict(self.painted)
        for terminal, (_, audience) in before.items():
            # iTerm2 restores a pane's colour on attach, so the reset must wait for a -CC client.
            if not audience:
                wanted.setdefault(terminal, (RESET, []))
            elif terminal not in wanted and not terminal.is_open():
                del self.painted[terminal]
        for terminal, paint in wanted.items():
            self._paint(terminal, *paint)
        if self.painted != before:
            self._storage.set([[terminal, *paint] for terminal, paint in self.painted.items()])

    def is_busy(self) -> bool:
        return any(not audience for _, audience in self.painted.values())

    def close(self, *, uninstalling: bool) -> None:
        if uninstalling:
            for terminal in self.painted:
                self.writer.write(terminal, RESET)
            self._storage.set([])

    def _paint(self, terminal: Terminal, text: str, audience: list[int]) -> None:
        """A terminal that takes no output now is tried again with the next board."""
        if text == RESET and terminal not in self.painted:
            return
        if self.painted.get(terminal) == (text, audience):
            return
        written = self.writer.write(terminal, text)
        # A pane's reset is remembered too: the -CC client may have left just before it.
        if written and (text != RESET or audience):
            self.painted[terminal] = text, audience
        elif written or not terminal.is_open():
            self.painted.pop(terminal, None)
        else:
            self.painted[terminal] = _UNKNOWN, audience

    def _paints(self, waits: list[Row]) -> Iterator[Paint]:
        tracker, now = self.tracker, self.tracker.loop.time()
        for server in tracker.servers.values():
            yield from _in_tmux(server, [r for r in waits if r.socket == server.tmux.socket], now)
        for row in waits:
            agent = tracker.agents[row.id]
            if not row.pane and agent.terminal and program(agent.hints) == "iterm2":
                yield agent.terminal, sequence(row, tracker.settings, now), []


def _in_tmux(server: Server, waits: list[Row], now: float) -> Iterator[Paint]:
    snapshot = server.snapshot
    clients = [c for c in snapshot.clients if c.tty and client_program(c) == "iterm2"]
    for client in clients:
        if not client.control and (terminal := _terminal(server.key, client.pid, client.tty)):
            sessions_of = snapshot.sessions_of
            own = (r for r in waits if client.session_id in sessions_of.get(r.window_id or "", ()))
            yield terminal, sequence(next(own, None), server.settings, now), []
    if controls := [client for client in clients if client.control]:
        by_window = {row.window_id: sequence(row, server.settings, now) for row in reversed(waits)}
        for pane in snapshot.panes.values():
            sessions = snapshot.sessions_of[pane.window_id]
            audience = [client.pid for client in controls if client.session_id in sessions]
            if audience and (terminal := _terminal(server.key, pane.pid, pane.tty)):
                yield terminal, by_window.get(pane.window_id, RESET), audience


@lru_cache(maxsize=4096)
def _terminal(server: str, pid: int, tty: str) -> Terminal | None:
    """`server` only keeps the cache from mixing up two servers' pids."""
    return Terminal.of(pid, tty)
