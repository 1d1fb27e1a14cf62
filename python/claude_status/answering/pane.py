"""An agent's pane during one action: its screen, its keys, and whether we have typed."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

from claude_status import client, protocol
from claude_status.core import typed_json
from claude_status.core.asks import Receipt
from claude_status.core.errors import AgentExited, UserError
from claude_status.screen.sight import EXITED, Sight
from claude_status.system.processes import processes
from claude_status.tmux import keyboard
from claude_status.tmux.gateway import Tmux

DRAW_TIME = 5.0  # seconds that an agent may take to show what a key did
_FRESH_TIME = 3.0  # seconds after a look for which a key may rely on that look
_LOOK_TIME = 10.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.004, 0.05  # between two looks


def sight_of(id: str = "", pane: str = "", tmux: str = "", path: str = "") -> Sight:
    """Finds the agent by the id of its row, or else by its pane."""
    request = protocol.Look(id=id, pane=pane, tmux=tmux, path=path)
    return typed_json.load(Sight, client.ask(request, timeout=_LOOK_TIME))


class Pane:
    """Every method blocks, and a failure is a UserError."""

    def __init__(self, sight: Sight, expires: float) -> None:
        self.sight, self.controls, self.expires = sight, sight.controls, expires
        self._looked_at = time.time()
        self.tmux, self.id = Tmux(sight.row.socket or "", sight.server_pid), sight.row.pane or ""
        self.is_touched = False  # once input has gone out, a failure is no longer a refusal
        self._owner, self._enter_pause = sight.owner, 0.0
        self._old_receipts = max((note.serial for note in sight.receipts), default=0)

    @cached_property
    def keys(self) -> keyboard.Keyboard:
        return keyboard.Keyboard(self.tmux, self.id, self.sight.pid, self.sight.started)

    def look(self) -> Sight:
        try:
            self.sight = sight_of(self._owner)
        except UserError as error:
            process = processes.find_now(self.sight.pid)
            if process is None or process.started != self.sight.started:
                raise AgentExited(EXITED) from None
            if str(error) != EXITED:
                raise
            self.sight = self._successor()
        self._looked_at = time.time()
        return self.sight

    def _successor(self) -> Sight:
        """A launcher's row gives way to its child's row, once the child has run a hook."""
        with suppress(UserError):
            sight = sight_of(pane=self.id, tmux=self.tmux.variable)
            if any(process.pid == self.sight.pid for process in processes.lineage(sight.pid)):
                self._owner = sight.owner
                return sight
        raise AgentExited(EXITED)

    def wait_until(self, holds: Callable[[Sight], object], seconds: float = DRAW_TIME) -> bool:
        deadline, pause = time.monotonic() + seconds, _FIRST_PAUSE
        while not holds(self.look()):
            if time.monotonic() > deadline:
                return False
            time.sleep(pause)
            pause = min(pause * 1.5, _LONGEST_PAUSE)
        return True

    def receipts(self, kind: Receipt) -> list[str]:
        """The subjects of the receipts that have come since the action began."""
        notes = (note for note in self.sight.receipts if note.serial > self._old_receipts)
        return [note.subject for note in notes if note.receipt is kind]

    def check_time(self) -> None:
        """Our own process may have been stopped, or the machine asleep, since the last look."""
        if time.time() > min(self.expires, self._looked_at + _FRESH_TIME):
            raise UserError("the request has expired")

    def move(self, keys: str) -> None:
        """Keys that only move a pointer, or leave a mode."""
        self.check_time()
        self.keys.write(keyboard.bytes_of(keys))

    def press(self, keys: str) -> None:
        if keys == "Enter":
            time.sleep(self._enter_pause)
        self._send(self.keys.write, keyboard.bytes_of(keys))
        self._enter_pause = 0.0

    def press_and_see(self, keys: str, seconds: float = DRAW_TIME) -> bool:
        """Returns whether the screen has changed since the keys."""
        before = self.sight.capture
        self.press(keys)
        return self.wait_until(lambda now: now.capture != before, seconds)

    def paste(self, text: str, bracket: Callable[[str], str] = keyboard.bracketed) -> None:
        """tmux decides on the brackets, unless the agent is known to take bracketed pastes."""
        if self.controls.knows_pastes:
            self._send(self.keys.write, bracket(text))
        else:
            self._send(self.keys.paste, text)

    def _send(self, send: Callable[[str], None], data: str) -> None:
        self.check_time()
        self._enter_pause = self.controls.enter_pause
        try:
            send(data)
        except keyboard.PartlyTyped:
            self.is_touched = True
            raise
        self.is_touched = True
