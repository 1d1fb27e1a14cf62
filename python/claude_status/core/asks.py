"""The full content of a dialog, in the agent's own words. A row's `detail` only sums it up."""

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
    SCREEN = "screen"  # lines of the pane, for a dialog that only the screen shows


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
    """An answer in the form that the agent's own channel takes, with no key typed."""

    value: dict[str, Any]
    slot: Sequence[str] = ()  # the path in `value` at which the user's text or answers go
    by_question: bool = False  # answers go as one string for each question's text, not as lists


class Choice(NamedTuple):
    label: str  # any description follows on further lines
    takes_text: bool = False
    approves: bool = True  # an approval is allowed only once the whole dialog has been shown
    reply: Reply | None = None


class Ask(NamedTuple):
    title: str = ""
    parts: Sequence[Part] = ()
    questions: Sequence[Question] = ()
    # Choices with no reply name the items of a scrolling menu. Otherwise the screen's items count.
    choices: Sequence[Choice] = ()
    form_reply: Reply | None = None
    file: str = ""  # the file that an edit would change
    plan_file: str = ""  # holds the plan, which the agent's request only names
    is_subagents: bool = False
    is_every_one_noted: bool = False  # the agent reports all dialogs, so a lone ask is on screen
    # `Reader.note_ask` sets the fields below.
    key: str = ""
    asked_at: float = 0.0  # tells this ask from an earlier ask for the same thing
    waiter: int = 0  # the pid of a hook that waits for a reply


class Receipt(str, Enum):
    """The agent's own report of what became of a prompt or a dialog."""

    TURN = "turn"  # a turn has started
    PROMPT = "prompt"  # the agent has taken the prompt with this digest
    DECIDED = "decided"  # our answer through the agent's channel has settled the dialog
    STARTED = "started"  # the tool runs, whoever approved it
    SETTLED = "settled"  # the dialog is over; with no DECIDED first, someone else answered


def prompt_digest(text: str) -> str:
    """Agents trim a prompt, and some compose its accents, so the digest ignores both."""
    return one_way(unicodedata.normalize("NFC", text.strip()))
