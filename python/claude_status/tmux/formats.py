"""The format fragments that draw a state. They read options only, and know no tracker.

Conditionals stand in flat rows, because tmux 3.1 stops expanding at a depth of ten. A user's glyph
is referred to and never pasted in, because a comma in its style would split the conditional.
"""

from __future__ import annotations

from claude_status.core import colours
from claude_status.core.states import BADGED, State
from claude_status.options import Settings

BADGE = "#{E:@claude_badge_fmt}"


def fragments(settings: Settings) -> dict[str, str]:
    """Global options, by name."""
    style = settings["@claude_badge_style"]
    tinted = style != "badge"
    colour = _colour_row(settings) if tinted else ""
    end = "#{?@claude_status,#[default]#[pop-default],}" if tinted else ""
    badge = _badge_row(settings, "@claude_status", tinted)
    return {
        **{f"@_claude_glyph_{state}": settings.glyph(state) for state in BADGED},
        "@claude_badge_fmt": "" if style == "colour" else badge,
        "@claude_colour_fmt": colour,
        "@claude_colour_end_fmt": end,
        "@_claude_tint": colour,
        "@_claude_untint": end,
        "@claude_pane_badge_fmt": _badge_row(settings, "@claude_pane_status"),
        "@claude_tree_fmt": (
            "#{?pane_format,#{E:@claude_pane_badge_fmt},"
            "#{?window_format,#{E:@_claude_window_badge},#{W:#{E:@_claude_window_badge}}}}"
        ),
        "@_claude_window_badge": _badge_row(settings, "@claude_status"),
        "@claude_summary_fmt": "".join(_count(settings, state) for state in BADGED),
    }


def tint(colour: str) -> str:
    """Styles with no comma, so that they can stand inside a conditional."""
    shade = colours.rgb(colour)
    if shade is None:
        return ""
    background = colour if colour.startswith(("colour", "bright")) else colours.to_hex(shade)
    return f"#[noreverse]#[bg={background}]#[fg={colours.text_on(shade)}]"


def _glyph(settings: Settings, state: State, tinted: bool = False) -> str:
    glyph = f"#{{?@claude_badge_{state},#{{@claude_badge_{state}}},#{{@_claude_glyph_{state}}}}}"
    if "#[" not in settings.glyph(state):
        return glyph
    # The glyph's style must end with it. tmux remembers one pushed style, which a tint has taken.
    if tinted:
        return glyph + "#[default]#{E:@_claude_tint}"
    return f"#[push-default]{glyph}#[default]#[pop-default]"


def _badge_row(settings: Settings, option: str, tinted: bool = False) -> str:
    return "".join(
        f"#{{?#{{==:#{{{option}}},{state}}}, {_glyph(settings, state, tinted)},}}"
        for state in BADGED
        if settings.glyph(state)
    )


def _colour_row(settings: Settings) -> str:
    """Once a wait has faded, @_claude_shade holds its style and no fresh colour matches."""
    fresh = "".join(
        f"#{{?#{{==:#{{@claude_status}}#{{@_claude_shade}},{state}}},"
        f"{tint(settings[f'@claude_colour_{state}'])},}}"
        for state in BADGED
    )
    return "#{?@claude_status,#[push-default]#{@_claude_shade},}" + fresh


def _count(settings: Settings, state: State) -> str:
    count = f"@_claude_count_{state}"
    if not settings.glyph(state):
        return ""
    gap = " " if settings.glyph(state).endswith("\ufe0f") else ""  # often drawn over the next cell
    return f"#{{?{count},{_glyph(settings, state)}{gap}#{{{count}}} ,}}"
