"""Turns the board into tmux options, writing only those that differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from claude_status.core import colours
from claude_status.core.board import Row
from claude_status.core.states import BADGED, RANK, WAITING, State
from claude_status.options import Settings
from claude_status.tmux import formats
from claude_status.tmux.gateway import Command
from claude_status.tmux.snapshot import Snapshot

Key = tuple[str, str]  # a pane or window id, and an option


def changes(
    seen: Snapshot, settings: Settings, local: Iterable[Row], remote: Iterable[Row], now: float
) -> list[Command]:
    """The commands that make a server show its agents. `seen` is updated as if they had run."""
    by_pane: dict[str, Row] = {}
    for row in sorted(local, key=lambda row: (row.agent != "script", RANK[row.state])):
        if row.pane and row.window_id:
            by_pane.setdefault(row.pane, row)
    by_window: dict[str, Row] = {}
    for row in sorted(by_pane.values(), key=lambda row: (RANK[row.state], row.since)):
        by_window.setdefault(row.window_id or "", row)

    wanted: dict[Key, str] = {}
    for pane, row in by_pane.items():
        wanted[pane, "@_claude_agent"] = row.agent
        wanted[pane, "@claude_pane_status"] = _value(row)
    for window, row in by_window.items():
        wanted[window, "@_claude_window"] = row.state.value
        wanted[window, "@claude_status"] = _value(row)
        wanted[window, "@_claude_shade"] = _shade(row, settings, now)
    _keep_values_set_by_hand(seen.published, wanted)

    counts = Counter(row.state for row in (*by_pane.values(), *remote))
    wanted.update({("", f"@_claude_count_{state}"): str(counts[state] or "") for state in BADGED})
    return [
        set_option(seen, key, wanted.get(key, ""))
        for key in {**wanted, **seen.published}
        if wanted.get(key, "") != seen.published.get(key, "")
    ]


def set_option(seen: Snapshot, key: Key, value: str) -> Command:
    """With -q, a pane that has just closed is skipped, and no other is painted in its place."""
    target, name = key
    scope = {"%": "-pq", "@": "-wq", "": "-g"}[target[:1]]
    where = ["-t", target] if target else []
    if value:
        seen.published[key] = value
        return ["set-option", scope, *where, name, value]
    seen.published.pop(key, None)
    return ["set-option", scope + "u", *where, name]


def _keep_values_set_by_hand(published: dict[Key, str], wanted: dict[Key, str]) -> None:
    """@_claude_window holds what we last wrote. Another value stands until ours next changes."""
    for (target, name), value in published.items():
        if name == "@claude_status":
            ours = published.get((target, "@_claude_window"))
            if value != ours and wanted.get((target, "@_claude_window")) == ours:
                wanted[target, name] = value
        elif name == "@claude_pane_status" and (target, "@_claude_agent") not in published:
            wanted.setdefault((target, name), value)


def _value(row: Row) -> str:
    return "" if row.state is State.IDLE else row.state.value


def _shade(row: Row, settings: Settings, now: float) -> str:
    """The style of a wait that has begun to fade."""
    if row.state not in WAITING or settings["@claude_badge_style"] == "badge":
        return ""
    step = colours.fade_step(now - row.since, float(settings["@claude_fade_hours"]))
    fresh = colours.rgb(settings[f"@claude_colour_{row.state}"])
    if not step or not fresh:
        return ""
    colour = colours.faded(fresh, step)
    return formats.tint(colours.to_hex(colour)) if colour else "#[push-default]"  # draws nothing
