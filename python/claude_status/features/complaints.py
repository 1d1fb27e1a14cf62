"""Reports a fault in something that the user has set up, once the user is there to read."""

from __future__ import annotations

from claude_status.features import status_line
from claude_status.features.presence import Presence
from claude_status.system.log import log
from claude_status.tracker.interface import Feature, Tracking


class Complaints(Feature):
    def __init__(self, tracker: Tracking, presence: Presence) -> None:
        super().__init__(tracker)
        self._presence = presence
        self._pending: dict[str, str] = {}  # by subject

    def add(self, subject: str, problem: str) -> None:
        log(f"{subject}: {problem}")
        self.tell(subject, problem)

    def tell(self, subject: str, problem: str) -> None:
        """For a problem that is in the log already."""
        self._pending[subject] = problem
        self.on_rows()

    def withdraw(self, subject: str) -> None:
        self._pending.pop(subject, None)

    def on_rows(self) -> None:
        if self._pending and not self._presence.is_away():
            text = "; ".join(f"{subject}: {problem}" for subject, problem in self._pending.items())
            self._pending = {}
            for server in self.tracker.servers.values():
                status_line.show(server, text)
