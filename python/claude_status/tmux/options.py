"""Every option, in the one table that also generates docs/configuration.md."""

from __future__ import annotations

from collections.abc import Mapping

from claude_status.core.colours import rgb
from claude_status.core.states import BADGED
from claude_status.tmux import config_file

# A glyph per badged state, in rank order.
ICONS = {
    "emoji": ("❓", "⚠️", "📝", "✅", "🔄", "📦", "⏳", "🌀"),
    "symbols": ("?", "✗", "≡", "✓", "▸", "▾", "⋯", "↻"),
    "nerd": ("\uf128", "\uf071", "\uf0ae", "\uf00c", "\uf021", "\uf187", "\uf252", "\uf01e"),
    "ascii": ("?", "!", "P", "+", ">", "C", "&", "@"),
}
_YELLOW, _PURPLE = "#ffd700", "#af87ff"
_COLOURS = (_YELLOW, "#ff5f5f", _YELLOW, "#5fd75f", _PURPLE, "#5fafff", _PURPLE, _PURPLE)
_ALIASES = {"color": "colour", "1": "on", "yes": "on", "true": "on", "nerdfont": "nerd"}
_ALIASES |= {"0": "off", "no": "off", "false": "off", "nerd-font": "nerd", "none": "off"}
_SWITCH = ("on", "off")


class Option:
    """`accepts` is a tuple of choices, or `text`, `key`, `number` or `colour`."""

    def __init__(self, name: str, default: str, accepts: str | tuple[str, ...], help: str) -> None:
        self.name, self.default, self.accepts, self.help = name, default, accepts, help

    def parse(self, value: str) -> str | None:
        """The value in its usual spelling, or None if it is not valid."""
        word = value.strip().lower()
        if isinstance(self.accepts, tuple):
            word = _ALIASES.get(word, word)
            return word if word in self.accepts else None
        if self.accepts == "number":
            return word if len(word) < 12 and word.replace(".", "", 1).isdecimal() else None
        if self.accepts == "colour":
            return word if word == "none" or rgb(word) else None
        if self.accepts == "key":
            return "" if word in ("off", "none") else value.strip()
        return value


# fmt: off
TABLE = (
    Option("@claude_badge_icons", "emoji", tuple(ICONS), "The set of glyphs"),
    Option("@claude_badge_style", "badge", ("badge", "colour", "both", "text"),
           "How a tab shows a state: by a glyph, its background, both, or its text's colour"),
    Option("@claude_badge_auto_append", "on", _SWITCH,
           "Add the badge and the summary to the status line"),
    Option("@claude_summary", "others", ("others", "all", "off"),
           "What the status line sums up: waits in other sessions, all agents, or nothing"),
    Option("@claude_badge_clear_on_visit", "on", _SWITCH,
           "Clear `done` on a visit; `0` keeps it until the next prompt"),
    Option("@claude_fade_hours", "12", "number",
           "Hours until a waiting tab's colour is gone; `0` never fades"),
    *(Option(f"@claude_badge_{state}", "", "text",
             f"The glyph for `{state}`, with any tmux styles; set it empty for none")
      for state in BADGED),
    *(Option(f"@claude_colour_{state}", colour, "colour", f"The tab colour for `{state}`")
      for state, colour in zip(BADGED, _COLOURS)),
    Option("@claude_next_key", "a", "key", "Go to the agent that most needs you, or back"),
    Option("@claude_last_key", "Tab", "key", "Toggle between the last two agents"),
    Option("@claude_dash_key", "A", "key", "Open the dashboard"),
    Option("@claude_sidebar_key", "", "key", "Toggle the sidebar"),
    Option("@claude_sidebar_width", "30", "number", "The sidebar's columns, from 16 to 80"),
    Option("@claude_badge_toggle_key", "", "key", "Flip `@claude_badge_clear_on_visit`"),
    Option("@claude_next_order", "oldest", ("oldest", "newest"),
           "Which wait `next` takes first within a rank"),
    Option("@claude_notify_via", "auto",
           ("auto", "osc9", "osc777", "osc99", "bell", "desktop", "tmux", "off"),
           "How alerts reach you"),
    Option("@claude_notify_on", "all", ("all", "blocked"),
           "Alert for every wait, or only for a question or a plan"),
    Option("@claude_notify_command", "", "text",
           "A shell command that gets each alert as JSON on stdin"),
    Option("@claude_notify_reminder_minutes", "5", "number",
           "Minutes until the one reminder of an ignored question; `0` sends none"),
    Option("@claude_stall_minutes", "5", "number",
           "Minutes without progress until a turn is stalled; with `0`, none is"),
    Option("@claude_changes", "on", _SWITCH, "Note each turn's changes, for `diff` and the rows"),
    Option("@claude_away_minutes", "3", "number",
           "Minutes without a key until you count as away; with `0`, only while detached"),
    Option("@claude_push_url", "", "text",
           "Apprise URLs that get alerts while you are away, space-separated"),
    Option("@claude_push_detail", "off", _SWITCH, "Put the command or last words in a push"),
    Option("@claude_web", "off", ("off", "on", "read-only"),
           "Keep the web view up beside the tracker"),
    Option("@claude_web_port", "7433", "number", "The web view's port on 127.0.0.1"),
    Option("@claude_web_url", "", "text", "The address at which a phone reaches the web view"),
    Option("@claude_keep_awake", "on", _SWITCH,
           "With `@claude_web`, stay awake on mains power while an agent works or waits"),
    Option("@claude_terminal_tabs", "on", _SWITCH, "Colour iTerm2's tabs and badge Zellij's"),
    Option("@claude_hosts", "", "text", "ssh hosts whose agents join the board, space-separated"),
    Option("@claude_restore", "on", _SWITCH, "Resume agents after tmux-resurrect restores"),
)
# fmt: on
OPTIONS = {option.name: option for option in TABLE}


class Settings:
    """The options in force: tmux's over the config file's over the defaults."""

    @classmethod
    def load(cls, from_tmux: Mapping[str, str] | None = None) -> Settings:
        from_file = {name: each.value for name, each in config_file.read(OPTIONS).settings.items()}
        return cls({**from_file, **(from_tmux or {})})

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        given = given or {}
        self.given: dict[str, str] = {}
        self.invalid: dict[str, str] = {}
        for name in given.keys() & OPTIONS.keys():
            value = OPTIONS[name].parse(given[name])
            if value is not None:
                self.given[name] = value
            elif given[name]:
                self.invalid[name] = given[name]

    def __getitem__(self, name: str) -> str:
        return self.given.get(name, OPTIONS[name].default)

    def is_on(self, name: str) -> bool:
        return self[name] == "on"

    def glyph(self, state: str) -> str:
        icons = dict(zip(map(str, BADGED), ICONS[self["@claude_badge_icons"]]))
        return self.given.get(f"@claude_badge_{state}", icons.get(str(state), ""))
