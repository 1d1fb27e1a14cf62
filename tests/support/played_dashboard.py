"""The real dashboard with no terminal. Its tracker, agents, threads and clock are played.

dash.open(row("api", "question"))
dash.press("ctrl+p")
assert dash.asked == ["Park(id='api')"]
"""

import asyncio
import re
import time
from types import SimpleNamespace

from textual import events

from claude_status import answering, client, protocol, work
from claude_status.answering.shown import Outcome, Result, Shown
from claude_status.core.board import Row
from claude_status.core.follow_ups import FollowUp, Stage
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.screen.model import Kind
from claude_status.views.dashboard import answer_panel, app, follow_ups, notice, worker
from claude_status.views.looks import Looks


def row(name, state, detail="", **members):
    members = {"pane": "%1", "window": name, "session": "main", "window_index": 1, **members}
    made = Row(name, "claude", State(state), Reason.NONE, detail, time.time())
    return made._replace(**members)


def has(pattern, text):
    assert re.search(pattern, text), f"no {pattern!r} in\n{text}"
    return True


def squeezed(text):
    return re.sub(r"\s", "", text)


class PlayedDashboard:
    def __init__(self, monkeypatch):
        self.asked, self.replies = [], {}  # requests as text; replies or errors by request type
        self.shown, self.acts = {}, []  # a `Shown` or an error by row id; (row id, action) pairs
        self.outcome = Outcome(Result.DONE)
        self.changes, self.turns = {}, {}  # by `whole`, and by `before`; each may be an error
        self.follow_ups, self.queue_error = [], None
        self.is_slow, self._loads = False, []  # while slow, nothing that is being loaded arrives
        self._now, self._timers, self._answer_threads = 100.0, [], []
        self._loop, self._task = asyncio.new_event_loop(), None
        clock = SimpleNamespace(monotonic=lambda: self._now, time=time.time)
        for module in (app, answer_panel, follow_ups, notice, worker):
            monkeypatch.setattr(module, "time", clock)
        monkeypatch.setattr(app, "threading", _threads([], []))
        monkeypatch.setattr(worker, "threading", _threads(self._answer_threads, self._loads))
        monkeypatch.setattr(client, "ask", self._ask)
        monkeypatch.setattr(answering, "look", self._look)
        monkeypatch.setattr(answering, "act", self._act)
        monkeypatch.setattr(answering, "queue", self._queue)
        monkeypatch.setattr(answering, "follow_ups", lambda row: [*_given(self.follow_ups)])
        monkeypatch.setattr(answering, "withdraw", self._withdraw)
        monkeypatch.setattr(work, "changes", lambda row, whole: _given(self.changes[whole]))
        monkeypatch.setattr(work, "turns", lambda row, count, before: _given(self.turns[before]))

    def open(self, *rows, size=(120, 30), tmux=None, needs_setup=False, **board):
        board = _board(rows, board)
        self.app = app.Dashboard(board, Looks(None), tmux, "client", lambda: needs_setup)
        self.app.set_timer = lambda delay, then: self._timers.append((self._now + delay, then))
        self._task = self._loop.create_task(self.app.run_async(headless=True, size=size))
        while not ((self.app.canvas.lines and self.app.canvas.size) or self._task.done()):
            self._spin()
        self._settle()
        return self

    def close(self):
        if self._task:
            self.app.call_later(self.app.exit)
            self._loop.run_until_complete(self._task)
        self._loop.close()
        assert not self._task or self.app.return_code == 0

    @property
    def is_open(self):
        return self.app.return_code is None

    # What the user and the world do. Each returns the screen

    def show(self, *rows, **board):
        self.app.call_later(self.app.take_board, _board(rows, board))
        return self._settle()

    def press(self, *keys):
        """In one burst. A single character stands for itself."""
        for key in keys:
            self.app.post_message(events.Key("space" if key == " " else key, _character(key)))
        return self._settle()

    def paste(self, text):
        self.app.post_message(events.Paste(text))
        return self._settle()

    def mouse(self, kind, y):
        self.app.post_message(kind(self.app.canvas, 5, y, 0, 0, 1, False, False, False, 5, y))
        return self._settle()

    def click(self, y):
        self.mouse(events.MouseDown, y)
        return self.mouse(events.MouseUp, y)

    def wait(self, seconds):
        self._now += seconds
        for timer in [timer for timer in self._timers if timer[0] <= self._now]:
            self._timers.remove(timer)
            self.app.call_later(timer[1])
        return self._settle()

    def deliver(self):
        """Lets each answer that is on its way arrive."""
        while self._answer_threads:
            self._answer_threads.pop(0)()
        return self._settle()

    def text(self):
        strips = self.app.screen._compositor.render_strips() if self.is_open else []
        return "\n".join(strip.text.rstrip() for strip in strips)

    def style_of(self, text):
        pieces = (piece for line in self.app.canvas.lines for piece in line)
        return next(piece.style for piece in pieces if text in piece.text)

    def _settle(self):
        self._drain()
        while self.is_open:
            self.app.worker.take_turn(pause=0)
            while self._loads and not self.is_slow:
                self._loads.pop(0)()
            self._drain()
            if self.app.worker._jobs.empty() and (self.is_slow or not self._loads):
                break
        return self.text()

    def _drain(self):
        """Until Textual has handled every message, and has drawn the result."""
        for _ in range(2):
            drawn = []
            self.app.call_later(self.app.call_after_refresh, drawn.append, True)
            while not (drawn or self._task.done()):
                self._spin()

    def _spin(self):
        self._loop.run_until_complete(asyncio.sleep(0.001))

    def _ask(self, request, **_):
        self.asked.append(repr(request))
        return _given(self.replies.get(type(request), {}))

    def _look(self, row, *_):
        return _given(self.shown.get(row.id, Shown("", Kind.UNKNOWN)))

    def _act(self, row, fingerprint, action, expires):
        assert fingerprint == self.shown[row.id].fingerprint
        self.acts.append((row.id, action))
        return self.outcome

    def _queue(self, row, text):
        _given(self.queue_error)
        self.follow_ups.append(FollowUp(str(len(self.follow_ups)), text, Stage.WAITING, ""))

    def _withdraw(self, row, id):
        _given(self.queue_error)
        taken = [each for each in self.follow_ups if each.id == id]
        self.follow_ups = [each for each in self.follow_ups if each.id != id]
        return taken


def _board(rows, members) -> protocol.Board:
    return {"version": 1, "agents": [each._asdict() for each in rows], **members}


def _character(key):
    return key if len(key) == 1 else None


def _given(value):
    if isinstance(value, Exception):
        raise value
    return value


def _threads(started, daemons):
    """In place of `threading`: starting a thread only adds its function to one of the lists."""

    def thread(target, daemon=False, **_):
        return SimpleNamespace(start=lambda: (daemons if daemon else started).append(target))

    return SimpleNamespace(Thread=thread)
