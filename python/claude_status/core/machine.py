"""The state machine: events change facts, and the state is read off the facts.

Only a script's `Pinned` sets a state outright. That keeps a badge right when events overlap:

- A dialog stays open until something closes that dialog, whatever else runs meanwhile.
- A turn's end closes the main agent's dialogs, never a subagent's.
- A failure stands until the next turn or `dismiss`: neither a late "idle" nor a visit clears it.
- A usage limit's reset stays until the agent works again.
- A terminal prompt comes before any dialog, and outlasts the turn: its program may have the keys.
- `done` needs a finished turn, nothing left of it, and no visit since.
"""

from __future__ import annotations

from typing import NamedTuple

from claude_status.core import events as ev
from claude_status.core.fields import Frozen, replace
from claude_status.core.last_words import summarise
from claude_status.core.markdown import plain
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.core.text import one_line

MAX_ITEMS = 64  # dialogs or background tasks remembered for one agent


class Status(NamedTuple):
    state: State
    reason: Reason = Reason.NONE
    detail: str = ""


class Facts(Frozen):
    working: bool = False
    compacting: bool = False
    retry: str | None = None
    resets_at: float | None = None  # of the usage limit that stopped the agent
    dialogs: tuple[ev.DialogOpened, ...] = ()
    tasks: tuple[str, ...] = ()
    scheduled: bool = False
    outcome: Status = Status(State.IDLE, Reason.FRESH)
    seen: bool = False
    is_still: bool = False  # the screen, of an agent that reports no interrupt
    may_wait: bool = False  # the still screen may be a dialog, and the user has yet to look
    terminal_prompt: str = ""  # says which program waits for a person
    lacks_progress: bool = False
    suspended: bool = False
    exited: bool = False
    by_user: bool | None = None  # whether the user ended the agent, if the agent said so


def status(facts: Facts) -> Status:
    """The first condition that holds decides the state."""
    if facts.outcome.reason is Reason.DIED:
        return facts.outcome
    if facts.exited:
        return Status(State.IDLE, Reason.EXITED)
    if facts.suspended:
        return Status(State.IDLE, Reason.SUSPENDED)
    if facts.terminal_prompt:
        return Status(State.QUESTION, Reason.TERMINAL_PROMPT, facts.terminal_prompt)
    for dialog in facts.dialogs:
        if dialog.reason is not Reason.PLAN:
            return Status(State.QUESTION, dialog.reason, dialog.detail)
    if facts.retry is not None:
        return Status(State.ERROR, Reason.RETRYING, facts.retry)
    if facts.dialogs:
        return Status(State.PLAN, Reason.PLAN, facts.dialogs[0].detail)
    if facts.compacting:
        return Status(State.COMPACTING, Reason.COMPACTING)
    if facts.working and facts.is_still and facts.may_wait:
        return Status(State.QUESTION, Reason.STILL_SCREEN)
    if facts.working and facts.is_still:
        return Status(State.IDLE, Reason.INTERRUPTED)
    if facts.working:
        return Status(State.RUNNING, Reason.STALLED if facts.lacks_progress else Reason.TURN)
    if facts.outcome.state not in (State.DONE, State.IDLE):
        return facts.outcome
    if facts.tasks:
        return Status(State.SHELLS, Reason.BACKGROUND, facts.outcome.detail)
    if facts.scheduled:
        return Status(State.LOOP, Reason.SCHEDULED, facts.outcome.detail)
    if facts.outcome.state is State.DONE and facts.seen:
        return Status(State.IDLE, Reason.SEEN, facts.outcome.detail)
    return facts.outcome


def step(facts: Facts, event: ev.Event) -> Facts:
    if facts.outcome.reason is Reason.DIED:
        return Facts(exited=True) if isinstance(event, (ev.Seen, ev.Dismissed)) else facts
    if isinstance(event, ev.TurnStarted):
        return replace(step(_stop(facts), ev.Working()), compacting=facts.compacting)
    if isinstance(event, ev.Working):
        facts = facts if facts.working else replace(facts, resets_at=None)
        return replace(
            facts, working=True, is_still=False, exited=False, outcome=Status(State.IDLE)
        )
    if isinstance(event, ev.TurnEnded):
        if facts.outcome.state is State.ERROR:
            return _stop(facts)
        asks, words = summarise(event.message)
        facts = replace(facts, resets_at=None)
        return _stop(facts, Status(State.DONE, Reason.ASKS if asks else Reason.FINISHED, words))
    if isinstance(event, ev.TurnFailed):
        return _stop(facts, Status(State.ERROR, Reason.FAILED, one_line(event.detail)))
    if isinstance(event, ev.Interrupted):
        if facts.outcome.state is State.ERROR:
            return _stop(facts)
        return _stop(facts, Status(State.IDLE, Reason.INTERRUPTED))
    if isinstance(event, ev.Retrying):
        return replace(step(facts, ev.Working()), retry=one_line(event.detail))
    if isinstance(event, ev.Recovered):
        return replace(facts, retry=None, resets_at=None if facts.working else facts.resets_at)
    if isinstance(event, ev.Limited):
        return replace(facts, resets_at=event.resets_at)
    if isinstance(event, ev.DialogOpened):
        others = step(facts, ev.DialogClosed(event.key, event.owner)).dialogs
        is_prose = event.reason in (Reason.PLAN, Reason.QUESTION)  # a command must stay exact
        opened = replace(event, detail=one_line(plain(event.detail) if is_prose else event.detail))
        return replace(facts, dialogs=(*others, opened)[-MAX_ITEMS:], is_still=False)
    if isinstance(event, ev.DialogClosed):
        return replace(facts, dialogs=tuple(d for d in facts.dialogs if not _closes(event, d)))
    if isinstance(event, ev.CompactionStarted):
        return replace(facts, compacting=True)
    if isinstance(event, ev.CompactionEnded):
        if facts.working or not facts.compacting:
            return replace(facts, compacting=False)
        if facts.outcome.state is State.DONE and not facts.seen:
            return _stop(facts)
        return _stop(facts, Status(State.DONE, Reason.COMPACTED))
    if isinstance(event, ev.Background):
        return _with_tasks(facts, event.tasks)
    if isinstance(event, ev.TaskStarted):
        return _with_tasks(facts, (*facts.tasks, event.task))
    if isinstance(event, ev.TaskEnded):
        return _with_tasks(facts, tuple(task for task in facts.tasks if task != event.task))
    if isinstance(event, ev.Scheduled):
        return replace(facts, scheduled=event.pending)
    if isinstance(event, ev.Reset):
        return Facts(
            tasks=facts.tasks, scheduled=facts.scheduled, terminal_prompt=facts.terminal_prompt
        )
    if isinstance(event, ev.Exited):
        return Facts(exited=True, by_user=event.by_user)
    if isinstance(event, ev.Died):
        return Facts(exited=True, outcome=Status(State.IDLE, Reason.DIED, one_line(event.detail)))
    if isinstance(event, ev.StoodStill):
        is_still = event.is_still and facts.working
        return replace(facts, is_still=is_still, may_wait=is_still and event.may_wait)
    if isinstance(event, (ev.Seen, ev.Dismissed)) and status(facts).reason is Reason.STILL_SCREEN:
        return replace(facts, may_wait=False)
    if isinstance(event, ev.TerminalPrompt):
        return replace(facts, terminal_prompt=one_line(event.detail))
    if isinstance(event, ev.Progress):
        return replace(facts, lacks_progress=facts.working and not event.is_made)
    if isinstance(event, ev.Suspended):
        return replace(facts, suspended=event.suspended)
    if isinstance(event, ev.Seen):
        return replace(facts, seen=True) if status(facts).state is State.DONE else facts
    if isinstance(event, ev.Dismissed):
        if status(facts) != facts.outcome:
            return facts
        return replace(facts, outcome=Status(State.DONE, Reason.FINISHED), seen=True)
    if isinstance(event, ev.Unread):
        if status(facts).state is not State.IDLE:
            return facts
        state = State.ERROR if event.failed else State.DONE
        detail = one_line(event.detail) or facts.outcome.detail
        return _stop(facts, Status(state, event.reason, detail))
    if isinstance(event, ev.Pinned):
        return Facts(outcome=Status(event.state, Reason.SET, one_line(event.detail)))
    raise TypeError(f"unknown event: {event!r}")


def _stop(facts: Facts, outcome: Status | None = None) -> Facts:
    """End the main agent's activity, with a new outcome if there is one."""
    facts = replace(step(facts, ev.DialogClosed(owner=ev.MAIN)), lacks_progress=False)
    facts = replace(facts, working=False, compacting=False, retry=None, is_still=False)
    return replace(facts, outcome=outcome, seen=False) if outcome else facts


def _closes(event: ev.DialogClosed, dialog: ev.DialogOpened) -> bool:
    return event.key in (None, dialog.key) and event.owner in (None, dialog.owner)


def _with_tasks(facts: Facts, tasks: tuple[str, ...]) -> Facts:
    return replace(facts, tasks=tuple(dict.fromkeys(tasks))[-MAX_ITEMS:])
