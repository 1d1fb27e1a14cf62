"""The worker that types one queued prompt. The tracker starts it when the prompt is due.

The tracker saves that the prompt is being sent before we type. So if we find it at that stage, an
earlier worker was killed, and we report the prompt rather than risk giving it twice.
"""

from __future__ import annotations

import os
import time
from typing import NamedTuple

from claude_status import client, protocol
from claude_status.answering import acting, callers, prompts
from claude_status.answering.pane import Pane, sight_of
from claude_status.answering.shown import Action, Result, Verb
from claude_status.core import typed_json
from claude_status.core.errors import UserError
from claude_status.core.follow_ups import FollowUp, Stage
from claude_status.screen.model import Kind
from claude_status.system import paths
from claude_status.tmux.snapshot import Snapshot

_SETTLE = 1.0  # seconds that the box must stay empty: the agent may have queued a turn of its own
_TYPING = 3.0  # seconds after a key in its pane in which more may come; tmux rounds them down
_RECEIPT_TIME = 3.0  # for a prompt that a killed worker may have submitted
_LIFETIME = 300.0  # after which the tracker starts another worker, perhaps of a newer release
_STAGES = {
    Result.DONE: Stage.SENT,
    Result.REFUSED: Stage.UNDELIVERED,
    Result.UNKNOWN: Stage.UNCONFIRMED,
}


class Progress(NamedTuple):
    row_id: str
    follow_up: FollowUp
    is_due: bool


def progress(request: protocol.FindFollowUp | protocol.MoveFollowUp) -> Progress:
    """A move names the stage that it starts from, so it is safe to repeat."""
    try:
        answer = client.ask(request)
    except client.NoAnswer:
        answer = client.ask(request)
    return Progress(answer["row"], typed_json.load(FollowUp, answer["follow_up"]), answer["is_due"])


def work(id: str) -> None:
    ends_at, ready_as = time.monotonic() + _LIFETIME, ""
    with callers.one_at_a_time(f"follow-up {id}"):
        # Once `uninstall` has deleted the text, no request of ours may start a tracker.
        while os.path.exists(paths.state("follow-ups", id)) and time.monotonic() < ends_at:
            row_id, follow_up, is_due = progress(protocol.FindFollowUp(follow_up=id))
            if follow_up.stage is Stage.SENDING:
                time.sleep(_RECEIPT_TIME)
                why = "it was cut off while being typed; look at the prompt box"
                _move(id, Stage.SENDING, Stage.UNCONFIRMED, why)
            if not is_due:
                return
            before, (ready_as, delay) = ready_as, _readiness(row_id)
            if ready_as and ready_as == before:
                _send(id, ready_as)
                ready_as = ""
                continue
            if delay != follow_up.note:
                _move(id, Stage.WAITING, Stage.WAITING, delay)
            time.sleep(_SETTLE)


def _readiness(row_id: str) -> tuple[str, str]:
    """The fingerprint of an agent that would take a prompt now; or else nothing, and why not."""
    try:
        sight = sight_of(row_id)
        shown, pane = acting.shown_of(sight), Pane(sight, 0)
        if Verb.PROMPT not in shown.verbs:
            return "", "" if shown.kind is Kind.WORKING else acting.why_not(shown, Verb.PROMPT)
        if not sight.controls.knows_pastes:  # then copy mode would take the text
            pane.keys.check()
        keys = [each.activity for each in Snapshot.of(pane.tmux).clients if each.pane_id == pane.id]
    except UserError as error:
        return "", str(error)
    if any(0 <= time.time() - at < _TYPING for at in keys):
        return "", "someone is typing in its pane"
    return shown.fingerprint, ""


def _send(id: str, fingerprint: str) -> None:
    row_id, follow_up, _ = _move(id, Stage.WAITING, Stage.SENDING)
    if follow_up.stage is not Stage.SENDING:
        return
    action, expires = Action(Verb.PROMPT, text=follow_up.text), time.time() + prompts.TYPING_TIME
    result, reason = acting.act(row_id, fingerprint, action, expires)
    stage = _STAGES[result]
    if result is Result.REFUSED and _readiness(row_id)[0] != fingerprint:
        stage, reason = Stage.WAITING, ""  # the user or the agent came in between
    elif result is Result.DONE and prompts.is_command(follow_up.text):
        time.sleep(prompts.COMMAND_TIME)  # so that the next prompt finds what the command began
    if os.path.exists(paths.state("follow-ups", id)):
        _move(id, Stage.SENDING, stage, reason)


def _move(id: str, before: Stage, after: Stage, note: str = "") -> Progress:
    return progress(protocol.MoveFollowUp(follow_up=id, before=before, after=after, note=note))
