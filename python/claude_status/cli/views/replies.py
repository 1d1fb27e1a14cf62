"""Reads what any agent shows, and replies only if it still shows that.

    shown = read(row)
    reply(row, shown.name, Reply(choice=0))

Nothing is kept between the two, so they can come from a web page. A name fits one dialog until
anyone answers it, in any process. For another machine's row, all of this runs there. Both calls
block, are safe in threads and need no library. A refusal is a UserError.
"""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from claude_status.agents import specs
from claude_status.cli.views import answered, dialogs, menus, remote_panes
from claude_status.cli.views.answering import ARROWS, CHANGED, AgentPane, Capture, Key
from claude_status.cli.views.menus import Choice
from claude_status.cli.views.unsent import unsent_text
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.screen import rules
from claude_status.screen.rules import Sign

KEYS = (*ARROWS, "Tab", "Space", "Enter", "Escape")  # for a dialog whose choices we cannot list
_INTERRUPTS = {"grok": ["C-c"], **dict.fromkeys(("copilot", "opencode", "kilo"), ["Escape"] * 2)}
_AT_REST = (Sign.AT_REST, Sign.FAILED, Sign.INTERRUPTED)
_DRAW_TIME = 3.0  # seconds that an agent may take to show a key
_KEY_PAUSE = 0.3  # an agent takes a key that closely follows others for part of them


class Shown(NamedTuple):
    name: str  # of exactly this, for `reply`
    is_dialog: bool
    takes_prompt: bool
    screen: str  # from the dialog's top, or else all of it. Its only escapes are colours
    message: str  # its whole plan or last message, if the tracker has that
    choices: list[Choice]
    draft: str | None = None  # unsent text in its prompt box; None if we see no such box
    request: str = ""  # the whole command or question of its latest dialog, if the tracker has it

    @property
    def lines(self) -> list[str]:
        return dialogs.plain_lines(self.screen)


class Reply(NamedTuple):
    choice: int | None = None  # an index into `Shown.choices`
    text: str = ""  # for a choice that takes text. With no choice, the next prompt
    key: str = ""  # one of KEYS
    interrupt: bool = False


def read(row: Row) -> Shown:
    if not row.host:
        return read_here(row.id)
    answer = remote_panes.call(row, "read")
    try:
        return Shown(
            one_line(answer["name"]),
            bool(answer["is_dialog"]),
            bool(answer["takes_prompt"]),
            dialogs.harmless(answer["screen"]),
            dialogs.harmless(answer["message"]),
            [
                Choice(one_line(label, 1000), one_line(number), bool(pointed), bool(text))
                for label, number, pointed, text, *_ in answer["choices"]
            ],
            None if answer.get("draft") is None else one_line(answer["draft"], 1000),
            dialogs.harmless(answer.get("request", "")),
        )
    except (LookupError, ValueError, TypeError):
        raise UserError(f"{row.host}: its answer makes no sense") from None


def reply(row: Row, name: str, what: Reply) -> None:
    if row.host:
        remote_panes.call(row, "reply", name=name, reply=what._asdict())
    else:
        reply_here(row.id, name, what)


def read_here(id: str) -> Shown:
    pane = AgentPane(id)
    capture = pane.capture_now()[1]
    lines = capture.screen.split("\n")[capture.first_line :]
    return Shown(
        _name(pane, capture),
        capture.is_dialog,
        _takes_prompt(capture),
        "\n".join(lines),
        pane.message,
        _choices(capture),
        None if capture.is_dialog else unsent_text(capture.row.agent, capture.screen),
        pane.request if capture.is_dialog else "",
    )


def reply_here(id: str, name: str, what: Reply) -> None:
    with answered.turn():
        pane = AgentPane(id)
        capture = pane.capture_now()[1]
        if name != _name(pane, capture):
            raise UserError(CHANGED if capture.is_dialog else "it has moved on; read it first")
        if what.interrupt:
            _interrupt(pane, capture)
        elif what.key:
            _press(pane, capture, what.key)
        elif what.choice is not None:
            _choose(pane, capture, what.choice, what.text)
        else:
            _prompt(pane, capture, what.text)


def prompt_here(id: str, text: str) -> None:
    """For a script, which reads nothing first."""
    with answered.turn():
        pane = AgentPane(id)
        _prompt(pane, pane.capture_now()[1], text)


def _name(pane: AgentPane, capture: Capture) -> str:
    return answered.digest(capture.gist, pane.last_answer, _pointer(capture))


def _choices(capture: Capture) -> list[Choice]:
    return menus.choices(capture.screen) if capture.is_dialog else []


def _pointer(capture: Capture) -> int | None:
    return next((n for n, choice in enumerate(_choices(capture)) if choice.is_pointed_at), None)


def _points_at(index: int, capture: Capture) -> bool:
    return _pointer(capture) == index


def _takes_prompt(capture: Capture) -> bool:
    return not capture.is_dialog and not capture.row.is_mid_turn


def _interrupt(pane: AgentPane, capture: Capture) -> None:
    if _takes_prompt(capture):
        raise UserError("it is not at work")
    first, *more = _INTERRUPTS.get(capture.row.agent, ["Escape"])
    pane.send_in_turn(capture.edition, Key(first))
    pane.note_answer(capture.gist if capture.is_dialog else "")
    for key in [] if capture.is_dialog else more:
        time.sleep(_KEY_PAUSE)
        pane.send_in_turn(capture.edition, Key(key))


def _press(pane: AgentPane, capture: Capture, key: str) -> None:
    if key not in KEYS or not capture.is_dialog:
        raise UserError(f"only a dialog takes single keys, and only {', '.join(KEYS)}")
    pane.send_in_turn(capture.edition, Key(character=" ") if key == "Space" else Key(key))


def _choose(pane: AgentPane, capture: Capture, index: int, text: str) -> None:
    """By the arrows where we can see the pointer, because a text field would take a digit."""
    choices, edition = _choices(capture), capture.edition
    if not 0 <= index < len(choices):
        raise UserError("its dialog has no such choice")
    choice = choices[index]
    if choice.takes_text != bool(text.strip()):
        raise UserError(f"that choice takes {'some' if choice.takes_text else 'no'} text")
    pointer = _pointer(capture)
    if pointer is not None:
        _move_pointer(pane, edition, pointer, index, choice.is_in_row)
    elif len(choice.number) != 1:
        raise UserError("that choice has no key; use the arrows")
    elif choice.takes_text:
        edition = _open_field(pane, capture, choice.number)
    elif choice.is_typed:
        _type(pane, edition, Key(character=choice.number))
    else:
        pane.send_in_turn(edition, Key(character=choice.number))
        return
    if choice.takes_text:
        text = " ".join(text.split())
        _type(pane, edition, Key(character=text[0]))
        if text[1:]:  # which goes only once the first character has shown in a field
            _type(pane, edition, Key(paste=text[1:]))
    elif pointer is not None and not _points_at(index, pane.capture_now()[1]):
        raise UserError(CHANGED)
    pane.send_in_turn(edition, Key("Enter"))


def _move_pointer(pane: AgentPane, edition: int, start: int, goal: int, is_in_row: bool) -> None:
    step = 1 if goal > start else -1
    back, forward = ("Left", "Right") if is_in_row else ("Up", "Down")
    for expected in range(start + step, goal + step, step):
        pane.send_in_turn(edition, Key(forward if step > 0 else back))
        _wait_until(pane, partial(_points_at, expected))


def _open_field(pane: AgentPane, capture: Capture, number: str) -> int:
    """Returns the edition that has the field. It must belong to the same dialog."""

    def is_open(now: Capture) -> bool:
        return now.wait == capture.wait and menus.is_empty_field(pane.right_of_cursor(now))

    if is_open(capture):
        return capture.edition
    pane.send_in_turn(capture.edition, Key(character=number))
    return _wait_until(pane, lambda now: now.edition != capture.edition and is_open(now)).edition


def _prompt(pane: AgentPane, capture: Capture, text: str) -> None:
    if not _takes_prompt(capture):
        raise UserError("it waits at a dialog" if capture.is_dialog else "it is at work")
    if not text.strip():
        raise UserError("the prompt is empty")
    draft = unsent_text(capture.row.agent, capture.screen)
    if draft:
        raise UserError("its prompt box holds unsent text")
    if draft is None and _shows_menu(capture):
        raise UserError("it shows a menu or a dialog")
    pane.send_in_turn(capture.edition, Key(paste=text))
    pane.note_answer("")
    if draft is not None:  # a busy agent could read the text and the Enter as one paste
        failure = "its prompt box does not show the text"
        _wait_until(pane, lambda now: unsent_text(now.row.agent, now.screen) != "", failure)
    time.sleep(_KEY_PAUSE)
    pane.send_in_turn(capture.edition, Key("Enter"))
    # A command may leave the state as it is, and the next prompt need not wait for that to change.
    pane.note_answer("" if text.startswith("/") else capture.gist)


def _shows_menu(capture: Capture) -> bool:
    """Such as one that the user has opened, of which the board says nothing."""
    spec, screen = specs().get(capture.row.agent), dialogs.without_colours(capture.screen)
    found = rules.match(spec.screen, rules.plain(screen)) if spec else None
    return found is not None and found.rule.sign not in _AT_REST


def _type(pane: AgentPane, edition: int, key: Key) -> None:
    before = pane.capture_now()[1].screen
    pane.send_in_turn(edition, key)
    _wait_until(pane, lambda now: now.screen != before)
    time.sleep(_KEY_PAUSE)


def _wait_until(
    pane: AgentPane,
    is_drawn: Callable[[Capture], bool],
    failure: str = "its dialog does not follow our keys; nothing was chosen",
) -> Capture:
    deadline = time.monotonic() + _DRAW_TIME
    while not is_drawn(capture := pane.capture_now()[1]):
        if time.monotonic() > deadline:
            raise UserError(failure)
        time.sleep(0.02)
    return capture
