"""Hands each request to its handler. A new request is a line in its subject's table."""

from __future__ import annotations

from claude_status import protocol
from claude_status.service.control import Connection
from claude_status.service.features import Features
from claude_status.service.handlers.board import BoardRequests
from claude_status.service.handlers.conversations import ConversationRequests
from claude_status.service.handlers.follow_ups import FollowUpRequests
from claude_status.service.handlers.health import HealthRequests
from claude_status.service.handlers.restore import RestoreRequests
from claude_status.service.handlers.triage import TriageRequests
from claude_status.system.loop import Callback
from claude_status.tracker.sources import Sources


class Requests:
    def __init__(
        self, sources: Sources, features: Features, echoes: list[str], leave: Callback
    ) -> None:
        self.table = {
            **BoardRequests(sources, features).table(),
            **TriageRequests(sources, features).table(),
            **ConversationRequests(sources, features).table(),
            **FollowUpRequests(sources, features).table(),
            **RestoreRequests(sources, features).table(),
            **HealthRequests(sources, features, echoes, leave).table(),
        }

    def answer(self, connection: Connection) -> None:
        request = protocol.decode(connection.message, list(self.table))
        self.table[type(request)](request, connection)
