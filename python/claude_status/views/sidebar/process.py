"""The process in the sidebar's pane. Out of view, the process holds no connection or timer."""

from __future__ import annotations

import os
import re
import select
import signal
import sys
import time
import tty
from contextlib import suppress

from rich.color import ColorSystem

from claude_status import client
from claude_status.client.address import server_address
from claude_status.core.errors import UserError
from claude_status.protocol import Board, Jump, WatchBoard
from claude_status.tmux import messages
from claude_status.tmux.gateway import Tmux
from claude_status.views.looks import Looks
from claude_status.views.sidebar import dock, hooks
from claude_status.views.sidebar.roster import Roster
from claude_status.views.words import PLAIN, Line

_MOUSE = re.compile(rb"\x1b\[<(\d+);\d+;(\d+)M")
_TAKE_SCREEN = "\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?1000h\x1b[?1006h"
_LEFT_BUTTON, _WHEEL = 0, {64: -1, 65: 1}
_AGE_PAUSE = 2.0


class Sidebar:
    def __init__(self, tmux: Tmux, pane: str) -> None:
        self.tmux, self.id = tmux, pane
        self.viewers: dict[str, str] = {}
        self.window = dock.window(tmux, pane)
        self.connection: client.Call[Board] | None = None
        self.board: Board = {"version": 1, "agents": []}
        self.looks, self.roster = Looks(tmux), Roster(tmux.socket)
        self.drawn: list[Line] = []

    def run(self) -> None:
        woken, waker = os.pipe()
        os.set_blocking(waker, False)
        signal.set_wakeup_fd(waker)
        for number in (signal.SIGWINCH, signal.SIGUSR1):
            signal.signal(number, lambda *_: None)
        for number in (signal.SIGHUP, signal.SIGTERM):
            signal.signal(number, lambda *_: sys.exit(0))
        tty.setraw(0)
        print(_TAKE_SCREEN, end="", flush=True)
        try:
            hooks.install(self.tmux, self.id, os.getpid())
            os.write(waker, b".")
            while self._handle_input(woken):
                pass
        finally:
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            with suppress(OSError):  # a late SIGHUP to the pane's group would end our tmux calls
                os.setpgid(0, 0)
            was_killed = hooks.remove(self.tmux, self.id)
            if self.id in dock.find(self.tmux):
                dock.close(self.tmux)
            elif was_killed:
                with suppress(UserError):
                    dock.mend_after_kill(self.tmux, self.id, self.window)

    def _handle_input(self, woken: int) -> bool:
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
            if signal.SIGUSR1 in os.read(woken, 4096):
                self.looks = Looks(self.tmux)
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
        width = dock.width_in(self.looks.settings)
        here = dock.tidy(self.tmux, self.id, width)
        # Best first: a window that a client has just gone to, ours if in view, any in view.
        moved = [shown for name, shown in self.viewers.items() if before.get(name) != shown]
        wanted = moved if before else []
        wanted += sorted(self.viewers.values(), key=lambda shown: shown != here.id)
        alone = here.panes == [self.id]
        if alone:
            recent = ["list-windows", "-aF", "#{window_last_flag} #{window_id}"]
            rows = sorted(self.tmux.run(recent).splitlines(), reverse=True)
            wanted = [id for id in wanted + [row.split()[1] for row in rows] if id != here.id]
            if not wanted:
                return False
        if wanted and wanted[0] != here.id:
            there = dock.window(self.tmux, wanted[0])
            has_room = not dock.why_no_room(there, width)
            if alone and not has_room:
                return False
            if has_room and (alone or not there.zoomed):
                dock.move(self.tmux, self.id, here, there, width)
                here = dock.tidy(self.tmux, self.id, width)
                if here.id != there.id:  # either window has just changed, so try again
                    self.viewers = before
                    signal.raise_signal(signal.SIGWINCH)
        self.window = here
        self._listen(here.id in self.viewers.values() and not here.zoomed)
        return True

    def _listen(self, wanted: bool) -> None:
        if self.connection and not wanted:
            self.connection.close()
            self.connection = None
        elif wanted and not self.connection:
            self.connection = client.Call(WatchBoard(), timeout=client.DEADLINE)
            self._read_board()

    def _read_board(self) -> None:
        assert self.connection
        boards = []
        with suppress(UserError):
            boards = self.connection.receive()
        if boards:
            self.board = boards[-1]
        else:  # the tracker is restarting
            self._listen(False)
            time.sleep(0.1)
            signal.raise_signal(signal.SIGWINCH)

    def _mouse(self, button: int, line: int) -> None:
        if button in _WHEEL:
            self.roster.top += _WHEEL[button]
        elif button == _LEFT_BUTTON and (row := self.roster.on_lines.get(line)):
            viewers = dock.viewers(self.tmux).items()
            name = next((name for name, shown in viewers if shown == self.window.id), None)
            try:
                client.ask(Jump(id=row.id, client=name, **server_address(self.tmux)))
            except UserError as error:
                messages.show(self.tmux, str(error), name or "")

    def _draw(self) -> None:
        width, height = os.get_terminal_size()
        lines = self.roster.draw(self.board, self.looks, self.window.id, width, height)
        changes = (
            f"\x1b[{y + 1}H\x1b[2K{_with_escapes(line)}"
            for y, line in enumerate(lines)
            if self.drawn[y : y + 1] != [line]
        )
        print("".join(changes), end="", flush=True)
        self.drawn = lines


def _with_escapes(line: Line) -> str:
    """tmux brings the colours down to what each terminal has."""
    full = ColorSystem.TRUECOLOR
    return "".join((style or PLAIN).render(text, color_system=full) for text, style, _ in line)
