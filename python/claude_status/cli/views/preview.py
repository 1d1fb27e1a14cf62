"""The selected pane, wrapped to the dashboard's width. It knows how much has been shown."""

from __future__ import annotations

import re
import time

from rich.console import Console
from rich.segment import Segment
from rich.text import Text

from claude_status.cli.views.answering import ARROWS, CHANGED, STOPS, Capture, Key
from claude_status.cli.views.remote_panes import AnyPane
from claude_status.cli.views.words import DIM, PLAIN, WARNING, Line, paragraph
from claude_status.core.errors import UserError

_READING_TIME = 0.5  # a key this soon after a new dialog was meant for what came before
_TRAILING_BORDER = re.compile("[\\s\u2500-\u257f]*$")


class Preview:
    def __init__(self, trouble: str = "", *, is_unasked: bool = False) -> None:
        self._is_unasked = is_unasked  # the dashboard came to this agent by itself
        self.trouble = trouble  # why there is nothing to show
        self._pane: AnyPane | None = None
        self._capture: Capture | None = None
        self._lines: list[Line] = []
        self._width = 0  # that the lines were wrapped to; 0 if they are out of date
        self._dialog_start = 0  # among the lines
        self._below = 0  # how many are out of sight at the foot
        self._room = 0
        self._is_all_shown = False
        self._pause_since, self._pause_reason = 0.0, ""

    def take(self, pane: AnyPane, capture: Capture) -> bool:
        """Returns whether there is something new to draw."""
        before = self._capture
        if pane is self._pane and capture == before:
            return False
        if not before or pane is not self._pane or capture.edition != before.edition:
            self._is_all_shown, self._below = False, 0
            if before or self.trouble:
                self.pause(CHANGED)
            elif self._is_unasked:
                self.pause("this is the next agent; read it first")
        self._pane, self._capture, self._width, self.trouble = pane, capture, 0, ""
        return True

    def pause(self, reason: str) -> None:
        """Refuse keys until the user has stopped typing for long enough to read."""
        self._pause_since, self._pause_reason = time.monotonic(), reason

    def admit(self, key: Key) -> tuple[AnyPane, Capture]:
        """What a key pressed now is meant for. A UserError if the user cannot have read that."""
        if not (self._pane and self._capture):
            raise UserError(self.trouble or "the pane is not on show yet")
        if time.monotonic() - self._pause_since < _READING_TIME:
            self.pause(self._pause_reason)  # so a key that is held down never gets through
            raise UserError(self._pause_reason)
        if self._capture.is_dialog and not self._is_all_shown and key.name not in STOPS + ARROWS:
            raise UserError("part of its dialog is out of sight; read it with PgUp")
        self._below = 0
        return self._pane, self._capture

    @property
    def can_scroll(self) -> bool:
        return len(self._lines) > self._room

    def scroll(self, up: int) -> None:
        self._below += up

    def scroll_pages(self, up: int) -> None:
        self.scroll(up * max(1, self._room - 2))

    def draw(self, console: Console, width: int, room: int) -> list[Line]:
        """The foot of the pane, or wherever the user has scrolled to, in at most `room` lines."""
        if self._capture is None:
            return (
                [[], *paragraph(f"No preview: {self.trouble}.", width, DIM)] if self.trouble else []
            )
        if width != self._width:
            self._wrap(self._capture, console, width)
        self._room = room
        if not self.can_scroll:
            self._is_all_shown, self._below = True, 0
            return self._lines
        if room < 2:
            return []
        self._below = max(0, min(self._below, len(self._lines) - (room - 1)))
        end = len(self._lines) - self._below
        start = end - (room - 1)
        # Scrolling starts at the foot and skips no line, so whoever gets here has seen it all.
        self._is_all_shown |= start <= self._dialog_start
        return [self._marker(start), *self._lines[start:end]]

    def _marker(self, above: int) -> Line:
        if self._capture and self._capture.is_dialog and not self._is_all_shown:
            return [Segment(f" ↑ {above - self._dialog_start} more to read first: PgUp", WARNING)]
        parts = [f"↑ {above} more: PgUp"] if above else []
        parts += [f"↓ {self._below} more: PgDn"] if self._below else []
        return [Segment(" " + "  ".join(parts), DIM)]

    def _wrap(self, capture: Capture, console: Console, width: int) -> None:
        first = capture.first_line
        texts = list(Text.from_ansi(capture.screen).split("\n"))
        while texts and not texts[-1].plain.strip():
            texts.pop()
        self._lines, self._width, self._dialog_start = [], width, 0
        for index, text in enumerate(texts):
            if index == first:
                self._dialog_start = len(self._lines)
            self._lines += [_segments(part, console) for part in _fold(text, console, width)]


def _fold(text: Text, console: Console, width: int) -> list[Text]:
    """Only a rule, or a box's right edge, is ever cut off."""
    text.expand_tabs(8)
    if text.cell_len <= width or width < 2:
        return [text]
    words = text[: len(_TRAILING_BORDER.sub("", text.plain))]
    if words.cell_len <= width:
        return [text]
    return list(words.wrap(console, width, overflow="fold"))


def _segments(text: Text, console: Console) -> Line:
    return [Segment(part.text, part.style or PLAIN) for part in text.render(console)]
