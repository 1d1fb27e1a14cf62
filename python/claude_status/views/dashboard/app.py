"""The dashboard: the board above, the selected agent below, and what each key does."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable
from functools import partial

from rich.text import Text
from textual import events, on
from textual.app import App, ComposeResult

from claude_status import client, protocol
from claude_status.answering.shown import Outcome, Result, Shown, Verb
from claude_status.client.address import server_address
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.states import BLOCKED, State
from claude_status.core.text import MAX_TITLE, one_line
from claude_status.protocol import Board
from claude_status.tmux.gateway import Tmux
from claude_status.views.dashboard import frame, opening, pages
from claude_status.views.dashboard.answer_panel import AnswerPanel
from claude_status.views.dashboard.body import Body
from claude_status.views.dashboard.canvas import Canvas
from claude_status.views.dashboard.follow_ups import FollowUps
from claude_status.views.dashboard.notice import Notice
from claude_status.views.dashboard.pager import Page
from claude_status.views.dashboard.setup_offer import SetupOffer
from claude_status.views.dashboard.table import Table
from claude_status.views.dashboard.worker import Worker
from claude_status.views.looks import Looks
from claude_status.views.words import Line

_VI_KEYS = {"j": "down", "k": "up", "g": "home", "G": "end", "q": "escape"}
_MARKS = {"ctrl+p": protocol.Park, "ctrl+r": protocol.MarkUnread}
_SETTLING = 0.6  # seconds after an answer, in which the same agent may ask again
_ANSWERS = (Verb.CHOOSE, Verb.FILL, Verb.PRESS, Verb.PROMPT, Verb.SEND_BOX)


class Dashboard(App[None], inherit_bindings=False):
    ALLOW_SELECT = ENABLE_COMMAND_PALETTE = False
    CSS = "* { background: ansi_default; color: ansi_default; overflow: hidden; }"

    def __init__(
        self,
        board: Board,
        looks: Looks,
        tmux: Tmux | None,
        client_name: str | None,
        needs_setup: Callable[[], bool],
    ) -> None:
        super().__init__(ansi_color=True)
        self.table, self.tmux, self.client_name = Table(board, looks), tmux, client_name
        self.canvas, self.worker = Canvas(), Worker(self)
        self.listed: list[Row] = []  # the rows that pass the filter
        self.selected: Row | None = None
        self.filter: str | None = None
        self.body, self.notice = Body(self), Notice()
        self.setup = SetupOffer(needs_setup, self.worker)
        self.panel, self.follow_ups = AnswerPanel(self.console), FollowUps(self.worker)
        self.is_answering = self.is_leaving = False
        self.answered: Row | None = None  # the row as it was when its agent got an answer
        self.pressed_at = 0.0
        self.page: Page | None = None
        self.new_name: str | None = None  # while the user types a name

    def compose(self) -> ComposeResult:
        yield self.canvas

    def on_mount(self) -> None:
        self._select()
        self.set_interval(1, self.draw)

    def on_ready(self) -> None:
        for task in (self._follow, self.worker.run):
            threading.Thread(target=self._exit_on_error, args=[task], daemon=True).start()

    def on_resize(self) -> None:
        self.call_next(self.draw)

    # In other threads

    def _exit_on_error(self, task: Callable[[], None]) -> None:
        """If a thread died unnoticed, the screen would look live but be stale."""
        try:
            task()
        except Exception as error:
            self.call_later(self.exit, return_code=1, message=Text(f"claude-status: {error}"))

    def _follow(self) -> None:
        for board in client.watch():
            self.call_later(self.take_board, board)

    # What the threads bring

    def take_board(self, board: Board) -> None:
        before, earlier_ids = self.selected, {row.id for row in self.table.rows}
        self.table = Table(board, self.table.looks)
        gone = earlier_ids - {row.id for row in self.table.rows}
        if self.is_answering and _id(before) in gone:
            self.show_notice("The agent has exited. Esc goes back.")
        self._select(is_automatic=True)
        if self.selected != before:
            self._move_on_soon()

    def take_shown(self, row: Row, shown: Shown) -> None:
        if row.id == _id(self.selected) and self.panel.take(shown):
            self.draw()

    def take_failure(self, row: Row, why: str) -> None:
        if row.id == _id(self.selected) and why != self.panel.failure:
            self.panel.failure = why
            self.draw()

    def _take_outcome(self, row: Row, panel: AnswerPanel, verb: Verb, outcome: Outcome) -> None:
        is_selected, is_queued = row.id == _id(self.selected), panel.is_queueing
        self.notice.report(outcome, panel.finish(outcome), row.name, is_selected, is_queued)
        is_done = outcome.result is Result.DONE
        self.answered = row if is_done and verb in _ANSWERS and not is_queued else None
        self.draw()
        self._move_on_soon()
        is_leaving, self.is_leaving = self.is_leaving, False
        if is_leaving and is_done:
            self._leave()

    def _take_jump(self, reply: protocol.Json) -> None:
        if reply.get("message"):
            self.show_notice(reply["message"])
        else:
            self._leave()

    def show_notice(self, notice: str) -> None:
        self.notice.say(notice)
        self.draw()

    # The selection

    def _select(self, index: int | None = None, *, is_automatic: bool = False) -> None:
        """With no index, stay on the same agent."""
        before, self.listed = self.selected, self.table.matching(self.filter or "")
        # The selection stays put while the user types, or while a page hides the list.
        is_held = self.is_answering or self.new_name is not None or self.page
        among = self.table.rows if is_held else self.listed
        same = next((row for row in among if row.id == _id(before)), None)
        if is_held or (same and index is None):
            self.selected = same or before
        else:
            self.selected = among[max(0, min(index or 0, len(among) - 1))] if among else None
        if _id(self.selected) != _id(before):
            self.panel = AnswerPanel(self.console, is_automatic=is_automatic and bool(before))
        if self.selected != before:
            self.worker.wake()
        self.draw()

    def index(self) -> int:
        return next((n for n, row in enumerate(self.listed) if row.id == _id(self.selected)), 0)

    def _select_next_waiting(self, *, is_automatic: bool = False) -> bool:
        others = (n for n, row in enumerate(self.listed) if row.id != _id(self.selected))
        index = next((n for n in others if self.listed[n].waits), None)
        if index is not None:
            self.is_answering = False
            self._select(index, is_automatic=is_automatic)
        return index is not None

    def _move_on_soon(self) -> None:
        if self.answered:
            self.set_timer(_SETTLING, partial(self._move_on, self.selected, self.pressed_at))

    def _move_on(self, row: Row | None, pressed_at: float) -> None:
        """Leaves the answered agent once it works on. A stopped agent needs a prompt next."""
        was = self.answered
        if not (was and row and self.is_answering and row == self.selected and row.id == was.id):
            return
        if pressed_at != self.pressed_at or self.panel.sending or self.page:
            self._move_on_soon()
        elif row.since != was.since and row.state not in (*BLOCKED, State.IDLE):
            self.answered = None
            is_busy = bool(self.panel.prompt.text)  # moving on would lose that text
            if not is_busy and self._select_next_waiting(is_automatic=True) and self.selected:
                self.is_answering = self.selected.state in BLOCKED
                self.draw()

    # Input

    def on_key(self, event: events.Key) -> None:
        event.prevent_default()
        key, text = event.key, (event.character or "") if event.is_printable else ""
        if self.is_answering and not self.page and self.panel.ignores(key):
            return
        self.notice.say("")
        self.pressed_at = time.monotonic()
        if self.new_name is not None:
            self._edit_name(self.new_name, key, text)
        elif self.page:
            self._turn_page(self.page, _VI_KEYS.get(text, key))
        elif not self.is_answering or key in opening.WHILE_ANSWERING:
            self._command(key, text)
        elif key == "escape":
            self.is_answering = self.panel.close_field()
        elif key in ("pageup", "pagedown"):
            self.panel.preview.scroll_pages(-1 if key == "pageup" else 1)
        else:
            self._answer(key, text)
        self._select()

    def on_paste(self, event: events.Paste) -> None:
        self.notice.say("")
        self.pressed_at = time.monotonic()
        if self.new_name is not None:
            self._edit_name(self.new_name, "", one_line(event.text))
        elif self.is_answering and event.text and not self.page:
            self._answer("", event.text)
        elif not (self.is_answering or self.page):
            self.filter = (self.filter or "") + one_line(event.text)
        self._select()

    def _answer(self, key: str, text: str) -> None:
        row, panel = self.selected, self.panel
        try:
            if row and (action := panel.press(key, text)):
                self.notice.unfinished += 1
                then = partial(self._take_outcome, row, panel, action.verb)
                if panel.is_queueing:
                    self.worker.queue(row, action.text, then)
                else:
                    self.worker.act(row, panel.shown.fingerprint, action, then)
        except UserError as error:
            self.show_notice(f"Not sent: {error}")

    def _go(self, row: Row | None) -> None:
        """Jumps to the row's agent, or with no row to the last agent."""
        if self.tmux is None:
            self.show_notice("Jumping works only inside tmux")
            return
        server, pane = server_address(self.tmux), os.environ.get("TMUX_PANE", "")
        if row:
            jump = protocol.Jump(id=row.id, client=self.client_name, pane=pane, **server)
            self.worker.ask(jump, self._take_jump)
        else:
            last = protocol.Last(client=self.client_name, pane=pane, **server)
            self.worker.ask(last, self._take_jump)

    def _leave(self) -> None:
        """Waits for any answer's outcome, and stays open unless that answer arrived."""
        self.is_leaving = True
        if not self.notice.unfinished:
            self.exit()

    def _edit_name(self, name: str, key: str, text: str) -> None:
        if key == "enter" and self.selected:
            self.worker.ask(protocol.Rename(id=self.selected.id, text=name))
        edits = {"backspace": name[:-1], "ctrl+u": "", "enter": None, "escape": None}
        self.new_name = (edits | {"ctrl+c": None}).get(key, (name + text)[:MAX_TITLE])

    def _turn_page(self, page: Page, key: str) -> None:
        if not page.press(key):
            self.page = None
            if page.row and key in ("enter", "right", "ctrl+x", *opening.WHILE_ANSWERING):
                self._command(key, "")

    def _command(self, key: str, text: str) -> None:
        if self.filter is None and text in _VI_KEYS:
            key, text = _VI_KEYS[text], ""
        steps = {"down": 1, "up": -1, "pagedown": self.body.room, "pageup": -self.body.room}
        steps |= {"end": len(self.listed), "home": -len(self.listed)}
        if key in steps:
            self._select(self.index() + steps[key])
        elif text == "?" and not self.filter:
            self.page = pages.keys()
        elif text:
            self.filter = "" if self.filter is None and text == "/" else (self.filter or "") + text
        elif key == "backspace":
            self.filter = (self.filter or "")[:-1] or None
        elif key in ("escape", "ctrl+u") and self.filter is not None:
            self.filter = None
        elif key in ("escape", "ctrl+c"):
            self._leave()
        elif key == "tab":
            self._go(None)
        elif key == "ctrl+l":
            self.page = pages.log(self.worker)
        elif self.selected:
            self._act_on(self.selected, key)
        elif key == "enter" and not self.table.rows and self.setup.is_open():
            self.setup.accept(self)

    def _act_on(self, row: Row, key: str) -> None:
        if key == "enter":
            self._go(row)
        elif key == "right":
            self.is_answering, self.answered, self.pressed_at = True, None, time.monotonic()
            self.worker.wake()
        elif key in opening.KEYS:
            self.page = opening.page_for(key, row, self)
        elif key == "ctrl+n":
            self.new_name = ""
        elif key == "ctrl+s":
            seconds = 0 if row.id in self.table.muted else None
            self.worker.ask(protocol.Mute(id=row.id, seconds=seconds))
        elif key == "ctrl+x":
            self.worker.ask(protocol.Dismiss(id=row.id))
            if row.waits and row.state not in BLOCKED:  # the tracker dismisses no dialog
                self._select_next_waiting()
        elif key in _MARKS:
            self.worker.ask(_MARKS[key](id=row.id))

    def on_click(self, event: events.Click) -> None:
        index = self.body.on_lines.get(event.screen_y)
        if self.page or self.new_name is not None:
            stays = self.page and self.page.click(event.screen_y)
            self.page, self.new_name = self.page if stays else None, None
        elif index is not None:
            if index == self.index() and not self.is_answering:
                self._command("enter", "")
            self.is_answering = False
            self._select(index)
        elif self.body.is_below_rows(event.screen_y) and not self.is_answering:
            self._command("right", "")
        self._select()

    @on(events.MouseScrollDown)
    @on(events.MouseScrollUp)
    def _wheel(self, event: events.MouseEvent) -> None:
        step = 1 if isinstance(event, events.MouseScrollDown) else -1
        if self.page:
            self.page.scroll(step)
        elif self.is_answering or self.body.is_below_rows(event.screen_y):
            self.panel.preview.scroll(step)
        else:
            self._select(self.index() + step)
        self.draw()

    # Drawing

    def draw(self) -> None:
        width, height = self.size
        footer = self._footer(width)
        room = max(1, height - len(footer))
        self.follow_ups.follow(self.selected)
        if self.page:
            lines = self.page.draw(width, room)
        else:
            title = frame.title(self.table, len(self.listed), self.filter, width)
            lines = [title, *self.body.draw(width, room - 1)]
        blank: list[Line] = [[]] * room
        self.canvas.show([*(lines + blank)[:room], *footer])
        if self.panel.preview.unread:
            self.call_after_refresh(self._mark_read, self.canvas.lines)

    def _mark_read(self, lines: tuple[Line, ...]) -> None:
        """Lines that a burst of keys replaced before the terminal got them were never on show."""
        if lines == self.canvas.lines and not (self.page or self.panel.failure):
            self.panel.preview.mark_read()

    def _footer(self, width: int) -> list[Line]:
        if self.new_name is not None:
            return frame.naming(self.new_name, width)
        keys = self.panel.hints() if self.is_answering else frame.list_hints(self.selected)
        keys = self.page.hints() if self.page else keys
        return [*self.notice.draw(width), frame.hints(keys, width)]


def _id(row: Row | None) -> str:
    return row.id if row else ""
