"""The process in the sidebar's pane. While nobody sees it, it holds no connection and no timer."""

from __future__ import annotations

import json
import os
import re
import select
import signal
import socket
import sys
import time
import tty
from contextlib import suppress

from claude_status import client
from claude_status.client import Json
from claude_status.core.board import Row, age_text
from claude_status.core.states import WAITING
from claude_status.errors import UserError
from claude_status.tmux.gateway import Tmux
from claude_status.views import dock, panes
from claude_status.views.words import COLOURS, GLYPHS, fit, folder, unreachable

_MOUSE = re.compile(rb"\x1b\[<(\d+);\d+;(\d+)M")
_TAKE_SCREEN = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1000h\x1b[?1006h"
_HEAD = 2  # lines above the first agent
_AGE_PAUSE = 2.0


class Sidebar:
    def __init__(self, tmux: Tmux, pane: str) -> None:
        self.tmux, self.id, self.pane = tmux, pane, panes.pane(tmux, pane)
        self.viewers: dict[str, str] = {}
        self.window = ""
        self.connection: socket.socket | None = None
        self.received = b""
        self.board: Json = {"agents": []}
        self.on_lines: dict[int, Row] = {}
        self.drawn: list[str] = []
        self.top = 0

    def run(self) -> None:
        woken, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker)
        signal.signal(signal.SIGWINCH, lambda *_: None)
        for number in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, lambda *_: sys.exit(0))
        tty.setraw(0)
        print(_TAKE_SCREEN, end="", flush=True)
        try:
            dock.hook(self.tmux, self.id, os.getpid())
            os.write(waker, b".")
            while self._turn(woken):
                pass
        finally:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            dock.unhook(self.tmux, f"-WINCH {os.getpid()} ")
            dock.unhook(self.tmux, f",{self.id}{dock.MARK}")
            if self.id in dock.find(self.tmux):
                dock.close(self.tmux)

    def _turn(self, woken: int) -> bool:
        tracker = [self.connection.fileno()] if self.connection else []
        ready = select.select([0, woken, *tracker], [], [], _AGE_PAUSE if tracker else None)[0]
        if tracker and tracker[0] in ready:
            self._read_board()
        if 0 in ready:
            if not (typed := os.read(0, 4096)):
                return False
            for button, line in _MOUSE.findall(typed):
                self._mouse(int(button), int(line) - 1)
        if woken in ready:
            os.read(woken, 4096)
            self.drawn = []
            with suppress(UserError):  # a window closed under us, which wakes us again
                if not self._follow():
                    return False
        if self.connection:
            self._draw()
        return True

    def _follow(self) -> bool:
        """Go where the user has gone. Returns False if there is no window left to be in."""
        before, self.viewers = self.viewers, dock.viewers(self.tmux)
        here = dock.window(self.tmux, self.id)
        moved = [shown for name, shown in self.viewers.items() if before.get(name, "") != shown]
        seen = [here.id] if here.id in self.viewers.values() else []
        wanted = [*(moved if before else []), *seen, *self.viewers.values()]
        alone = here.panes == [self.id]
        if alone:
            recent = ["list-windows", "-aF", "#{window_last_flag} #{window_id}"]
            rows = sorted(self.tmux.run(recent).splitlines(), reverse=True)
            wanted = [id for id in wanted + [row.split()[1] for row in rows] if id != here.id]
            if not wanted:
                return False
        if wanted and wanted[0] != here.id:
            there = dock.window(self.tmux, wanted[0])
            if alone or (not there.zoomed and there.width >= dock.MIN_WINDOW):
                dock.move(self.tmux, self.id, here, there)
                here = dock.window(self.tmux, self.id)
        self.window = here.id
        self._listen(here.id in self.viewers.values() and not here.zoomed)
        return True

    def _listen(self, wanted: bool) -> None:
        if self.connection and not wanted:
            self.connection.close()
            self.connection, self.received = None, b""
        elif wanted and not self.connection:
            self.connection = client.connect()
            with suppress(ConnectionError):  # the next read finds out
                self.connection.sendall(client.encode("watch", {}))
            self._read_board()

    def _read_board(self) -> None:
        assert self.connection
        data = b""
        with suppress(OSError):
            data = self.connection.recv(1 << 20)
        *lines, self.received = (self.received + data).split(b"\n")
        if lines:
            self.board = {"agents": [], **json.loads(lines[-1])}
        if not data:  # the tracker is restarting
            self._listen(False)
            time.sleep(0.1)
            signal.raise_signal(signal.SIGWINCH)

    def _mouse(self, button: int, line: int) -> None:
        if button in (64, 65):
            self.top += 1 if button == 65 else -1
        elif button == 0 and line in self.on_lines:
            viewers = dock.viewers(self.tmux).items()
            name = next((name for name, shown in viewers if shown == self.window), None)
            here: Json = {"tmux": self.tmux.variable, "path": os.environ.get("PATH", "")}
            try:
                client.request("jump", id=self.on_lines[line].id, client=name, **here)
            except UserError as error:
                self.pane.cmd("display-message", str(error).replace("#", "").replace("%", ""))

    def _draw(self) -> None:
        width, height = os.get_terminal_size()
        agents = self.board["agents"]
        waiting = sum(row["state"] in WAITING and not row["parked"] for row in agents)
        title = f"{len(agents) or 'No'} agent{'' if len(agents) == 1 else 's'}"
        lines = [f"\x1b[1m {title}\x1b[0m" + (f" · {waiting} waiting" if waiting else ""), ""]
        foot = [f"\x1b[31m ✗ {fit(text, width - 3)}" for text in unreachable(self.board)[:3]]
        room = max(1, (height - _HEAD - len(foot) - 1) // 2)
        self.top = max(0, min(self.top, len(agents) - room))
        self.on_lines = {}
        for row in map(Row.from_json, agents[self.top : self.top + room]):
            self.on_lines[len(lines)] = self.on_lines[len(lines) + 1] = row
            lines += self._entry(row, width)
        if more := max(0, len(agents) - self.top - room):
            lines.append(f"\x1b[2m   {more} more")
        lines = (lines + [""] * height)[: height - len(foot)] + foot
        changes = (
            f"\x1b[{y + 1}H\x1b[0m\x1b[2K{line}"
            for y, line in enumerate(lines)
            if self.drawn[y : y + 1] != [line]
        )
        print("".join(changes), end="", flush=True)
        self.drawn = lines

    def _entry(self, row: Row, width: int) -> list[str]:
        tint = 30 + COLOURS[row.state] if row.state in COLOURS and not row.parked else 2
        weight = "0;1" if row.state in WAITING and not row.parked else "0"
        is_here = (row.window_id, row.socket, row.host) == (self.window, self.tmux.socket, None)
        bar = "\x1b[34m▎\x1b[0m" if is_here else " "
        name = fit(row.place if row.pane else folder(row) or row.agent, width - 8)
        age = age_text(time.time() - row.since)
        return [
            f"{bar}\x1b[{tint}m{GLYPHS[row.state]} \x1b[{weight}m{name}\x1b[0;2m{age:>4}",
            f"{bar}\x1b[2m  {fit(row.detail or f'{row.agent} {row.state}', width - 4)}",
        ]
