"""Finds which of an agent's open requests its screen shows, since keys answer that request."""

from __future__ import annotations

import re
from collections.abc import Sequence

from claude_status.core.asks import Ask, Question, Style
from claude_status.core.text import squeezed
from claude_status.screen.model import Item, Screen

_LINE_NUMBER = re.compile(r"^[\s\d]*[-+]?")


def ask_on_screen(asks: Sequence[Ask], screen: Screen) -> Ask | None:
    """None unless the screen tells one request apart from every different request."""
    scores = [_evidence(ask, screen) for ask in asks]
    best = [ask for ask, score in zip(asks, scores) if score and score == max(scores)]
    is_one = len({(ask.title, tuple(ask.parts), tuple(ask.questions)) for ask in best}) == 1
    if is_one:
        return best[0]
    return asks[0] if len(asks) == 1 and _is_unseen_permission(asks[0], screen) else None


def _is_unseen_permission(ask: Ask, screen: Screen) -> bool:
    """A low pane can show nothing but a dialog's menu."""
    shows_nothing = screen.sign == "permission" and not (screen.is_whole or any(screen.command))
    is_permission = any(part.style in (Style.COMMAND, Style.DIFF) for part in ask.parts)
    return ask.is_every_one_noted and is_permission and shows_nothing


def _evidence(ask: Ask, screen: Screen) -> int:
    """How well the screen fits the request; 0 if the screen may show something else."""
    subject, texts = squeezed(screen.subject), {part.style: part.text for part in ask.parts}
    if ask.questions:
        first, *others = ask.questions
        is_alone = all(_outline(other) != _outline(first) for other in others)
        is_first = shows_text(screen, first) or (is_alone and shows_options(screen, first))
        return int(screen.sign == "question" and is_first)
    if Style.COMMAND in texts:
        return int(_fits(squeezed(texts[Style.COMMAND]), [squeezed(p) for p in screen.command]))
    if Style.PLAN in texts or ask.plan_file:
        return int(screen.sign == "plan")
    if not (screen.sign == "permission" and screen.may_be_edit and Style.DIFF in texts):
        return 0
    whole = squeezed("".join(part.text for part in ask.parts))
    lines = {squeezed(_LINE_NUMBER.sub("", line)) for line in screen.subject.split("\n")}
    shared = sum(len(line) for line in lines if len(line) > 3 and line in whole)
    name = squeezed(ask.file.rpartition("/")[2])
    if name in subject:
        return len(name) + len(ask.file) * (squeezed(ask.file) in subject) + shared
    return 0 if screen.is_whole else shared


def shows_text(screen: Screen, question: Question) -> bool:
    """Markdown may be rendered, and a low pane may have room for only one end of the text."""
    wanted, subject = (re.sub(r"[\W_]", "", text) for text in (question.text, screen.subject))
    return wanted[:40] in subject or wanted[-40:] in subject


def shows_options(screen: Screen, question: Question) -> bool:
    """For a pane that is too low for the question's text."""
    labels = {str(number): option.label for number, option in enumerate(question.options, 1)}
    items = [item._replace(key=item.key or str(n)) for n, item in enumerate(screen.items, 1)]
    items = [item for item in items if item.key in labels]
    return bool(items) and all(
        is_label_of(item, labels[item.key])
        and (item.is_ticked is not None) == question.takes_several
        for item in items
    )


def is_label_of(item: Item, label: str) -> bool:
    """The screen may shorten a label, or add a hint after the label."""
    shown, wanted = (squeezed(x.partition("\n")[0]).rstrip("….") for x in (item.label, label))
    return shown.startswith(wanted) or wanted.startswith(shown)


def _outline(question: Question) -> object:
    return [option.label for option in question.options], question.takes_several


def _fits(command: str, pieces: Sequence[str]) -> bool:
    """Whether the command is these pieces, with anything in the gaps between them."""
    if len(pieces) < 2 or not any(pieces):
        return [command] == [*pieces]
    first, *middle, last = pieces
    position = len(first)
    for piece in middle:
        if (position := command.find(piece, position)) < 0:
            return False
    return command.startswith(first) and command.endswith(last)
