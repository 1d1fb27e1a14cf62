"""Watches an agent's pane, and lets a key through only to the dialog that the user was shown.

Each capture has an edition, which goes up when a dialog opens, closes or changes. A key carries the
edition that was on show when it was pressed. After a key that may have answered, no other goes
until the screen has shown what it did.

This runs on the agent's own machine, which may have no libraries.
"""

from __future__ import annotations

import re
import time
from typing import NamedTuple

from claude_status import client
from claude_status.cli.restore.shells import shell_name
from claude_status.cli.views import answered, dialogs
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.states import BLOCKED, State
from claude_status.protocol import FindKeyReader, KeyReader
from claude_status.tmux import keyboard
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.keyboard import Keyboard

CHANGED = "its dialog has changed; read it first"
STOPS = ("Escape", "C-c")  # these approve nothing
ARROWS = ("Up", "Down", "Left", "Right")
_ECHO_TIME = 1.0  # seconds that a key waits for the agent to draw the one before it
_MOVE_TIME = 0.3  # the same after an arrow, which may well move nothing
TMUX_KEYS = {  # by Textual's names
    **{name.lower(): name for name in ("Enter", "Tab", "Up", "Down", "Left", "Right", "Home")},
    "end": "End",
    "backspace": "BSpace",
    "delete": "DC",
    "shift+tab": "BTab",
    "pageup": "PPage",
    "pagedown": "NPage",
    "ctrl+right_square_bracket": "Escape",
    **{f"ctrl+{letter}": f"C-{letter}" for letter in "abcdefgjklnoprstuvwxy"},
}


class Key(NamedTuple):
    """One of these is set."""

    name: str = ""  # tmux's
    character: str = ""
    paste: str = ""


class Capture(NamedTuple):
    """An agent and its screen at one moment."""

    row: Row
    screen: str
    edition: int = 0

    @property
    def is_dialog(self) -> bool:
        return self.row.state in BLOCKED or dialogs.has_menu(self.screen)

    @property
    def wait(self) -> tuple[State, float, str]:
        """What the board says that it waits for."""
        return self.row.state, self.row.since, self.row.detail

    @property
    def first_line(self) -> int:
        """Of its dialog, if we can tell."""
        asked = self.row.detail if self.row.state is State.QUESTION else ""
        return dialogs.first_line(self.screen, asked)

    @property
    def gist(self) -> str:
        """The same for as long as one dialog is up. Outside a dialog, the screen plays no part."""
        words = dialogs.words(self.screen) if self.is_dialog else []
        return answered.digest(self.row.id, *self.wait, words)


class AgentPane:
    """One agent's pane. Every method blocks, and a refusal is a UserError."""

    def __init__(self, id: str) -> None:
        self.id = id
        reader = client.ask(FindKeyReader(id=id))
        row = Row.from_json(reader["row"])
        if not (row.socket and row.pane):
            raise UserError("its tmux server has lost its socket")
        self._tmux, self._pane_id = Tmux(row.socket, reader["server_pid"]), row.pane
        self.message = self.request = ""
        self.last_answer = answered.latest(id)  # that this caller knows of
        self._own_answer: answered.Answer | None = None
        self._last: Capture | None = None
        self._keyboard: Keyboard | None = None
        self._pending_key: Key | None = None  # it may have answered, and the screen has yet to say
        self._moved_at = 0.0  # when an arrow was sent, until the screen changes
        self._answered_at = 0.0
        self._in_field = False  # the dialog takes characters as text, and not as answers
        self._typed, self._erased = "", 0  # in that field

    def begin(self) -> None:
        """The user starts to answer, having seen what came of any earlier keys."""
        if self._pending_key:
            time.sleep(max(0, self._answered_at + _ECHO_TIME - time.monotonic()))
        self._keyboard = self._pending_key = None
        self._answered_at = 0.0
        self._leave_field()

    def capture(self, row: Row) -> Capture:
        if row.pane != self._pane_id:
            raise UserError("it has left its pane")
        known, self.last_answer = self.last_answer, answered.latest(self.id)
        screen = self._tmux.run(["capture-pane", "-p", "-e", "-t", self._pane_id]).rstrip("\n")
        last = self._last
        capture = Capture(row, dialogs.harmless(screen), last.edition if last else 0)
        if last and (known != self.last_answer or self._has_changed(last, capture)):
            capture = capture._replace(edition=last.edition + 1)
            self._pending_key = None
            self._leave_field()
        if last and last.screen != capture.screen:
            self._moved_at = 0.0
        self._last = capture
        return capture

    def send(self, edition: int, key: Key) -> None:
        with answered.turn():
            self.send_in_turn(edition, key)

    def send_in_turn(self, edition: int, key: Key) -> None:
        """For a caller that holds `answered.turn()`."""
        reader, capture = self.capture_now()
        self._keyboard = keys = self._keyboard or self._keyboard_for(reader)
        deadline = time.monotonic() + _ECHO_TIME
        while time.monotonic() < (deadline if self._pending_key else self._moved_at + _MOVE_TIME):
            time.sleep(0.01)
            capture = self.capture_now()[1]
        if capture.edition != edition:
            raise UserError(CHANGED)
        if key.name not in STOPS:
            self._check_that_it_may_follow(capture, key)
        if key.name:
            keys.press(key.name)
        elif key.character:
            keys.type(key.character)
        else:
            keys.paste(key.paste)
        self._remember(capture, key)

    def capture_now(self) -> tuple[KeyReader, Capture]:
        reader = client.ask(FindKeyReader(id=self.id))
        self.message, self.request = reader.get("message", ""), reader.get("request", "")
        return reader, self.capture(Row.from_json(reader["row"]))

    def right_of_cursor(self, capture: Capture) -> str:
        """Empty if the cursor is hidden."""
        left, line = self._cursor_line(capture)
        return line.removeprefix(left) if self._format("#{cursor_flag}") == "1" else ""

    def note_answer(self, gist: str) -> None:
        """Others must now look again. With a capture's gist, they also wait for it to change."""
        self.last_answer = self._own_answer = answered.note(self.id, gist)

    def _keyboard_for(self, reader: KeyReader) -> Keyboard:
        if reader["headless"]:
            raise UserError("it runs without an interface, and reads no keys")
        if reader["relayed"]:
            raise UserError("we see only its screen, and cannot tell what would get the keys")
        if reader["pid"]:
            return Keyboard(self._tmux, self._pane_id, reader["pid"], reader["started"])
        # A script set this state, for whichever program has the pane.
        process = keyboard.foreground(int(self._format("#{pane_pid}")))
        if process is None or shell_name(process.pid):
            raise UserError("only a shell runs in its pane")
        return Keyboard(self._tmux, self._pane_id, process.pid, process.started)

    def _check_that_it_may_follow(self, capture: Capture, key: Key) -> None:
        if self._pending_key:
            raise UserError("your last key has shown no effect; press Esc and → to go on")
        if self.last_answer != self._own_answer and self.last_answer.awaits_effect(capture.gist):
            raise UserError("it has just been answered")
        if self._answered_at and not capture.is_dialog and capture.row.state is State.RUNNING:
            # The next dialog can open at any moment.
            raise UserError("you have answered; press Esc and → to type while it works")
        if (
            key.paste
            and capture.is_dialog
            and (not self._in_field or re.search("[\r\n]", key.paste))
        ):
            # A program that does not know pastes takes each character as a key.
            raise UserError("a dialog takes a paste only as one line, once you have begun to type")

    def _remember(self, capture: Capture, key: Key) -> None:
        if not capture.is_dialog:
            self._answered_at = 0.0
        elif self._in_field and key.name in ("", "BSpace", "Left", "Right"):
            self._typed += key.character + key.paste
            self._erased += key.name == "BSpace"
            self._moved_at = time.monotonic() if key.name else 0.0  # these can leave the field
        elif key.name in ARROWS or (
            key.character == " " and dialogs.has_tick_boxes(capture.screen)
        ):
            self._moved_at = time.monotonic()
            self._leave_field()
            self.note_answer("")
        else:
            self._pending_key, self._answered_at = key, time.monotonic()
            self.note_answer(capture.gist)

    def _has_changed(self, last: Capture, capture: Capture) -> bool:
        """Outside a dialog, a turn may start, stream or end under the user's typing."""
        if not (last.is_dialog or capture.is_dialog):
            return False
        if last.wait != capture.wait:
            return True
        if dialogs.is_same(last.screen, capture.screen):
            return False
        if self._pending_key and self._pending_key.character:
            if not self._starts_typing(last, capture, self._pending_key.character):
                return True
            self._pending_key, self._in_field = None, True
            return False
        if self._in_field and (self._typed or self._erased):
            return not dialogs.is_echo(last.screen, capture.screen, self._typed, self._erased)
        return True

    def _starts_typing(self, last: Capture, capture: Capture, character: str) -> bool:
        left_of_cursor = self._cursor_line(capture)[0]
        return dialogs.starts_typing(last.screen, capture.screen, character, left_of_cursor)

    def _cursor_line(self, capture: Capture) -> tuple[str, str]:
        """The part that is left of the cursor, and all of it."""
        x, y = map(int, self._format("#{cursor_x} #{cursor_y}").split())
        line = "".join(dialogs.plain_lines(capture.screen)[y : y + 1])
        return dialogs.first_cells(line, x), line

    def _leave_field(self) -> None:
        self._in_field, self._typed, self._erased = False, "", 0

    def _format(self, template: str) -> str:
        value = self._tmux.run(["display-message", "-p", "-t", self._pane_id, template]).strip()
        if not value:
            raise UserError("its pane has closed")
        return value
