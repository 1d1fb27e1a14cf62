"""Why an agent is in its state. The values are public: they are the `reason` in `list --json`."""

from __future__ import annotations

from enum import Enum


class Reason(str, Enum):
    NONE = ""

    # question and plan: the kind of dialog
    PERMISSION = "permission"
    QUESTION = "question"
    DIALOG = "dialog"  # of a kind that we cannot tell
    PLAN = "plan"
    STILL_SCREEN = "still_screen"  # perhaps a dialog, in an agent that reports none
    TERMINAL_PROMPT = "terminal_prompt"  # no dialog: a command of the agent waits for a person

    # error
    RETRYING = "retrying"
    FAILED = "failed"
    CUT_OFF_MID_TURN = "cut_off_mid_turn"
    CUT_OFF_AT_DIALOG = "cut_off_at_dialog"
    UNDELIVERED = "undelivered"  # the row holds the queued prompts of an agent that has gone

    # done
    FINISHED = "finished"
    ASKS = "asks"  # the turn's last words are a question
    COMPACTED = "compacted"
    UNREAD = "unread"
    CUT_OFF_BACKGROUND = "cut_off_background"

    # running
    TURN = "turn"
    STALLED = "stalled"  # the turn has made no progress for a long time

    # compacting, shells and loop have one each
    COMPACTING = "compacting"
    BACKGROUND = "background"
    SCHEDULED = "scheduled"

    # idle
    FRESH = "fresh"
    SEEN = "seen"
    INTERRUPTED = "interrupted"
    SUSPENDED = "suspended"
    EXITED = "exited"
    DIED = "died"  # mid-turn

    # any state
    SET = "set"  # by a script
    TEST = "test"  # for the test alert that `doctor` sends

    def __str__(self) -> str:
        return self.value

    @classmethod
    def _missing_(cls, value: object) -> Reason:
        """A later release, here or on another machine, may send a reason that we do not know."""
        return cls.NONE


CUT_OFF = frozenset({Reason.CUT_OFF_MID_TURN, Reason.CUT_OFF_AT_DIALOG, Reason.CUT_OFF_BACKGROUND})
