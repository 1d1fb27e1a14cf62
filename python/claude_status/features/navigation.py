"""Where `next` and `last` go."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from claude_status.core.board import Row, by_urgency
from claude_status.core.errors import UserError
from claude_status.core.events import Seen
from claude_status.core.fields import Fields, field
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.features import status_line
from claude_status.features.remote.hosts import Hosts
from claude_status.system.processes import processes
from claude_status.tmux import nesting
from claude_status.tmux.gateway import Command
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Client
from claude_status.tracker.interface import Feature, Tracking

_TOUR_LASTS = 120.0  # after a longer pause, `next` starts again from the top


class Position(NamedTuple):
    """Where the user is. With no client, a script is driving the server."""

    server: Server
    client: str
    session_id: str
    pane: str


class _Tour(Fields):
    """One client's way through the queue."""

    offered: set[tuple[str, float]] = field(default_factory=set)  # waits, by agent and start
    home: str = ""  # the pane from which the first jump began
    origin: str = ""  # the pane from which the latest jump began
    target: str = ""
    at: float = 0.0


class Navigation(Feature):
    def __init__(self, tracker: Tracking, hosts: Hosts) -> None:
        super().__init__(tracker)
        self._hosts = hosts
        self._tours: dict[tuple[str, str], _Tour] = {}  # by server and client

    def locate(self, server: Server, client: str | None, pane: str) -> Position:
        """The named client, or else the most recently active client that shows `pane`, or any."""
        snapshot = server.snapshot
        clients = [c for c in snapshot.clients if client in (None, "", c.name)]
        if client and not clients:
            raise UserError(f"no tmux client {client}")
        here = snapshot.panes.get(pane)
        if not clients:
            return Position(server, "", here.session_id if here else "", pane)
        sessions = snapshot.sessions_of[here.window_id] if here else []
        best = max(
            clients,
            key=lambda c: (bool(c.tty), c.pane_id == pane, c.session_id in sessions, c.activity),
        )
        return Position(server, best.name, best.session_id, best.pane_id)

    def next(self, here: Position) -> str:
        """Returns a message if there is nowhere to go."""
        newest_first = here.server.settings["@claude_next_order"] == "newest"
        queue = by_urgency((row for row in self._reachable(here) if row.queued), newest_first)
        queue.sort(key=lambda row: row.reason is Reason.STALLED)
        tour = self._tour(here)
        if tour.target != here.pane or self.tracker.loop.monotonic() - tour.at > _TOUR_LASTS:
            tour.offered.clear()
        elsewhere = [row for row in queue if not self._is_here(here, row)]
        if not elsewhere:
            for row in queue:
                if row.reason is not Reason.UNREAD:
                    self._arrive(here, row)
            is_dealt_with = all(row.state is State.DONE or _is_offered_once(row) for row in queue)
            if is_dealt_with and self._go_home(here):
                return ""
            return self._tell(here, "No other agent needs you" if queue else "No agent needs you")
        fresh = [row for row in elsewhere if (row.id, row.since) not in tour.offered]
        if not fresh:
            tour.offered.clear()
        target = (fresh or elsewhere)[0]
        tour.offered |= {(r.id, r.since) for r in queue if r is target or r not in elsewhere}
        if not target.pane:  # the agent died, and its pane closed
            self.tracker.mark_offered(target.id)
            return self._tell(here, f"{target.full_name}: {target.detail}")
        self.jump(here, target)
        return ""

    def last(self, here: Position, trail: str) -> str:
        tour = self._tour(here)
        # tmux keeps one trail for all clients, so this client's own last jump comes first.
        panes = [tour.origin] if tour.target == here.pane else []
        rows = {r.pane: r for r in reversed(self._reachable(here)) if self._is_local(here, r)}
        remote = self._hosts.shown(here.server)
        rows.update(remote.items())
        for pane in [*panes, *trail.split("/")[:-1], *remote]:
            if pane != here.pane and pane in rows:
                self.jump(here, rows[pane])
                return ""
        return self._tell(here, "No other agent has been visited")

    def jump(self, here: Position, row: Row) -> None:
        if row.host:
            self._hosts.open(here.server, here.session_id, row, partial(self._go, here))
        elif row.pane and self._is_local(here, row):
            self._go(here, row.pane)
            self._arrive(here, row)
        elif way := self._way_in(here, row):
            for server, pane, client in reversed(way.steps):
                self._go(Position(server, client.name, client.session_id, client.pane_id), pane.id)
            self._go(here, way.pane.id)
            self._arrive(here, row)
        else:
            raise UserError("that agent has no pane on this tmux server")

    def _go(self, here: Position, pane_id: str) -> None:
        snapshot, tour = here.server.snapshot, self._tour(here)
        pane = snapshot.panes.get(pane_id)
        target, session = pane_id, ""
        if pane:
            # Among grouped sessions, prefer the client's own, then a session with no client.
            taken = {client.session_id for client in snapshot.clients}
            sessions = snapshot.sessions_of[pane.window_id]
            session = min(sessions, key=lambda id: (id != here.session_id, id in taken))
            target = f"{session}:{pane.window_id}.{pane_id}"
        if session != here.session_id and (outer := self._step_out(here)):
            self._go(outer, pane_id)
            return
        commands: list[Command] = [["select-pane", "-t", target]]  # first, to end a zoom
        if here.client and session != here.session_id:
            commands.append(["switch-client", "-c", here.client, "-t", target])
        else:
            commands.append(["select-window", "-t", target])
        here.server.send(commands)
        if not self._is_on_tour(here):
            tour.home = here.pane
        tour.origin, tour.target, tour.at = here.pane, pane_id, self.tracker.loop.monotonic()

    def _step_out(self, here: Position) -> Position | None:
        """The outer client, if `here` is in a popup or pane of its own server. A popup is closed.

        If the inner client changed session, tmux could show itself inside itself.
        """
        server, snapshot = here.server, here.server.snapshot
        inner = [client for client in snapshot.clients if _is_inner(client, server)]
        outer = [client for client in snapshot.clients if client.tty and client not in inner]
        ours = next((client for client in inner if client.name == here.client), None)
        if not ours or not outer:
            return None
        around = max(outer, key=lambda client: client.activity)  # the key came through this client
        if ours.tty not in snapshot.by_terminal:
            server.send([["display-popup", "-C", "-c", around.name]])
        return Position(server, around.name, around.session_id, around.pane_id)

    def _is_on_tour(self, here: Position) -> bool:
        """Whether the user is still in the window that the latest jump led to."""
        tour, panes = self._tour(here), here.server.snapshot.panes
        if tour.home not in panes or here.pane not in panes:
            return False
        target = panes.get(tour.target)  # a closed window is not the user leaving
        return target is None or target.window_id == panes[here.pane].window_id

    def _go_home(self, here: Position) -> bool:
        tour = self._tour(here)
        can_go = self._is_on_tour(here) and tour.home != here.pane
        if can_go:
            self._go(here, tour.home)
        tour.home = ""
        return can_go

    def _arrive(self, here: Position, row: Row) -> None:
        """A jump within one window fires no visit."""
        if here.server.settings.is_on("@claude_badge_clear_on_visit"):
            self.tracker.apply(row.id, "visit", Seen())
        if _is_offered_once(row):
            self.tracker.mark_offered(row.id)

    def _reachable(self, here: Position) -> list[Row]:
        def is_reachable(row: Row) -> bool:
            if row.host:
                return bool(row.socket and row.pane)
            if not row.pane:
                return row.reason is Reason.DIED
            return self._is_local(here, row) or self._way_in(here, row) is not None

        return [row for row in self.tracker.board() if is_reachable(row)]

    def _is_local(self, here: Position, row: Row) -> bool:
        return not row.host and self.tracker.agents[row.id].server == here.server.key

    def _is_here(self, here: Position, row: Row) -> bool:
        if self._is_local(here, row):
            return row.pane == here.pane
        way = self._way_in(here, row)
        if way is None or way.pane.id != here.pane:
            return False
        return all(step.client.pane_id == step.pane.id for step in way.steps)

    def _way_in(self, here: Position, row: Row) -> nesting.Way | None:
        """The way to an agent of an inner tmux, whose client sits in a pane of `here.server`."""
        servers = self.tracker.servers
        server = None if row.host else servers.get(self.tracker.agents[row.id].server)
        pane = server.snapshot.panes.get(row.pane or "") if server else None
        ways = nesting.ways_in(server, pane, servers.values()) if server and pane else ()
        return next((way for way in ways if way.server is here.server), None)

    def _tour(self, here: Position) -> _Tour:
        if len(self._tours) > 100:
            self._tours.clear()
        return self._tours.setdefault((here.server.key, here.client), _Tour())

    def _tell(self, here: Position, message: str) -> str:
        if here.client:
            status_line.show(here.server, message, here.client)
        return message


def _is_offered_once(row: Row) -> bool:
    """No visit clears such a row, and the user may well leave it as it is."""
    return row.state is State.SHELLS or row.reason is Reason.STALLED


def _is_inner(client: Client, server: Server) -> bool:
    """Whether the client runs on a terminal that its own server made."""
    lineage = processes.lineage(client.pid) if client.tty else []
    return any(each.parent == server.tmux.pid and each.tty == lineage[0].tty for each in lineage)
