"""Tells a conversation that the user ended from one that was cut off. Pure: two decision tables.

A shutdown signals agents, shells, tmux and the tracker in any order, so for a while it can look
like a user's exit. A doubt is settled by what goes on living. A tie means "cut off": an unwanted
conversation costs one /exit, but a lost conversation may never be found.

In each table, the first row that matches decides.
"""

from __future__ import annotations

from enum import Enum, auto

GRACE = 15.0  # the longest that a shutdown may take from an agent to what it runs in
ANY = None


class Goodbye(Enum):
    BY_USER = auto()
    BY_SIGNAL = auto()
    NO_REASON = auto()  # the goodbye gave none, or this kind of agent says no goodbye
    MISSING = auto()  # this kind of agent always says goodbye, so it crashed


class Verdict(Enum):
    ENDED = auto()
    CUT_OFF = auto()
    IF_TMUX_LIVES = auto()  # ended, if its server outlives it by GRACE
    IF_TRACKER_LIVES = auto()  # ended, if the tracker outlives it by GRACE


# From 3.2, no hook tells whether a server's last pane was killed or its process ended.
# fmt: off
_AGENT_HAS_GONE = (
    # goodbye           its pane was the  the agent ended
    #                   last, and closed  before that
    (Goodbye.BY_USER,   ANY,              ANY,   Verdict.ENDED),
    (Goodbye.BY_SIGNAL, True,             True,  Verdict.CUT_OFF),
    (Goodbye.MISSING,   True,             True,  Verdict.CUT_OFF),
    (ANY,               True,             ANY,   Verdict.IF_TRACKER_LIVES),
    (Goodbye.BY_SIGNAL, False,            ANY,   Verdict.CUT_OFF),
    (Goodbye.MISSING,   False,            ANY,   Verdict.CUT_OFF),
    (Goodbye.NO_REASON, False,            ANY,   Verdict.IF_TMUX_LIVES),
)
# fmt: on


def judge(goodbye: Goodbye, *, last_pane_closed: bool, ended_first: bool) -> Verdict:
    """For an agent that has gone, and whose pane no tmux command is known to have killed."""
    case = (goodbye, last_pane_closed, ended_first)
    return next(row[-1] for row in _AGENT_HAS_GONE if _matches(row, case))


class Fate(Enum):
    """Of an entry's pane, when tmux says that some pane has closed."""

    OPEN = auto()
    EXITED = auto()  # its process has just ended
    EXITED_EARLIER = auto()  # the same, but its agent went more than GRACE ago
    GONE = auto()  # tmux tells of no exit


class Action(Enum):
    KEEP = auto()
    FORGET_PANE = auto()  # tmux forgets old exits, and the pane would then seem killed
    DROP = auto()  # the user killed the pane
    NOTE_LAST_PANE = auto()  # `judge` decides


# fmt: off
_PANE_HAS_CLOSED = (
    # the entry's pane    some pane  it looks like
    #                     is left    a shutdown
    (Fate.OPEN,           ANY,       ANY,   Action.KEEP),
    (Fate.EXITED,         ANY,       ANY,   Action.KEEP),
    (Fate.EXITED_EARLIER, ANY,       ANY,   Action.FORGET_PANE),
    (Fate.GONE,           True,      ANY,   Action.DROP),
    (Fate.GONE,           False,     True,  Action.KEEP),
    (Fate.GONE,           False,     False, Action.NOTE_LAST_PANE),
)
# fmt: on


def action_for(fate: Fate, *, panes_left: bool, shutdown: bool) -> Action:
    case = (fate, panes_left, shutdown)
    return next(row[-1] for row in _PANE_HAS_CLOSED if _matches(row, case))


def _matches(row: tuple[object, ...], case: tuple[object, ...]) -> bool:
    return all(wanted in (ANY, given) for wanted, given in zip(row, case))
