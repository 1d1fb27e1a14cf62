"""Gives an agent a prompt: paste it, see it in the box, submit it, and wait for the receipt."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress

from claude_status.answering import pastes
from claude_status.answering.pane import DRAW_TIME, Pane
from claude_status.core.asks import Receipt, prompt_digest
from claude_status.core.controls import Controls
from claude_status.core.errors import AgentExited, UserError
from claude_status.core.text import squeezed, without_colours
from claude_status.screen.model import Kind
from claude_status.screen.sight import Sight

_COMMAND = re.compile(r"\s*/[\w:.-]*(?:\s|\Z)")  # and not a path
# Enter would complete this last word or continue the line, unless a space follows.
_OPEN_END = re.compile(r"(?:\\|[@:/#$]\S*)\Z")
TYPING_TIME = 60.0  # seconds after which a script that was held up types no more
COMMAND_TIME = 3.0  # seconds for a command to start a turn. /clear, for example, starts none
_SLOWEST_TYPING = 3000  # characters a second that an agent takes in, on a busy machine
_SUBMIT_TIME = 1.0  # seconds after which the next way to submit is tried
_RECEIPT_TIME = 15.0  # the user's own hooks may run before ours
_COMPLAINT_TIME = _ECHO_TIME = 0.3
_RECEIPT_LAG = 1.0  # seconds by which a prompt's receipt may follow the start of its turn


def is_command(text: str) -> bool:
    """The agent carries out a command such as /clear itself, and may start no turn."""
    return bool(_COMMAND.match(text))


def give(pane: Pane, text: str) -> None:
    controls, text = pane.controls, text.rstrip()
    check(controls, text)
    typed = text + " " * bool(_OPEN_END.search(text))
    if controls.shielded and re.match(controls.shielded, text):
        typed = " " + typed
    _leave_normal_mode(pane)
    _fill_box(pane, typed, text)
    submit(pane, text)


def submit(pane: Pane, text: str | None = None) -> None:
    """With no text, submits whatever the user has left in the box."""
    draft = pane.sight.screen.draft or ""
    if not is_command(text or draft):
        _leave_box(pane, draft, lambda _: _has_receipt(pane))
        _await_receipt(pane, text)
        return
    before = _complaints(pane.sight, draft)

    def complains(now: Sight) -> bool:
        return _complaints(now, draft) > before

    with suppress(AgentExited):  # a command such as /exit ends the agent
        # What a command opens can be any screen.
        _leave_box(pane, draft, lambda now: complains(now) or now.screen.kind is Kind.UNKNOWN)
        if pane.wait_until(complains, _COMPLAINT_TIME):
            if pane.sight.screen.draft and text:
                clear(pane)
            pane.is_touched = False
            raise UserError("it has no such command")


def clear(pane: Pane) -> None:
    may_leave_mode = pane.sight.screen.is_inserting
    for keys in pane.controls.clear:
        pane.press(keys)
    pane.wait_until(
        lambda now: not now.screen.draft or (may_leave_mode and now.screen.is_commanding)
    )
    if may_leave_mode and pane.sight.screen.draft and pane.sight.screen.is_commanding:
        clear(pane)  # as in vim, the key has only ended insert mode
    elif pane.sight.screen.draft:
        raise UserError("its prompt box still holds text")


def check(controls: Controls, text: str) -> None:
    if not text.strip():
        raise UserError("the prompt is empty")
    if is_command(text) and "\n" in text.strip():
        raise UserError(f"it would take {text.split()[0][:40]} for a command; put a word before it")
    if controls.most_bytes and len(text.encode()) > controls.most_bytes:
        raise UserError(f"it takes at most {controls.most_bytes:,} bytes as a prompt")
    for pattern, reason in controls.unfit:
        if re.search(pattern, text):
            raise UserError(reason)


def _leave_normal_mode(pane: Pane) -> None:
    if pane.sight.screen.is_commanding:
        pane.move("i")
        if not pane.wait_until(lambda now: now.screen.is_inserting):
            raise UserError("it does not leave vim's normal mode")


def _fill_box(pane: Pane, typed: str, text: str) -> None:
    controls, rows = pane.controls, pane.sight.rows
    if pastes.types_newlines(controls, rows, text):
        # Vim's normal mode drops newline keys, and no mode shows. `i` and Backspace suit any mode.
        pane.press("i")
        pane.wait_until(lambda now: now.screen.draft, _ECHO_TIME)
        pane.press("BSpace")
        pane.wait_until(lambda now: not now.screen.draft)
    pane.paste(typed, lambda whole: pastes.keystrokes(controls, rows, whole))
    pane.expires += len(text) / _SLOWEST_TYPING
    if not pane.wait_until(lambda now: _holds(now, text), DRAW_TIME + len(text) / _SLOWEST_TYPING):
        raise UserError("its prompt box does not show the text; look there before you try again")


def _holds(sight: Sight, text: str) -> bool:
    """Whether the box has our text to its end, and nothing else. The box's top may be hidden."""
    draft, folded = sight.screen.draft, sight.controls.folded
    if not draft or sight.screen.kind is Kind.DIALOG:
        return False
    if folded and re.fullmatch(folded, " ".join(draft.split())):
        return True
    if is_command(text) and draft.split()[:1] == text.split():
        return True  # after a bare command, Claude hints at its arguments: `/clear  [name]`
    shown = _letters(draft)
    if pastes.types_newlines(sight.controls, sight.rows, text):  # the box's foot is hidden too
        return bool(shown) and shown in _letters(text)
    return _letters(text).endswith(shown) and bool(shown or not _letters(text))


def _letters(text: str) -> str:
    """Keeps what all terminals draw alike: no emoji or joiners, and no box-drawing lines."""
    composed = unicodedata.normalize("NFC", squeezed(text))
    return re.sub(r"[^\w!-~]|[\ufe00-\ufe0f]", "", composed)


def _leave_box(pane: Pane, draft: str, has_reacted: Callable[[Sight], bool]) -> None:
    def has_left(now: Sight) -> bool:
        is_there = squeezed(now.screen.draft or "").endswith(squeezed(draft)[-20:])
        return not (is_there or now.screen.kind is Kind.UNKNOWN) or has_reacted(now)

    is_ours, ways = pane.is_touched, pane.controls.submit
    for count, keys in enumerate(ways, 1):
        pane.press(keys)
        if pane.wait_until(has_left, DRAW_TIME if count == len(ways) else _SUBMIT_TIME):
            return
    if is_ours and pane.controls.clear and pane.sight.screen.kind is Kind.PROMPT:
        clear(pane)
        if pane.wait_until(lambda _: _has_receipt(pane), _RECEIPT_LAG):
            return
        pane.is_touched = False
    raise UserError("Enter does not submit its prompt box; is that key bound to something else?")


def _await_receipt(pane: Pane, text: str | None) -> None:
    if not pane.wait_until(lambda _: _has_receipt(pane), _RECEIPT_TIME):
        raise UserError("the text has left its prompt box, but no turn has started")
    if pane.controls.confirms_prompts and not pane.receipts(Receipt.PROMPT):
        pane.wait_until(lambda _: pane.receipts(Receipt.PROMPT), _RECEIPT_LAG)
    digests = pane.receipts(Receipt.PROMPT)
    if text and digests and prompt_digest(text) not in digests:
        raise UserError("it has taken a prompt, but not with exactly this text")


def _has_receipt(pane: Pane) -> bool:
    return bool(pane.receipts(Receipt.PROMPT) or pane.receipts(Receipt.TURN))


def _complaints(sight: Sight, command: str) -> int:
    """How often the screen says that the agent lacks this command."""
    name = re.escape(command.split()[0].lstrip("/"))
    pattern = sight.controls.unknown_command.replace("NAME", name) or "(?!)"
    return len(re.findall(pattern, without_colours(sight.capture)))
