"""Puts our fragments into a theme's window format, and takes them out again.

The badge goes straight after the window's name. The colour wraps the stretch around the name in
which the theme changes no style, so separators and caps keep their shape. A pane's title is shown
without the run state and the long id that `setup` makes Codex add to it.
"""

from __future__ import annotations

from claude_status.tmux.formats import BADGE

TINT, UNTINT = "#{E:@_claude_tint}", "#{E:@_claude_untint}"
_OUR_BADGE = BADGE + "#{@_claude_added}"  # an unset option, which marks the badge as added by us
_SUMMARY = "#{E:@_claude_summary}"
# What a theme may show as the name, best first.
_NAMES = (
    ("#W", "window_name", "@claude_title_fmt"),
    ("#T", "pane_title", "pane_current_", "_text"),
)
_FOR_US = "( [|] (Starting|Ready|Working|Thinking|Waiting))? [|] [0-9a-f]+-[-0-9a-f]+[.][.][.]"
_TITLE = "#{s/" + _FOR_US + "//:pane_title}"
# Each spelling of the title has its own replacement, so that it can be undone. Longest first.
_TITLES = {"#{pane_title}": "#{@_claude_added}" + _TITLE, "#T": _TITLE}


def unsplice(theme: str) -> str:
    theme = theme.replace(_OUR_BADGE, "").replace(TINT, "").replace(UNTINT, "")
    for theirs, ours in _TITLES.items():
        theme = theme.replace(ours, theirs)
    return theme


def splice(theme: str) -> str:
    theme = unsplice(theme)
    theme = _insert(theme, "" if _draws_state(theme) else _OUR_BADGE)
    return _with_short_titles(theme)


def _with_short_titles(theme: str) -> str:
    """Also inside a conditional, but not in a job. Loading the plugin has no time for `re`."""
    parts, start = [], 0
    while start < len(theme):
        end = start + 1
        for whole in ("##", *_TITLES):
            if theme.startswith(whole, start):
                end = start + len(whole)
        if theme.startswith("#(", start):
            end = max(end, theme.find(")", start) + 1)
        parts.append(_TITLES.get(theme[start:end], theme[start:end]))
        start = end
    return "".join(parts)


def with_summary(line: str, wanted: bool) -> str:
    """Adds or removes the summary in the whole status line's format, just before status-right.

    Inside status-right, the summary would push the clock past status-right-length, and any theme
    that sets that option later would drop it.
    """
    parts = _tokens(line.replace(_SUMMARY, ""))
    if wanted and parts:
        right = (index for index, part in enumerate(parts) if "status-right}" in part)
        parts.insert(next(right, len(parts)), _SUMMARY)
    return "".join(parts)


def _draws_state(theme: str) -> bool:
    """Whether the theme has our fragment, or itself reads exactly @claude_status."""
    reads = any(f"@claude_status{end}" in theme for end in "},")
    return reads or "@claude_badge_fmt" in theme


def _insert(theme: str, badge: str) -> str:
    parts = _tokens(theme)
    at = _name_index(parts)
    if at is None:
        return theme + TINT + badge + UNTINT
    branches = _branches(parts[at])
    if len(branches) == 3 and "#[" in parts[at] and all(map(_names_window, branches[1:])):
        shown = (_insert(branch, badge) for branch in branches[1:])
        parts[at] = "#{" + ",".join([branches[0], *shown]) + "}"
        return "".join(parts)
    if "#[" in parts[at]:  # a colour around the name would undo the style that it sets
        return "".join([*parts[: at + 1], TINT, badge, UNTINT, *parts[at + 1 :]])
    start, end = at, at + 1
    while start > 0 and _keeps_style(parts[start - 1]):
        start -= 1
    while end < len(parts) and _keeps_style(parts[end]):
        end += 1
    tab = [*parts[start : at + 1], badge, *parts[at + 1 : end]]
    return "".join([*parts[:start], TINT, *tab, UNTINT, *parts[end:]])


def _name_index(parts: list[str]) -> int | None:
    shown = [index for index, part in enumerate(parts) if part.strip() and part[:2] != "#["]
    for names in _NAMES:
        for index in reversed(shown):
            if any(name in parts[index] for name in names):
                return index
    variables = [index for index in shown if parts[index].startswith("#")]
    return (variables or shown)[-1] if shown else None


def _names_window(text: str) -> bool:
    return any(name in text for names in _NAMES for name in names)


def _keeps_style(token: str) -> bool:
    """A user option may hold a style."""
    return "#[" not in token and ("@" not in token or token == BADGE)


def _branches(token: str) -> list[str]:
    """The condition and branches of a `#{?…}`."""
    if not (token.startswith("#{?") and token.endswith("}")):
        return []
    branches = [""]
    for part in _tokens(token[2:-1]):
        if part == ",":
            branches.append("")
        else:
            branches[-1] += part
    return branches


def _tokens(theme: str) -> list[str]:
    """Each whole `#{…}`, `#[…]`, `#(…)`, `#x` or `%x`, and each other character."""
    tokens, start = [], 0
    while start < len(theme):
        end = start + (2 if theme[start] in "#%" else 1)
        if theme[start:end] in ("#{", "#[", "#("):
            end = _closing(theme, start + 1) + 1
        tokens.append(theme[start:end])
        start = end
    return tokens


def _closing(theme: str, index: int) -> int:
    opener = theme[index]
    closer = {"{": "}", "[": "]", "(": ")"}[opener]
    depth = 0
    while index < len(theme):
        if opener == "{" and theme[index : index + 2] in ("##", "#}"):
            index += 1
        elif theme[index] == opener and (opener != "{" or theme[index - 1] == "#"):
            depth += 1
        elif theme[index] == closer:
            depth -= 1
            if depth == 0:
                break
        index += 1
    return index
