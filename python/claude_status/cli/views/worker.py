"""The dashboard's thread for whatever can block. It works in order, so keys arrive as typed."""

from __future__ import annotations

import queue
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Protocol

from claude_status import client, protocol
from claude_status.cli.views.answering import Capture, Key
from claude_status.cli.views.remote_panes import AnyPane, pane_of
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.text import one_line

_PAUSE, _ANSWERING_PAUSE = 0.25, 0.05  # between two captures
_ATTENTION = 60.0  # seconds after a key for which the user is taken to be reading along
_RENEWAL = 3.0  # of the silence, which would soon end by itself if we were killed


class View(Protocol):
    """The worker calls these methods through `call_later`."""

    selected: Row | None
    is_answering: bool
    pressed_at: float

    def call_later(self, callback: Callable[..., object], *arguments: object) -> bool: ...
    def take_capture(self, pane: AnyPane, capture: Capture) -> None: ...
    def take_failure(self, row: Row, why: str) -> None: ...
    def take_sent(self, shown: Capture, key: Key) -> None: ...
    def take_refusal(self, why: str) -> None: ...
    def show_notice(self, notice: str) -> None: ...


class Worker:
    def __init__(self, view: View) -> None:
        self._view = view
        self._jobs: queue.SimpleQueue[Callable[[], object]] = queue.SimpleQueue()
        self._pane: AnyPane | None = None
        self._refusals = 0
        self._attended, self._attended_at = "", 0.0

    # For the view's thread

    def do(self, job: Callable[[], object]) -> None:
        self._jobs.put(job)

    def ask(self, request: protocol.Request[protocol.Done]) -> None:
        self.do(partial(client.ask, request))

    def wake(self) -> None:
        self.do(lambda: None)

    def begin_answering(self) -> None:
        self.do(lambda: self._pane and self._pane.begin())

    def send(self, pane: AnyPane, shown: Capture, key: Key) -> None:
        self.do(partial(self._send, pane, shown, key, self._refusals))

    # Its own thread

    def run(self) -> None:
        view = self._view
        while True:
            try:
                with suppress(queue.Empty):
                    job = self._jobs.get(timeout=_ANSWERING_PAUSE if view.is_answering else _PAUSE)
                    self._attend()
                    job()
                self._attend()
            except (UserError, OSError) as error:
                view.call_later(view.show_notice, str(error))
            if (row := view.selected) and self._jobs.empty():
                self._capture(row)

    def _capture(self, row: Row) -> None:
        try:
            if not self._pane or self._pane.id != row.id:
                self._pane = pane_of(row)
            self._view.call_later(self._view.take_capture, self._pane, self._pane.capture(row))
        except (UserError, OSError) as error:
            self._pane = None
            self._view.call_later(self._view.take_failure, row, one_line(error))

    def _send(self, pane: AnyPane, shown: Capture, key: Key, refusals: int) -> None:
        if refusals != self._refusals:  # keys typed ahead of a refusal go with it
            return
        try:
            pane.send(shown.edition, key)
            self._view.call_later(self._view.take_sent, shown, key)
        except UserError as error:
            self._refusals += 1
            self._view.call_later(self._view.take_refusal, str(error))

    def _attend(self) -> None:
        """Keeps alerts off for the agent that is being answered."""
        view, now = self._view, time.monotonic()
        row, is_there = view.selected, now < view.pressed_at + _ATTENTION
        id = row.id if row and view.is_answering and is_there else ""
        if id == self._attended and now < self._attended_at + _RENEWAL:
            return
        before, self._attended, self._attended_at = self._attended, id, now
        if before and before != id:
            client.ask(protocol.Attend(id=before, seconds=0))
        if id:
            client.ask(protocol.Attend(id=id))
