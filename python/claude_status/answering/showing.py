"""Works out what a view shows of an agent, and which actions are allowed. Nothing is typed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from claude_status.answering.matching import ask_on_screen, is_label_of
from claude_status.answering.shown import Shown, Verb
from claude_status.core.asks import Ask, Choice, Option, Part, Question, Style
from claude_status.core.digests import one_way
from claude_status.core.reasons import Reason
from claude_status.core.states import BLOCKED, State
from claude_status.core.text import only_colours, visible, without_colours
from claude_status.screen.model import Item, Kind, Picking, Screen
from claude_status.screen.sight import Sight
from claude_status.system import waiting_hooks

PLAIN_NO = Item("No", approves=False)  # cancels a dialog whose only No needs text
_MAX_PLAN = 1 << 20
_NOT_WHOLE = "Part of this dialog is neither on its screen nor in its request. Go there to approve."
_HELD = "Its dialog takes no key while its prompt box holds text. Send that, or go there."


class Situation(NamedTuple):
    """What is shown, and whether the hook or keys carry the answer."""

    shown: Shown
    ask: Ask | None = None
    by_channel: bool = False
    items: tuple[Item, ...] = ()  # by keys: the item on the screen for each choice


def situation(sight: Sight, last_act: str) -> Situation:
    """`last_act` changes with each action, so that no two callers answer the same thing."""
    waiting = (a for a in sight.asks if a.waiter and waiting_hooks.is_waiting(a.waiter))
    obstacle = sight.obstacle
    if sight.row.reason is Reason.TERMINAL_PROMPT:  # any key could reach the command instead
        found = Situation(Shown("", Kind.UNKNOWN))
        obstacle = f"its command {sight.row.detail}, and we type nothing there. Go to its pane"
    elif ask := next(waiting, None):
        found = _by_channel(sight, ask)
    elif sight.screen.kind is Kind.DIALOG:
        found = _by_keys(sight)
    else:
        found = Situation(_outside_a_dialog(sight))
    shown, ask = found.shown, found.ask
    verbs = [*shown.verbs]
    if shown.draft:
        verbs += [Verb.CLEAR_BOX] * bool(sight.controls.clear and not sight.row.is_mid_turn)
        verbs += [Verb.SEND_BOX] * (shown.kind in (Kind.PROMPT, Kind.DIALOG))
    verbs += [Verb.LEAVE_COPY_MODE] * sight.is_in_copy_mode
    if obstacle:
        verbs, shown = [], shown._replace(note=_sentence(obstacle), choices=(), questions=())
    pressed_on = (sight.screen.subject, sight.screen.items) if Verb.PRESS in verbs else None
    meaning = shown.kind, shown.parts, shown.choices, shown.draft, ask and ask.asked_at, pressed_on
    shown = shown._replace(
        fingerprint=one_way(ascii((sight.owner, last_act, meaning)))[:32],
        verbs=verbs,
        said="" if ask and ask.is_subagents else sight.said,
        screen=sight.capture,
        can_queue=sight.row.is_mid_turn and not (sight.obstacle or sight.hint),
    )
    return found._replace(shown=safe(shown))


def _by_channel(sight: Sight, ask: Ask) -> Situation:
    verbs = [Verb.CHOOSE] * bool(ask.choices) + [Verb.FILL] * bool(ask.form_reply)
    verbs += [Verb.ESCAPE] * (sight.screen.kind is Kind.DIALOG and not sight.screen.draft)
    shown = Shown("", Kind.DIALOG, verbs, title=ask.title, parts=_parts(ask) or ask.parts)
    choices = [choice._replace(reply=None) for choice in ask.choices]
    questions = ask.questions if ask.form_reply else ()
    return Situation(shown._replace(choices=choices, questions=questions), ask, by_channel=True)


def _by_keys(sight: Sight) -> Situation:
    screen, shown = sight.screen, Shown("", Kind.DIALOG, [Verb.ESCAPE])
    if screen.draft:
        parts = sight.asks[0].parts if len(sight.asks) == 1 else ()
        return Situation(shown._replace(verbs=[], note=_HELD, parts=parts, draft=screen.draft))
    ask = ask_on_screen(sight.asks, screen)
    if ask and ask.questions and sight.controls.form:
        shown = shown._replace(title=ask.title, parts=ask.parts, questions=ask.questions)
        return Situation(shown._replace(verbs=[Verb.FILL, Verb.ESCAPE]), ask)
    parts = _parts(ask) if ask and not ask.questions else ()
    is_whole = bool(parts) or screen.is_whole

    def approves(item: Item) -> bool:
        return item.approves and not (item.takes_text and screen.sign == "plan")  # plan feedback

    items = tuple(item for item in _menu(screen, ask) if is_whole or not approves(item))
    has_ticks = any(item.is_ticked is not None for item in items)
    if has_ticks or (screen.picking is Picking.KEY and any(len(i.key) != 1 for i in items)):
        items = ()
    if items and screen.sign == "permission":
        items = _with_a_no(items, screen)
    verbs = [Verb.CHOOSE] * bool(items) + [Verb.PRESS] * (is_whole and not items) + [Verb.ESCAPE]
    menu = "".join(f"\n{_as_drawn(item)}" for item in screen.items if not items)
    shown = shown._replace(
        verbs=verbs,
        note="" if is_whole else _NOT_WHOLE,
        title=ask.title if ask and parts else "",
        parts=parts or [Part(Style.SCREEN, screen.subject + menu)],
        choices=[Choice(item.label, item.takes_text, approves(item)) for item in items],
    )
    return Situation(shown, ask, items=items)


def _menu(screen: Screen, ask: Ask | None) -> Sequence[Item]:
    """Adds items that have scrolled away, if the request names them and the screen agrees."""
    known = [choice for choice in ask.choices if not choice.reply] if ask else []
    items = {
        str(number): Item(
            choice.label, str(number), False, None, choice.takes_text, choice.approves
        )
        for number, choice in enumerate(known, 1)
    }
    agree = all(
        item.key in items and is_label_of(item, items[item.key].label) for item in screen.items
    )
    return [*items.values()] if screen.items and agree else screen.items


def _with_a_no(items: tuple[Item, ...], screen: Screen) -> tuple[Item, ...]:
    if any(not (item.approves or item.takes_text) for item in items):
        return items
    if all(item.approves for item in items) and not screen.is_whole:
        items = items[:-1] or items  # the pane has cut the menu, and so perhaps this label
    return (*items, PLAIN_NO)


def _outside_a_dialog(sight: Sight) -> Shown:
    row, screen = sight.row, sight.screen
    kind, draft = screen.kind, screen.draft or ""
    if kind is Kind.PROMPT and row.state in BLOCKED:
        kind = Kind.UNKNOWN
    elif kind is Kind.PROMPT and row.is_mid_turn:
        kind = Kind.WORKING
    elif kind is Kind.WORKING and screen.draft is not None and row.state is State.SHELLS:
        kind = Kind.PROMPT  # the spinner is for work in the background
    verbs = [Verb.INTERRUPT] * (row.is_mid_turn and row.state not in BLOCKED)
    if kind is Kind.PROMPT:
        note = "Its prompt box holds unsent text." if draft else ""
        return Shown("", kind, [] if draft else [Verb.PROMPT], note, draft=draft)
    if kind is Kind.WORKING:
        return Shown("", kind, verbs, draft=draft)
    if kind is Kind.MENU:
        # During a turn, the menu could be a dialog whose rule we lack.
        verbs += [Verb.PRESS] * (not row.is_mid_turn)
        return Shown("", kind, [*verbs, Verb.ESCAPE], "It shows a menu.")
    why = sight.hint or "its screen shows neither a prompt box nor a dialog that we know"
    parts = _parts(sight.asks[0]) if len(sight.asks) == 1 else ()  # to be read, and not approved
    return Shown("", kind, [*verbs, Verb.ESCAPE], _sentence(why), parts=parts)


def _parts(ask: Ask) -> list[Part]:
    """Empty if the request's plan file cannot be read."""
    if not ask.plan_file:
        return [*ask.parts]
    with suppress(OSError, ValueError):
        if os.path.isfile(ask.plan_file) and os.path.getsize(ask.plan_file) <= _MAX_PLAN:
            with open(ask.plan_file, encoding="utf-8", errors="replace") as stream:
                return [Part(Style.PLAN, stream.read()), *ask.parts]
    return []


def _as_drawn(item: Item) -> str:
    tick = {None: "", False: "[ ] ", True: "[x] "}[item.is_ticked]
    return f"{'❯' if item.is_pointed_at else ' '} {tick}{item.label}"


def _sentence(words: str) -> str:
    return f"{words[0].upper()}{words[1:]}."


def safe(shown: Shown) -> Shown:
    """Removes from all text whatever a terminal or a browser would obey."""

    def question(asked: Question) -> Question:
        options = [Option(*map(visible, option)) for option in asked.options]
        return asked._replace(
            text=visible(asked.text), header=visible(asked.header), options=options
        )

    return shown._replace(
        note=visible(shown.note),
        title=visible(shown.title),
        draft=visible(shown.draft),
        said=without_colours(only_colours(shown.said)),
        screen=only_colours(shown.screen),
        parts=[Part(part.style, visible(part.text)) for part in shown.parts],
        choices=[choice._replace(label=visible(choice.label)) for choice in shown.choices],
        questions=[question(each) for each in shown.questions],
    )
