"""Runs all polling on one beat, which stops when nothing has happened for a while.

Before the beat stops, it sets an alarm, so that the kernel wakes us for whatever the polls could
have found. At rest it runs every task once in `TICK` seconds, for what depends on time alone.
"""

from __future__ import annotations

from collections.abc import Callable

from claude_status.core.fields import Fields
from claude_status.system.log import contained
from claude_status.system.loop import Callback, Loop, Timer

BEAT = 0.2
TICK = 15.0
_QUIET = 8.0  # seconds with no news, after which the beat stops


class _Task(Fields):
    run: Callback
    period: int  # in beats
    is_costly: bool  # it goes through every agent
    due: int = 0


class Beat:
    def __init__(self, loop: Loop) -> None:
        self.is_hurried: Callable[[], bool] = bool  # if not, every second beat is left out
        self.is_crowded: Callable[[], bool] = bool  # if so, costly tasks run half as often
        self.set_alarm: Callable[[], bool] = bool  # False if we could not be woken
        self.is_resting = False
        self._loop = loop
        self._tasks: list[_Task] = []
        self._count = 0
        self._next = Timer(self.run)
        self._awake_until = loop.monotonic() + _QUIET

    def every(self, seconds: float, task: Callback, *, is_costly: bool = False) -> None:
        self._tasks.append(_Task(task, round(seconds / BEAT), is_costly))

    def stay_awake(self, seconds: float = _QUIET, *, delay: float = BEAT) -> None:
        """The `delay` before the first beat lets the news that woke us be drawn first."""
        self._awake_until = max(self._awake_until, self._loop.monotonic() + seconds)
        if self.is_resting:
            self.is_resting = False
            self._make_all_due()
            self._run_in(delay)

    def run(self) -> None:
        if not self.is_resting and self._loop.monotonic() > self._awake_until:
            with contained():
                self.is_resting = self.set_alarm()
            if not self.is_resting:
                self.stay_awake()
        step = 1 if self.is_hurried() else 2
        self._run_in(TICK if self.is_resting else BEAT * step)
        if self.is_resting:  # the first time, this finds what happened before the alarm was set
            self._make_all_due()
        self._count += step
        for task in self._tasks:
            if task.due < self._count:  # it would otherwise be late
                period = task.period * (2 if task.is_costly and self.is_crowded() else 1)
                task.due = max(task.due + period, self._count)
                with contained():
                    task.run()

    def _make_all_due(self) -> None:
        for task in self._tasks:
            task.due = self._count

    def _run_in(self, seconds: float) -> None:
        self._next.cancel()
        self._next = self._loop.later(seconds, self.run)
