"""Reads an agent's pane, and types into it only if it still asks what the user saw."""

from __future__ import annotations

import re
import time
from typing import TYPE_CHECKING, NamedTuple

from claude_status import client
from claude_status.core.board import Row
from claude_status.core.states import BLOCKED
from claude_status.errors import UserError
from claude_status.tmux.gateway import Tmux

if TYPE_CHECKING:
    import libtmux

CHANGED = "its dialog has changed; read it first"
_ECHO = 1.0  # seconds that an agent may take to draw a key
_COLOUR = re.compile(r"\x1b\[[\d;:]*m")
_NOT_COLOUR = re.compile(r"\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)?|\x1b(?!\[[\d;:]*m)|[\0-\t\v-\x1a]")
_MOVING = re.compile(  # within one dialog
    r"[^\w!-~]|(?<!\S)>(?!\S)"  # pointers, spinners and borders
    r"|[\[(].?[\])]|\b\d+(?:\.\d)?[hms]\b"  # tick boxes and running clocks
    r"|(?i:\b(?:tab|esc|enter|space|ctrl\+\w) to \w+)"  # hints, which follow the pointer
)
_KEYS = {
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


class Sight(NamedTuple):
    """An agent and its screen at one moment."""

    row: Row
    screen: str
    at: float


def tmux_key(textual_key: str) -> str | None:
    return _KEYS.get(textual_key)


def is_same_wait(drawn: Row, fresh: Row) -> bool:
    """Outside a dialog, a turn may start or end under the user's typing."""
    waits = {(row.state, row.since, row.detail) for row in (drawn, fresh)}
    return len(waits) == 1 or not BLOCKED & {drawn.state, fresh.state}


def is_same_dialog(drawn: str, fresh: str, typed: str | None = None) -> bool:
    """`typed` is the user's text, if keys of theirs may not have been drawn yet."""
    before, after = (_MOVING.sub(" ", _COLOUR.sub("", text)).split() for text in (drawn, fresh))
    if before == after or typed is None:
        return before == after
    lost = set(before) - set(after)

    def is_theirs(word: str) -> bool:
        extended = any(word.startswith(old) and word[len(old) :] in typed for old in lost)
        erased = "\b" in typed and any(old.startswith(word) for old in lost)
        return word in typed or extended or erased

    return all(map(is_theirs, set(after) - set(before))) and (bool(typed) or not lost)


class Panes:
    """Every method blocks."""

    def __init__(self, here: Tmux | None) -> None:
        self._servers = {here.socket: here} if here else {}
        self._keys: list[tuple[float, str, str]] = []  # when, to which agent, and its text

    def look(self, row: Row) -> Sight:
        at = time.monotonic()
        lines = self._pane(row).cmd("capture-pane", "-p", "-e").stdout
        return Sight(row, _NOT_COLOUR.sub("", "\n".join(lines)), at)

    def send(self, drawn: Sight, key: str | None, text: str) -> None:
        """Press `key`, or else type `text`. A refusal is a UserError."""
        pane = self._pane(drawn.row)
        board = client.request("list", cached=True)["agents"]
        row = next((Row.from_json(row) for row in board if row["id"] == drawn.row.id), None)
        if row is None or row.pane != drawn.row.pane or not _is_running(row):
            raise UserError("the agent has exited")
        if row.reason == "suspended":
            raise UserError("the agent is suspended")
        if not is_same_wait(drawn.row, row):
            raise UserError(CHANGED)
        modes = pane.cmd("display-message", "-p", "#{pane_synchronized}#{pane_in_mode}").stdout
        if modes != ["00"]:  # tmux would hand the keys to other panes, or to copy mode
            raise UserError("its pane is synchronized or in copy mode")
        self._keys = [sent for sent in self._keys if sent[0] > drawn.at - _ECHO]
        own = [sent for _, id, sent in self._keys if id == row.id]
        typed = "".join(own) if own else None
        if row.state in BLOCKED and not is_same_dialog(drawn.screen, self.look(row).screen, typed):
            raise UserError(CHANGED)
        if key or len(text) == 1:
            pane.cmd("send-keys", *([key] if key else ["-l", "--", text]))
        else:  # as a paste, so that a line break does not submit it
            buffer = f"claude-status-{time.monotonic_ns()}"
            pane.server.cmd("set-buffer", "-b", buffer, "--", text)
            pane.cmd("paste-buffer", "-dp", "-b", buffer)
        if key in ("Enter", "Escape"):  # what follows these is another dialog, not an echo
            self._keys.clear()
        else:
            self._keys.append((time.monotonic(), row.id, "\b" if key == "BSpace" else text))

    def _pane(self, row: Row) -> libtmux.Pane:
        from claude_status.views import panes  # libtmux loads after the first frame

        if row.host or not row.pane or not row.socket:
            raise UserError(f"it runs on {row.host}" if row.host else "it runs outside tmux")
        if row.socket not in self._servers:
            for server in client.request("ping")["servers"]:
                self._servers.setdefault(server["socket"], Tmux(server["socket"], server["pid"]))
        if row.socket not in self._servers:
            raise UserError("its tmux server has gone")
        return panes.pane(self._servers[row.socket], row.pane)


def _is_running(row: Row) -> bool:
    """The tracker looks only once a second, and by then the keys would be in a shell."""
    from claude_status.tracker import processes

    return not row.pid or processes.find(row.pid) is not None
