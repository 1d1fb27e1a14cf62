"""Tells the user that something they have set up does not work, once they are there to read it."""

from __future__ import annotations

from claude_status.features.presence import Presence
from claude_status.system.log import log
from claude_status.tmux import messages
from claude_status.tracker.interface import Feature, Tracking


class Complaints(Feature):
    def __init__(self, tracker: Tracking, presence: Presence) -> None:
        super().__init__(tracker)
        self._presence = presence
        self._untold: dict[str, str] = {}  # by subject

    def add(self, subject: str, problem: str) -> None:
        log(f"{subject}: {problem}")
        self.tell(subject, problem)

    def tell(self, subject: str, problem: str) -> None:
        """For a problem that is in the log already."""
        self._untold[subject] = problem
        self.on_rows()

    def withdraw(self, subject: str) -> None:
        self._untold.pop(subject, None)

    def on_rows(self) -> None:
        if self._untold and not self._presence.is_away():
            text = "; ".join(f"{subject}: {problem}" for subject, problem in self._untold.items())
            self._untold = {}
            for server in self.tracker.servers.values():
                if found := messages.commands(server.tmux, server.snapshot, text):
                    server.send(found)
