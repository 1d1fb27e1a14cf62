"""What a view gets to draw, what it can ask for, and the outcome that it gets back."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

from claude_status.core.asks import Choice, Part, Question
from claude_status.screen.model import Kind

MAX_TEXT = 100 * 1024  # bytes of a prompt, or of all the text in one answer
KEYS = ("Up", "Down", "Left", "Right", "Tab", "Space", "Enter")


class Verb(str, Enum):
    CHOOSE = "choose"  # one of `Shown.choices`, with text if that choice takes text
    FILL = "fill"  # all of `Shown.questions` at once
    PROMPT = "prompt"
    PRESS = "press"  # one of KEYS, in a dialog or a menu that has no other way
    INTERRUPT = "interrupt"  # stop the turn
    ESCAPE = "escape"  # close the dialog, the menu or whatever else is there, approving nothing
    CLEAR_BOX = "clear_box"  # these two are about `Shown.draft`
    SEND_BOX = "send_box"
    LEAVE_COPY_MODE = "leave_copy_mode"


class Shown(NamedTuple):
    """All text is safe to draw. Only `screen` has escapes, and only for colours."""

    fingerprint: str  # changes whenever an action would mean something else
    kind: Kind
    verbs: Sequence[Verb] = ()  # all that `act` would try now
    note: str = ""  # a sentence on why an expected verb or choice is missing
    said: str = ""  # the agent's last message; at a dialog, its words just before
    title: str = ""  # of the dialog
    parts: Sequence[Part] = ()  # all that a choice would approve
    choices: Sequence[Choice] = ()
    questions: Sequence[Question] = ()
    draft: str = ""  # unsent text in the prompt box, as far as the box shows that text
    screen: str = ""  # the whole pane
    can_queue: bool = False  # it is busy, and could take a prompt when its turn has ended


class Answer(NamedTuple):
    """One option or else text, unless the question takes several answers."""

    picked: Sequence[int] = ()  # indexes of options
    text: str = ""


class Action(NamedTuple):
    verb: Verb
    choice: int = 0
    text: str = ""
    answers: Sequence[Answer] = ()
    key: str = ""


class Result(str, Enum):
    DONE = "done"  # the agent has said so
    REFUSED = "refused"  # nothing has changed, and nothing will
    UNKNOWN = "unknown"  # something went to the agent, and no receipt came


class Outcome(NamedTuple):
    result: Result
    reason: str = ""  # empty if done. Printed after "Not sent: " or "Not confirmed: "
