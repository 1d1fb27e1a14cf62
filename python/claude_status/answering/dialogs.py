"""Answers a dialog by keys. Each key waits until the screen shows what the one before it did."""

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
from claude_status.tmux.keyboard import bracketed

CHANGED = "its dialog has changed; read it first"
NOT_FOLLOWED = "its dialog does not follow our keys"
_LABEL_START = 12  # characters
_ARROW_TIME = 1.0
_HIDDEN_MOVE_TIME = 0.4
_ARROWS = {Picking.UP_AND_DOWN: ("Up", "Down"), Picking.LEFT_AND_RIGHT: ("Left", "Right")}


def choose(pane: Pane, item: Item, text: str) -> None:
    """By the arrows where we can see the pointer, because a text field would take a digit."""
    screen = pane.sight.screen
    check_text(pane, text)
    if item == PLAIN_NO:
        finish(pane, pane.controls.cancel)
        return
    if screen.picking in _ARROWS:
        # A field's hint can run into its label, once it has the pointer.
        label = item.label[:_LABEL_START] if item.takes_text else item.label
        if not is_label_of(point_at(pane, position_of(screen, item)), label):
            raise UserError(CHANGED)
        if item.takes_text:
            if pane.controls.opens_field:
                step(pane, "Enter")
            type_text(pane, text)
    elif screen.picking is Picking.KEY_AND_ENTER or item.takes_text:
        step(pane, item.key)
        if item.takes_text:
            type_text(pane, text)
    else:
        finish(pane, item.key)
        return
    finish(pane, "Enter")


def position_of(screen: Screen, item: Item, labels: Sequence[str] = ()) -> int:
    """In the whole menu, of which the screen may show a part. A field follows all `labels`."""
    if item.key.isdecimal():
        return int(item.key) - 1
    if labels and item.takes_text:
        return len(labels)
    same = [index for index, label in enumerate(labels) if squeezed(label) == squeezed(item.label)]
    return same[0] if len(same) == 1 else screen.items.index(item)


def point_at(pane: Pane, goal: int, labels: Sequence[str] = ()) -> Item:
    """`labels` are those of a menu that has no numbers, if we know them."""
    dialog, screen = _identity(pane.sight), pane.sight.screen

    def pointed(now: Sight) -> tuple[int, Item] | None:
        if now.screen.pointer is None or _identity(now) != dialog:
            return None
        item = now.screen.items[now.screen.pointer]
        return position_of(now.screen, item, labels), item

    def is_at(position: int, now: Sight) -> bool:
        found = pointed(now)
        return found is not None and found[0] == position

    if screen.pointer is None and screen.items:  # it is on an item above the top of the pane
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


def type_text(pane: Pane, text: str) -> None:
    """Into the field that has the cursor."""
    # Single words, since a hint beside the field can come between its lines.
    ends, folded = [word[-12:] for word in text.split()[-3:]], pane.controls.folded or "(?!)"

    def counts(sight: Sight) -> list[int]:
        shown = re.sub("[\u2500-\u259f]", "", without_colours(sight.capture))
        return [*map(squeezed(shown).count, ends), len(re.findall(folded, shown))]

    def is_hidden(sight: Sight) -> bool:
        return bool(re.search(pane.controls.hidden_field or "(?!)", without_colours(sight.capture)))

    before, asked = counts(pane.sight), _asked(pane.sight)
    if pane.controls.knows_pastes:
        pane.write(bracketed(text))
    else:
        pane.write(text, is_bare_paste=True)
    if not pane.wait_until(lambda now: any(map(gt, counts(now), before)) or is_hidden(now)):
        raise UserError("its dialog does not show the text; look there before you try again")
    if not asked <= _asked(pane.sight):
        raise UserError(CHANGED)


def step(pane: Pane, keys: str) -> None:
    """A key that changes the screen, and leaves the dialog open."""
    before = pane.sight
    pane.press(keys)
    if not pane.wait_until(lambda now: now.capture != before.capture):
        raise UserError(NOT_FOLLOWED)


def press(pane: Pane, key: str) -> None:
    """One key of the user's own. An arrow may well move nothing."""
    before = pane.sight
    pane.press(key)
    with suppress(AgentExited):
        seconds = DRAW_TIME if key in ("Enter", "Escape") else _ARROW_TIME
        if not pane.wait_until(lambda now: now.capture != before.capture, seconds):
            raise UserError("it has read the key, but shows the same")


def finish(pane: Pane, keys: str) -> None:
    """The key that answers. The agent takes its dialog down, or tells the tracker that it has."""
    before = pane.sight

    def is_answered(now: Sight) -> bool:
        if not _asked(before) <= _asked(now):
            return True
        if now.screen.kind is Kind.UNKNOWN:  # it may be half drawn
            return now.row.since != before.row.since
        return (now.screen.kind, now.screen.subject) != (before.screen.kind, before.screen.subject)

    pane.press(keys)
    with suppress(AgentExited):  # as with "No, exit"
        is_gone = pane.wait_until(is_answered)
        if not is_gone and (before.asks or pane.sight.screen.kind is Kind.DIALOG):
            raise UserError("it has read the key, but its dialog is still there")


def _identity(sight: Sight) -> object:
    """What a moving pointer leaves as it is. A menu that scrolls pushes the subject about."""
    screen = sight.screen
    if sight.asks and screen.sign in ("question", "plan"):
        return screen.sign, _asked(sight)
    return screen.sign, squeezed(screen.subject)


def _asked(sight: Sight) -> set[float]:
    return {ask.asked_at for ask in sight.asks}
