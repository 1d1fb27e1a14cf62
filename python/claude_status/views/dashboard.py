"""The dashboard: the board above, the selected pane below.

Whatever can block runs in one worker thread, in order, so keys arrive as they were typed.
"""

from __future__ import annotations

import os
import queue
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.strip import Strip
from textual.widget import Widget

from claude_status import client
from claude_status.client import Json
from claude_status.core.board import Row
from claude_status.core.states import BLOCKED, WAITING
from claude_status.errors import UserError
from claude_status.tmux.gateway import Tmux
from claude_status.views import answering
from claude_status.views.answering import Panes, Sight
from claude_status.views.table import BOLD, DIM, PLAIN, Line, Table, colour
from claude_status.views.words import fit, unreachable

MAX_PASTE = 8000  # bytes; one tmux call holds little more
_PREVIEW_PAUSE = 0.25
_READING_TIME = 0.4  # a key this soon after a new dialog was meant for what came before
_ALERT, _ACCENT = Style(color="color(1)", bold=True), Style(color="color(4)", bold=True)
_VI_KEYS = {"j": "down", "k": "up", "g": "home", "G": "end", "q": "escape"}
_HINTS = (
    *(("Enter", "jump"), ("→", "answer"), ("Tab", "last"), ("^P", "park")),
    *(("^R", "unread"), ("/", "filter"), ("?", "help")),
)
_HELP = (
    ("↑ ↓  j k", "select; also g, G, Home, End, PgUp, PgDn, the wheel and a click"),
    ("Enter", "jump to the agent; also a click on the selected row"),
    ("Tab", "go to the last agent"),
    ("→", "answer: keys go to the previewed pane; also a click on it"),
    ("", "there, Esc comes back and Ctrl-] sends an Esc"),
    ("Ctrl-P", "park: out of the queue until it changes"),
    ("Ctrl-R", "mark unread, or bring a parked agent back"),
    ("any text", "filter; begin with / if it starts with j, k, g or q"),
    ("Esc  q", "clear the filter, or close"),
)


class Canvas(Widget):
    """Repaints only the lines that differ."""

    ALLOW_SELECT = False
    lines: tuple[Line, ...] = ()

    def show(self, lines: list[Line]) -> None:
        before, self.lines = self.lines, tuple(lines)
        for y, line in enumerate(lines):
            if y >= len(before) or line != before[y]:
                self.refresh(self.size.region._replace(y=y, height=1))

    def render_line(self, y: int) -> Strip:
        line = self.lines[y] if y < len(self.lines) else []
        return Strip(line).adjust_cell_length(self.size.width, PLAIN)


class Dashboard(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen, Canvas { background: ansi_default; color: ansi_default; height: 100%; }"

    def __init__(self, board: Json, tmux: Tmux | None, client_name: str | None) -> None:
        super().__init__(ansi_color=True)
        self.board, self.tmux, self.client_name = board, tmux, client_name
        self.canvas, self.table, self.panes = Canvas(), Table(), Panes(tmux)
        self.rows: list[Row] = []
        self.shown: list[Row] = []  # those that pass the filter
        self.selected: Row | None = None
        self.filter: str | None = None
        self.top = self.room = 0  # the first row on screen, and how many fit
        self.sight: Sight | None = None
        self.preview: list[Line] = []
        self.dialog_drawn_at = self.key_sent_at = 0.0
        self.is_answering = self.is_helping = False
        self.notice = ""
        self.refusals = 0
        self.jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        self._take_board(self.board)
        self.set_interval(1, self._draw)

    def on_ready(self) -> None:
        for task in (self._follow, self._work):
            threading.Thread(target=self._guard, args=[task], daemon=True).start()

    def on_resize(self) -> None:
        self.call_next(self._draw)

    # Threads

    def _guard(self, task: Callable[[], None]) -> None:
        """Without either thread, the screen would look alive and be stale."""
        try:
            task()
        except Exception as error:
            self.call_later(self.exit, return_code=1, message=Text(f"claude-status: {error}"))

    def _follow(self) -> None:
        for board in client.watch():
            self.call_later(self._take_board, board)

    def _work(self) -> None:
        while True:
            try:
                with suppress(queue.Empty):
                    self.jobs.get(timeout=0.05 if self.is_answering else _PREVIEW_PAUSE)()
            except (UserError, OSError) as error:
                self.call_later(self._tell, str(error))
            if (row := self.selected) and self.jobs.empty():
                try:
                    sight = self.panes.look(row)
                except (UserError, OSError) as error:
                    sight = Sight(row, f"\n\x1b[2m No preview: {fit(error, 200).rstrip()}.", 0.0)
                self.call_later(self._take_sight, sight)

    def _send(self, drawn: Sight, refusals: int, key: str | None, text: str) -> None:
        if refusals == self.refusals:  # keys typed ahead of a refusal go with it
            try:
                self.panes.send(drawn, key, text)
            except UserError as error:
                self.refusals += 1
                raise UserError(f"Not sent: {error}") from None

    def _go(self, op: str, **arguments: Any) -> None:
        if self.tmux is None:
            raise UserError("Jumping works only inside tmux")
        here: Json = {"tmux": self.tmux.variable, "pane": os.environ.get("TMUX_PANE", "")}
        path = os.environ.get("PATH", "")
        answer = client.request(op, client=self.client_name, path=path, **here, **arguments)
        if answer.get("message"):
            raise UserError(answer["message"])
        self.call_later(self.exit)

    # State

    def _take_board(self, board: Json) -> None:
        self.board, self.rows = board, [Row.from_json(row) for row in board["agents"]]
        before = self.selected
        if self.is_answering and before and all(row.id != before.id for row in self.rows):
            self.notice = "The agent has exited. Esc goes back."
        self._select()

    def _select(self, index: int | None = None) -> None:
        """With no index, stay on the same agent."""
        before, query = self.selected, self.filter
        self.shown = [row for row in self.rows if not query or self.table.matches(row, query)]
        among = self.rows if self.is_answering else self.shown
        same = next((row for row in among if before and row.id == before.id), None)
        if self.is_answering:  # never on to another agent, in the middle of a word
            self.selected = same or before
        elif same and index is None:
            self.selected = same
        else:
            self.selected = among[max(0, min(index or 0, len(among) - 1))] if among else None
        if self.selected != before:
            if not (before and self.selected and before.id == self.selected.id):
                self.sight, self.preview = None, []
            self.jobs.put(lambda: None)
        self._draw()

    def _take_sight(self, sight: Sight) -> None:
        if not self.selected or sight.row.id != self.selected.id:
            return
        before, self.sight = self.sight, sight
        if before and sight.row.state in BLOCKED:
            is_echo = time.monotonic() - self.key_sent_at < 1
            same = is_echo or answering.is_same_dialog(before.screen, sight.screen)
            if not (same and answering.is_same_wait(before.row, sight.row)):
                self.dialog_drawn_at = time.monotonic()
        if not before or before.screen != sight.screen:
            lines = list(Text.from_ansi(sight.screen).split("\n"))
            while lines and not lines[-1].plain.strip():
                lines.pop()
            self.preview = [
                [Segment(part.text, part.style or PLAIN) for part in line.render(self.console)]
                for line in lines
            ]
            self._draw()

    def _tell(self, notice: str) -> None:
        self.notice = notice
        self._draw()

    # Input

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        text = (event.character or "") if event.is_printable else ""
        self.notice = ""
        if self.is_helping:
            self.is_helping = False
        elif not self.is_answering:
            self._command(event.key, text)
        elif event.key == "escape":
            self.is_answering = False
        elif text or answering.tmux_key(event.key):
            self._answer(answering.tmux_key(event.key), text)
        self._select()

    def on_paste(self, event: events.Paste) -> None:
        if not self.is_answering:
            self.filter = (self.filter or "") + fit(event.text, 200).rstrip()
        elif len(event.text.encode()) > MAX_PASTE:
            self.notice = f"Not sent: a paste is limited to {MAX_PASTE} bytes"
        elif event.text:
            self._answer(None, event.text)
        self._select()

    def _answer(self, key: str | None, text: str) -> None:
        if self.sight is None:
            self.notice = "Not sent: the pane is not on show yet"
        elif time.monotonic() - self.dialog_drawn_at < _READING_TIME:
            self.notice = f"Not sent: {answering.CHANGED}"
        else:
            self.key_sent_at = 0.0 if key in ("Enter", "Escape") else time.monotonic()
            self.jobs.put(partial(self._send, self.sight, self.refusals, key, text))

    def _command(self, key: str, text: str) -> None:
        if self.filter is None and text in _VI_KEYS:
            key, text = _VI_KEYS[text], ""
        row, all_rows = self.selected, len(self.shown)
        steps = {"down": 1, "up": -1, "pagedown": self.room, "pageup": -self.room}
        steps |= {"end": all_rows, "home": -all_rows}
        if key in steps:
            self._select(self._index() + steps[key])
        elif text == "?" and not self.filter:
            self.is_helping = True
        elif text:
            self.filter = "" if self.filter is None and text == "/" else (self.filter or "") + text
        elif key == "backspace":
            self.filter = (self.filter or "")[:-1] or None
        elif key in ("escape", "ctrl+u") and self.filter is not None:
            self.filter = None
        elif key in ("escape", "ctrl+c"):
            self.exit()
        elif key == "tab":
            self.jobs.put(partial(self._go, "last"))
        elif row and key == "enter":
            self.jobs.put(partial(self._go, "jump", id=row.id))
        elif row and key == "right":
            self.is_answering = True
        elif row and key in ("ctrl+p", "ctrl+r"):
            op = "park" if key == "ctrl+p" else "unread"
            self.jobs.put(partial(client.request, op, id=row.id))

    def on_click(self, event: events.Click) -> None:
        index = self.top + event.screen_y - 2
        if self.is_helping:
            self.is_helping = False
        elif self.top <= index < min(self.top + self.room, len(self.shown)):
            if self.shown[index] == self.selected and not self.is_answering:
                self._command("enter", "")
            self.is_answering = False
            self._select(index)
        elif index >= self.top + self.room:
            self._command("right", "")
        self._draw()

    def on_mouse_scroll_down(self) -> None:
        self._select(self._index() + 1)

    def on_mouse_scroll_up(self) -> None:
        self._select(self._index() - 1)

    def _index(self) -> int:
        return self.shown.index(self.selected) if self.selected in self.shown else 0

    # Drawing

    def _draw(self) -> None:
        width, height = self.size
        body = self._help() if self.is_helping else self._body(width, height - 2)
        blank: list[Line] = [[]] * height
        self.canvas.show([self._title(), *(body + blank)[: height - 2], self._footer()])

    def _title(self) -> Line:
        waiting = sum(row.state in WAITING and not row.parked for row in self.rows)
        count = f"{len(self.shown)} of {len(self.rows)}" if self.filter else len(self.rows)
        line = [Segment(f" {count} agent{'' if count == 1 else 's'}", BOLD)]
        if waiting:
            line.append(Segment(f" · {waiting} waiting for you", PLAIN))
        if self.filter is not None:
            line.append(Segment(f"   / {self.filter}▏", _ACCENT))
        return line

    def _body(self, width: int, height: int) -> list[Line]:
        down = [[Segment(" ✗ " + fit(text, width), _ALERT)] for text in unreachable(self.board)[:3]]
        row = self.selected
        if row is None:
            self.room = 0
            words = ("No agents yet", "Start one, or run `claude-status setup` to connect them.")
            first, second = ("No agent matches", "Esc clears the filter.") if self.rows else words
            message = [[Segment(first.center(width), BOLD)], [Segment(second.center(width), DIM)]]
            return down + [[] for _ in range(height // 2 - 2)] + message
        self.room = min(len(self.shown), 1 if self.is_answering else max(1, height * 2 // 5))
        index = self._index()
        self.top = max(0, index - self.room + 1, min(self.top, index, len(self.shown) - self.room))
        visible = [row] if self.is_answering else self.shown[self.top : self.top + self.room]
        lines = self.table.lines(visible, row.id, width) + down
        label = f"{'typing into ' if self.is_answering else ''}{row.place} · "
        label = fit(label + (row.detail or row.reason or row.state), width - 16).rstrip()
        count = f" {index + 1}/{len(self.shown)} "
        rule, style = ("━", _ACCENT) if self.is_answering else ("─", DIM)
        lines.append(
            [
                Segment(rule + " ", style),
                Segment(label, _ACCENT if self.is_answering else colour(row)),
                Segment(" " + rule * (width - 4 - cell_len(label + count)) + count + rule, style),
            ]
        )
        return lines + self.preview[-max(1, height - len(lines)) :]

    def _help(self) -> list[Line]:
        return [[], *([Segment(f"  {key:<11}", _ACCENT), Segment(t, PLAIN)] for key, t in _HELP)]

    def _footer(self) -> Line:
        if self.notice:
            return [Segment(" " + fit(self.notice, 300), _ALERT)]
        hints = (("Esc", "back to the list"), ("^]", "send Esc")) if self.is_answering else _HINTS
        return [
            part
            for key, meaning in ((("Any key", "back"),) if self.is_helping else hints)
            for part in (Segment(f" {key} ", _ACCENT), Segment(f"{meaning} ", DIM))
        ]
