"""A small event loop. asyncio would cost half of the tracker's memory budget to import."""

from __future__ import annotations

import heapq
import itertools
import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial

from claude_status.system.feed import Feed
from claude_status.system.log import contained

Callback = Callable[[], object]

MAX_OUTPUT = 32 << 20
_FULL_PIPE_PAUSE = 0.01
_CLOCK_JUMP = 2.0  # seconds; a smaller step soon mends itself


class Timer:
    def __init__(self, callback: Callback) -> None:
        self.callback: Callback | None = callback

    def cancel(self) -> None:
        self.callback = None

    def ring(self) -> None:
        # A listener to the clock runs first, and may have cancelled this timer.
        if self.callback:
            self.callback()


class Loop:
    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()
        self._timers: list[tuple[float, int, Timer]] = []
        self._order = itertools.count()
        # Each listener gets the whole seconds that the clock has lost, before anything else runs.
        self.on_clock_set_back: list[Callable[[int], object]] = []
        self._clock_lead = float("-inf")  # over the monotonic clock

    def time(self) -> float:
        """The tracker takes both of its clocks from here, so that a test can set them."""
        return time.time()

    def monotonic(self) -> float:
        return time.monotonic()

    def later(self, seconds: float, callback: Callback) -> Timer:
        timer = Timer(callback)
        heapq.heappush(self._timers, (self.monotonic() + seconds, next(self._order), timer))
        return timer

    def gather(
        self,
        steps: Sequence[Callable[[Callback], object]],
        then: Callback,
        timeout: float | None = None,
    ) -> None:
        """Start every step. `then` runs once: when all have called back, or after `timeout`."""
        unfinished = set(range(-1, len(steps)))  # -1 stands for starting them all

        def finish(*indexes: int) -> None:
            if unfinished:
                unfinished.difference_update(indexes)
                if not unfinished:
                    then()

        for index, step in enumerate(steps):
            with contained():  # the timeout covers a step that fails
                step(partial(finish, index))
        finish(-1)
        if unfinished and timeout is not None:
            self.later(timeout, partial(finish, *unfinished))

    def watch(self, fd: int, callback: Callback, *, writable: bool = False) -> None:
        """Call back whenever `fd` can be read, or with `writable`, read or written."""
        self.forget(fd)
        events = selectors.EVENT_READ | (selectors.EVENT_WRITE if writable else 0)
        self._selector.register(fd, events, callback)

    def forget(self, fd: int) -> None:
        with suppress(KeyError):
            self._selector.unregister(fd)

    def turn(self) -> None:
        while self._timers and not self._timers[0][2].callback:  # a cancelled timer wakes nobody
            heapq.heappop(self._timers)
        self.wait(max(0, self._timers[0][0] - self.monotonic()) if self._timers else None)
        now = self.monotonic()
        while self._timers and self._timers[0][0] <= now:
            self._call(heapq.heappop(self._timers)[2].ring)

    def wait(self, timeout: float | None) -> None:
        for key, _ in self._selector.select(timeout):
            if self._selector.get_map().get(key.fd) is key:  # an earlier callback may close it
                self._call(key.data)

    def _call(self, callback: Callback) -> None:
        before, lead = self.monotonic(), self.time() - self.monotonic()
        if self.monotonic() - before < _CLOCK_JUMP / 2:  # or we were held up between the two clocks
            lost, self._clock_lead = self._clock_lead - lead, lead
            for listener in self.on_clock_set_back if lost > _CLOCK_JUMP else ():
                with contained():
                    listener(round(lost))
        with contained():
            callback()

    def run(
        self,
        argv: Sequence[str],
        done: Callable[[int | None, str], object] = lambda status, output: None,
        *,
        timeout: float,
        stdin: bytes = b"",
        env: Mapping[str, str] | None = None,
    ) -> None:
        """Run a program without waiting. `done` gets its status, None if it failed to end."""
        feed = Feed(stdin)
        try:
            process = subprocess.Popen(
                argv,
                stdin=feed.reader,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=env,
                start_new_session=True,
            )
        except (OSError, ValueError):
            feed.close()
            self.later(0, lambda: done(None, ""))
        else:
            _Child(self, process, feed, done, timeout)


class Paced:
    """Runs a task when asked, but not sooner than a pause after its last run."""

    def __init__(self, loop: Loop, task: Callback, delay: float = 0.0) -> None:
        self._loop, self._task, self._delay = loop, task, delay
        self.is_due, self._ran_at = False, 0.0

    def ask(self, pause: float) -> None:
        if not self.is_due:
            self.is_due = True
            wait = self._ran_at + pause - self._loop.monotonic()
            self._loop.later(max(self._delay, wait), self._run)

    def _run(self) -> None:
        self.is_due, self._ran_at = False, self._loop.monotonic()
        self._task()


class _Child:
    def __init__(
        self,
        loop: Loop,
        process: subprocess.Popen[bytes],
        feed: Feed,
        done: Callable[[int | None, str], object],
        timeout: float,
    ) -> None:
        assert process.stdout
        self.loop, self.process, self.pipe = loop, process, process.stdout
        self.done: Callable[[int | None, str], object] | None = done
        self.output = bytearray()
        self.killed = False
        loop.watch(self.pipe.fileno(), self._read)
        self.deadline = loop.later(timeout, self._kill)
        self._write(feed)

    def _write(self, feed: Feed) -> None:
        if self.done and feed.write():
            self.loop.later(_FULL_PIPE_PAUSE, partial(self._write, feed))
        else:
            feed.close()

    def _read(self) -> None:
        chunk = os.read(self.pipe.fileno(), 1 << 16)
        self.output += chunk
        if len(self.output) > MAX_OUTPUT:
            self._kill()
        elif not chunk:
            self._close()

    def _kill(self) -> None:
        if self.done:
            self.killed = True
            with suppress(OSError):
                os.killpg(self.process.pid, signal.SIGKILL)
            # A stopped tmux server holds its dead client's stdout, so no end of file would come.
            self._close()

    def _close(self) -> None:
        if not self.pipe.closed:
            self.loop.forget(self.pipe.fileno())
            self.pipe.close()
            self._reap(0.0005)

    def _reap(self, pause: float) -> None:
        status = self.process.poll()
        if status is None:
            self.loop.later(pause, lambda: self._reap(min(pause * 2, 0.5)))
        elif self.done:
            self.deadline.cancel()
            done, self.done = self.done, None
            output, self.output = self.output.decode("utf-8", "surrogateescape"), bytearray()
            done(None if self.killed else status, output)
