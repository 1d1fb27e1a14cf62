"""Tells whether a pane may have printed something, without a call to tmux."""

from __future__ import annotations

from claude_status.tracker.tracker import Tracker

# Linux updates a terminal's time of last write at most once in each 8 s.
_UNNOTED = 8.0


class Output:
    """Each reader of a pane has an instance of its own."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._written_at: float | None = None
        self._may_change_until = 0.0
        self.read_at = float("-inf")  # monotonic; the caller sets this when it reads the pane

    def is_unread(self, terminal: str) -> bool:
        written_at = self._tracker.processes.written_at(terminal)
        if written_at != self._written_at:
            self._written_at = written_at
            self._may_change_until = self._tracker.loop.monotonic() + _UNNOTED
        return self.read_at <= self._may_change_until
