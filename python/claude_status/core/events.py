"""What readers tell the state machine. The events are the same for every agent."""

from __future__ import annotations

from claude_status.core.fields import Frozen
from claude_status.core.reasons import Reason
from claude_status.core.states import State

MAIN = ""  # the owner of a dialog that no subagent opened


class Event(Frozen):
    """The base of every event."""


class TurnStarted(Event):
    """A prompt was submitted, so none of the main agent's dialogs can be open."""


class Working(Event):
    """The main agent is in a turn. This closes no dialog and ends no retry."""


class TurnEnded(Event):
    message: str = ""


class TurnFailed(Event):
    detail: str = ""


class Interrupted(Event):
    """The user stopped the turn, or refused a dialog in a way that ends it."""


class Retrying(Event):
    detail: str = ""


class Recovered(Event):
    """A retry succeeded."""


class Limited(Event):
    """A usage limit stops the agent until then, in seconds since 1970."""

    resets_at: float


class DialogOpened(Event):
    """Replaces any open dialog that has the same key and owner."""

    key: str
    reason: Reason = Reason.PERMISSION
    detail: str = ""
    owner: str = MAIN


class DialogClosed(Event):
    """Closes the dialogs that match; a field left as None matches any."""

    key: str | None = None
    owner: str | None = None


class CompactionStarted(Event):
    pass


class CompactionEnded(Event):
    """Outside a turn this leaves `done`: the user asked for the compaction, and can now go on."""


class Background(Event):
    """The complete list of background work, by id."""

    tasks: tuple[str, ...] = ()


class TaskStarted(Event):
    task: str


class TaskEnded(Event):
    task: str


class Scheduled(Event):
    """Whether the agent will wake itself."""

    pending: bool


class Reset(Event):
    """Another conversation begins in the same process. Background work survives it."""


class Exited(Event):
    """The agent reported its own exit. `by_user` is None if it gave no cause."""

    by_user: bool | None = None


class Died(Event):
    """The agent's process ended mid-turn, without reporting an exit."""

    detail: str = ""


class StoodStill(Event):
    """Whether the screen has stood still, for an agent that never reports an interrupt."""

    is_still: bool
    may_wait: bool = False  # the agent never reports a dialog either


class TerminalPrompt(Event):
    """Names the program of the agent that waits for a person. Empty once none does."""

    detail: str = ""


class Progress(Event):
    """Whether the turn has lately got anywhere."""

    is_made: bool


class Suspended(Event):
    """Whether the process is stopped, as by Ctrl-Z."""

    suspended: bool


class Seen(Event):
    pass


class Dismissed(Event):
    """The user has cleared the last outcome. Unlike a visit, this clears a failure too."""


class Unread(Event):
    """Puts `done` back, or `error` for a turn that was cut off."""

    reason: Reason = Reason.UNREAD
    detail: str = ""
    failed: bool = False


class Pinned(Event):
    """A script chose the state."""

    state: State
    detail: str = ""
