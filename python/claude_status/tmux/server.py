"""The tracker's line to one tmux server: one call at a time, and never waited for.

When the line is free, it takes the first of these that is wanted: a command that was sent, setting
the server up, a new snapshot, drawing.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from claude_status.system.log import contained
from claude_status.system.loop import Callback, Loop
from claude_status.tmux import snapshot, wiring
from claude_status.tmux.gateway import DEADLINE, Command, Tmux, batches
from claude_status.tmux.options import Settings
from claude_status.tmux.snapshot import Snapshot

Done = Callable[[bool, str], object]  # gets whether the commands succeeded, and what they printed
Changes = Callable[["Server"], list[Command]]

_RETRY = 1.0


class Server:
    """`on_snapshot` is told of each new snapshot, and `on_socket` when `has_socket` changes."""

    def __init__(
        self,
        loop: Loop,
        tmux: Tmux,
        started: str,
        on_snapshot: Callable[[Server], object],
        on_socket: Callable[[Server], object],
    ) -> None:
        self.loop, self.tmux, self.started = loop, tmux, started
        self.key = f"{tmux.pid}:{started}"
        self.snapshot = Snapshot()
        self.settings = Settings.load()
        self.refreshed_at = 0.0  # monotonic, when the latest snapshot was asked for
        self.gone = False
        self.answers = True
        self.has_socket = True  # False once the socket is deleted, or another server's
        self._on_snapshot, self._on_socket = on_snapshot, on_socket
        self._to_draw: list[Changes] = []
        self._queue: deque[tuple[list[Command], Done | None]] = deque()
        self._after_snapshot: list[Callback] = []
        self._after_drawing: list[Callback] = []
        self._is_calling = False
        self._wants_snapshot = self._wants_wiring = True
        self._just_refreshed = False
        self._last_keys: dict[tuple[int, int], int] = {}  # by a client's pid and tmux's time for it

    @property
    def _wants_drawing(self) -> bool:
        return bool(self._to_draw or self._after_drawing)

    @property
    def is_idle(self) -> bool:
        """Whether no answer is still expected from the server."""
        return self.gone or not self.answers or not self._is_calling

    def send(self, commands: list[Command], done: Done | None = None) -> None:
        """Dropped while the server does not answer: a jump or an alert must not come late.

        `done` never runs before this returns, so it may add a server while the caller walks them.
        """
        if self.answers and not self.gone:
            calls = batches(commands)
            self._queue += [(call, done if call is calls[-1] else None) for call in calls]
            self._proceed()
        elif done:
            self.loop.later(0, lambda: done(False, ""))

    def refresh(self, then: Callback | None = None) -> None:
        """Take a new snapshot. `then` runs afterwards, also if the server fails to answer."""
        self._wants_snapshot = True
        if then and self.answers and not self.gone:
            self._after_snapshot.append(then)
        elif then:
            self.loop.later(0, then)
        self._proceed()

    def rewire(self) -> None:
        self._wants_wiring = True
        self.refresh()

    def draw(self, changes: Changes) -> None:
        """`changes` is called only when the line is free, so a burst becomes one call."""
        if changes not in self._to_draw:
            self._to_draw.append(changes)
        self._proceed()

    def after_drawing(self, then: Callback) -> None:
        """Call back once the server has drawn all that it was asked to."""
        self._after_drawing.append(then)
        self._proceed()

    def set_clock_back(self, seconds: int) -> None:
        """tmux keeps the time of a client's last key as the clock then had it."""
        self._last_keys = {key: at - seconds for key, at in self._last_keys.items()}
        self.snapshot.clients = [
            client._replace(activity=client.activity - seconds) for client in self.snapshot.clients
        ]

    def close(self) -> None:
        self.gone = True
        self._fail_waiters()

    def _proceed(self) -> None:
        if not self.answers or self.gone:
            _call_back(self._after_drawing)
        if self._is_calling or self.gone:
            return
        if self._queue:
            self._call(*self._queue.popleft())
        elif self._wants_wiring:
            self._wants_wiring = False
            self._call(wiring.QUERY, self._wire)
        # Snapshots and drawing take turns, so that a stream of either cannot starve the other.
        elif self._wants_snapshot and not (self._wants_drawing and self._just_refreshed):
            self._take_snapshot()
        elif self._wants_drawing:
            self._draw()

    def _draw(self) -> None:
        self._just_refreshed = False
        waiters, self._after_drawing = self._after_drawing, []
        due, self._to_draw = self._to_draw, []
        commands = [each for changes in due if self.refreshed_at for each in changes(self)]
        if commands:
            self.send(commands, lambda ok, output: _call_back(waiters))
        else:
            _call_back(waiters)
            self._proceed()

    def _wire(self, ok: bool, output: str) -> None:
        survey = wiring.Survey(output)
        if survey.options:
            self.settings = Settings.load(survey.options)
            self._queue += [(call, None) for call in batches(wiring.wire(survey))]
            self._wants_snapshot = True

    def _take_snapshot(self) -> None:
        self._wants_snapshot, self._just_refreshed = False, True
        waiters, self._after_snapshot = self._after_snapshot, []
        asked_at = self.loop.monotonic()

        def read(ok: bool, output: str) -> None:
            new = snapshot.parse(output) if ok else None
            if new:  # a failed query must not wipe live state
                theme_changed = bool(self.refreshed_at) and new.formats != self.snapshot.formats
                self._wants_wiring |= new.outdated or theme_changed
                self._correct_last_keys(new)
                self.snapshot, self.refreshed_at = new, asked_at
                self._on_snapshot(self)
            _call_back(waiters)

        self._call(snapshot.QUERY, read)

    def _correct_last_keys(self, new: Snapshot) -> None:
        """A key in the future would keep the user from ever counting as away."""
        before, now = self._last_keys, int(self.loop.time())
        keys = [(client.pid, client.activity) for client in new.clients]
        self._last_keys = {key: before.get(key, min(key[1], now)) for key in keys}
        new.clients = [c._replace(activity=self._last_keys[k]) for c, k in zip(new.clients, keys)]

    def _call(self, commands: list[Command], done: Done | None) -> None:
        def finish(status: int | None, printed: str) -> None:
            output = self.tmux.own_output(printed)
            self.answers = status is not None
            if not self.answers:
                self._fail_waiters()
                self.loop.later(_RETRY, self._retry)
            elif self.has_socket != (output is not None):
                self.has_socket = output is not None
                self._on_socket(self)
            self._is_calling = not self.answers  # the line stays taken until the retry
            with contained():
                if done:
                    done(status == 0 and not self.gone, output or "")
            self._proceed()

        self._is_calling = True
        argv, stdin = self.tmux.call(commands)
        self.loop.run(argv, finish, timeout=DEADLINE, stdin=stdin)

    def _retry(self) -> None:
        """Nobody knows which commands arrived, so start again from what the server says."""
        self._is_calling = False
        self._wants_wiring = True
        if not self.gone:
            self._take_snapshot()

    def _fail_waiters(self) -> None:
        dropped, self._queue = self._queue, deque()
        for _, done in dropped:
            with contained():
                if done:
                    done(False, "")
        _call_back(self._after_snapshot)
        _call_back(self._after_drawing)


def _call_back(waiters: list[Callback]) -> None:
    due = waiters.copy()
    waiters.clear()
    for then in due:
        with contained():
            then()
