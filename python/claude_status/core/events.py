"""What readers tell the state machine. The events are the same for every agent."""

from __future__ import annotations

from dataclasses import dataclass

from claude_status.core.reasons import Reason
from claude_status.core.states import State

MAIN = ""  # the owner of a dialog that no subagent opened


class Event:
    """The base of every event."""


@dataclass(frozen=True)
class TurnStarted(Event):
    """A prompt was submitted, so none of the main agent's dialogs can be open."""


@dataclass(frozen=True)
class Working(Event):
    """The main agent is in a turn. This closes no dialog and ends no retry."""


@dataclass(frozen=True)
class TurnEnded(Event):
    message: str = ""


@dataclass(frozen=True)
class TurnFailed(Event):
    detail: str = ""


@dataclass(frozen=True)
class Interrupted(Event):
    """The user stopped the turn, or refused a dialog in a way that ends it."""


@dataclass(frozen=True)
class Retrying(Event):
    detail: str = ""


@dataclass(frozen=True)
class Recovered(Event):
    """A retry succeeded."""


@dataclass(frozen=True)
class Limited(Event):
    """A usage limit stops the agent until then, in seconds since 1970."""

    resets_at: float


@dataclass(frozen=True)
class DialogOpened(Event):
    """Replaces any open dialog that has the same key and owner."""

    key: str
    reason: Reason = Reason.PERMISSION
    detail: str = ""
    owner: str = MAIN


@dataclass(frozen=True)
class DialogClosed(Event):
    """Closes the dialogs that match; a field left as None matches any."""

    key: str | None = None
    owner: str | None = None


@dataclass(frozen=True)
class CompactionStarted(Event):
    pass


@dataclass(frozen=True)
class CompactionEnded(Event):
    """Outside a turn this leaves `done`: the user asked for the compaction, and can now go on."""


@dataclass(frozen=True)
class Background(Event):
    """The complete list of background work, by id."""

    tasks: tuple[str, ...] = ()


@dataclass(frozen=True)
class TaskStarted(Event):
    task: str


@dataclass(frozen=True)
class TaskEnded(Event):
    task: str


@dataclass(frozen=True)
class Scheduled(Event):
    """Whether the agent will wake itself."""

    pending: bool


@dataclass(frozen=True)
class Reset(Event):
    """Another conversation begins in the same process. Background work survives it."""


@dataclass(frozen=True)
class Exited(Event):
    """The agent reported its own exit. `by_user` is None if it gave no cause."""

    by_user: bool | None = None


@dataclass(frozen=True)
class Died(Event):
    """The agent's process ended mid-turn, without reporting an exit."""

    detail: str = ""


@dataclass(frozen=True)
class StoodStill(Event):
    """Whether the screen has stood still, for an agent that never reports an interrupt."""

    is_still: bool
    may_wait: bool = False  # the agent never reports a dialog either


@dataclass(frozen=True)
class TerminalPrompt(Event):
    """Names the program of the agent that waits for a person. Empty once none does."""

    detail: str = ""


@dataclass(frozen=True)
class Progress(Event):
    """Whether the turn has lately got anywhere."""

    is_made: bool


@dataclass(frozen=True)
class Suspended(Event):
    """Whether the process is stopped, as by Ctrl-Z."""

    suspended: bool


@dataclass(frozen=True)
class Seen(Event):
    pass


@dataclass(frozen=True)
class Dismissed(Event):
    """The user has cleared the last outcome. Unlike a visit, this clears a failure too."""


@dataclass(frozen=True)
class Unread(Event):
    """Puts `done` back, or `error` for a turn that was cut off."""

    reason: Reason = Reason.UNREAD
    detail: str = ""
    failed: bool = False


@dataclass(frozen=True)
class Pinned(Event):
    """A script chose the state."""

    state: State
    detail: str = ""
