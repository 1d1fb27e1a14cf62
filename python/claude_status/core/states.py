"""The states that an agent can be in."""

from __future__ import annotations

from enum import Enum


class State(str, Enum):
    """In rank order: a window shows the first state that any of its panes has."""

    QUESTION = "question"
    ERROR = "error"
    PLAN = "plan"
    DONE = "done"
    RUNNING = "running"
    COMPACTING = "compacting"
    SHELLS = "shells"
    LOOP = "loop"
    IDLE = "idle"

    def __str__(self) -> str:
        return self.value


RANK = {state: rank for rank, state in enumerate(State)}
BADGED = tuple(state for state in State if state is not State.IDLE)
BLOCKED = frozenset({State.QUESTION, State.PLAN})
WAITING = BLOCKED | {State.ERROR, State.DONE}
MID_TURN = BLOCKED | {State.RUNNING, State.COMPACTING}
