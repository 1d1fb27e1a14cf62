"""Runs all polling on one beat, so that the process wakes as seldom as it can."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from claude_status.system.log import contained
from claude_status.system.loop import Callback, Loop

BEAT = 0.2


@dataclass
class _Task:
    run: Callback
    period: int  # in beats
    is_costly: bool  # the task goes through every agent
    due: int = 0


class Beat:
    """Skips every second beat unless `is_hurried`. `is_crowded` halves the costly tasks' rate."""

    def __init__(
        self, loop: Loop, is_hurried: Callable[[], bool], is_crowded: Callable[[], bool]
    ) -> None:
        self._loop, self._is_hurried, self._is_crowded = loop, is_hurried, is_crowded
        self._tasks: list[_Task] = []
        self._count = 0

    def every(self, seconds: float, task: Callback, *, is_costly: bool = False) -> None:
        self._tasks.append(_Task(task, round(seconds / BEAT), is_costly))

    def run(self) -> None:
        step = 1 if self._is_hurried() else 2
        self._loop.later(BEAT * step, self.run)
        self._count += step
        for task in self._tasks:
            if task.due < self._count:  # by the next beat, the task would be late
                period = task.period * (2 if task.is_costly and self._is_crowded() else 1)
                task.due = max(task.due + period, self._count)
                with contained():
                    task.run()
