"""Puts a limit on the time that a user's patterns take, so that none can hang us.

A pattern such as `(a+)+$` can take years. Python's engine looks for signals as it goes, so a timer
can stop it. The timer counts our own processor time, and so a busy machine never sets it off.
"""

from __future__ import annotations

import re
import signal
import time
from collections.abc import Callable
from typing import TypeVar

SEARCH_LIMIT = 0.1  # seconds for all of a file's patterns on one screen; most take a thousandth
slow_patterns: set[str] = set()  # the patterns that were given up, and match nothing from then on

_Result = TypeVar("_Result")


class TooSlow(Exception):
    pass


def within(seconds: float, work: Callable[[], _Result]) -> _Result:
    """Only the main thread can call this."""
    signal.signal(signal.SIGVTALRM, _stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, seconds)
    try:
        return work()
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def _stop(*_: object) -> None:
    raise TooSlow


class Searches:
    """The searches of one text. Once their time is used up, the slowest pattern is given up."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._spent: dict[str, float] = {}

    def search(self, pattern: str, compiled: re.Pattern[str]) -> re.Match[str] | None:
        if pattern in slow_patterns:
            return None
        started = time.thread_time()
        try:
            return within(SEARCH_LIMIT, lambda: compiled.search(self._text))
        except TooSlow:
            slow_patterns.add(pattern)
            return None
        finally:
            self._spent[pattern] = time.thread_time() - started
            if sum(self._spent.values()) > SEARCH_LIMIT:
                slowest = max(self._spent, key=self._spent.__getitem__)
                slow_patterns.add(slowest)
                del self._spent[slowest]
