"""Requests about queued prompts, from the user and from the worker that types them."""

from __future__ import annotations

from typing import Any

from claude_status import protocol
from claude_status.core.follow_ups import Stage
from claude_status.protocol import AboutAgent
from claude_status.service.control import Connection
from claude_status.service.handlers.subject import Subject, Table


class FollowUpRequests(Subject):
    def table(self) -> Table:
        return {
            protocol.QueuePrompt: self._with_tmux(self._queue),
            protocol.ListFollowUps: self._with_tmux(self._follow_ups),
            protocol.Withdraw: self._with_tmux(self._withdraw),
            protocol.FindFollowUp: self._find_follow_up,
            protocol.MoveFollowUp: self._with_tmux(self._move_follow_up),
        }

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
        before, after = Stage(request.before), Stage(request.after)
        follow_ups.move(id, before, after, request.note)
        self.tracker.save()
        if after is Stage.SENDING and self.tracker.store.is_failing:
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
