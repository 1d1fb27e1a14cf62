"""The tracker's line to one tmux server: one call at a time, and never waited for."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable

from claude_status.options import Settings
from claude_status.tmux import snapshot, wiring
from claude_status.tmux.gateway import DEADLINE, Command, Tmux, batches
from claude_status.tmux.snapshot import Snapshot
from claude_status.tracker.log import contained
from claude_status.tracker.loop import Callback, Loop

Done = Callable[[bool, str], object]

_RETRY = 1.0


class Server:
    """`on_look` is told of each new snapshot, and `changes` gives the writes that are due."""

    def __init__(
        self,
        loop: Loop,
        tmux: Tmux,
        started: str,
        on_look: Callable[[Server], object],
        changes: Callable[[Server], list[Command]],
    ) -> None:
        self.loop, self.tmux, self.started = loop, tmux, started
        self.key = f"{tmux.pid}:{started}"
        self.snapshot = Snapshot()
        self.settings = Settings()
        self.looked_at = 0.0  # monotonic, when the latest snapshot was asked for
        self.gone = False
        self.answers = True
        self._on_look, self._changes = on_look, changes
        self._queue: deque[tuple[list[Command], Done | None]] = deque()
        self._after_look: list[Callback] = []
        self._after_writes: list[Callback] = []
        self._busy = False
        self._needs_look = self._needs_wiring = True
        self._needs_writes = self._just_looked = False

    def send(self, commands: list[Command], done: Done | None = None) -> None:
        """Dropped while the server does not answer: a jump or an alert must not come late."""
        if self.answers and not self.gone:
            calls = batches(commands)
            self._queue += [(call, done if call is calls[-1] else None) for call in calls]
            self.pump()
        elif done:
            done(False, "")

    def look(self, then: Callback | None = None) -> None:
        """Take a new snapshot. `then` runs afterwards, also if the server fails to answer."""
        self._needs_look = True
        if then and self.answers and not self.gone:
            self._after_look.append(then)
        elif then:
            self.loop.later(0, then)
        self.pump()

    def rewire(self) -> None:
        self._needs_wiring = True
        self.look()

    def publish(self) -> None:
        self._needs_writes = True
        self.pump()

    def settle(self, then: Callback) -> None:
        """Call back once the server shows the board as it is now."""
        self._after_writes.append(then)
        self.publish()

    def close(self) -> None:
        self.gone = True
        self._fail_waiters()

    def pump(self) -> None:
        if not self.answers or self.gone:
            self._call_back(self._after_writes)
        if self._busy or self.gone:
            return
        if self._queue:
            self._call(*self._queue.popleft())
        elif self._needs_wiring:
            self._needs_wiring = False
            self._call(wiring.QUERY, self._wire)
        # Looks and writes take turns, so that a stream of either cannot starve the other.
        elif self._needs_look and not (self._needs_writes and self._just_looked):
            self._look()
        elif self._needs_writes:
            self._write()

    def _write(self) -> None:
        self._needs_writes = self._just_looked = False
        waiters, self._after_writes = self._after_writes, []
        commands = self._changes(self) if self.looked_at else []
        if commands:
            self.send(commands, lambda ok, output: self._call_back(waiters))
        else:
            self._call_back(waiters)
            self.pump()

    def _wire(self, ok: bool, output: str) -> None:
        survey = wiring.Survey(output)
        if survey.options:
            self.settings = survey.settings
            self._queue += [(call, None) for call in batches(wiring.wire(survey))]
            self._needs_writes = self._needs_look = True

    def _look(self) -> None:
        self._needs_look, self._just_looked = False, True
        waiters, self._after_look = self._after_look, []
        asked_at = time.monotonic()

        def read(ok: bool, output: str) -> None:
            seen = snapshot.parse(output) if ok else None
            if seen and seen.pid == self.tmux.pid:  # a failed query must not wipe live state
                renewed = seen.formats != self.snapshot.formats and bool(self.looked_at)
                self._needs_wiring |= seen.outdated or renewed
                self.snapshot, self.looked_at = seen, asked_at
                self._on_look(self)
            self._call_back(waiters)

        self._call(snapshot.QUERY, read)

    def _call(self, commands: list[Command], done: Done | None) -> None:
        def finish(status: int | None, output: str) -> None:
            self.answers = status is not None
            if self.answers:
                self._busy = False
            else:
                self._fail_waiters()
                self.loop.later(_RETRY, self._retry)
            with contained():
                if done:
                    done(status == 0 and not self.gone, output)
            self.pump()

        self._busy = True
        self.loop.run(self.tmux.argv(commands), finish, timeout=DEADLINE)

    def _retry(self) -> None:
        """Nobody knows which writes arrived, so start again from what the server says."""
        self._busy = False
        self._needs_wiring = True
        if not self.gone:
            self._look()

    def _fail_waiters(self) -> None:
        dropped, self._queue = self._queue, deque()
        for _, done in dropped:
            with contained():
                if done:
                    done(False, "")
        self._call_back(self._after_look)
        self._call_back(self._after_writes)

    @staticmethod
    def _call_back(waiters: list[Callback]) -> None:
        due, waiters[:] = waiters[:], []
        for then in due:
            with contained():
                then()
