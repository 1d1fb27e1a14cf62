"""Requests about the tracker itself, from `doctor`, `explain` and `uninstall`."""

from __future__ import annotations

import os

from claude_status import protocol
from claude_status.core.board import EVERY_AGENT
from claude_status.screen import time_limit
from claude_status.service.control import Connection
from claude_status.service.features import Features
from claude_status.service.handlers.subject import Subject, Table
from claude_status.system import paths
from claude_status.system.loop import Callback
from claude_status.system.version import version_text
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources import Sources


class HealthRequests(Subject):
    def __init__(
        self, sources: Sources, features: Features, echoes: list[str], leave: Callback
    ) -> None:
        super().__init__(sources, features)
        self._echoes, self._leave = echoes, leave

    def table(self) -> Table:
        return {
            protocol.Ping: self._ping,
            protocol.Explain: self._with_tmux(self._explain),
            protocol.SendTestAlert: self._test_alert,
            protocol.Quit: self._quit,
        }

    def _ping(self, request: protocol.Ping, connection: Connection) -> None:
        if request.is_brief:
            self.sources.hooks.read()  # one may name a new server
            connection.send(self._health(request))
        else:
            self._with_tmux(self._health)(request, connection)

    def _health(self, request: protocol.Ping) -> protocol.Health:
        tracker = self.tracker
        rows = [] if request.is_brief else tracker.board()
        living = [row for row in rows if not row.host and not row.has_gone]
        return {
            "pid": os.getpid(),
            "root": paths.ROOT,
            "version": version_text(),
            "heard": self.sources.hooks.heard.get(0),
            "refused": tracker.refused,
            "restorable": self.features.recorder.count_waiting(),
            "muted": EVERY_AGENT in self.features.silence.muted(),
            "slow_patterns": sorted(time_limit.slow_patterns),
            "echoes": self._echoes,
            "servers": [
                {"socket": server.tmux.socket, "pid": server.tmux.pid, "answers": server.answers}
                for server in tracker.servers.values()
            ],
            "agents": [self._report(tracker.agents[row.id]) for row in living],
        }

    def _explain(self, request: protocol.Explain) -> protocol.Explanation:
        return {"agents": [self._report(agent) for agent in self._agents(request)]}

    def _test_alert(self, request: protocol.SendTestAlert, connection: Connection) -> None:
        def send() -> None:
            connection.begin()
            self.features.notifier.send_test(
                self._server(request) if request.tmux else None,
                request.pid,
                lambda routes: connection.send(protocol.Routes(routes=routes)),
            )

        self._caught_up(connection, send)

    def _quit(self, request: protocol.Quit, connection: Connection) -> None:
        connection.begin()
        servers = [server.tmux.variable for server in self.tracker.servers.values()]
        connection.send(protocol.Farewell(servers=servers))
        self._leave()

    def _report(self, agent: Agent) -> protocol.AgentReport:
        row = self.tracker.row_of(agent)._asdict()
        viewer = self.tracker.viewer_of(agent.id)
        return {
            "row": row,
            "viewer": viewer.pid if viewer else 0,
            "signals": agent.signals(),
            "signal_warnings": [*agent.signal_warnings.values(), *agent.reader.signal_warnings()],
            "rules": agent.rules(),
            "evidence": list(agent.evidence),
        }
