"""The state machine: events change facts, and the state is read off the facts.

No event sets a state. That is what keeps a badge from lying when events overlap:

- A dialog stays open until something closes that dialog, whatever else runs meanwhile.
- A turn's end closes the main agent's dialogs, never a subagent's.
- A failure stands until the next turn: neither a late "idle" nor a look clears it.
- `done` needs a finished turn, nothing left of it, and no look since.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from claude_status.core import events as ev
from claude_status.core.states import State
from claude_status.core.text import one_line, summarise

MAX_ITEMS = 64  # dialogs or background tasks remembered for one agent


class Status(NamedTuple):
    state: State
    reason: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Facts:
    working: bool = False
    compacting: bool = False
    retry: str | None = None
    dialogs: tuple[ev.DialogOpened, ...] = ()
    tasks: tuple[str, ...] = ()
    scheduled: bool = False
    outcome: Status = Status(State.IDLE, "fresh")  # noqa: RUF009 (a tuple)
    seen: bool = False
    stalled: bool = False
    suspended: bool = False
    exited: bool = False
    by_user: bool | None = None  # what its goodbye said

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "dialogs": [vars(dialog) for dialog in self.dialogs]}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Facts:
        state, reason, detail = stored["outcome"]
        return replace(
            cls(**stored),
            dialogs=tuple(ev.DialogOpened(**dialog) for dialog in stored["dialogs"]),
            tasks=tuple(stored["tasks"]),
            outcome=Status(State(state), reason, detail),
        )


def status(facts: Facts) -> Status:
    """The first line that holds decides."""
    if facts.exited:
        return Status(State.IDLE, "exited")
    if facts.suspended:
        return Status(State.IDLE, "suspended")
    for dialog in facts.dialogs:
        if dialog.reason != "plan":
            return Status(State.QUESTION, dialog.reason, dialog.detail)
    if facts.retry is not None:
        return Status(State.ERROR, "retrying", facts.retry)
    if facts.dialogs:
        return Status(State.PLAN, "plan", facts.dialogs[0].detail)
    if facts.compacting:
        return Status(State.COMPACTING, "compacting")
    if facts.working:
        return Status(State.IDLE, "interrupted") if facts.stalled else Status(State.RUNNING, "turn")
    if facts.outcome.state not in (State.DONE, State.IDLE):
        return facts.outcome
    if facts.tasks:
        return Status(State.SHELLS, "background", facts.outcome.detail)
    if facts.scheduled:
        return Status(State.LOOP, "scheduled", facts.outcome.detail)
    if facts.outcome.state is State.DONE and facts.seen:
        return Status(State.IDLE, "seen", facts.outcome.detail)
    return facts.outcome


def step(facts: Facts, event: ev.Event) -> Facts:
    if isinstance(event, ev.TurnStarted):
        return replace(step(_stop(facts), ev.Working()), compacting=facts.compacting)
    if isinstance(event, ev.Working):
        return replace(facts, working=True, stalled=False, exited=False, outcome=Status(State.IDLE))
    if isinstance(event, ev.TurnEnded):
        if facts.outcome.state is State.ERROR:
            return _stop(facts)
        asks, words = summarise(event.message)
        return _stop(facts, Status(State.DONE, "asks" if asks else "finished", words))
    if isinstance(event, ev.TurnFailed):
        return _stop(facts, Status(State.ERROR, one_line(event.reason), one_line(event.detail)))
    if isinstance(event, ev.Interrupted):
        if facts.outcome.state is State.ERROR:
            return _stop(facts)
        return _stop(facts, Status(State.IDLE, "interrupted"))
    if isinstance(event, ev.Retrying):
        return replace(step(facts, ev.Working()), retry=one_line(event.detail))
    if isinstance(event, ev.Recovered):
        return replace(facts, retry=None)
    if isinstance(event, ev.DialogOpened):
        others = step(facts, ev.DialogClosed(event.key, event.owner)).dialogs
        opened = replace(event, detail=one_line(event.detail))
        return replace(facts, dialogs=(*others, opened)[-MAX_ITEMS:], stalled=False)
    if isinstance(event, ev.DialogClosed):
        return replace(facts, dialogs=tuple(d for d in facts.dialogs if not _closes(event, d)))
    if isinstance(event, ev.CompactionStarted):
        return replace(facts, compacting=True)
    if isinstance(event, ev.CompactionEnded):
        if facts.working or not facts.compacting:
            return replace(facts, compacting=False)
        if facts.outcome.state is State.DONE and not facts.seen:
            return _stop(facts)
        return _stop(facts, Status(State.DONE, "compacted"))
    if isinstance(event, ev.Background):
        return _with_tasks(facts, event.tasks)
    if isinstance(event, ev.TaskStarted):
        return _with_tasks(facts, (*facts.tasks, event.task))
    if isinstance(event, ev.TaskEnded):
        return _with_tasks(facts, tuple(task for task in facts.tasks if task != event.task))
    if isinstance(event, ev.Scheduled):
        return replace(facts, scheduled=event.pending)
    if isinstance(event, ev.Reset):
        return Facts(tasks=facts.tasks, scheduled=facts.scheduled)
    if isinstance(event, ev.Exited):
        return Facts(exited=True, by_user=event.by_user)
    if isinstance(event, ev.Stalled):
        return replace(facts, stalled=event.stalled and facts.working)
    if isinstance(event, ev.Suspended):
        return replace(facts, suspended=event.suspended)
    if isinstance(event, ev.Seen):
        return replace(facts, seen=True) if status(facts).state is State.DONE else facts
    if isinstance(event, ev.Unread):
        if status(facts).state is not State.IDLE:
            return facts
        state = State.ERROR if event.failed else State.DONE
        detail = one_line(event.detail) or facts.outcome.detail
        return _stop(facts, Status(state, event.reason, detail))
    if isinstance(event, ev.Pinned):
        return Facts(outcome=Status(event.state, "set", one_line(event.detail)))
    raise TypeError(f"unknown event: {event!r}")


def _stop(facts: Facts, outcome: Status | None = None) -> Facts:
    """End the main agent's activity, with a new outcome if there is one."""
    facts = step(facts, ev.DialogClosed(owner=ev.MAIN))
    facts = replace(facts, working=False, compacting=False, retry=None, stalled=False)
    return replace(facts, outcome=outcome, seen=False) if outcome else facts


def _closes(event: ev.DialogClosed, dialog: ev.DialogOpened) -> bool:
    return event.key in (None, dialog.key) and event.owner in (None, dialog.owner)


def _with_tasks(facts: Facts, tasks: tuple[str, ...]) -> Facts:
    return replace(facts, tasks=tuple(dict.fromkeys(tasks))[-MAX_ITEMS:])
