"""Answers a dialog by keys. Each key waits until the screen shows what the one before it did."""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress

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
        if not is_label_of(point_at(pane, position_of(screen, item)), item.label):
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


def position_of(screen: Screen, item: Item) -> int:
    """In the whole menu, of which the screen may show a part."""
    return int(item.key) - 1 if item.key.isdecimal() else screen.items.index(item)


def pointed_at(screen: Screen) -> tuple[int, Item] | None:
    if screen.kind is not Kind.DIALOG or screen.pointer is None:
        return None
    item = screen.items[screen.pointer]
    return position_of(screen, item), item


def point_at(pane: Pane, goal: int) -> Item:
    dialog, screen = _identity(pane.sight), pane.sight.screen
    if screen.pointer is None and screen.items:  # it is on an item above the top of the pane
        for _ in range(position_of(screen, screen.items[0])):
            pane.move("Down")
            if pane.wait_until(lambda now: pointed_at(now.screen), _HIDDEN_MOVE_TIME):
                break
    while (pointed := pointed_at(pane.sight.screen)) and pointed[0] != goal:
        back, forward = _ARROWS[pane.sight.screen.picking]
        expected = pointed[0] + (1 if goal > pointed[0] else -1)
        pane.move(forward if goal > pointed[0] else back)
        if not pane.wait_until(_points_at(expected, dialog)):
            raise UserError(NOT_FOLLOWED if _identity(pane.sight) == dialog else CHANGED)
    if not pointed:
        raise UserError(NOT_FOLLOWED)
    return pointed[1]


def check_text(pane: Pane, text: str) -> None:
    if "\n" in text and not pane.controls.takes_lines:
        raise UserError("its dialog takes only one line of text")
    if "\t" in text:
        raise UserError("its dialog takes no tab")


def type_text(pane: Pane, text: str) -> None:
    """Into the field that has the cursor."""
    end, folded = squeezed(text)[-12:], pane.controls.folded or "(?!)"

    def count(sight: Sight) -> int:
        shown = re.sub("[\u2500-\u259f]", "", without_colours(sight.capture))
        return squeezed(shown).count(end) + len(re.findall(folded, shown))

    def is_hidden(sight: Sight) -> bool:
        return bool(re.search(pane.controls.hidden_field or "(?!)", without_colours(sight.capture)))

    before, asked = count(pane.sight), _asked(pane.sight)
    if pane.controls.knows_pastes:
        pane.write(bracketed(text))
    else:
        pane.write(text, is_bare_paste=True)
    if not pane.wait_until(lambda now: count(now) > before or is_hidden(now)):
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


def _points_at(position: int, dialog: object) -> Callable[[Sight], bool]:
    def holds(now: Sight) -> bool:
        pointed = pointed_at(now.screen)
        return bool(pointed and pointed[0] == position and _identity(now) == dialog)

    return holds


def _identity(sight: Sight) -> object:
    """What a moving pointer leaves as it is. A menu that scrolls pushes the subject about."""
    screen = sight.screen
    if sight.asks and screen.sign in ("question", "plan"):
        return screen.sign, _asked(sight)
    return screen.sign, squeezed(screen.subject)


def _asked(sight: Sight) -> set[float]:
    return {ask.asked_at for ask in sight.asks}
