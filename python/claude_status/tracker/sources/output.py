"""Tells whether a pane may have printed something, without a call to tmux."""

from __future__ import annotations

from claude_status.tracker.tracker import Tracker

# Linux updates a terminal's time of last write at most once in each 8 s.
_UNNOTED = 8.0
_NEXT_POLL = 2.0  # seconds, at most
_ENDLESS = 20.0  # seconds of output, after which a pane such as `top` no longer wakes the tracker


class Output:
    """Each reader of a pane has an instance of its own."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._written_at: float | None = None
        self._may_change_until = 0.0
        self._quiet_at = tracker.loop.monotonic()
        self.read_at = float("-inf")  # monotonic

    def is_unread(self, terminal: str) -> bool:
        tracker, now = self._tracker, self._tracker.loop.monotonic()
        written_at = tracker.processes.written_at(terminal)
        if written_at != self._written_at:
            self._written_at, self._may_change_until = written_at, now + _UNNOTED
        elif now > self._may_change_until:
            self._quiet_at = now
        if now - self._quiet_at < _ENDLESS:
            tracker.awaited_output.add(terminal)
        else:
            tracker.awaited_output.discard(terminal)
        return self.read_at <= self._may_change_until

    def note_reading(self) -> None:
        """Keeps the beat going, since the next poll may find more."""
        self.read_at = self._tracker.loop.monotonic()
        self._tracker.beat.stay_awake(_NEXT_POLL)
