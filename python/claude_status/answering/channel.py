"""Answers a dialog through the hook that waits beside the dialog. See scripts/wait-for-answer."""

from __future__ import annotations

import copy
import json
from collections.abc import Sequence

from claude_status.answering.pane import DRAW_TIME, Pane
from claude_status.answering.shown import Answer
from claude_status.core.asks import Ask, Choice, Question, Receipt, Reply
from claude_status.core.errors import UserError
from claude_status.screen.sight import Sight
from claude_status.system import waiting_hooks
from claude_status.system.polling import wait_until
from claude_status.system.processes import processes
from claude_status.tmux.keyboard import load_buffer

_REFUSAL_LAG = 1.0  # seconds within which the log would tell of a No at the pane


def choose(pane: Pane, ask: Ask, choice: Choice, text: str) -> None:
    assert choice.reply
    _send(pane, ask, _filled(choice.reply, text) if text else choice.reply.value)
    _await_receipt(pane, ask, choice.approves)


def fill(pane: Pane, ask: Ask, answers: Sequence[Answer]) -> None:
    assert ask.form_reply
    lists = [_words(question, answer) for question, answer in zip(ask.questions, answers)]
    by_question = {asked.text: ", ".join(words) for asked, words in zip(ask.questions, lists)}
    _send(pane, ask, _filled(ask.form_reply, by_question if ask.form_reply.by_question else lists))
    _await_receipt(pane, ask, approves=False)


def _words(question: Question, answer: Answer) -> list[str]:
    labels = [question.options[index].label for index in sorted(answer.picked)]
    return labels + [answer.text] * bool(answer.text)


def _filled(reply: Reply, given: object) -> object:
    value = inner = copy.deepcopy(reply.value)
    for key in reply.slot[:-1]:
        inner = inner[key]
    inner[reply.slot[-1]] = given
    return value


def _send(pane: Pane, ask: Ask, value: object) -> None:
    process = processes.find_now(pane.sight.pid)
    if process and process.stopped:  # the agent would act on the answer once resumed
        raise UserError("it is suspended")
    buffer = waiting_hooks.buffer_for(ask.waiter)
    try:
        load_buffer(pane.tmux, buffer, json.dumps(value))
        pane.check_time()
        pane.is_touched = True
        if waiting_hooks.wake(ask.waiter):
            wait_until(lambda: not waiting_hooks.is_waiting(ask.waiter), DRAW_TIME, 0.002)
    finally:
        taken_back = [["delete-buffer", "-b", buffer], ["display-message", "-p", "back"]]
        if pane.tmux.run(*taken_back, check=False):
            pane.is_touched = False
    if not pane.is_touched:
        raise UserError("its dialog has closed, or its hook does not answer; read it again")


def _await_receipt(pane: Pane, ask: Ask, approves: bool) -> None:
    """The first answer wins, and the agent ignores any later answer."""

    def has(*kinds: Receipt) -> bool:
        return any(ask.key in pane.receipts(kind) for kind in kinds)

    def has_closed(now: Sight) -> bool:
        return all(each.asked_at != ask.asked_at for each in now.asks)

    kinds = Receipt.DECIDED, Receipt.STARTED, Receipt.SETTLED
    pane.wait_until(lambda now: has(*kinds) or has_closed(now))
    if not has(*kinds):
        pane.wait_until(lambda _: has(*kinds), _REFUSAL_LAG if approves else DRAW_TIME)
    if has(Receipt.DECIDED) or (approves and has(Receipt.STARTED)):
        return
    if has(*kinds):
        pane.is_touched = False
        raise UserError("it has just been answered in another way")
    # An older Claude logs nothing of a Yes until the tool has ended, but logs a No at once.
    if not (approves and has_closed(pane.sight) and pane.sight.row.is_mid_turn):
        raise UserError("its hook has the answer, but the agent has not said that it took it")
