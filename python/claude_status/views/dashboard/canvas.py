"""The dashboard's one widget: a canvas of lines.

The canvas also draws the text fields. When keys come in a burst, Textual's Input and TextArea apply
Backspace after the letters that follow it, and lose the letters that follow a change of focus.
"""

from __future__ import annotations

from textual.strip import Strip
from textual.widget import Widget

from claude_status.views.words import PLAIN, Line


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
        line = self.lines[y] if y < len(self.lines) else []
        return Strip(line).adjust_cell_length(self.size.width, PLAIN)
