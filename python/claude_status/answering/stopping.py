"""The actions that approve nothing: an interrupt, an Esc, and leaving copy mode."""

from __future__ import annotations

import time

from claude_status.answering import dialogs
from claude_status.answering.pane import Pane
from claude_status.core.errors import UserError
from claude_status.screen.model import Kind
from claude_status.screen.sight import Sight

_KEY_PAUSE = 0.15  # two Escapes that come closer together are read as one sequence
_STOP_TIME = 2.5  # seconds. If the turn runs on, the keys only closed something, such as a hint
_ROUNDS = 2


def interrupt(pane: Pane) -> None:
    for _ in range(_ROUNDS):
        if pane.sight.screen.is_inserting:
            pane.move("Escape")
            pane.wait_until(lambda now: not now.screen.is_inserting)
        for index, keys in enumerate(pane.controls.interrupt):
            time.sleep(_KEY_PAUSE if index else 0)
            pane.press(keys)
        if pane.wait_until(_has_stopped, _STOP_TIME):
            return
        if pane.sight.screen.kind is not Kind.WORKING and pane.wait_until(_has_stopped):
            return
    raise UserError("it has read the keys, but works on")


def escape(pane: Pane) -> None:
    if pane.sight.screen.kind is Kind.DIALOG:
        dialogs.finish(pane, pane.controls.cancel)
    else:
        dialogs.press(pane, "Escape")


def leave_copy_mode(pane: Pane) -> None:
    pane.check_time()
    pane.keys.leave_copy_mode()
    if pane.look().is_in_copy_mode:
        raise UserError("its pane shows a tmux menu, which only a key there can close")


def _has_stopped(sight: Sight) -> bool:
    return not sight.row.is_mid_turn
