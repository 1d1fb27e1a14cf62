"""Turns the board into tmux options, writing only the options that differ."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from claude_status.agents.spec import SCRIPT
from claude_status.core import colours
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.core.states import BADGED, RANK, WAITING, State
from claude_status.core.transitions import Transition
from claude_status.features import summaries
from claude_status.system.loop import Paced
from claude_status.tmux import formats
from claude_status.tmux.gateway import Command
from claude_status.tmux.nesting import ways_in
from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import PANE_OPTIONS, SESSION_OPTION, WINDOW_OPTIONS, Snapshot
from claude_status.tracker.interface import AgentView, Feature, Tracking

Key = tuple[str, str]  # a pane, window or session id, and an option

# Written to @_claude_agent in place of the name, so that tmux's hooks report a visit to the pane.
_CLEARED_BY_A_VISIT = {Reason.DIED: "died", Reason.STILL_SCREEN: "done"}
_MAX_TAB_TITLE = 24
_FADE_PERIOD = 5.0  # seconds between repaints of every window, for the colours that fade
_PAUSE_PER_AGENT = 0.0002  # seconds between paints, since a paint goes through all the rows


class Badges(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self._painters: dict[str, Painter] = {}  # by server
        # A new state has its own pace, so that it never waits out the pause after a routine paint.
        self._routine_paints = Paced(tracker.loop, self._draw_badges)
        self._state_paints = Paced(tracker.loop, self._draw_badges)
        self._has_new_state = False

    def on_transition(self, agent: AgentView, transition: Transition) -> None:
        self._has_new_state |= transition.after.state is not transition.before.state

    def on_rows(self) -> None:
        paints = self._state_paints if self._has_new_state else self._routine_paints
        self._has_new_state = False
        paints.ask(len(self.tracker.agents) * _PAUSE_PER_AGENT)

    def on_board(self, board: list[Row]) -> None:
        """One wait changes every session's summary, so summaries are drawn after the badges."""
        for server in list(self.tracker.servers.values()):
            server.draw(self._summaries)

    def flush(self) -> None:
        """Asks every server to draw now, without a pause."""
        self._draw_badges()
        self.on_board(self.tracker.board())

    def clear(self) -> None:
        """Blocks. For when the plugin has been deleted, and nobody would correct the badges."""
        for server in self.tracker.servers.values():
            commands = Painter().changes(server.snapshot, server.settings, {}, [], 0)
            with suppress(UserError):
                server.tmux.run(*commands, *_summary_changes(server, []))

    def _draw_badges(self) -> None:
        for key in self._painters.keys() - self.tracker.servers.keys():
            del self._painters[key]
        for server in list(self.tracker.servers.values()):
            server.draw(self._badges)

    def _badges(self, server: Server) -> list[Command]:
        painter = self._painters.setdefault(server.key, Painter())
        local, remote, now = self._rows_in(server), self._remote_rows(), self.tracker.loop.time()
        return painter.changes(server.snapshot, server.settings, local, remote, now)

    def _summaries(self, server: Server) -> list[Command]:
        return _summary_changes(server, [*self._rows_in(server).values(), *self._remote_rows()])

    def _remote_rows(self) -> list[Row]:
        return [row for rows in self.tracker.remote.values() for row in rows]

    def _rows_in(self, server: Server) -> dict[str, Row]:
        rows, agents = self.tracker.local_rows(), self.tracker.agents
        own = {id: row for id, row in rows.items() if agents[id].server == server.key}
        return {**own, **self._from_inner_servers(server)}

    def _from_inner_servers(self, outer: Server) -> dict[str, Row]:
        """A pane that holds a tmux client shows the agents of that client's session."""
        servers, shown = self.tracker.servers, {}
        clients = (client for server in servers.values() for client in server.snapshot.clients)
        if not any(client.tty in outer.snapshot.by_terminal for client in clients):
            return {}
        for id, row in self.tracker.local_rows().items():
            server = servers.get(self.tracker.agents[id].server)
            pane = server.snapshot.panes.get(row.pane or "") if server else None
            for way in ways_in(server, pane, servers.values()) if server and pane else ():
                if way.server is outer:
                    outer_row = row._replace(pane=way.pane.id, window_id=way.pane.window_id)
                    shown[f"{id} in {way.pane.id}"] = outer_row
        return shown


class Painter:
    """Paints one server. An event repaints only its own window, however many windows there are."""

    def __init__(self) -> None:
        self._rows: dict[str, Row] = {}
        self._snapshot: Snapshot | None = None
        self._settings: Settings | None = None
        self._period = 0.0

    def changes(
        self,
        snapshot: Snapshot,
        settings: Settings,
        local: dict[str, Row],
        remote: Sequence[Row],
        now: float,
    ) -> list[Command]:
        """The commands that draw these rows. `snapshot` is updated as if they had run."""
        before, self._rows = self._rows, local
        period = 0 if settings["@claude_badge_style"] == "badge" else now // _FADE_PERIOD
        if snapshot is self._snapshot and settings is self._settings and period == self._period:
            moved = [row for id, row in before.items() if local.get(id) is not row]
            moved += [row for id, row in local.items() if before.get(id) is not row]
            windows = {row.window_id for row in moved}
            rows = [row for row in local.values() if row.window_id in windows]
            published = _published_for(snapshot, [*moved, *rows])
        else:
            rows = list(local.values())
            published = {
                key: text for key, text in snapshot.published.items() if key[1] != SESSION_OPTION
            }
        self._snapshot, self._settings, self._period = snapshot, settings, period

        wanted = _wanted(rows, settings, now)
        _keep_values_set_by_hand(published, wanted)
        counted = {row.id: row.state for row in [*_by_pane(local.values()).values(), *remote]}
        counts = Counter(counted.values())
        for state in BADGED:
            wanted["", f"@_claude_count_{state}"] = str(counts[state] or "")
        return [
            set_option(snapshot, key, wanted.get(key, ""))
            for key in {**wanted, **published}
            if wanted.get(key, "") != snapshot.published.get(key, "")
        ]


def _summary_changes(server: Server, rows: list[Row]) -> list[Command]:
    snapshot = server.snapshot
    return [
        set_option(snapshot, (session, SESSION_OPTION), summary)
        for session, summary in summaries.by_session(snapshot, server.settings, rows).items()
        if summary != snapshot.published.get((session, SESSION_OPTION), "")
    ]


def set_option(snapshot: Snapshot, key: Key, value: str) -> Command:
    """With -q, a pane that has just closed is skipped, and no other is painted in its place."""
    target, name = key
    scope = {"%": "-pq", "@": "-wq", "$": "-q", "": "-g"}[target[:1]]
    where = ["-t", target] if target else []
    if value:
        snapshot.published[key] = value
        return ["set-option", scope, *where, name, value]
    snapshot.published.pop(key, None)
    return ["set-option", scope + "u", *where, name]


def _by_pane(rows: Iterable[Row]) -> dict[str, Row]:
    """The row that each pane shows: a script's, or else the first by rank."""
    shown: dict[str, Row] = {}
    for row in sorted(rows, key=lambda row: (row.agent != SCRIPT.name, RANK[row.state])):
        if row.pane and row.window_id:
            shown.setdefault(row.pane, row)
    return shown


def _wanted(rows: list[Row], settings: Settings, now: float) -> dict[Key, str]:
    wanted: dict[Key, str] = {}
    by_pane = _by_pane(rows)
    for pane, row in by_pane.items():
        wanted[pane, "@_claude_agent"] = _CLEARED_BY_A_VISIT.get(row.reason, row.agent)
        wanted[pane, "@claude_pane_status"] = _value(row)
    by_window: dict[str, Row] = {}
    for row in sorted(by_pane.values(), key=lambda row: (RANK[row.state], row.since)):
        by_window.setdefault(row.window_id or "", row)
    for window, row in by_window.items():
        wanted[window, "@_claude_window"] = row.state.value
        wanted[window, "@claude_status"] = _value(row)
        wanted[window, "@_claude_shade"] = _shade(row, settings, now)
        wanted[window, "@_claude_title"] = formats.harmless(row.title or "", _MAX_TAB_TITLE)
    return wanted


def _published_for(snapshot: Snapshot, rows: list[Row]) -> dict[Key, str]:
    keys = [(row.pane or "", name) for row in rows for name in PANE_OPTIONS]
    keys += [(row.window_id or "", name) for row in rows for name in WINDOW_OPTIONS]
    return {key: snapshot.published[key] for key in keys if key in snapshot.published}


def _keep_values_set_by_hand(published: dict[Key, str], wanted: dict[Key, str]) -> None:
    """A value that differs from @_claude_window is the user's, and stays until ours changes."""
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
    draws_nothing = "#[push-default]"
    return formats.tint(settings, colours.to_hex(colour)) if colour else draws_nothing
