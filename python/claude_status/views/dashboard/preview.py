"""What an agent asks, or else the foot of its pane, wrapped to the dashboard's width.

The preview knows how much of a request has been on show, and scrolls past no unread line.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text

from claude_status.answering.shown import Shown
from claude_status.core import asks
from claude_status.views import words
from claude_status.views.dashboard import prose
from claude_status.views.words import ACCENT, ADDED, BOLD, DIM, PLAIN, REMOVED, WARNING, Line

_TRAILING_BORDER = re.compile("[\\s\u2500-\u257f]*$")
_DIFF_STYLES = {"+": ADDED, "-": REMOVED, " ": PLAIN}
_COMMAND = Style(color="color(6)", bold=True)
_MAX_RENDERED = 10_000  # characters of the agent's words; keys wait while these are parsed


class Preview:
    def __init__(self, console: Console, shown: Shown) -> None:
        self._console, self._shown = console, shown
        self._lines: list[Line] = []
        self._width = 0  # the width that the lines are wrapped to; 0 before the first draw
        self._start = 0  # the index of the request's first line
        self._read = 0  # how many lines from that start have been on show
        self._top: int | None = None  # where the user has scrolled to
        self._on_show = range(0)
        self._total = 0  # the number of lines, with the menu's if the menu scrolls along

    @property
    def is_request(self) -> bool:
        shown = self._shown
        return bool(shown.title or shown.parts or shown.choices or shown.questions)

    @property
    def unread(self) -> int:
        if not self.is_request:
            return 0
        return max(0, self._total - self._start - self._read) if self._width else 1

    def update(self, shown: Shown) -> None:
        """Call this only while the dialog, if any, is the same. Read lines stay read."""
        before, self._shown = self._shown, shown
        same_request = before._replace(screen="") == shown._replace(screen="")
        if self._width and not (self.is_request and same_request):
            self._wrap(self._width)

    def height(self, width: int) -> int:
        """Counts the request's lines, without the agent's words before them."""
        self._fit(width)
        return len(self._lines) - self._start

    def scroll(self, down: int) -> None:
        self._top = (self._on_show.start if self._top is None else self._top) + down

    def scroll_pages(self, down: int) -> None:
        self.scroll(down * max(1, len(self._on_show) - 1))

    def reveal(self, menu_line: int) -> None:
        line, on_show = len(self._lines) + menu_line, self._on_show
        if line < self._total and line not in on_show:
            self._top = line if line < on_show.start else line + 1 - len(on_show)

    def start_new_menu(self) -> None:
        self._read = min(self._read, len(self._lines) - self._start)
        if self._total > len(self._lines):
            self._top = len(self._lines)

    def mark_read(self) -> None:
        """The last `draw` has reached the terminal."""
        self._read = max(self._read, self._on_show.stop - self._start)

    def draw(self, width: int, room: int, menu: Sequence[Line]) -> list[Line]:
        """At most `room` lines. The menu stays at the foot, unless the menu is too tall."""
        request = self.height(width)
        is_pinned = len(menu) <= room // 2 or request + len(menu) <= room
        lines, foot = (self._lines, menu) if is_pinned else ([*self._lines, *menu], [])
        room, self._total = room - len(foot), len(lines)
        # The line that counts the rest gives way, if a request would just fit without that line.
        has_marker = len(lines) > room and not (self.is_request and request == room and is_pinned)
        room = max(0, room - has_marker)
        last_top = max(0, len(lines) - room)
        if self._top is not None and self._top >= last_top and not self.is_request:
            self._top = None  # so that the foot stays on show as the pane fills
        if self.is_request:
            last_top = min(last_top, self._start + (self._read if self._top is not None else 0))
        top = last_top if self._top is None else max(0, min(self._top, last_top))
        self._top = None if self._top is None else top
        self._on_show = range(top, min(top + room, len(lines)))
        marker = [self._marker()] if has_marker else []
        body = lines[top : top + room]
        return [*body, *marker, *foot] if self.is_request else [*marker, *body, *foot]

    def _marker(self) -> Line:
        above, below = self._on_show.start, self._total - self._on_show.stop
        if below and self.unread:
            return [Segment(f" ↓ {below} more to read first: PgDn", WARNING)]
        parts = [f"↑ {above} more: PgUp"] if above else []
        parts += [f"↓ {below} more: PgDn"] if below else []
        return [Segment(" " + "  ".join(parts), DIM)]

    def _fit(self, width: int) -> None:
        if width != self._width:
            was_read = not self.unread
            self._wrap(width)
            self._read, self._top = (len(self._lines) - self._start) * was_read, None

    def _wrap(self, width: int) -> None:
        shown, self._width = self._shown, width
        if not self.is_request:
            self._lines = self._screen(shown.screen)
            return
        said = _said(shown.said.strip("\n"), width)
        self._lines = [*said, []] if said else []
        self._start = len(self._lines)
        self._lines += words.block(shown.title, width, BOLD)
        for part in shown.parts:
            self._lines += self._part(part)

    def _part(self, part: asks.Part) -> list[Line]:
        if part.style is asks.Style.SCREEN:
            return self._screen(part.text)
        if part.style not in (asks.Style.COMMAND, asks.Style.DIFF):
            return words.block(part.text, self._width)
        lines = []
        for line in part.text.removesuffix("\n").split("\n"):
            is_diff = part.style is asks.Style.DIFF
            style = _DIFF_STYLES.get(line[:1], ACCENT) if is_diff else _COMMAND
            lines += words.code(line, self._width, style)
        return lines

    def _screen(self, screen: str) -> list[Line]:
        texts = list(Text.from_ansi(screen).split("\n"))
        while texts and not texts[-1].plain.strip():
            texts.pop()
        return [
            [Segment(piece.text, piece.style or PLAIN) for piece in part.render(self._console)]
            for text in texts
            for part in _fold(text, self._console, self._width)
        ]


def _said(text: str, width: int) -> list[Line]:
    if not text or len(text) > _MAX_RENDERED:
        return words.block(text, width, DIM)
    return [line for block in prose.rendered(text, DIM) for line in block(width)]


def _fold(text: Text, console: Console, width: int) -> list[Text]:
    """Only a rule, or a box's right edge, is ever cut off."""
    text.expand_tabs(8)
    if text.cell_len <= width or width < 2:
        return [text]
    inside = text[: len(_TRAILING_BORDER.sub("", text.plain))]
    if inside.cell_len <= width:
        return [text]
    return list(inside.wrap(console, width, overflow="fold"))
