"""Sends the alerts that are due, except to a user who is looking at the agent already."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from weakref import WeakSet

from claude_status.core.board import Row
from claude_status.core.events import Unread
from claude_status.core.reasons import Reason
from claude_status.core.states import BLOCKED, State
from claude_status.core.transitions import Transition
from claude_status.features.alerts import delivery, trial
from claude_status.features.alerts.delivery import Courier, Origin, Route, Routes
from claude_status.features.alerts.policy import ANNOUNCEMENTS, Alert, IsNews, Policy
from claude_status.features.alerts.silence import Silence
from claude_status.features.complaints import Complaints
from claude_status.features.deaths import ask_panes_not_closed
from claude_status.features.presence import Presence
from claude_status.features.remote.hosts import Hosts, servers_following
from claude_status.features.tabs.zellij import ZellijTabs
from claude_status.system.beat import TICK
from claude_status.system.log import contained
from claude_status.system.loop import Callback, Timer
from claude_status.system.processes import processes
from claude_status.system.terminals import Terminal
from claude_status.tmux import nesting
from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tracker.interface import AgentView, Feature, Tracking

_JUST_FOUND = 5.0  # seconds after an agent is found, in which its first wait counts as old
_TRACKERS_START = 3.0  # seconds by which the tracker can trail an agent that tmux starts at once
_CAUSES = (Reason.FAILED, Reason.INTERRUPTED, Reason.UNDELIVERED)  # of a prompt's not arriving
_TIMEOUT = 30.0  # for tmux and Zellij to say who is looking


class Notifier(Feature):
    def __init__(
        self,
        tracker: Tracking,
        hosts: Hosts,
        zellij: ZellijTabs,
        silence: Silence,
        presence: Presence,
        complaints: Complaints,
    ) -> None:
        super().__init__(tracker)
        # Each callback gets the alerts of every message that is sent while the user is away.
        self.on_away: list[Callable[[list[Alert], IsNews], None]] = []
        self._presence, self._complaints = presence, complaints
        self._hosts, self._zellij, self._silence = hosts, zellij, silence
        self._storage = tracker.storage("alerts")
        self._policy = Policy(self._storage.get({}))
        self._undelivered = tracker.storage("undelivered")  # how many we have told of, by row
        self._courier = Courier(tracker.loop, presence.is_away)
        self._dead: dict[str, AgentView] = {}
        self._states_without_hooks: dict[str, set[State]] = {}  # each agent's earlier states
        self._alarm: Timer | None = None
        self._is_sending = False
        self._audiences: WeakSet[_Audience] = WeakSet()  # of messages that may yet be tried again
        self._started_at = tracker.loop.monotonic()

    def on_transition(self, agent: AgentView, transition: Transition) -> None:
        if transition.was_caused_by(Unread):  # the user knows of a wait that they marked unread
            self._policy.silence(agent.id, transition.after.state, transition.at)
            self._storage.set(self._policy.waits)
        if not agent.has_hooks:
            self._states_without_hooks.setdefault(agent.id, set()).add(transition.before.state)

    def on_board(self, board: list[Row]) -> None:
        now = self.tracker.loop.time()
        is_away = self._presence.is_away()
        self._policy.observe(board, now, self.tracker.remote, self._was_found, is_away)
        self._announce_undelivered(board)
        alerts = [] if self._is_sending else self._policy.take(now, self._reminder_delay)
        for alert in alerts:
            if alert.event == "reminder" and self._silence.covers(alert.row):
                self._policy.put_off(alert, now)  # a question outlasts a mute
        alerts = list(filter(self._is_wanted, alerts))
        self._storage.set(self._policy.waits)
        if alerts:
            self.tracker.save()  # before sending, so that a crash cannot repeat an alert
            self._send(alerts)
        due = self._policy.due_at(now)
        # An alert that is further off needs no timer: a board comes at each tick.
        if due is not None and due < now + TICK + 1 and not self._is_sending:
            self._set_alarm(due - now + 0.001)

    def on_departure(self, agent: AgentView, row: Row) -> None:
        self._states_without_hooks.pop(agent.id, None)
        if not agent.is_script and not agent.facts.exited:
            self._policy.died(row, self.tracker.loop.time())
            if self._policy.has_notices():
                self._dead[agent.id] = agent

    def on_clock_set_back(self, seconds: int) -> None:
        self._policy.set_clock_back(seconds, self.tracker.agents)
        for audience in self._audiences:
            audience.seconds_lost += seconds
        self._storage.set(self._policy.waits)

    def is_busy(self) -> bool:
        return self._policy.has_notices() or self._is_sending or self._courier.is_busy()

    def announce(self, event: str, id: str, detail: str) -> None:
        for row in self.tracker.board():
            if row.id == id:
                alert = Alert(event, row._replace(detail=detail))
                self._policy.announce(alert, self.tracker.loop.time())
                self.tracker.send_board_soon()

    def is_news(self, alert: Alert) -> bool:
        """For an alert that an earlier tracker left unsent. Its row must be from our board."""
        audience = _Audience(self.tracker, self._hosts, self._presence, self.tracker.agents)
        return audience.is_news(alert) and not self._silence.covers(alert.row)

    def send_test(self, server: Server | None, pid: int, done: trial.Report) -> None:
        """To the clients of a tmux server, or else to the terminal of a process."""
        courier = Courier(self.tracker.loop, self._presence.is_away)
        if server:
            server.refresh(lambda: trial.send(courier, delivery.server_routes(server), done))
        else:
            settings, env = self.tracker.settings, processes.environment(pid)
            trial.send(courier, delivery.terminal_routes(settings, Terminal.of(pid), env), done)

    def _announce_undelivered(self, board: list[Row]) -> None:
        """By the rows, so that another machine's prompts count too."""
        told, reachable = self._undelivered.get({}), self.tracker.remote
        counts = {i: n for i, n in told.items() if "/" in i and i.split("/")[0] not in reachable}
        for row in board:
            if row.undelivered:
                counts[row.id] = len(row.undelivered)
                if counts[row.id] > told.get(row.id, 0):
                    self.announce("undelivered", row.id, row.words * (row.reason in _CAUSES))
        self._undelivered.set(counts or None)

    def _send(self, alerts: list[Alert]) -> None:
        """Whatever goes wrong with this message, `deliver` runs, and later ones can follow."""
        agents = {**self._dead, **self.tracker.agents}
        audience = _Audience(self.tracker, self._hosts, self._presence, agents)
        self._audiences.add(audience)

        def deliver() -> None:
            self._is_sending = False
            self._set_alarm(0)
            if not self._policy.has_notices():
                self._dead = {}
            self._deliver(alerts, audience)

        questions = audience.questions(alerts, self._zellij)
        self._is_sending = True
        self.tracker.loop.gather(questions, deliver, _TIMEOUT)

    def _deliver(self, alerts: list[Alert], audience: _Audience) -> None:
        def is_news(alert: Alert) -> bool:
            return audience.is_news(alert) and not self._silence.covers(alert.row)

        policy, is_away = self._policy, self._presence.is_away()
        repeats = {alert.row.id for alert in alerts if policy.is_repeat(alert)}
        news = [a for a in alerts if (is_away or a.row.id not in repeats) and is_news(a)]
        told = {alert.row.id for alert in news}
        for alert in alerts:
            policy.note_outcome(alert, was_told=alert.row.id in told, is_away=is_away)
            if audience.is_watched_in_zellij(alert.row):
                policy.put_off(alert, self.tracker.loop.time())
        messages = audience.messages(news, repeats)
        if messages or (news and is_away):
            policy.sent(self.tracker.loop.time())
        for route, (origin, shared) in messages.items():
            with contained():
                self._courier.send(route, origin, shared, is_news, partial(self._sent, route))
        for callback in self.on_away if news and is_away else ():
            with contained():
                callback(news, is_news)

    def _sent(self, route: Route, problem: str) -> None:
        """A failing command is reported, since it may be the only route to a user who is away."""
        if problem and route.via == "command":
            self._complaints.tell("@claude_notify_command", problem)

    def _set_alarm(self, seconds: float) -> None:
        if self._alarm:
            self._alarm.cancel()
        self._alarm = self.tracker.loop.later(seconds, lambda: self.on_board(self.tracker.board()))

    def _reminder_delay(self, row: Row) -> float:
        return float(self._settings_for(row)["@claude_notify_reminder_minutes"]) * 60

    def _is_wanted(self, alert: Alert) -> bool:
        is_blocked = alert.event != "died" and alert.row.state in BLOCKED
        wants_all = self._settings_for(alert.row)["@claude_notify_on"] == "all"
        is_wanted = is_blocked or wants_all or alert.event in ANNOUNCEMENTS
        return is_wanted and not self._silence.covers(alert.row)

    def _settings_for(self, row: Row) -> Settings:
        agent = self.tracker.agents.get(row.id) or self._dead.get(row.id)
        servers = _servers_for(self.tracker, row, agent)
        return servers[0].settings if servers else self.tracker.settings

    def _was_found(self, row: Row) -> bool:
        """Whether the row's agent has just been found, and was waiting already."""
        agent = self.tracker.agents[row.id]
        if agent.is_script or agent.has_hooks:
            return False
        process = processes.find(agent.pid)
        uptime = self.tracker.loop.monotonic() - self._started_at
        if process and processes.age(process) < uptime + _TRACKERS_START:
            return False  # the agent started after the tracker did, or with it
        other_states = self._states_without_hooks.get(row.id, set()) - {State.IDLE, row.state}
        return not other_states and self.tracker.loop.monotonic() - agent.added_at < _JUST_FOUND


class _Audience:
    """Finds out who is to get one message's alerts, and who is looking at the agent already."""

    def __init__(
        self, tracker: Tracking, hosts: Hosts, presence: Presence, agents: Mapping[str, AgentView]
    ) -> None:
        self._tracker, self._hosts, self._presence, self._agents = tracker, hosts, presence, agents
        self._not_closed: dict[Server, set[str]] = {}  # the panes that the user has not closed
        self._server_routes: dict[Server, Routes] = {}
        self._visible_in_zellij: dict[str, bool] = {}
        self.seconds_lost = 0  # by the clock, since the alerts' rows were made
        self._board: list[Row] = []
        self._waits: set[tuple[str, State, float]] = set()  # an index of `_board`, for large bursts

    def questions(self, alerts: list[Alert], zellij: ZellijTabs) -> list[Callable[..., None]]:
        """What to ask tmux and Zellij first, as steps for `loop.gather`."""

        def ask_tmux(server: Server, done: Callback) -> None:
            def read(panes: set[str]) -> None:
                self._not_closed[server] = panes
                done()

            ask_panes_not_closed(server, read)

        def ask_zellij(id: str, done: Callback) -> None:
            def read(visible: bool) -> None:
                self._visible_in_zellij[id] = visible
                done()

            zellij.check_visible(self._agents[id], read)

        servers = {server for _, row in alerts for server in self._with_outer_servers(row)}
        if self._presence.is_away():  # unless a key has come since the last snapshots
            answering = (each for each in self._tracker.servers.values() if each.answers)
            servers |= {s for s in answering if s.snapshot.clients or not s.refreshed_at}
        outside = [row.id for _, row in alerts if not row.pane and row.id in self._agents]
        tmux_steps = [partial(ask_tmux, server) for server in servers]
        return [*tmux_steps, *(partial(ask_zellij, id) for id in outside)]

    def messages(
        self, alerts: list[Alert], repeats: set[str]
    ) -> dict[Route, tuple[Origin, list[Alert]]]:
        """A repeat is only for the user's command, which may reach a user who has left."""
        messages: dict[Route, tuple[Origin, list[Alert]]] = {}
        for alert in alerts:
            for route, origin in self._routes(alert.row).items():
                if route.via == "command" or alert.row.id not in repeats:
                    _, sharing = messages.setdefault(route, (origin, []))
                    sharing.append(alert)
        return messages

    def is_news(self, alert: Alert) -> bool:
        """Whether the wait or death still stands, and the user is not looking at the agent."""
        event, row = alert
        if event == "died" and row.reason is not Reason.DIED:  # the living agent's last row
            return self._died(row) and not self._is_in_view(row)
        board = self._tracker.board()
        if event in ANNOUNCEMENTS:
            now = next((each for each in board if each.id == row.id), None)
            return now is not None and bool(now.undelivered or event != "undelivered")
        if board is not self._board:
            self._board = board
            self._waits = {(each.id, each.state, each.since) for each in board if each.wants_a_look}
        since = row.since if row.host else round(row.since - self.seconds_lost, 3)
        return (row.id, row.state, since) in self._waits and not self._is_in_view(row)

    def _servers(self, row: Row) -> list[Server]:
        return _servers_for(self._tracker, row, self._agents.get(row.id))

    def _with_outer_servers(self, row: Row) -> list[Server]:
        """A client inside another tmux may be hidden, so the outer clients are told too."""
        servers = self._servers(row)
        for server in servers.copy() if not row.host else ():
            if pane := server.snapshot.panes.get(row.pane or ""):
                ways = nesting.ways_in(server, pane, self._tracker.servers.values())
                servers += [way.server for way in ways]
        return servers

    def _died(self, row: Row) -> bool:
        """False if the user closed the agent's pane, server or terminal."""
        agent = self._agents[row.id]
        if processes.is_alive(agent.pid, agent.started):
            return False
        if row.pane:
            return any(
                row.pane in server.snapshot.panes or row.pane in self._not_closed.get(server, ())
                for server in self._servers(row)
            )
        return agent.terminal is None or agent.terminal.is_open()

    def _is_in_view(self, row: Row) -> bool:
        for server in self._servers(row):
            id = row.pane
            if row.host:
                shown = self._hosts.shown(server)
                id = next((pane for pane in shown if shown[pane].id == row.id), None)
            pane = server.snapshot.panes.get(id or "")
            if pane and nesting.is_in_view(server, pane, self._tracker.servers.values()):
                return not self._presence.is_away()
        return self.is_watched_in_zellij(row)

    def is_watched_in_zellij(self, row: Row) -> bool:
        """Zellij tells us nothing of keys, but the agent's terminal does."""
        if not self._visible_in_zellij.get(row.id):
            return False
        terminal = self._agents[row.id].terminal
        return terminal is None or self._presence.has_lately_read(terminal.path)

    def _routes(self, row: Row) -> Routes:
        servers = self._with_outer_servers(row)
        if not servers:
            return delivery.own_routes(self._tracker.settings, self._agents.get(row.id))
        routes: Routes = {}
        for server in servers:
            if server not in self._server_routes:
                self._server_routes[server] = delivery.server_routes(server)
            routes.update(self._server_routes[server])
        return routes


def _servers_for(tracker: Tracking, row: Row, agent: AgentView | None) -> list[Server]:
    """The servers whose clients get this row's alerts."""
    if row.host:
        return servers_following(tracker, row.host)
    return [server for key, server in tracker.servers.items() if agent and key == agent.server]
