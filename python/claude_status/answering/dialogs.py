"""Answers a dialog by keys. Each key waits until the screen shows the last key's effect."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from operator import gt

from claude_status.answering.matching import is_label_of
from claude_status.answering.pane import DRAW_TIME, Pane
from claude_status.answering.showing import PLAIN_NO
from claude_status.core.errors import AgentExited, UserError
from claude_status.core.text import squeezed, without_colours
from claude_status.screen.model import Item, Kind, Picking, Screen
from claude_status.screen.sight import Sight

CHANGED = "its dialog has changed; read it first"
NOT_FOLLOWED = "its dialog does not follow our keys"
_LABEL_START = 12  # characters
_ARROW_TIME = 1.0
_HIDDEN_MOVE_TIME = 0.4
_ARROWS = {Picking.UP_AND_DOWN: ("Up", "Down"), Picking.LEFT_AND_RIGHT: ("Left", "Right")}


def choose(pane: Pane, item: Item, text: str) -> None:
    """Uses the arrows where the pointer is visible, because a text field would take a digit."""
    screen = pane.sight.screen
    check_text(pane, text)
    if item == PLAIN_NO:
        finish(pane, pane.controls.cancel)
        return
    if screen.picking in _ARROWS:
        # A field's hint can run into its label, once the field has the pointer.
        label = item.label[:_LABEL_START] if item.takes_text else item.label
        if not is_label_of(point_at(pane, position_of(screen, item)), label):
            raise UserError(CHANGED)
        if item.takes_text:
            type_text(pane, text, pane.controls.opens_field)
    elif screen.picking is Picking.KEY_AND_ENTER or item.takes_text:
        _step(pane, item.key)
        if item.takes_text:
            type_text(pane, text)
    else:
        finish(pane, item.key)
        return
    finish(pane, "Enter")


def position_of(screen: Screen, item: Item, labels: Sequence[str] = ()) -> int:
    """The index in the whole menu, of which the screen may show part. A field comes last."""
    if item.key.isdecimal():
        return int(item.key) - 1
    if labels and item.takes_text:
        return len(labels)
    same = [index for index, label in enumerate(labels) if squeezed(label) == squeezed(item.label)]
    return same[0] if len(same) == 1 else screen.items.index(item)


def point_at(pane: Pane, goal: int, labels: Sequence[str] = ()) -> Item:
    """Moves the pointer to an index. `labels` place the items of a menu without numbers."""
    dialog, screen = _identity(pane.sight), pane.sight.screen

    def pointed(now: Sight) -> tuple[int, Item] | None:
        if now.screen.pointer is None or _identity(now) != dialog:
            return None
        item = now.screen.items[now.screen.pointer]
        return position_of(now.screen, item, labels), item

    def is_at(position: int, now: Sight) -> bool:
        found = pointed(now)
        return found is not None and found[0] == position

    if screen.pointer is None and screen.items:  # the pointer is above the top of the pane
        for _ in range(position_of(screen, screen.items[0], labels)):
            pane.move("Down")
            if pane.wait_until(pointed, _HIDDEN_MOVE_TIME):
                break
    while (at := pointed(pane.sight)) and at[0] != goal:
        back, forward = _ARROWS[screen.picking]
        pane.move(forward if goal > at[0] else back)
        if not pane.wait_until(partial(is_at, at[0] + (1 if goal > at[0] else -1))):
            raise UserError(NOT_FOLLOWED if _identity(pane.sight) == dialog else CHANGED)
    if not at:
        raise UserError(NOT_FOLLOWED)
    return at[1]


def check_text(pane: Pane, text: str) -> None:
    if "\n" in text and not pane.controls.takes_lines:
        raise UserError("its dialog takes only one line of text")
    if "\t" in text:
        raise UserError("its dialog takes no tab")


def type_text(pane: Pane, text: str, must_open: bool = False) -> None:
    """Types into the field that has the cursor. With `must_open`, Enter opens the field first."""
    if must_open:
        _step(pane, "Enter")
    # Single words, since a hint beside the field can come between the text's lines.
    ends, folded = [word[-12:] for word in text.split()[-3:]], pane.controls.folded or "(?!)"

    def counts(sight: Sight) -> list[int]:
        shown = re.sub("[\u2500-\u259f]", "", without_colours(sight.capture))
        return [*map(squeezed(shown).count, ends), len(re.findall(folded, shown))]

    def is_hidden(sight: Sight) -> bool:
        return bool(re.search(pane.controls.hidden_field or "(?!)", without_colours(sight.capture)))

    before, asked = counts(pane.sight), _asked(pane.sight)
    pane.paste(text)
    if not pane.wait_until(lambda now: any(map(gt, counts(now), before)) or is_hidden(now)):
        raise UserError("its dialog does not show the text; look there before you try again")
    if not asked <= _asked(pane.sight):
        raise UserError(CHANGED)


def _step(pane: Pane, keys: str) -> None:
    """A key that changes the screen, and leaves the dialog open."""
    if not pane.press_and_see(keys):
        raise UserError(NOT_FOLLOWED)


def press(pane: Pane, key: str) -> None:
    """Passes on one key of the user's. An arrow may move nothing, so its wait is short."""
    with suppress(AgentExited):
        if not pane.press_and_see(key, DRAW_TIME if key in ("Enter", "Escape") else _ARROW_TIME):
            raise UserError("it has read the key, but shows the same")


def finish(pane: Pane, keys: str) -> None:
    """Presses the key that answers, and waits for the screen or tracker to drop the dialog."""
    before = pane.sight

    def is_answered(now: Sight) -> bool:
        if not _asked(before) <= _asked(now):
            return True
        if now.screen.kind is Kind.UNKNOWN:  # the screen may be half drawn
            return now.row.since != before.row.since
        return (now.screen.kind, now.screen.subject) != (before.screen.kind, before.screen.subject)

    pane.press(keys)
    with suppress(AgentExited):  # as with "No, exit"
        is_gone = pane.wait_until(is_answered)
        if not is_gone and (before.asks or pane.sight.screen.kind is Kind.DIALOG):
            raise UserError("it has read the key, but its dialog is still there")


def _identity(sight: Sight) -> object:
    """Identifies a dialog while its pointer moves. A scrolling menu can shift the subject."""
    screen = sight.screen
    if sight.asks and screen.sign in ("question", "plan"):
        return screen.sign, _asked(sight)
    return screen.sign, squeezed(screen.subject)


def _asked(sight: Sight) -> set[float]:
    return {ask.asked_at for ask in sight.asks}
