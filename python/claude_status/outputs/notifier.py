"""Sends the alerts that are due, except to a user who is looking at the agent already."""

from __future__ import annotations

import re
import time
from collections.abc import Callable
from functools import partial

from claude_status.core.board import Row
from claude_status.outputs import Output, delivery
from claude_status.outputs.alerts import Alert, Policy
from claude_status.outputs.delivery import Courier, Origin, Route, Routes
from claude_status.outputs.terminal import terminal_of
from claude_status.outputs.zellij import ZellijTabs
from claude_status.tracker import processes
from claude_status.tracker.agent import Agent
from claude_status.tracker.hub import Tracker
from claude_status.tracker.loop import Callback
from claude_status.tracker.navigation import Navigation
from claude_status.tracker.server import Server

_JUST_FOUND = 5.0
_ASK_EXITS = ["display-message", "-p", "#{@_claude_exited}"]


class Notifier(Output):
    def __init__(
        self, tracker: Tracker, navigation: Navigation, zellij: ZellijTabs, save: Callback
    ) -> None:
        super().__init__(tracker)
        self.navigation, self.zellij, self._save = navigation, zellij, save
        self.policy = Policy(tracker.memory.get("alerts", {}))
        self.courier = Courier(tracker.loop)
        self._dead: dict[str, Agent] = {}
        self._alarm: float | None = None
        self._sending = False

    def update(self, board: list[Row]) -> None:
        tracker, now = self.tracker, self.tracker.clock()
        for row in board:
            if not row.pane and not row.host:
                terminal_of(tracker.agents[row.id])  # while it lives
        self.policy.observe(board, now, tracker.remote, self._was_found)
        alerts = [] if self._sending else self.policy.take(now, self._reminder_delay)
        if tracker.memory.get("alerts", {}) != self.policy.owed:
            tracker.memory["alerts"], tracker.unsaved = dict(self.policy.owed), True
        if alerts:
            self._save()  # first, so that a crash cannot repeat them
            self._sending = True
            _Dispatch(self, alerts, self._dead, self._sent).start()
        due = self.policy.due_at(now)
        # A later one is found by the update that comes every few seconds.
        if due is not None and due < now + 10 and due != self._alarm and not self._sending:
            self._alarm = due
            tracker.loop.later(due - now + 0.001, self._ring)

    def departed(self, agent: Agent, row: Row) -> None:
        if not agent.is_script and not agent.adapter.facts.exited:
            self.policy.died(row, self.tracker.clock())
            if self.policy.mourns():
                self._dead[agent.id] = agent

    def is_busy(self) -> bool:
        return self.policy.mourns() or self._sending or self.courier.running > 0

    def _ring(self) -> None:
        self._alarm = None
        self.tracker.update_outputs_soon()

    def _sent(self, anything: bool) -> None:
        self._sending = False
        if anything:
            self.policy.sent(self.tracker.clock())
        if not self.policy.mourns():
            self._dead = {}
        self.tracker.loop.later(0, self._ring)

    def _reminder_delay(self, row: Row) -> float:
        tracker = self.tracker
        servers = _servers_for(tracker, row, tracker.agents.get(row.id))
        settings = servers[0].settings if servers else tracker.settings
        return float(settings["@claude_notify_reminder_minutes"]) * 60

    def _was_found(self, row: Row) -> bool:
        """A state that was put back, or that of an agent that we have only just come across."""
        agent = self.tracker.agents[row.id]
        if any(at == row.since and "Unread" in events for at, _, events, _ in agent.evidence):
            return True
        if agent.is_script or agent.adapter.hooked:
            return False
        seen_busy = any(state not in ("idle", row.state) for *_, state in agent.evidence)
        return not seen_busy and time.monotonic() - agent.added_at < _JUST_FOUND


class _Dispatch:
    """One message on its way: it asks who is looking, then takes every route."""

    def __init__(
        self,
        notifier: Notifier,
        alerts: list[Alert],
        dead: dict[str, Agent],
        done: Callable[[bool], None],
    ) -> None:
        self.notifier, self.tracker, self.done = notifier, notifier.tracker, done
        self.alerts = alerts
        self.agents = {**dead, **self.tracker.agents}
        self.exits: dict[Server, list[str]] = {}  # the panes that closed by themselves
        self.routes: dict[Server, Routes] = {}
        self.seen_in_zellij: set[str] = set()
        self.unanswered = 1

    def start(self) -> None:
        for server in {server for _, row in self.alerts for server in self._servers(row)}:
            self.unanswered += 1
            server.look(partial(server.send, [_ASK_EXITS], partial(self._read_exits, server)))
        for _, row in self.alerts:
            if not row.pane and not row.host:
                self.unanswered += 1
                self.notifier.zellij.look(self.agents[row.id], partial(self._read_zellij, row))
        self._answered()

    def _read_zellij(self, row: Row, visible: bool) -> None:
        if visible:
            self.seen_in_zellij.add(row.id)
        self._answered()

    def _read_exits(self, server: Server, ok: bool, output: str) -> None:
        self.exits[server] = re.findall(r"%\d+", output)
        self._answered()

    def _answered(self) -> None:
        self.unanswered -= 1
        if self.unanswered:
            return
        messages: dict[Route, tuple[Origin, list[Alert]]] = {}
        try:
            waits = {(r.id, r.state, r.since) for r in self.tracker.board() if not r.parked}
            for alert in self.alerts:
                row = alert.row
                stands = (row.id, row.state, row.since) in waits
                if (self._died(row) if alert.event == "died" else stands) and not self._seen(row):
                    for route, origin in self._routes(row).items():
                        messages.setdefault(route, (origin, []))[1].append(alert)
            for route, (origin, alerts) in messages.items():
                self.notifier.courier.send(route, origin, alerts)
        finally:
            self.done(bool(messages))

    def _servers(self, row: Row) -> list[Server]:
        return _servers_for(self.tracker, row, self.agents.get(row.id))

    def _died(self, row: Row) -> bool:
        """Not if the user closed its pane, server or terminal."""
        agent = self.agents[row.id]
        process = processes.find(agent.pid)
        if process and process.started == agent.started:
            return False
        if row.pane:
            return any(
                row.pane in server.snapshot.panes or row.pane in self.exits.get(server, ())
                for server in self._servers(row)
            )
        terminal = terminal_of(agent)
        return terminal is None or terminal.is_open()

    def _seen(self, row: Row) -> bool:
        for server in self._servers(row):
            id = row.pane
            if row.host:
                shown = self.notifier.navigation.shown_remote(server)
                id = next((pane for pane in shown if shown[pane].id == row.id), None)
            pane = server.snapshot.panes.get(id or "")
            viewers = server.snapshot.viewers(pane) if pane else []
            # A control client with no terminal is a script. tmux 3.1 has no flags to tell focus.
            if any(c.tty and ("focused" in c.flags or not c.flags) for c in viewers):
                return server.answers
        return row.id in self.seen_in_zellij

    def _routes(self, row: Row) -> Routes:
        routes: Routes = {}
        servers = self._servers(row)
        for server in servers:
            if server not in self.routes:
                self.routes[server] = delivery.client_routes(server)
            routes.update(self.routes[server])
            command = server.settings["@claude_notify_command"]
            routes[Route("command", name=command)] = Origin(server)
        if not servers:
            settings, agent = self.tracker.settings, self.agents.get(row.id)
            routes = delivery.own_routes(settings["@claude_notify_via"], agent)
            routes[Route("command", name=settings["@claude_notify_command"])] = Origin()
        routes.pop(Route("command"), None)
        return routes


def _servers_for(tracker: Tracker, row: Row, agent: Agent | None) -> list[Server]:
    """Those whose clients hear of this row."""
    servers = tracker.servers.values()
    if row.host:
        return [s for s in servers if row.host in s.settings["@claude_hosts"].split()]
    return [s for s in servers if agent and s.key == agent.server]
