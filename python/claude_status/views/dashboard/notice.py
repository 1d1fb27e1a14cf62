"""The dashboard's line above its hints: what came of an answer, or why something was not done."""

from __future__ import annotations

import time

from rich.segment import Segment
from rich.style import Style

from claude_status.answering.shown import Outcome, Result
from claude_status.views.words import ALERT, DIM, SUCCESS, WARNING, Line, brief

_SUCCESS_TIME = 4.0  # any longer, and "Sent" would seem to be about a later dialog


class Notice:
    def __init__(self) -> None:
        self.unfinished = 0  # answers that are on their way
        self._text, self._style, self._since = "", ALERT, 0.0

    def say(self, text: str, style: Style = ALERT) -> None:
        self._text, self._style, self._since = text, style, time.monotonic()

    def report(
        self, outcome: Outcome, sent: str, name: str, is_selected: bool, is_queued: bool = False
    ) -> None:
        """`sent` describes the answer, and `name` is the agent's."""
        self.unfinished -= 1
        whose = "" if is_selected else f" ({name})"
        done, undone = ("Queued for", "queued") if is_queued else ("Sent to", "sent")
        if outcome.result is Result.DONE:
            self.say(f"{done} {name}: {sent}", SUCCESS)
        elif outcome.result is Result.REFUSED:
            self.say(f"Not {undone}: {outcome.reason}{whose}")
        else:
            self.say(f"Not confirmed: {outcome.reason}{whose}", WARNING)

    def draw(self, width: int) -> list[Line]:
        is_over = self._style is SUCCESS and time.monotonic() > self._since + _SUCCESS_TIME
        if self._text and not is_over:
            return brief(self._text, width, self._style, 3)
        return [[Segment(" Sending…", DIM)]] if self.unfinished else []
