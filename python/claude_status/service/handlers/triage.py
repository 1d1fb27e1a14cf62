"""Requests that mark an agent: its state, its name, and whether it may alert."""

from __future__ import annotations

from claude_status import protocol
from claude_status.core import events as ev
from claude_status.core.board import EVERY_AGENT, Row
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.core.states import BLOCKED, State
from claude_status.core.text import MAX_TITLE, one_line
from claude_status.protocol import AboutAgent, Done
from claude_status.service.control import Connection
from claude_status.service.handlers.subject import Subject, Table
from claude_status.tracker.agent import Agent
from claude_status.tracker.tracker import MAX_AGENTS


class TriageRequests(Subject):
    def table(self) -> Table:
        return {
            protocol.SetState: self._with_tmux(self._set),
            protocol.Park: self._with_tmux(self._park),
            protocol.MarkUnread: self._with_tmux(self._unread),
            protocol.Dismiss: self._with_tmux(self._dismiss),
            protocol.Rename: self._with_tmux(self._rename),
            protocol.Mute: self._with_tmux(self._mute),
            protocol.Attend: self._attend,
        }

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
