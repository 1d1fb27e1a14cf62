"""The dashboard's threads for whatever can block. A job that has waited too long is not done."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from typing import Protocol, TypeVar

from claude_status import answering, client, protocol
from claude_status.answering.shown import Action, Outcome, Result, Shown
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.text import one_line

_PAUSE, _ANSWERING_PAUSE = 0.25, 0.1  # between two looks
_CONNECT_TIME = 0.1  # seconds that a look waits for a host to connect
_LIFETIME = 15.0  # seconds after a key in which its effect may begin
_ATTENTION = 60.0  # seconds after a key for which the user is taken to be reading along
_RENEWAL = 3.0  # seconds between requests to keep alerts off, which lapse if we are killed
_Found = TypeVar("_Found")


class View(Protocol):
    """The worker calls these methods through `call_later`."""

    selected: Row | None
    is_answering: bool
    pressed_at: float

    def call_later(self, callback: Callable[..., object], *arguments: object) -> bool: ...
    def take_shown(self, row: Row, shown: Shown) -> None: ...
    def take_failure(self, row: Row, why: str) -> None: ...
    def show_notice(self, notice: str) -> None: ...
    def draw(self) -> None: ...


class Worker:
    def __init__(self, view: View) -> None:
        self._view = view
        self._jobs: SimpleQueue[Callable[[], object]] = SimpleQueue()
        self._attended, self._attended_at = "", 0.0

    # For the view's thread

    def do(self, job: Callable[[], object]) -> None:
        self._jobs.put(job)

    def ask(
        self, request: protocol.Request[protocol.Reply], then: Callable[..., object] | None = None
    ) -> None:
        """`then` gets the reply, in the view's thread."""
        expires = time.time() + _LIFETIME

        def job() -> None:
            if (timeout := expires - time.time()) <= 0:
                raise UserError("Not sent: the tracker or the agent's machine was too slow")
            reply = client.ask(request, timeout=timeout)
            if then:
                self._view.call_later(then, reply)

        self.do(job)

    def load(
        self,
        fetch: Callable[[], _Found],
        take: Callable[[_Found], None],
        fail: Callable[[str], None],
    ) -> None:
        """Uses a new thread, so that a slow disk or host delays nothing else."""

        def job() -> None:
            try:
                self._view.call_later(take, fetch())
            except Exception as error:  # or else the page would be loading for ever
                self._view.call_later(fail, one_line(error, 1000) or type(error).__name__)
            self._view.call_later(self._view.draw)

        threading.Thread(target=job, daemon=True).start()

    def wake(self) -> None:
        self.do(lambda: None)

    def act(self, row: Row, fingerprint: str, action: Action, then: Callable[..., object]) -> None:
        self._send(partial(answering.act, row, fingerprint, action, time.time() + _LIFETIME), then)

    def queue(self, row: Row, text: str, then: Callable[..., object]) -> None:
        self._send(partial(_queue, row, text), then)

    def _send(self, send: Callable[[], Outcome], then: Callable[..., object]) -> None:
        """Uses a new thread, so that no look delays the sending and no exit cuts it short."""

        def job() -> None:
            self._view.call_later(then, send())
            self.wake()

        threading.Thread(target=job).start()

    # In the worker's thread

    def run(self) -> None:
        while True:
            self.take_turn(_ANSWERING_PAUSE if self._view.is_answering else _PAUSE)

    def take_turn(self, pause: float) -> None:
        """Does one job, if one comes within the pause, and then looks at the selected agent."""
        view = self._view
        try:
            with suppress(Empty):
                self._jobs.get(timeout=pause)()
            self._attend()
        except client.NoAnswer as error:
            view.call_later(view.show_notice, f"Not confirmed: {error}")
        except (UserError, OSError) as error:
            view.call_later(view.show_notice, str(error))
        if (row := view.selected) and self._jobs.empty():
            self._look(row)

    def _look(self, row: Row) -> None:
        try:
            self._view.call_later(self._view.take_shown, row, answering.look(row, _CONNECT_TIME))
        except (UserError, OSError) as error:
            self._view.call_later(self._view.take_failure, row, one_line(error))

    def _attend(self) -> None:
        """Keeps alerts off for the agent that is being answered."""
        view, now = self._view, time.monotonic()
        row, is_there = view.selected, now < view.pressed_at + _ATTENTION
        id = row.id if row and view.is_answering and is_there else ""
        if id == self._attended and now < self._attended_at + _RENEWAL:
            return
        before, self._attended, self._attended_at = self._attended, id, now
        with suppress(UserError):  # the complaint would take the place of an answer's outcome
            if before and before != id:
                client.ask(protocol.Attend(id=before, seconds=0))
            if id:
                client.ask(protocol.Attend(id=id))


def _queue(row: Row, text: str) -> Outcome:
    try:
        answering.queue(row, text)
    except client.NoAnswer as error:
        return Outcome(Result.UNKNOWN, str(error))
    except (UserError, OSError) as error:
        return Outcome(Result.REFUSED, str(error))
    return Outcome(Result.DONE)
