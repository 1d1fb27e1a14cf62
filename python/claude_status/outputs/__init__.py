"""Views of the board that the tracker pushes to. They know no agent and decide no state."""

from __future__ import annotations

from typing import TYPE_CHECKING

from claude_status.core.board import Row

if TYPE_CHECKING:
    from claude_status.tracker.agent import Agent
    from claude_status.tracker.hub import Tracker


class Output:
    """No method may block: use `tracker.loop` and `Server.send`."""

    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker

    def update(self, board: list[Row]) -> None:
        """Called soon after a change of the board, the settings or a snapshot, and every 5 s."""

    def departed(self, agent: Agent, row: Row) -> None:
        """Its process, pane or server is gone. `row` is the last that showed it alive."""

    def is_busy(self) -> bool:
        """Whether the tracker must stay although there is no agent or server."""
        return False

    def close(self, *, uninstalling: bool) -> None:
        """The tracker is leaving. Unless we are being removed, another may follow at once."""
