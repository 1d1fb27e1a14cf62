"""An agent's restart, from when it is asked for until it is over."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

from claude_status.core.machine import Facts
from claude_status.system.stored import known_members


class Stage(str, Enum):
    PENDING = "pending"
    BEGUN = "begun"  # the agent may have been told to end, so its conversation is kept
    DONE = "done"
    LEFT = "left"  # the agent was not touched
    FAILED = "failed"


class Restart(NamedTuple):
    id: str  # of the old agent's row
    name: str  # for people
    is_batch: bool = False
    agreed: Sequence[str] = []  # what the user agreed to do without
    stage: Stage = Stage.PENDING
    note: str = ""  # what the restart waits for, or how it ended
    has_waited: bool = False  # if so, the command that asked has returned
    socket: str = ""  # with the next three, set as it begins: the agent's entry in the record
    key: str = ""
    session_id: str = ""
    begun_at: float = 0.0

    @property
    def is_over(self) -> bool:
        return self.stage not in (Stage.PENDING, Stage.BEGUN)

    @property
    def words(self) -> str:
        return ": ".join(filter(None, (self.name, _WORDS[self.stage] + self.note)))

    @classmethod
    def from_json(cls, members: dict[str, Any]) -> Restart:
        restart = cls(**known_members(cls, members))
        return restart._replace(stage=Stage(restart.stage))


_WORDS = {
    Stage.PENDING: "pending, as ",
    Stage.BEGUN: "restarting",
    Stage.DONE: "restarted",
    Stage.LEFT: "not restarted, as ",
    Stage.FAILED: "failed: ",
}


def busy_reason(facts: Facts) -> str:
    """What a restart would cut off. The state alone does not tell: an error can hide a task."""
    causes = {
        "it is suspended": facts.suspended,
        "its command waits for you": facts.terminal_prompt,
        "it is at a dialog": facts.dialogs,
        "it is in a turn": facts.working or facts.compacting,
        "it has work in the background": facts.tasks,
        "it will wake itself": facts.scheduled,
    }
    return next((cause for cause, holds in causes.items() if holds), "")
