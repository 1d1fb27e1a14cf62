"""What features hear each time that an agent's facts change."""

from __future__ import annotations

from typing import NamedTuple

from claude_status.core.events import Event
from claude_status.core.machine import Status


class Transition(NamedTuple):
    """The state may be the same on both sides, as when an idle agent exits."""

    at: float
    before: Status
    after: Status
    events: tuple[Event, ...]  # the events that changed a fact, in order

    def was_caused_by(self, *kinds: type[Event]) -> bool:
        return any(isinstance(event, kinds) for event in self.events)
