"""What the tracker does for each command, and for each event from tmux's hooks and keys."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial

from claude_status import paths
from claude_status.adapters.base import Adapter
from claude_status.core import events as ev
from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.errors import UserError
from claude_status.tmux import hooks
from claude_status.tracker.agent import Agent
from claude_status.tracker.control import Connection, Json
from claude_status.tracker.hub import MAX_AGENTS, Tracker
from claude_status.tracker.inbox import Message
from claude_status.tracker.loop import Callback
from claude_status.tracker.navigation import Navigation, Position
from claude_status.tracker.server import Server
from claude_status.version import version_text

_PATIENCE = 2.0  # a server that is slower than this does not hold up an answer


class Requests:
    def __init__(self, tracker: Tracker, navigation: Navigation, save: Callback) -> None:
        self.tracker, self.navigation, self._save = tracker, navigation, save
        self._echoes: list[str] = []  # words that `doctor` sent through the hook
        # Each runs on fresh snapshots, and its answer waits until tmux shows the result.
        self.handlers: dict[str, Callable[[Json], Json | None]] = {
            "set": self._set,
            "park": self._park,
            "unread": self._unread,
            "next": lambda request: {"message": navigation.next(self._position(request))},
            "last": self._last,
            "jump": lambda request: navigation.jump(self._position(request), self._row(request)),
            "explain": self._explain,
            "ping": self._ping,
        }

    def from_tmux(self, message: Message) -> None:
        if message.event == "doctor":
            self._echoes = [*self._echoes[-7:], *message.arguments[:1]]
        server = self.tracker.server_for(message.env.get("TMUX", ""), message.env.get("PATH", ""))
        if server is None:
            return
        words = [*message.arguments, "", "", "", ""]
        here = Position(server, *words[:3])
        actions: dict[str, Callback] = {
            "visit": partial(self.navigation.visit, server, words[0], message.time),
            "next": partial(self.navigation.next, here),
            "last": partial(self.navigation.last, here, words[3]),
        }
        if message.event == "load":
            server.rewire()
        elif message.event == "client":
            # tmux 3.1 fires client-detached while the client still counts.
            self.tracker.loop.later(0.1, partial(_check_visits_late, server))
        elif message.event in actions and server.looked_at:
            actions[message.event]()
            if message.event == "visit":  # for a value set by hand, or a pane that has just moved
                server.look(actions["visit"])
        else:
            server.look(actions.get(message.event))

    def answer(self, connection: Connection) -> None:
        request = connection.request
        if request["op"] == "watch":
            self._each(Server.look, partial(_start_watching, connection), only_new=True)
        elif request["op"] == "list" and request.get("cached"):
            connection.control.show(connection)
        elif request["op"] == "list" or request["op"] in self.handlers:
            if "tmux" in request:
                self._server(request)
            self._each(Server.look, lambda: connection.attempt(partial(self._handle, connection)))
        else:
            raise UserError(f"the running tracker does not know {request['op']!r}")

    def _handle(self, connection: Connection) -> None:
        op = connection.request["op"]
        if op == "list":
            self._each(Server.settle, partial(connection.control.show, connection))
            return
        answer = self.handlers[op](connection.request) or {}
        self._save()
        self._each(Server.settle, partial(connection.send, answer))

    def _each(
        self, action: Callable[[Server, Callback], None], then: Callback, only_new: bool = False
    ) -> None:
        """Call `then` once, when every server has done `action` or our patience is spent."""
        servers = [s for s in self.tracker.servers.values() if not (only_new and s.looked_at)]
        waiting = [len(servers) + 1]

        def count_down(by: int = 1) -> None:
            before, waiting[0] = waiting[0], waiting[0] - by
            if before > 0 >= waiting[0]:
                then()

        for server in servers:
            action(server, count_down)
        self.tracker.loop.later(_PATIENCE, partial(count_down, len(servers)))
        count_down()

    def _set(self, request: Json) -> None:
        server, pane, state = self._server(request), request["pane"], State(request["state"])
        if not server.looked_at:
            raise UserError("tmux does not answer")
        if pane not in server.snapshot.panes:
            raise UserError(f"no pane {pane}")
        id = f"script:{server.tmux.pid}{pane}"
        agent = self.tracker.agents.get(id) or Agent(id, Adapter(), server=server.key, pane=pane)
        if state is State.IDLE:
            self.tracker.remove(agent)
            for other in self.tracker.agents_in(server, pane):
                self.tracker.apply(other, "set idle", ev.Seen())
        elif id in self.tracker.agents or self.tracker.add(agent):
            self.tracker.apply(agent, f"set {state}", ev.Pinned(state, request.get("detail", "")))
        else:
            raise UserError(f"the limit of {MAX_AGENTS} agents is reached")

    def _park(self, request: Json) -> None:
        if self._passed_on(request):
            return
        for agent in self._agents(request):
            agent.parked = True
            self.tracker.record(agent, "park", self.tracker.clock(), [])

    def _unread(self, request: Json) -> None:
        if self._passed_on(request):
            return
        for agent in self._agents(request):
            agent.parked = agent.offered = False
            self.tracker.apply(agent, "unread", ev.Unread())
            self.tracker.touch(agent)

    def _passed_on(self, request: Json) -> bool:
        """To another machine, for its row or for the pane that shows it."""
        if "id" in request:
            row: Row | None = self._row(request)
        else:
            row = self.navigation.shown_remote(self._server(request)).get(request["pane"])
        if row and row.host:
            self.navigation.mark_remote(row, request["op"])
        return bool(row and row.host)

    def _last(self, request: Json) -> Json:
        here = self._position(request)
        return {"message": self.navigation.last(here, here.server.snapshot.trail)}

    def _explain(self, request: Json) -> Json:
        return {"agents": [self._account(agent) for agent in self._agents(request)]}

    def _account(self, agent: Agent) -> Json:
        row = self.tracker.row_of(agent)._asdict()
        return {"row": row, "signals": agent.signals(), "evidence": list(agent.evidence)}

    def _ping(self, request: Json) -> Json:
        tracker = self.tracker
        return {
            "pid": os.getpid(),
            "root": paths.ROOT,
            "version": version_text(),
            "heard": tracker.heard,
            "refused": tracker.refused,
            "echoes": self._echoes,
            "servers": [
                {"socket": server.tmux.socket, "pid": server.tmux.pid, "answers": server.answers}
                for server in tracker.servers.values()
            ],
            "agents": [
                self._account(tracker.agents[row.id]) for row in tracker.board() if not row.host
            ],
        }

    def _server(self, request: Json) -> Server:
        server = self.tracker.server_for(request["tmux"], request.get("path", ""))
        if server is None:
            raise UserError("the tmux server in TMUX is not running")
        return server

    def _position(self, request: Json) -> Position:
        server = self._server(request)
        return self.navigation.locate(server, request.get("client"), request.get("pane", ""))

    def _row(self, request: Json) -> Row:
        for row in self.tracker.board():
            if row.id == request["id"]:
                return row
        raise UserError("that agent has gone")

    def _agents(self, request: Json) -> list[Agent]:
        """By `id`, or by `tmux` and `pane`."""
        if "id" in request:
            if self._row(request).host:
                raise UserError("that agent is on another machine")
            return [self.tracker.agents[request["id"]]]
        server = self._server(request)
        agents = self.tracker.agents_in(server, request["pane"])
        # A script's `done` that has been seen is off the board, but can be marked unread.
        agents = agents or [
            a for a in self.tracker.agents_of(server) if a.is_script and a.pane == request["pane"]
        ]
        if not agents:
            known = request["pane"] in server.snapshot.panes
            raise UserError(f"{'no agent in' if known else 'no'} pane {request['pane']}")
        return agents


def _start_watching(connection: Connection) -> None:
    connection.watching = True
    connection.control.show(connection)


def _check_visits_late(server: Server) -> None:
    server.send(list(hooks.CHECK_VISITS))
    server.look()
