"""The badge that a conversation gets back when it is resumed. Pure."""

from __future__ import annotations

from typing import NamedTuple

from claude_status.core.events import Exited, Reset, Seen, Unread
from claude_status.core.machine import Status
from claude_status.core.reasons import Reason
from claude_status.core.states import BLOCKED, MID_TURN, State
from claude_status.core.transitions import Transition

EXIT_TIME = 1.0  # a dying agent may call its turn interrupted this long before it says goodbye

_EVENTS = (
    Unread(Reason.FINISHED, "Finished before the restart"),
    Unread(Reason.ASKS, "Asked you something before the restart"),
    Unread(Reason.FAILED, "Failed before the restart", failed=True),
    Unread(Reason.CUT_OFF_BACKGROUND, "Its background work was cut off"),
    Unread(Reason.CUT_OFF_MID_TURN, "Cut off mid-turn", failed=True),
    Unread(Reason.CUT_OFF_AT_DIALOG, "Cut off at a dialog", failed=True),
)
BADGE_EVENTS = {event.reason: event for event in _EVENTS}  # by the reason that each puts back


def badge_reason_of(status: Status) -> Reason:
    if status.state in BLOCKED:
        return Reason.CUT_OFF_AT_DIALOG
    if status.state in MID_TURN or status.reason is Reason.RETRYING:
        return Reason.CUT_OFF_MID_TURN
    if status.state in (State.SHELLS, State.LOOP):
        return Reason.CUT_OFF_BACKGROUND
    if status.state is State.IDLE:
        return Reason.NONE
    if status.reason in BADGE_EVENTS:
        return status.reason
    return Reason.FAILED if status.state is State.ERROR else Reason.FINISHED


class Stop(NamedTuple):
    """How an agent last went idle, unless a visit or a new conversation was the cause."""

    badge_reason: Reason = Reason.NONE  # just before it went idle
    idle_at: float = 0.0
    goodbye_at: float = 0.0  # 0 unless the agent has exited

    def after(self, transition: Transition) -> Stop:
        stop = self
        if transition.after.state is not State.IDLE or transition.was_caused_by(Seen, Reset):
            stop = Stop()
        elif transition.before.state is not State.IDLE:
            stop = Stop(badge_reason_of(transition.before), transition.at)
        if transition.after.reason is not Reason.EXITED:
            return stop._replace(goodbye_at=0.0)
        return stop._replace(goodbye_at=transition.at) if transition.was_caused_by(Exited) else stop

    @property
    def badge_at_goodbye(self) -> Reason:
        return self.badge_reason if self.goodbye_at - self.idle_at <= EXIT_TIME else Reason.NONE
