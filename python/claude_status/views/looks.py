"""The glyph and the colour of each state in the dashboard and the sidebar."""

from __future__ import annotations

import re

from rich.cells import cell_len, set_cell_size
from rich.color import Color
from rich.style import Style

from claude_status.core.board import Row
from claude_status.core.colours import rgb, to_hex
from claude_status.core.states import BADGED, State
from claude_status.core.text import one_line
from claude_status.tmux.gateway import Tmux, record_format, records
from claude_status.tmux.options import ICONS, Settings
from claude_status.tmux.wiring import Survey

# Where the user has chosen nothing: one cell wide, and in the terminal's own palette, which suits
# the terminal's background.
_GLYPHS = dict(zip(BADGED, ICONS["symbols"]))
_COLOURS = dict(zip(BADGED, (f"colour{number}" for number in (3, 1, 3, 2, 5, 4, 5, 5))))
_TMUX_STYLE = re.compile(r"#\[[^]]*]")
_FOREGROUND = re.compile(r"#\[[^]]*?\bfg=(?!default)([#\w]+)")
_AS_EMOJI = "\ufe0f"  # tmux, terminals and Rich disagree on the width of a glyph with this mark
_MAX_CELLS = 6


class Looks:
    def __init__(self, tmux: Tmux | None) -> None:
        self.settings = Survey.of(tmux).settings if tmux else Settings.load()
        self._glyphs, self._styles = {State.IDLE: "·"}, {State.IDLE: Style(dim=True)}
        given = self.settings.given
        for state in BADGED:
            is_chosen = given.keys() & {"@claude_badge_icons", f"@claude_badge_{state}"}
            glyph = _expanded(tmux, self.settings.glyph(state)) if is_chosen else _GLYPHS[state]
            own_colour = next(iter(_FOREGROUND.findall(glyph)), _COLOURS[state])
            self._styles[state] = _style(given.get(f"@claude_colour_{state}", own_colour.lower()))
            self._glyphs[state] = one_line(_TMUX_STYLE.sub("", glyph).replace(_AS_EMOJI, ""))
        self.glyph_width = min(_MAX_CELLS, max(map(cell_len, self._glyphs.values())))

    def glyph(self, row: Row) -> str:
        """Padded, so that all glyphs are equally wide."""
        return set_cell_size(self._glyphs[row.urgency], self.glyph_width)

    def style(self, row: Row) -> Style:
        return self._styles[State.IDLE if row.parked else row.urgency]


def _expanded(tmux: Tmux | None, glyph: str) -> str:
    """A glyph may take its colour from a theme's option."""
    if not tmux or "#{" not in glyph:
        return glyph
    query = ["display-message", "-p", record_format("glyph", [glyph.replace("%", "%%")])]
    return "".join(word for record in records(tmux.run(query), "glyph") for word in record)


def _style(colour: str) -> Style:
    """Converts tmux's colour name. Palette colours are left to the terminal's theme."""
    if not (value := rgb(colour)):
        return Style()
    name = colour.replace("bright", "bright_")
    name = re.sub(r"colou?r(\d+)", lambda number: f"color({int(number[1])})", name)
    is_in_palette = name not in ("purple", "orange", "grey", "gray")
    return Style(color=Color.parse(name if is_in_palette else to_hex(value)))
