"""The dashboard: the board above, the selected pane below, and what each key does."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from functools import partial

from rich.segment import Segment
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.strip import Strip
from textual.widget import Widget

from claude_status import client, protocol
from claude_status.cli.address import server_address
from claude_status.cli.views import frame, pages, words
from claude_status.cli.views.answering import TMUX_KEYS, Capture, Key
from claude_status.cli.views.looks import Looks
from claude_status.cli.views.preview import Preview
from claude_status.cli.views.remote_panes import AnyPane
from claude_status.cli.views.table import Table, is_narrow
from claude_status.cli.views.words import ACCENT, ALERT, BOLD, PLAIN, Line, fit
from claude_status.cli.views.worker import Worker
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.core.states import BLOCKED, State
from claude_status.core.text import MAX_TITLE, one_line
from claude_status.protocol import Board
from claude_status.tmux.gateway import Tmux

_VI_KEYS = {"j": "down", "k": "up", "g": "home", "G": "end", "q": "escape"}
_MARKS = {"ctrl+p": protocol.Park, "ctrl+r": protocol.MarkUnread}
_SETTLING = 0.6  # seconds after an answer, in which the same agent may ask again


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

    def __init__(
        self, board: Board, looks: Looks, tmux: Tmux | None, client_name: str | None
    ) -> None:
        super().__init__(ansi_color=True)
        self.board, self.tmux, self.client_name = board, tmux, client_name
        self.canvas, self.worker, self.looks = Canvas(), Worker(self), looks
        self.table = Table(board, self.looks)
        self.shown: list[Row] = []  # those that pass the filter
        self.selected: Row | None = None
        self.filter: str | None = None
        self.top = self.room = 0  # the first row on screen, and how many fit
        self.on_lines: dict[int, int] = {}  # the index of the row at each line of the screen
        self.preview = Preview()
        self.is_answering = False
        self.answered: Row | None = None  # as it was when it got what may be an answer
        self.pressed_at = 0.0
        self.page: pages.Page | None = None
        self.new_name: str | None = None  # while it is being typed
        self.notice = ""

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        self._select()
        self.set_interval(1, self._draw)

    def on_ready(self) -> None:
        for task in (self._follow, self.worker.run):
            threading.Thread(target=self._exit_on_error, args=[task], daemon=True).start()

    def on_resize(self) -> None:
        self.call_next(self._draw)

    # In other threads

    def _exit_on_error(self, task: Callable[[], None]) -> None:
        """Without either thread, the screen would look alive and be stale."""
        try:
            task()
        except Exception as error:
            self.call_later(self.exit, return_code=1, message=Text(f"claude-status: {error}"))

    def _follow(self) -> None:
        for board in client.watch():
            self.call_later(self._take_board, board)

    def _go(self, row: Row | None) -> None:
        """To an agent; with none, to the last one."""
        if self.tmux is None:
            raise UserError("Jumping works only inside tmux")
        server, pane = server_address(self.tmux), os.environ.get("TMUX_PANE", "")
        if row:
            client.ask(protocol.Jump(id=row.id, client=self.client_name, pane=pane, **server))
        else:
            answer = client.ask(protocol.Last(client=self.client_name, pane=pane, **server))
            if answer.get("message"):
                raise UserError(answer["message"])
        self.call_later(self.exit)

    # What the threads bring

    def _take_board(self, board: Board) -> None:
        before, earlier_ids = self.selected, {row.id for row in self.table.rows}
        self.board, self.table = board, Table(board, self.looks)
        gone = earlier_ids - {row.id for row in self.table.rows}
        if self.is_answering and _id(before) in gone:
            self.notice = "The agent has exited. Esc goes back."
        self._select()
        if self.selected != before:
            self._move_on_soon()

    def take_capture(self, pane: AnyPane, capture: Capture) -> None:
        is_selected = self.selected and capture.row.id == self.selected.id
        if is_selected and self.preview.take(pane, capture):
            self._draw()

    def take_failure(self, row: Row, why: str) -> None:
        if self.selected and row.id == self.selected.id and why != self.preview.trouble:
            self.preview = Preview(why)
            self._draw()

    def take_sent(self, shown: Capture, key: Key) -> None:
        may_answer = shown.is_dialog or (key.name == "Enter" and not shown.row.is_mid_turn)
        self.answered = shown.row if may_answer else None
        self._move_on_soon()

    def take_refusal(self, why: str) -> None:
        self.preview.pause(why)
        self.show_notice(f"Not sent: {why}")

    def show_notice(self, notice: str) -> None:
        self.notice = notice
        self._draw()

    def _take_page(self, page: pages.Page, selected: Row | None) -> None:
        if not self.is_answering and _id(selected) == _id(self.selected):
            self.page = page
            self._draw()

    # The selection

    def _select(self, index: int | None = None) -> None:
        """With no index, stay on the same agent."""
        before, self.shown = self.selected, self.table.matching(self.filter or "")
        # Never on to another agent in the middle of a word, or while the user cannot see it.
        is_held = self.is_answering or self.new_name is not None or self.page
        among = self.table.rows if is_held else self.shown
        same = next((row for row in among if row.id == _id(before)), None)
        if is_held or (same and index is None):
            self.selected = same or before
        else:
            self.selected = among[max(0, min(index or 0, len(among) - 1))] if among else None
        if _id(self.selected) != _id(before):
            self.preview = Preview()
        if self.selected != before:
            self.worker.wake()
        self._draw()

    def _index(self) -> int:
        return next((n for n, row in enumerate(self.shown) if row.id == _id(self.selected)), 0)

    def _select_next_waiting(self) -> bool:
        others = (n for n, row in enumerate(self.shown) if row.id != _id(self.selected))
        index = next((n for n in others if self.shown[n].waits), None)
        if index is not None:
            self.is_answering = False
            self._select(index)
        return index is not None

    def _move_on_soon(self) -> None:
        if self.answered:
            self.set_timer(_SETTLING, partial(self._move_on, self.selected, self.pressed_at))

    def _move_on(self, row: Row | None, pressed_at: float) -> None:
        """Once the answered agent works on. One that has stopped wants to be told what to do."""
        was = self.answered
        if not (was and row and self.is_answering and row == self.selected and row.id == was.id):
            return
        if pressed_at != self.pressed_at:
            self._move_on_soon()
        elif row.since != was.since and row.state not in (*BLOCKED, State.IDLE):
            self.answered = None
            if self._select_next_waiting() and self.selected:
                self.is_answering, self.notice = self.selected.state in BLOCKED, ""
                self.preview = Preview(is_unasked=True)
                self._draw()

    # Input

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        key, text = event.key, (event.character or "") if event.is_printable else ""
        self.notice, self.pressed_at = "", time.monotonic()
        if self.new_name is not None:
            self._edit_name(self.new_name, key, text)
        elif self.page:
            self._turn_page(self.page, _VI_KEYS.get(text, key))
        elif not self.is_answering:
            self._command(key, text)
        elif key == "escape":
            self.is_answering = False
        elif key in ("pageup", "pagedown") and self.preview.can_scroll:
            self.preview.scroll_pages(1 if key == "pageup" else -1)
        elif text or key in TMUX_KEYS:
            self._answer(Key(TMUX_KEYS.get(key, ""), text))
        self._select()

    def on_paste(self, event: events.Paste) -> None:
        self.pressed_at = time.monotonic()
        if self.new_name is not None:
            self._edit_name(self.new_name, "", one_line(event.text))
        elif self.is_answering and event.text:
            self._answer(Key(paste=event.text))
        elif not (self.is_answering or self.page):
            self.filter = (self.filter or "") + one_line(event.text)
        self._select()

    def _answer(self, key: Key) -> None:
        try:
            self.worker.send(*self.preview.admit(key), key)
        except UserError as error:
            self.notice = f"Not sent: {error}"

    def _edit_name(self, name: str, key: str, text: str) -> None:
        if key == "enter" and self.selected:
            self.worker.ask(protocol.Rename(id=self.selected.id, text=name))
        edits = {"backspace": name[:-1], "ctrl+u": "", "enter": None, "escape": None}
        self.new_name = (edits | {"ctrl+c": None}).get(key, (name + text)[:MAX_TITLE])

    def _turn_page(self, page: pages.Page, key: str) -> None:
        if not page.press(key):
            self.page = None
            if page.is_about_agent and key in ("enter", "right", "ctrl+x"):
                self._command(key, "")

    def _command(self, key: str, text: str) -> None:
        if self.filter is None and text in _VI_KEYS:
            key, text = _VI_KEYS[text], ""
        steps = {"down": 1, "up": -1, "pagedown": self.room, "pageup": -self.room}
        steps |= {"end": len(self.shown), "home": -len(self.shown)}
        if key in steps:
            self._select(self._index() + steps[key])
        elif text == "?" and not self.filter:
            self.page = pages.keys()
        elif text:
            self.filter = "" if self.filter is None and text == "/" else (self.filter or "") + text
        elif key == "backspace":
            self.filter = (self.filter or "")[:-1] or None
        elif key in ("escape", "ctrl+u") and self.filter is not None:
            self.filter = None
        elif key in ("escape", "ctrl+c"):
            self.exit()
        elif key == "tab":
            self.worker.do(partial(self._go, None))
        elif key == "ctrl+l":
            self._open(pages.log)
        elif self.selected:
            self._act_on(self.selected, key)

    def _act_on(self, row: Row, key: str) -> None:
        if key == "enter":
            self.worker.do(partial(self._go, row))
        elif key == "right":
            self.is_answering, self.answered, self.pressed_at = True, None, time.monotonic()
            self.worker.begin_answering()
        elif key == "ctrl+o":
            self._open(partial(pages.message, row))
        elif key == "ctrl+n":
            self.new_name = ""
        elif key == "ctrl+s":
            seconds = 0 if row.id in self.table.muted else None
            self.worker.ask(protocol.Mute(id=row.id, seconds=seconds))
        elif key == "ctrl+x":
            self.worker.ask(protocol.Dismiss(id=row.id))
            if row.waits and row.state not in BLOCKED:  # which the tracker refuses
                self._select_next_waiting()
        elif key in _MARKS:
            self.worker.ask(_MARKS[key](id=row.id))

    def _open(self, fetch: Callable[[], pages.Page]) -> None:
        selected = self.selected
        self.worker.do(lambda: self.call_later(self._take_page, fetch(), selected))

    def on_click(self, event: events.Click) -> None:
        index = self.on_lines.get(event.screen_y)
        if self.page or self.new_name is not None:
            self.page = self.new_name = None
        elif index is not None:
            if index == self._index() and not self.is_answering:
                self._command("enter", "")
            self.is_answering = False
            self._select(index)
        elif self._is_below_rows(event.screen_y) and not self.is_answering:
            self._command("right", "")
        self._select()

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._wheel(event.screen_y, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._wheel(event.screen_y, -1)

    def _wheel(self, y: int, step: int) -> None:
        if self.page:
            self.page.scroll(step)
        elif self.is_answering or self._is_below_rows(y):
            self.preview.scroll(-step)
        else:
            self._select(self._index() + step)
        self._draw()

    def _is_below_rows(self, y: int) -> bool:
        return y > max(self.on_lines, default=y)

    # Drawing

    def _draw(self) -> None:
        width, height = self.size
        footer = self._footer(width)
        room = max(0, height - 1 - len(footer))
        if self.page:
            title = [Segment(" " + fit(self.page.title, width - 1), BOLD)]
            body = self.page.draw(width, room)
        else:
            title = frame.title(self.table, len(self.shown), self.filter, width)
            body = self._body(width, room)
        blank: list[Line] = [[]] * room
        self.canvas.show([title, *(body + blank)[:room], *footer])

    def _body(self, width: int, height: int) -> list[Line]:
        row, notes = self.selected, [] if self.is_answering else frame.notes(self.board, width)
        if row is None:
            self.on_lines = {}
            return notes + frame.nothing(bool(self.table.rows), width, height - len(notes))
        rows = self._rows(row, width, height)
        lines = [*rows, *notes, self._rule(row, width)]
        # A dialog's own words are in the preview, and a line that came and went would shift that.
        if not self.is_answering and (is_narrow(width) or self.preview.trouble):
            for text in self.table.left_out(row, rows):
                lines += words.paragraph(text, width)
        if row.reason is Reason.DIED:
            return lines
        return lines + self.preview.draw(self.console, width, height - len(lines))

    def _rows(self, selected: Row, width: int, height: int) -> list[Line]:
        each, first_line = (2, 1) if is_narrow(width) else (1, 2)
        share = 1 if self.is_answering else max(1, height // 2 // each)
        index, self.room = self._index(), min(len(self.shown), share)
        self.top = max(0, index - self.room + 1, min(self.top, index, len(self.shown) - self.room))
        self.on_lines = {first_line + n: self.top + n // each for n in range(self.room * each)}
        visible = [selected] if self.is_answering else self.shown[self.top : self.top + self.room]
        return self.table.draw(visible, selected, width)

    def _rule(self, row: Row, width: int) -> Line:
        place = self.table.place(row)
        if self.is_answering:
            labels = [f"typing into {name}" for name in (f"{row.name} · {place}", row.name, place)]
        else:
            parts = (row.name, place, row.agent, words.state_word(row))
            labels = [" · ".join(parts[first:]) for first in range(3)]
        style = ACCENT if self.is_answering else self.looks.style(row)
        count = f"{self._index() + 1}/{len(self.shown)}"
        return frame.rule(labels, count, style, self.is_answering, width)

    def _footer(self, width: int) -> list[Line]:
        if self.notice:
            return words.paragraph(self.notice, width, ALERT)[:3]
        if self.new_name is not None:
            typed = frame.prompt("Name:", self.new_name, width)
            effect = "rename" if self.new_name else "use its own name"
            return [typed, frame.hints({"Enter": effect, "Esc": "cancel"}, width)]
        keys = frame.ANSWERING_HINTS if self.is_answering else frame.LIST_HINTS
        if self.page:
            keys = frame.MESSAGE_HINTS if self.page.is_about_agent else frame.PAGE_HINTS
        return [frame.hints(keys, width)]


def _id(row: Row | None) -> str:
    return row.id if row else ""
