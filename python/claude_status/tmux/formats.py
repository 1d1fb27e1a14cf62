"""The format fragments that draw a state. They read options only, and know no tracker.

Conditionals stand in flat rows, because tmux 3.1 stops expanding at a depth of ten. A user's glyph
is referred to and never pasted in, because a comma in its style would split the conditional.
"""

from __future__ import annotations

from claude_status.core import colours
from claude_status.core.states import BADGED, State
from claude_status.tmux.language import choose, equal, value
from claude_status.tmux.options import Settings

BADGE = "#{E:@claude_badge_fmt}"
SUMMARY_FRAGMENTS = ("@claude_summary_fmt", "@claude_elsewhere_fmt")
_SUMMARIES = {"others": "#{E:@_claude_elsewhere}", "all": "#{E:@claude_summary_fmt}", "off": ""}
_IS_PLACED = value(f"m/r:{'|'.join(SUMMARY_FRAGMENTS)},#{{status-left}}#{{status-right}}")
_MAX_PLACE = 10
_IS_NARROW = "#{m/r:^[1-6]?.$,#{client_width}}"  # under 70 columns, names would crowd out the tabs


def fragments(settings: Settings) -> dict[str, str]:
    """Global options, by name."""
    style = settings["@claude_badge_style"]
    tinted = style != "badge"
    colour = _colour_row(settings) if tinted else ""
    end = "#{?@claude_status,#[default]#[pop-default],}" if tinted else ""
    badge = _badge_row(settings, "@claude_status", tinted)
    return {
        **{f"@_claude_glyph_{state}": settings.glyph(state) for state in BADGED},
        "@claude_badge_fmt": "" if style in ("colour", "text") else badge,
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
        "@claude_elsewhere_fmt": "#{E:@_claude_elsewhere}",
        "@_claude_summary": choose(_IS_PLACED, "", _SUMMARIES[settings["@claude_summary"]]),
        "@claude_title_fmt": choose("@_claude_title", "#{@_claude_title}", "#{window_name}"),
    }


def elsewhere(settings: Settings, waits: dict[State, list[str]]) -> str:
    """A session's summary, from the places of the waits in each state."""
    parts = []
    for state in BADGED:
        places = waits.get(state)
        if places and settings.glyph(state):
            what = str(len(places))
            if len(places) == 1:
                name = harmless(places[0], _MAX_PLACE).replace(",", "#,").replace("}", "#}")
                what = choose(_IS_NARROW, what, name)
            parts.append(_labelled(settings, state, what))
    return "".join(parts)


def harmless(text: str, limit: int) -> str:
    """A theme may expand a fragment any number of times, so look-alikes stand in for # and %."""
    first, *rest = text.split("#")
    text = first + "".join(("#" if part[:1].isdigit() else "♯") + part for part in rest)
    return (text if len(text) <= limit else text[: limit - 1].rstrip("# ") + "…").replace("%", "٪")


def tint(settings: Settings, colour: str) -> str:
    """Styles with no comma, so that they can stand inside a conditional."""
    shade = colours.rgb(colour)
    if shade is None:
        return ""
    name = colour if colour.startswith(("colour", "bright")) else colours.to_hex(shade)
    if settings["@claude_badge_style"] == "text":
        return f"#[noreverse]#[fg={name}]"
    return f"#[noreverse]#[bg={name}]#[fg={colours.text_on(shade)}]"


def _glyph(settings: Settings, state: State, tinted: bool = False) -> str:
    users = f"@claude_badge_{state}"
    glyph = choose(users, value(users), value(f"@_claude_glyph_{state}"))
    if "#[" not in settings.glyph(state):
        return glyph
    # The glyph's style must end with it. tmux remembers one pushed style, which a tint has taken.
    if tinted:
        return glyph + "#[default]#{E:@_claude_tint}"
    return f"#[push-default]{glyph}#[default]#[pop-default]"


def _badge_row(settings: Settings, option: str, tinted: bool = False) -> str:
    return "".join(
        choose(equal(value(option), state), " " + _glyph(settings, state, tinted))
        for state in BADGED
        if settings.glyph(state)
    )


def _colour_row(settings: Settings) -> str:
    """Once a wait has faded, @_claude_shade holds its style and no fresh colour matches."""
    current = "#{@claude_status}#{@_claude_shade}"
    tints = {state: tint(settings, settings[f"@claude_colour_{state}"]) for state in BADGED}
    fresh = "".join(choose(equal(current, state), style) for state, style in tints.items())
    return "#{?@claude_status,#[push-default]#{@_claude_shade},}" + fresh


def _count(settings: Settings, state: State) -> str:
    count = f"@_claude_count_{state}"
    return choose(count, _labelled(settings, state, value(count))) if settings.glyph(state) else ""


def _labelled(settings: Settings, state: State, label: str) -> str:
    gap = " " if settings.glyph(state).endswith("\ufe0f") else ""  # often drawn over the next cell
    return f"{_glyph(settings, state)}{gap}{label} "
