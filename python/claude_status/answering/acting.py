"""`look` and `act` for an agent on this machine. Every guard is here, or is called here."""

from __future__ import annotations

import re

from claude_status.answering import callers, channel, dialogs, forms, prompts, stopping
from claude_status.answering.pane import Pane, sight_of
from claude_status.answering.showing import Situation, situation
from claude_status.answering.shown import KEYS, MAX_TEXT, Action, Outcome, Result, Shown, Verb
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.screen.model import Kind
from claude_status.screen.sight import Sight
from claude_status.tmux.keyboard import CONTROL

_SETTLE_TIME = 1.5  # seconds for which a screen may lag behind the board, or be half drawn
_WHY_NOT = {
    Kind.PROMPT: "it is at rest",
    Kind.WORKING: "it is at work",
    Kind.DIALOG: "it waits at a dialog",
}


def look(id: str) -> Shown:
    return shown_of(sight_of(id))


def shown_of(sight: Sight) -> Shown:
    return situation(sight, callers.last_act(sight.owner)).shown


def act(
    id: str, fingerprint: str | None, action: Action, expires: float, sight: Sight | None = None
) -> Outcome:
    """A script has seen no screen, so it passes no fingerprint and may only give a prompt.

    A `sight` that the caller has only just taken saves a look.
    """
    pane = None
    try:
        action = _cleaned(action)
        sight = sight or sight_of(id)
        with callers.one_at_a_time(sight.owner) as had_to_wait:
            pane = Pane(sight_of(id) if had_to_wait else sight, expires)
            found = _admit(pane, fingerprint, action)
            try:
                _perform(pane, found, action)
            finally:
                if pane.is_touched:
                    callers.note_act(sight.owner)
    except (UserError, OSError) as error:
        return Outcome(Result.UNKNOWN if pane and pane.is_touched else Result.REFUSED, str(error))
    return Outcome(Result.DONE)


def clean(text: str) -> str:
    """The text as it would be typed. Refuses what is not safe to type."""
    _check_size(text)
    text = re.sub(r"\r\n?", "\n", text)
    if CONTROL.search(text):
        raise UserError("the text holds a control character")
    if re.search("[\ud800-\udfff]", text):
        raise UserError("the text is not valid UTF-8")
    return text if text.strip() else ""


def why_not(shown: Shown, verb: Verb) -> str:
    note = shown.note[:1].lower() + shown.note[1:].removesuffix(".")
    is_plain = shown.kind is Kind.DIALOG and verb is Verb.PROMPT
    return _WHY_NOT[shown.kind] if is_plain or not note else note


def _cleaned(action: Action) -> Action:
    _check_size("".join([action.text, *(answer.text for answer in action.answers)]))
    answers = [answer._replace(text=clean(answer.text)) for answer in action.answers]
    return action._replace(text=clean(action.text), answers=answers)


def _check_size(text: str) -> None:
    if len(text.encode(errors="replace")) > MAX_TEXT:
        raise UserError(f"text is limited to {MAX_TEXT // 1024} KB")


def _admit(pane: Pane, fingerprint: str | None, action: Action) -> Situation:
    """Refuses unless the agent still shows what the user saw, and its screen allows the action."""
    last_act = callers.last_act(pane.sight.owner)

    def fits(sight: Sight) -> bool:
        shown = situation(sight, last_act).shown
        is_same = (
            shown.fingerprint == fingerprint
            if fingerprint is not None
            else action.verb is Verb.PROMPT
        )
        return is_same and action.verb in shown.verbs

    def is_settled(sight: Sight) -> bool:
        kind = sight.screen.kind
        is_behind = kind is Kind.WORKING and not sight.row.is_mid_turn
        is_covered = sight.row.reason is Reason.TERMINAL_PROMPT
        return fits(sight) or is_covered or not (is_behind or kind is Kind.UNKNOWN)

    pane.check_time()
    if not is_settled(pane.sight):
        pane.wait_until(is_settled, _SETTLE_TIME)
    found = situation(pane.sight, last_act)
    shown = found.shown
    if fingerprint is not None and fingerprint != shown.fingerprint:
        is_dialog = shown.kind is Kind.DIALOG
        raise UserError(dialogs.CHANGED if is_dialog else "it has moved on; read it first")
    if not fits(pane.sight):
        raise UserError(why_not(shown, action.verb))
    _check_members(shown, action)
    return found


def _check_members(shown: Shown, action: Action) -> None:
    if action.verb is Verb.PRESS and action.key not in KEYS:
        raise UserError(f"the only single keys are {', '.join(KEYS)}")
    if action.verb is Verb.CHOOSE:
        if not 0 <= action.choice < len(shown.choices):
            raise UserError("its dialog has no such choice")
        if (takes_text := shown.choices[action.choice].takes_text) != bool(action.text):
            raise UserError(f"that choice takes {'some' if takes_text else 'no'} text")
    if action.verb is Verb.FILL:
        if len(action.answers) != len(shown.questions) or not all(map(any, action.answers)):
            raise UserError("every question needs an answer")
        for question, (picked, text) in zip(shown.questions, action.answers):
            is_offered = len({*picked} & {*range(len(question.options))}) == len(picked)
            if not is_offered or (text and not question.takes_text):
                raise UserError("its question has no such option")
            if len(picked) + bool(text) > 1 and not question.takes_several:
                raise UserError("that question takes one answer")


def _perform(pane: Pane, found: Situation, action: Action) -> None:
    verb, ask = action.verb, found.ask
    if verb is Verb.CHOOSE and ask and found.by_channel:
        channel.choose(pane, ask, ask.choices[action.choice], action.text)
    elif verb is Verb.CHOOSE:
        dialogs.choose(pane, found.items[action.choice], action.text.strip())
    elif verb is Verb.FILL and ask and found.by_channel:
        channel.fill(pane, ask, action.answers)
    elif verb is Verb.FILL and ask:
        forms.fill(pane, ask.questions, action.answers)
    elif verb is Verb.PROMPT:
        prompts.give(pane, action.text)
    elif verb is Verb.PRESS:
        dialogs.press(pane, action.key)
    else:
        {
            Verb.INTERRUPT: stopping.interrupt,
            Verb.ESCAPE: stopping.escape,
            Verb.CLEAR_BOX: prompts.clear,
            Verb.SEND_BOX: prompts.submit,
            Verb.LEAVE_COPY_MODE: stopping.leave_copy_mode,
        }[verb](pane)
