"""Fills in a form of questions by keys, one question after the other."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from claude_status.answering import dialogs
from claude_status.answering.matching import is_label_of, shows_options, shows_text
from claude_status.answering.pane import Pane
from claude_status.answering.shown import Answer
from claude_status.core.asks import Question
from claude_status.core.controls import FormKeys
from claude_status.core.errors import UserError
from claude_status.core.text import without_colours
from claude_status.screen.model import Item, Screen


def fill(pane: Pane, questions: Sequence[Question], answers: Sequence[Answer]) -> None:
    keys = pane.controls.form
    assert keys
    for answer in answers:
        dialogs.check_text(pane, answer.text)
    for count, (question, answer) in enumerate(zip(questions, answers), 1):
        _enter(pane, keys, question, answer)
        if count < len(questions):
            _go_on(pane, _shows(questions[count]))
    if keys.review and len(questions) > 1:
        _go_on(pane, lambda screen: bool(re.search(keys.review, screen.subject)))
    dialogs.finish(pane, "Enter")


def _enter(pane: Pane, keys: FormKeys, question: Question, answer: Answer) -> None:
    """Enters one answer, without the Enter that ends the question."""
    options, several = question.options, question.takes_several
    labels = [option.label for option in options]
    for index in range(len(options)) if several else answer.picked:
        item = dialogs.point_at(pane, index, labels)
        if not is_label_of(item, labels[index]):
            raise UserError(dialogs.CHANGED)
        if several and bool(item.is_ticked) != (index in answer.picked):
            _toggle(pane, keys, item)
    own = len(options) + keys.extra_items * (several and len(options) > 1)
    if answer.text:
        if options:
            dialogs.point_at(pane, own, labels)
        dialogs.type_text(pane, answer.text, bool(options) and pane.controls.opens_field)
    if several and keys.done:
        # An empty field can swallow an arrow just after the pointer has come to it. The menu
        # wraps around, so Up from its first item goes past the field.
        dialogs.point_at(pane, own if answer.text else 0, labels)
        pane.move("Down" if answer.text else "Up")
        if not pane.wait_until(lambda now: re.search(keys.done, without_colours(now.capture))):
            raise UserError(dialogs.NOT_FOLLOWED)


def _toggle(pane: Pane, keys: FormKeys, item: Item) -> None:
    pane.press(keys.toggle)
    toggled = item._replace(is_ticked=not item.is_ticked)
    if not pane.wait_until(lambda now: toggled in now.screen.items):
        raise UserError(dialogs.NOT_FOLLOWED)


def _shows(question: Question) -> Callable[[Screen], bool]:
    return lambda screen: shows_text(screen, question) or shows_options(screen, question)


def _go_on(pane: Pane, is_next: Callable[[Screen], bool]) -> None:
    before = pane.sight.screen
    pane.press("Enter")
    if not pane.wait_until(lambda now: now.screen != before and is_next(now.screen)):
        raise UserError("its form is filled in only in part")
