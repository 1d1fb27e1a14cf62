"""Claude Code's status file, which says what is true. See reader.py."""

from __future__ import annotations

import re

from claude_status.agents.builtin.claude.turn import LOOK, SETTLE, Phase, Turn
from claude_status.agents.payloads import dig, text
from claude_status.agents.reader import UNNAMED, Events, Json
from claude_status.core import events as ev
from claude_status.core.digests import one_way
from claude_status.core.reasons import Reason

_FAILURE_LAG = 0.08  # StopFailure can follow the file
_LOOK_TIME = 2.0
_TEAM = "team"  # owns a dialog that a teammate has sent to its lead's pane, with no hook


def read(turn: Turn, content: Json | None, written_at: float) -> Events:
    first = not turn.status
    status, stamp = text(content, "status"), str(dig(content, "statusUpdatedAt") or "")
    before = turn.status, turn.waiting_for
    if not stamp or (status, stamp) != (turn.status, turn.status_stamp):
        turn.status_at, turn.status_read_at, turn.status_stamp = written_at, turn.now, stamp
    turn.status = status if status in ("busy", "waiting", "shell", "idle") else ""
    turn.waiting_for, turn.version = text(content, "waitingFor"), text(content, "version")[:20]
    prompted_at = dig(content, "promptedAt")
    if isinstance(prompted_at, (int, float)) and 0 < prompted_at < 1e14:
        turn.prompted_at = prompted_at / 1000
    if not first and before != (turn.status, turn.waiting_for):
        _look_for_cause(turn)
    turn.hook_at = min(turn.hook_at, turn.now)  # in case the clock was set back
    session = text(content, "sessionId")
    if content:  # a viewer removes its file as it exits, and its own conversation is still stale
        turn.shown_session, turn.job = text(content, "parkedJobId"), text(content, "jobId")
        turn.job_session = session if turn.job else ""
        if turn.job and (name := one_way(text(content, "name"))[:4]) not in turn.job_names:
            turn.job_names = [*turn.job_names[-3:], name]
        if turn.job and text(content, "nameSource") in ("auto", "user", "peer"):  # not a prompt
            turn.title = text(content, "name")  # no pane's title names a job that is only listed
        turn.is_watched = bool(turn.job) and not dig(content, "unwatched")
    if session and not turn.agent.has_hooks and (session != turn.session_id or not turn.log_path):
        if turn.session_id not in ("", session):
            yield from turn.end(ev.Reset())
        turn.session_id, turn.cwd = session, text(content, "cwd") or turn.cwd
        project = re.sub(r"[^a-zA-Z0-9]", "-", turn.cwd)
        turn.log_path = f"{turn.spec.folder(turn.agent.env)}/projects/{project}/{session}.jsonl"
    is_fresh = turn.facts.outcome.reason is Reason.FRESH and not dig(content, "promptedAt")
    if first and is_fresh and turn.waiting_for == "dialog open":
        yield ev.DialogOpened(UNNAMED, Reason.DIALOG, "A dialog holds up the start")
    if turn.phase == Phase.STOPPING and not turn.status:
        yield from turn.finish()
    yield from follow(turn)


def _look_for_cause(turn: Turn) -> None:
    """At rest, the file is the same for /context as for `!make`, and for /btw as for /model."""
    turn.runs_command = False
    turn.cancel(LOOK)
    follows_turn = turn.status_at < turn.ended_at + SETTLE * 2
    tells_of_prompts = turn.agent.has_hooks or turn.is_current_version()
    may_be_command = turn.status == "busy" and tells_of_prompts and not follows_turn
    if not turn.is_active() and (may_be_command or turn.waiting_for == "dialog open"):
        turn.after(_LOOK_TIME, LOOK)


def follow(turn: Turn) -> Events:
    if turn.status == "idle" and not turn.is_active():
        yield ev.TaskEnded("shell:")  # no hook names this task, so no later hook can vouch for it
    if not turn.status or turn.status_at <= turn.hook_at or turn.facts.exited:
        return
    wait = turn.status_read_at + SETTLE - turn.now
    if wait > 0.001:
        turn.after(wait, "settled")
    settled = wait <= 0.001
    if turn.status != "waiting":
        yield ev.DialogClosed()
        if turn.phase == Phase.ASIDE:
            yield from turn.end(ev.Interrupted())
    if turn.status == "busy":
        turn.leave(Phase.AT_DIALOG)
        is_command = (turn.runs_command or turn.is_looking()) and turn.prompted_at <= turn.ended_at
        explained = turn.facts.compacting or turn.has_subagents() or is_command
        if not turn.facts.working and not explained and (settled or not turn.agent.has_hooks):
            turn.prompt_at = turn.status_at
            turn.last_words = ""
            yield ev.Working()
    elif turn.waiting_for == "dialog open" and turn.status == "waiting":
        yield from _at_other_dialog(turn, settled)
    elif turn.status == "waiting":
        if not turn.facts.dialogs and (settled or not turn.agent.has_hooks):
            reason = Reason.PERMISSION if "permission" in turn.waiting_for else Reason.QUESTION
            yield ev.DialogOpened(UNNAMED, reason, owner=_TEAM if turn.has_team else ev.MAIN)
    else:
        yield from _at_rest(turn, settled)


def _at_other_dialog(turn: Turn, settled: bool) -> Events:
    """A menu that the user opens, such as /model, leaves the file at `busy` until the turn ends.

    So in a turn that has not ended, the dialog is Claude's own, and holds the turn up.
    """
    if turn.phase == Phase.STOPPING:
        yield from turn.finish()
    elif settled and turn.facts.working and turn.phase != Phase.ASIDE and not turn.facts.dialogs:
        is_hooked = turn.agent.has_hooks and turn.hook_at > turn.ended_at
        if turn.open_calls or (is_hooked and not turn.facts.compacting):
            yield ev.DialogOpened(UNNAMED, Reason.QUESTION, "A dialog holds up the turn")
        elif not turn.agent.has_hooks:
            yield from turn.finish()


def _at_rest(turn: Turn, settled: bool) -> Events:
    active = turn.is_active()
    # The transcript can tell of a queued turn before the file has rested on its way there.
    is_ahead = turn.status_at < turn.prompt_at + SETTLE and turn.phase != Phase.STOPPING
    turn_may_follow = turn.has_queued_prompt or (is_ahead if active else turn.facts.tasks)
    if not settled and (turn_may_follow or not turn.agent.has_hooks):
        return  # without hooks, the transcript may be about to name the ending
    turn.has_team = False
    yield ev.Background(("shell:",) if turn.status == "shell" else ())
    if not active:
        return
    if turn.phase == Phase.STOPPING or not turn.agent.has_hooks:
        yield from turn.finish()
    elif turn.facts.compacting and turn.phase == Phase.SUMMARY:
        yield from turn.end(ev.TurnFailed("Compaction failed"))
    elif (wait := turn.status_read_at + _FAILURE_LAG - turn.now) > 0.001:
        turn.after(wait, "settled")
    else:
        yield from turn.end(ev.Interrupted())
