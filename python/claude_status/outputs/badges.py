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
from claude_status.tmux.snapshot import PANE_OPTIONS, WINDOW_OPTIONS, Snapshot

Key = tuple[str, str]  # a pane or window id, and an option

_FADE_PERIOD = 5.0  # seconds between repaints of every window, for the colours that fade


class Painter:
    """Paints one server. An event costs only its own window, however many there are."""

    def __init__(self) -> None:
        self._rows: dict[str, Row] = {}
        self._seen: Snapshot | None = None
        self._settings: Settings | None = None
        self._period = 0.0

    def changes(
        self,
        seen: Snapshot,
        settings: Settings,
        local: dict[str, Row],
        remote: Iterable[Row],
        now: float,
    ) -> list[Command]:
        """The commands that make it show its agents. `seen` is updated as if they had run."""
        before, self._rows = self._rows, local
        period = now // _FADE_PERIOD
        if seen is self._seen and settings is self._settings and period == self._period:
            moved = [row for id, row in before.items() if local.get(id) is not row]
            moved += [row for id, row in local.items() if before.get(id) is not row]
            windows = {row.window_id for row in moved}
            rows = [row for row in local.values() if row.window_id in windows]
            published = _published_for(seen, [*moved, *rows])
        else:
            rows, published = list(local.values()), dict(seen.published)
        self._seen, self._settings, self._period = seen, settings, period

        wanted = _wanted(rows, settings, now)
        _keep_values_set_by_hand(published, wanted)
        counts = Counter([row.state for row in (*_by_pane(local.values()).values(), *remote)])
        for state in BADGED:
            wanted["", f"@_claude_count_{state}"] = str(counts[state] or "")
        return [
            set_option(seen, key, wanted.get(key, ""))
            for key in {**wanted, **published}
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


def _by_pane(rows: Iterable[Row]) -> dict[str, Row]:
    """The row that each pane shows: a script's, or else the first by rank."""
    shown: dict[str, Row] = {}
    for row in rows:
        if row.pane and row.window_id and (rival := shown.setdefault(row.pane, row)) is not row:
            shown[row.pane] = min(rival, row, key=lambda r: (r.agent != "script", RANK[r.state]))
    return shown


def _wanted(rows: list[Row], settings: Settings, now: float) -> dict[Key, str]:
    wanted: dict[Key, str] = {}
    by_pane = _by_pane(rows)
    for pane, row in by_pane.items():
        wanted[pane, "@_claude_agent"] = row.agent
        wanted[pane, "@claude_pane_status"] = _value(row)
    by_window: dict[str, Row] = {}
    for row in sorted(by_pane.values(), key=lambda row: (RANK[row.state], row.since)):
        by_window.setdefault(row.window_id or "", row)
    for window, row in by_window.items():
        wanted[window, "@_claude_window"] = row.state.value
        wanted[window, "@claude_status"] = _value(row)
        wanted[window, "@_claude_shade"] = _shade(row, settings, now)
    return wanted


def _published_for(seen: Snapshot, rows: list[Row]) -> dict[Key, str]:
    keys = [(row.pane or "", name) for row in rows for name in PANE_OPTIONS]
    keys += [(row.window_id or "", name) for row in rows for name in WINDOW_OPTIONS]
    return {key: seen.published[key] for key in keys if key in seen.published}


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
