"""What a dialog asks, whole, in the agent's own words. A row's `detail` is only a summary of it."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

from claude_status.core.digests import one_way


class Style(str, Enum):
    TEXT = "text"
    COMMAND = "command"
    DIFF = "diff"  # each line starts with `+`, `-` or a space, or else is a heading
    PLAN = "plan"  # Markdown
    SCREEN = "screen"  # lines of the pane, for a dialog that we know only from there


class Part(NamedTuple):
    style: Style
    text: str


class Option(NamedTuple):
    label: str
    description: str = ""


class Question(NamedTuple):
    text: str
    options: Sequence[Option] = ()
    header: str = ""
    takes_several: bool = False
    takes_text: bool = True  # an answer in the user's own words


class Reply(NamedTuple):
    """What the agent's own channel takes for an answer."""

    value: dict[str, Any]
    slot: Sequence[str] = ()  # the path in `value` at which the user's text or answers go
    by_question: bool = False  # answers go as one string for each question's text, not as lists


class Choice(NamedTuple):
    label: str  # what explains it is on further lines
    takes_text: bool = False
    approves: bool = True  # so nobody may pick it before they have been shown all of the dialog
    reply: Reply | None = None


class Ask(NamedTuple):
    title: str = ""
    parts: Sequence[Part] = ()
    questions: Sequence[Question] = ()
    # With no reply, they name the items of a menu that can scroll. Else the screen's items count.
    choices: Sequence[Choice] = ()
    form_reply: Reply | None = None
    file: str = ""  # that an edit is for
    plan_file: str = ""  # holds the plan, which the agent's request only names
    is_subagents: bool = False
    is_every_one_noted: bool = False  # of its agent's dialogs, so a lone ask is the one that shows
    # `Reader.note_ask` sets these.
    key: str = ""
    asked_at: float = 0.0  # tells it from an earlier ask for the same thing
    waiter: int = 0  # the pid of a hook that waits for a reply


class Receipt(str, Enum):
    """The agent's word on what became of a prompt or a dialog."""

    TURN = "turn"  # a turn has started
    PROMPT = "prompt"  # it has taken the prompt with this digest
    DECIDED = "decided"  # the answer that came through its channel has settled the dialog
    STARTED = "started"  # the tool runs, whoever approved it
    SETTLED = "settled"  # the dialog is over. With no DECIDED before, it was answered elsewhere


def prompt_digest(text: str) -> str:
    """Agents trim a prompt, and some compose its accents."""
    return one_way(unicodedata.normalize("NFC", text.strip()))
