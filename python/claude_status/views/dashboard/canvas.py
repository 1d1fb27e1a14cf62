"""The dashboard's widgets: a canvas of lines, and a pager that covers its middle.

The canvas also draws the text fields. When keys come in a burst, Textual's Input and TextArea apply
Backspace after the letters that follow it, and lose the letters that follow a change of focus.
"""

from __future__ import annotations

from collections.abc import Sequence

from rich.segment import Segment
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from claude_status.views.dashboard.pages import Page
from claude_status.views.words import DIM, PLAIN, Line


class Canvas(Widget):
    """Repaints only the lines that differ."""

    DEFAULT_CSS = "Canvas { height: 100%; }"
    lines: tuple[Line, ...] = ()

    def show(self, lines: list[Line]) -> None:
        before, self.lines = self.lines, tuple(lines)
        for y, line in enumerate(lines):
            if y >= len(before) or line != before[y]:
                self.refresh(self.size.region._replace(y=y, height=1))

    def render_line(self, y: int) -> Strip:
        return _strip(self.lines, y, self.size.width)


class Pager(ScrollView, can_focus=False):
    DEFAULT_CSS = "Pager { position: absolute; offset: 0 2; display: none; }"
    _source: tuple[Page, int] | None = None  # the page, and the width that it is wrapped to
    _lines: Sequence[Line] = ()
    _height = 0  # `size` has this only after the next layout, and a key may come sooner

    def show(self, page: Page, width: int, height: int) -> Line:
        """Returns the line that counts what is out of sight."""
        if (page, width) != self._source:
            self._source, self._lines = (page, width), page.lines(width)
            self.virtual_size = Size(width, len(self._lines))
            self.refresh()
        self.styles.height = self._height = height
        counts = {"↑": self.scroll_offset.y, "↓": len(self._lines) - self.scroll_offset.y - height}
        return [Segment(f" {way} {n} more ", DIM) for way, n in counts.items() if n > 0]

    def move(self, down: int) -> None:
        self.scroll_relative(y=down, animate=False, force=True, immediate=True)

    def press(self, key: str) -> bool:
        """Returns whether the key scrolls."""
        page, whole = max(1, self._height - 1), len(self._lines)
        steps = {"down": 1, "up": -1, "pagedown": page, "space": page, "pageup": -page}
        steps |= {"end": whole, "home": -whole}
        self.move(steps.get(key, 0))
        return key in steps

    def render_line(self, y: int) -> Strip:
        return _strip(self._lines, y + self.scroll_offset.y, self.size.width)


def _strip(lines: Sequence[Line], y: int, width: int) -> Strip:
    return Strip(lines[y] if y < len(lines) else []).adjust_cell_length(width, PLAIN)
