"""What the tracker does for each request. `Requests.table` is the one place that dispatches."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from claude_status import protocol
from claude_status.core import events as ev
from claude_status.core import history, typed_json
from claude_status.core.board import EVERY_AGENT, Row
from claude_status.core.errors import UserError
from claude_status.core.follow_ups import Stage as FollowUpStage
from claude_status.core.reasons import Reason
from claude_status.core.states import BLOCKED, State
from claude_status.core.text import MAX_TITLE, one_line
from claude_status.features.changes.conversations import conversation_of
from claude_status.features.navigation import Position
from claude_status.protocol import AboutAgent, Done, Notice, Request
from claude_status.restore.restart.stages import Restart, Stage
from claude_status.screen import time_limit
from claude_status.service.control import Connection
from claude_status.service.features import Features
from claude_status.system import paths
from claude_status.system.loop import Callback
from claude_status.system.version import version_text
from claude_status.tmux.server import Server
from claude_status.tracker import sights
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources import Sources
from claude_status.tracker.tracker import MAX_AGENTS

Handler = Callable[[Any, Connection], None]

_TIMEOUT = 2.0  # a server that is slower than this does not hold up an answer
_BARRIER_POLL = 0.005


class Requests:
    def __init__(
        self, sources: Sources, features: Features, echoes: list[str], leave: Callback
    ) -> None:
        self.tracker, self.sources, self.features = sources.tracker, sources, features
        self._echoes, self._leave = echoes, leave
        with_tmux = self._with_tmux
        self.table: dict[type[Request[Any]], Handler] = {
            protocol.ListBoard: self._list,
            protocol.WatchBoard: self._watch,
            protocol.Barrier: self._barrier,
            protocol.Look: self._look,
            protocol.FindConversation: self._conversation,
            protocol.FindChanges: self._changes,
            protocol.SendTestAlert: self._test_alert,
            protocol.Quit: self._quit,
            protocol.SetState: with_tmux(self._set),
            protocol.Park: with_tmux(self._park),
            protocol.MarkUnread: with_tmux(self._unread),
            protocol.Dismiss: with_tmux(self._dismiss),
            protocol.Rename: with_tmux(self._rename),
            protocol.Mute: with_tmux(self._mute),
            protocol.QueuePrompt: with_tmux(self._queue),
            protocol.ListFollowUps: with_tmux(self._follow_ups),
            protocol.Withdraw: with_tmux(self._withdraw),
            protocol.FindFollowUp: self._find_follow_up,
            protocol.MoveFollowUp: with_tmux(self._move_follow_up),
            protocol.Attend: self._attend,
            protocol.NoteWindow: self._window,
            protocol.ListLog: with_tmux(self._log),
            protocol.Next: with_tmux(self._next),
            protocol.Last: with_tmux(self._last),
            protocol.Jump: with_tmux(self._jump),
            protocol.Explain: with_tmux(self._explain),
            protocol.StatesSince: with_tmux(self._states_since),
            protocol.Ping: with_tmux(self._ping),
            protocol.ListCutOff: with_tmux(self._cut_off),
            protocol.NoteResuming: with_tmux(self._resuming),
            protocol.ForgetCutOff: with_tmux(self._forget),
            protocol.FindEntry: with_tmux(self._entry),
            protocol.ListRestarts: self._restarts,
            protocol.AddRestarts: with_tmux(self._add_restarts),
            protocol.MoveRestart: with_tmux(self._move_restart),
            protocol.ListLookedAt: self._looked_at,
        }

    def answer(self, connection: Connection) -> None:
        request = protocol.decode(connection.message, list(self.table))
        self.table[type(request)](request, connection)

    # How fresh an answer is

    def _caught_up(self, connection: Connection, then: Callback) -> None:
        """Call back once the processes, the inbox and the agents' files have been read."""

        def read() -> None:
            self.sources.catch_up()
            then()

        self.tracker.processes.refresh(partial(connection.attempt, read))

    def _with_tmux(self, handle: Callable[[Any], object]) -> Handler:
        """The handler runs on new snapshots, and its answer waits until tmux shows the result."""
        tracker = self.tracker

        def handler(request: Request[Any], connection: Connection) -> None:
            def refresh() -> None:
                if request.tmux:
                    self._server(request)
                steps = [server.refresh for server in tracker.servers.values()]
                tracker.loop.gather(steps, partial(connection.attempt, run), _TIMEOUT)

            def run() -> None:
                connection.begin()
                answer = handle(request)
                tracker.save()
                self.features.badges.flush()
                steps = [server.after_drawing for server in tracker.servers.values()]
                tracker.loop.gather(steps, partial(connection.send, answer), _TIMEOUT)

            self._caught_up(connection, refresh)

        return handler

    # The board

    def _list(self, request: protocol.ListBoard, connection: Connection) -> None:
        if request.cached:
            self.sources.hooks.read()
            connection.send(self.features.watchers.board())
        else:
            self._with_tmux(lambda _: self.features.watchers.board())(request, connection)

    def _watch(self, request: protocol.WatchBoard, connection: Connection) -> None:
        def start() -> None:
            steps = [s.refresh for s in self.tracker.servers.values() if not s.refreshed_at]
            watch = partial(self.features.watchers.add, request, connection)
            self.tracker.loop.gather(steps, watch, _TIMEOUT)

        self._caught_up(connection, start)

    def _barrier(self, request: protocol.Barrier, connection: Connection) -> None:
        tracker = self.tracker
        self.sources.hooks.read()  # the hook's wake-up would do this a moment later
        self.features.badges.flush()
        is_drawn = all(server.is_idle for server in tracker.servers.values())
        if is_drawn and not tracker.has_news() and not self.sources.hooks.postponed:
            tracker.save()
            connection.send(self.features.watchers.board())
        else:
            tracker.loop.later(_BARRIER_POLL, partial(self._barrier, request, connection))

    # Agents

    def _set(self, request: protocol.SetState) -> Done:
        tracker, server, state = self.tracker, self._server(request), State(request.state)
        if not server.refreshed_at:
            raise UserError("tmux does not answer")
        if request.pane not in server.snapshot.panes:
            raise UserError(f"no pane {request.pane}")
        if state is State.IDLE:
            for agent in tracker.agents_of(server):
                if agent.pane == request.pane and agent.is_script:
                    tracker.remove(agent.id)
            for agent in tracker.agents_in(server, request.pane):
                tracker.apply(agent.id, "set idle", ev.Seen())
        elif script := tracker.script_in(server, request.pane):
            tracker.apply(script.id, f"set {state}", ev.Pinned(state, request.detail))
        else:
            raise UserError(f"the limit of {MAX_AGENTS} agents is reached")
        return {}

    def _conversation(self, request: protocol.FindConversation, connection: Connection) -> None:
        connection.send(conversation_of(self._agents(request)[0]))

    def _changes(self, request: protocol.FindChanges, connection: Connection) -> None:
        connection.send(self.features.changes.job_for(self._agents(request)[0]))

    def _park(self, request: protocol.Park) -> Done:
        if request.after or request.after_pane:
            other = protocol.Park(id=request.after, pane=request.after_pane, path=request.path)
            other.tmux = request.after_tmux
            self.features.parking.park(self._rows(request)[0], self._rows(other)[0])
            return {}
        for row in self._rows(request):
            self.features.parking.forget(row.id)
        for agent in self._agents_or_pass_on(request):
            self.tracker.park(agent.id)
        return {}

    def _unread(self, request: protocol.MarkUnread) -> Done:
        for row in self._rows(request):
            self.features.parking.forget(row.id)
        for agent in self._agents_or_pass_on(request):
            self.tracker.unpark(agent.id)
        return {}

    def _dismiss(self, request: protocol.Dismiss) -> Done:
        for agent in self._agents_or_pass_on(request):
            is_still = agent.status.reason is Reason.STILL_SCREEN
            if agent.status.state in BLOCKED and not is_still:
                raise UserError("it is at a dialog; answer it, or park it")
            if agent.facts.working and agent.status.state is not State.IDLE and not is_still:
                raise UserError("it is still working")
            self.tracker.apply(agent.id, "dismiss", ev.Dismissed())
            self.tracker.mark_offered(agent.id)
        return {}

    def _rename(self, request: protocol.Rename) -> Done:
        if len(request.text) > MAX_TITLE:
            raise UserError(f"a title is limited to {MAX_TITLE} characters")
        for agent in self._agents_or_pass_on(request):
            agent.given_name = one_line(request.text)
            self.tracker.touch(agent)
        return {}

    def _mute(self, request: protocol.Mute) -> Done:
        """This tracker sends the alerts for another machine's agent, so it also does the muting."""
        if request.id == EVERY_AGENT:
            ids = [EVERY_AGENT]
        elif row := self._remote_row(request):
            ids = [row.id]
        else:
            ids = [agent.id for agent in self._agents(request)]
        for id in ids:
            if request.seconds == 0:
                self.features.silence.unmute(id)
            else:
                self.features.silence.mute(id, request.seconds)
        return {}

    def _attend(self, request: protocol.Attend, connection: Connection) -> None:
        connection.begin()
        self.features.silence.attend(request.id, request.seconds)
        connection.send(Done())

    def _window(self, request: protocol.NoteWindow, connection: Connection) -> None:
        connection.begin()
        if (agent := self.tracker.agents.get(request.id)) and request.size > 0:
            read = partial(agent.reader.on_window, request.size, request.model)
            self.tracker.feed(agent, "status line", read)
        connection.send(Done())

    def _log(self, request: protocol.ListLog) -> protocol.Log:
        self.features.history.on_board(self.tracker.board())
        entries = [each._asdict() for each in self.features.history.since(request.since)]
        return {"version": history.VERSION, "entries": entries}

    def _explain(self, request: protocol.Explain) -> protocol.Explanation:
        return {"agents": [self._report(agent) for agent in self._agents(request)]}

    def _states_since(self, request: protocol.StatesSince) -> protocol.States:
        states = self.features.recent_states.since(request.id, request.since)
        return {"states": [str(state) for state in states]}

    def _look(self, request: protocol.Look, connection: Connection) -> None:
        """Sent before and after each key, so the answer waits for no snapshot."""

        def send(sight: Callable[[], object]) -> None:
            connection.attempt(lambda: connection.send(typed_json.dump(sight())))

        def take() -> None:
            sights.take(self.sources, lambda: request.id or self._agents(request)[0].id, send)

        def is_alive(agent: Agent) -> bool:
            return self.tracker.processes.is_alive(agent.pid, agent.started)

        server = None if request.id else self._server(request)
        if server is None or any(map(is_alive, self.tracker.agents_in(server, request.pane))):
            take()
        else:  # the pane's agent may be new
            refresh = partial(server.refresh, partial(connection.attempt, take))
            self._caught_up(connection, refresh)

    # Queued prompts

    def _queue(self, request: protocol.QueuePrompt) -> protocol.FollowUps:
        follow_ups = self.features.follow_ups
        id = follow_ups.add(self._agents(request)[0], request.text, request.is_command)
        return {"follow_ups": [follow_ups.find(id)[1]._asdict()]}

    def _follow_ups(self, request: protocol.ListFollowUps) -> protocol.FollowUps:
        found = self.features.follow_ups.of(self._holders(request))
        return {"follow_ups": [each._asdict() for each in found]}

    def _withdraw(self, request: protocol.Withdraw) -> protocol.FollowUps:
        found = self.features.follow_ups.withdraw(self._holders(request), request.follow_up)
        return {"follow_ups": [each._asdict() for each in found]}

    def _find_follow_up(self, request: protocol.FindFollowUp, connection: Connection) -> None:
        self._caught_up(connection, lambda: connection.send(self._progress(request.follow_up)))

    def _move_follow_up(self, request: protocol.MoveFollowUp) -> protocol.FoundFollowUp:
        follow_ups, id = self.features.follow_ups, request.follow_up
        before, after = FollowUpStage(request.before), FollowUpStage(request.after)
        follow_ups.move(id, before, after, request.note)
        self.tracker.save()
        if after is FollowUpStage.SENDING and self.tracker.store.is_failing:
            # The next tracker would not know that it had been typed.
            follow_ups.move(id, after, before, "our state cannot be saved")
        return self._progress(id)

    def _progress(self, id: str) -> protocol.FoundFollowUp:
        row, follow_up = self.features.follow_ups.find(id)
        is_due = self.features.follow_ups.is_due(id)
        return {"row": row, "follow_up": follow_up._asdict(), "is_due": is_due}

    def _holders(self, request: AboutAgent[Any]) -> list[str]:
        """The ids of the rows whose queued prompts a request is about."""
        if request.id:
            return [request.id]
        server = self._server(request)
        left = self.features.follow_ups.left_in(server.key, request.pane)
        living = self.tracker.agents_in(server, request.pane) if left else self._agents(request)
        return [*left, *(agent.id for agent in living)]

    # Moving about

    def _next(self, request: protocol.Next) -> Notice:
        return {"message": self.features.navigation.next(self._position(request))}

    def _last(self, request: protocol.Last) -> Notice:
        here = self._position(request)
        return {"message": self.features.navigation.last(here, here.server.snapshot.trail)}

    def _jump(self, request: protocol.Jump) -> Done:
        self.features.navigation.jump(self._position(request), self._row(request.id))
        return {}

    # Restore

    def _cut_off(self, request: protocol.ListCutOff) -> protocol.Waiting:
        self.sources.lives.check()  # the server may have died a moment ago
        return cast(protocol.Waiting, self.features.recorder.waiting(request.socket, request.host))

    def _resuming(self, request: protocol.NoteResuming) -> Done:
        names = ("server", "pane", "typed", "held", "session_id", "transcript")
        given = {name: getattr(request, name) for name in names}
        changes = {name: value for name, value in given.items() if value is not None}
        self.features.recorder.note_resuming(request.socket, request.key, changes)
        return {}

    def _forget(self, request: protocol.ForgetCutOff) -> Done:
        self.features.recorder.forget(request.socket)
        return {}

    def _entry(self, request: protocol.FindEntry) -> protocol.FoundEntry:
        entry = self.features.recorder.entry(request.socket, request.key)
        return {"entry": entry._asdict() if entry else None}

    def _restarts(self, request: protocol.ListRestarts, connection: Connection) -> None:
        self._caught_up(connection, lambda: connection.send(self.features.restarts.report()))

    def _add_restarts(self, request: protocol.AddRestarts) -> protocol.Json:
        self.features.restarts.add([Restart.from_json(each) for each in request.restarts])
        return self.features.restarts.report()

    def _move_restart(self, request: protocol.MoveRestart) -> protocol.Json:
        stages = Stage(request.before), Stage(request.after)
        self.features.restarts.move(request.id, *stages, request.note)
        return self.features.restarts.report()

    def _looked_at(self, request: protocol.ListLookedAt, connection: Connection) -> None:
        sessions = self.features.looked_at.sessions(request.socket)
        connection.send(protocol.Sessions(sessions=sessions))

    # The tracker itself

    def _ping(self, request: protocol.Ping) -> protocol.Health:
        tracker = self.tracker
        living = [row for row in tracker.board() if not row.host and not row.has_gone]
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

    # What a request names

    def _server(self, request: Request[Any]) -> Server:
        server = self.tracker.server_for(request.tmux, request.path)
        if server is None:
            raise UserError("the tmux server in TMUX is not running")
        return server

    def _position(self, request: protocol.FromClient[Any]) -> Position:
        return self.features.navigation.locate(self._server(request), request.client, request.pane)

    def _row(self, id: str) -> Row:
        for row in self.tracker.board():
            if row.id == id:
                return row
        raise UserError("that agent has gone")

    def _agents(self, request: AboutAgent[Any]) -> list[Agent]:
        if request.id:
            if self._row(request.id).host:
                raise UserError("that agent is on another machine")
            return [self.tracker.agents[request.id]]
        server, pane = self._server(request), request.pane
        # A script's `done` that has been seen is off the board, but can be marked unread.
        scripts = [a for a in self.tracker.agents_of(server) if a.is_script and a.pane == pane]
        agents = self.tracker.agents_in(server, pane) or scripts
        if not agents:
            missing = "agent in pane" if pane in server.snapshot.panes else "pane"
            raise UserError(f"no {missing} {pane}")
        return agents

    def _rows(self, request: AboutAgent[Done]) -> list[Row]:
        if row := self._remote_row(request):
            return [row]
        return [self.tracker.row_of(agent) for agent in self._agents(request)]

    def _agents_or_pass_on(self, request: AboutAgent[Done]) -> list[Agent]:
        """The local agents that a request names. A request for a remote agent is forwarded."""
        if row := self._remote_row(request):
            self.features.hosts.mark(row, request.op, getattr(request, "text", ""))
            return []
        return self._agents(request)

    def _remote_row(self, request: AboutAgent[Done]) -> Row | None:
        if request.id:
            row = self._row(request.id)
            return row if row.host else None
        return self.features.hosts.shown(self._server(request)).get(request.pane)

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
