"""Follows the user: what a visit clears, and where `next` and `last` go."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from claude_status.core import events as ev
from claude_status.core.board import Row, by_urgency
from claude_status.core.states import State
from claude_status.errors import UserError
from claude_status.outputs.badges import set_option
from claude_status.tmux.gateway import Command, literal
from claude_status.tracker.hub import Tracker
from claude_status.tracker.server import Server

_ROUND_LASTS = 120.0  # after a longer pause, `next` starts again from the top


class Position(NamedTuple):
    """Where the user is. With no client, a script is driving the server."""

    server: Server
    client: str
    session_id: str
    pane: str


@dataclass
class _Round:
    """One client's way through the queue."""

    offered: set[tuple[str, float]] = field(default_factory=set)  # waits, by agent and start
    origin: str = ""
    target: str = ""
    at: float = 0.0


class Navigation:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        # Opens another machine's pane, and calls back with the local pane that shows it.
        self.open_remote: Callable[[Position, Row, Callable[[str], None]], None] | None = None
        # Other machines' rows, by the local pane that was opened on each.
        self.shown_remote: Callable[[Server], dict[str, Row]] = lambda server: {}
        # Has another machine park one of its agents, or mark it unread.
        self.mark_remote: Callable[[Row, str], None] = lambda row, command: None
        self._rounds: dict[tuple[str, str], _Round] = {}

    def visit(self, server: Server, sights: str, at: float) -> None:
        """`sights` holds WINDOW:PANE/ for each visited window, with PANE only if it is zoomed."""
        zoomed = dict(sight.partition(":")[::2] for sight in sights.split("/") if sight)
        seen = server.snapshot
        for agent in self.tracker.agents_of(server):
            pane = seen.panes.get(agent.pane)
            # A turn that ended after the visit was not seen in it.
            later = at + 0.02 < agent.since <= self.tracker.clock()
            if pane and zoomed.get(pane.window_id) in ("", pane.id) and not later:
                self.tracker.apply(agent, "visit", ev.Seen())
        by_hand = [
            set_option(seen, (window, "@claude_status"), "")
            for window in zoomed
            if seen.published.get((window, "@claude_status")) == "done"
            and seen.published.get((window, "@_claude_window")) != "done"
        ]
        if by_hand:
            server.send(by_hand)
            server.look()  # which repaints every window

    def locate(self, server: Server, client: str | None, pane: str) -> Position:
        """The named client, or else the busiest one that shows `pane`, or any."""
        seen = server.snapshot
        clients = [c for c in seen.clients if client in (None, "", c.name)]
        if client and not clients:
            raise UserError(f"no tmux client {client}")
        here = seen.panes.get(pane)
        if not clients:
            return Position(server, "", here.session_id if here else "", pane)
        sessions = seen.sessions_of[here.window_id] if here else []
        best = max(clients, key=lambda c: (c.pane_id == pane, c.session_id in sessions, c.activity))
        return Position(server, best.name, best.session_id, best.pane_id)

    def next(self, here: Position) -> str:
        """Returns a message if there is nowhere to go."""
        newest_first = here.server.settings["@claude_next_order"] == "newest"
        queue = by_urgency((row for row in self._reachable(here) if row.queued), newest_first)
        way = self._round(here)
        if way.target != here.pane or time.monotonic() - way.at > _ROUND_LASTS:
            way.offered.clear()
        elsewhere = [row for row in queue if row.host or row.pane != here.pane]
        if not elsewhere:
            for row in queue:
                self._arrive(here, row)
            return self._tell(here, "No other agent needs you" if queue else "No agent needs you")
        fresh = [row for row in elsewhere if (row.id, row.since) not in way.offered]
        if not fresh:
            way.offered.clear()
        target = (fresh or elsewhere)[0]
        way.offered |= {(r.id, r.since) for r in queue if r is target or r not in elsewhere}
        self.jump(here, target)
        return ""

    def last(self, here: Position, trail: str) -> str:
        way = self._round(here)
        # tmux keeps one trail for all clients, so this client's own last jump comes first.
        panes = [way.origin] if way.target == here.pane else []
        rows = {row.pane: row for row in reversed(self._reachable(here)) if not row.host}
        rows.update(self.shown_remote(here.server).items())
        for pane in [*panes, *trail.split("/")[:-1], *self.shown_remote(here.server)]:
            if pane != here.pane and pane in rows:
                self.jump(here, rows[pane])
                return ""
        return self._tell(here, "No other agent has been visited")

    def jump(self, here: Position, row: Row) -> None:
        if row.host and self.open_remote:
            self.open_remote(here, row, lambda pane: self._go(here, pane))
        elif row.pane and row in self._reachable(here):
            self._go(here, row.pane)
            self._arrive(here, row)
        else:
            raise UserError("that agent has no pane on this tmux server")

    def _go(self, here: Position, pane_id: str) -> None:
        seen = here.server.snapshot
        pane = seen.panes.get(pane_id)
        target = pane_id
        if pane:
            # Of grouped sessions: the client's own, or else one where no other client would move.
            taken = {client.session_id for client in seen.clients}
            sessions = seen.sessions_of[pane.window_id]
            session = min(sessions, key=lambda id: (id != here.session_id, id in taken))
            target = f"{session}:{pane.window_id}.{pane_id}"
        commands: list[Command] = [["select-pane", "-t", target]]  # first, as it ends a zoom
        if here.client:
            commands.append(["switch-client", "-c", here.client, "-t", target])
        else:
            commands.append(["select-window", "-t", target])
        here.server.send(commands)
        way = self._round(here)
        way.origin, way.target, way.at = here.pane, pane_id, time.monotonic()

    def _arrive(self, here: Position, row: Row) -> None:
        """A jump within one window fires no visit."""
        agent = self.tracker.agents[row.id]
        if here.server.settings.is_on("@claude_badge_clear_on_visit"):
            self.tracker.apply(agent, "visit", ev.Seen())
        if row.state is State.SHELLS:
            agent.offered = True
            self.tracker.touch(agent)

    def _reachable(self, here: Position) -> list[Row]:
        agents, key = self.tracker.agents, here.server.key
        return [
            r
            for r in self.tracker.board()
            if r.pane and (r.socket if r.host else agents[r.id].server == key)
        ]

    def _round(self, here: Position) -> _Round:
        if len(self._rounds) > 100:
            self._rounds.clear()
        return self._rounds.setdefault((here.server.key, here.client), _Round())

    def _tell(self, here: Position, message: str) -> str:
        if here.client:
            here.server.send([["display-message", "-c", here.client, literal(message)]])
        return message
