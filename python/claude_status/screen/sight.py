"""An agent's screen, with all that the tracker knows of the agent at the moment of capture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from claude_status.core.asks import Ask, Receipt
from claude_status.core.board import Row
from claude_status.core.controls import Controls
from claude_status.screen.model import Screen

EXITED = "the agent has exited"  # the error in place of a Sight


class Note(NamedTuple):
    serial: int  # always rises, also across a restart of the tracker
    receipt: Receipt
    subject: str  # the digest of a prompt, or the key of an ask


class Sight(NamedTuple):
    row_json: dict[str, Any]
    screen: Screen
    capture: str  # the pane's text, with its colours
    rows: int
    is_in_copy_mode: bool
    controls: Controls

    # The process that reads the agent's keys
    owner: str  # that process's id in the tracker, which outlasts a change of conversation
    server_pid: int
    pid: int  # 0 for a state that a script has set
    started: str
    obstacle: str = ""  # why no key can ever reach the agent

    said: str = ""
    asks: Sequence[Ask] = ()  # the open dialogs, oldest first
    receipts: Sequence[Note] = ()
    hint: str = ""  # what the spec lacks, if that is why the screen is unknown

    @property
    def row(self) -> Row:
        return Row.from_json(self.row_json)
