"""A prompt that waits for an agent's turn to end, from when it is queued until it is settled."""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple

MAX_FOLLOW_UPS = 20  # for one agent, counting those that were not delivered


class Stage(str, Enum):
    WAITING = "waiting"
    SENDING = "sending"  # keys may be on their way, so it can no longer be withdrawn
    SENT = "sent"
    UNDELIVERED = "undelivered"
    UNCONFIRMED = "unconfirmed"  # it may have been typed, and no receipt came
    WITHDRAWN = "withdrawn"


OPEN = (Stage.WAITING, Stage.SENDING)
FAILED = (Stage.UNDELIVERED, Stage.UNCONFIRMED)
_HEADINGS = {
    Stage.WAITING: "Queued",
    Stage.SENDING: "Being sent",
    Stage.UNDELIVERED: "Not delivered",
    Stage.UNCONFIRMED: "Not confirmed",
}


class FollowUp(NamedTuple):
    id: str
    text: str
    stage: Stage = Stage.WAITING
    note: str = ""  # what holds it up although the turn has ended, or why it failed

    @property
    def has_failed(self) -> bool:
        return self.stage in FAILED

    @property
    def words(self) -> str:
        """Such as `Not delivered: the turn failed`."""
        heading = _HEADINGS.get(self.stage, self.stage.value.capitalize())
        if not self.note or self.stage is Stage.SENDING:
            return heading
        return f"{heading}: {'waits because ' * (self.stage is Stage.WAITING)}{self.note}"
