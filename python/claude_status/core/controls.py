"""How an agent takes keys and text: the part of its spec that `answering` uses to type.

Keys have tmux's names, and a space between two names makes a chord.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Unfit(NamedTuple):
    """Text that the agent would change, or would not take as a prompt."""

    pattern: str
    reason: str


RUNS_IN_SHELL = Unfit(r"\A\s*!", "it would run text that starts with `!` in a shell")
LOSES_TABS = Unfit(
    r"\t", "its prompt box takes no tab; turn tabs into spaces first, as with `expand`"
)


class FormKeys(NamedTuple):
    """The keys for a form of questions. The item for free text comes after the options."""

    toggle: str = "Space"
    extra_items: int = 0  # between the options and free text, in a multiple-choice question
    done: str = ""  # a pattern for the pointer on the item that ends a multiple-choice question
    review: str = ""  # a pattern for a last page, which takes an Enter


class Controls(NamedTuple):
    interrupt: Sequence[str] = ("Escape",)
    cancel: str = "Escape"  # closes a dialog, and approves nothing
    clear: Sequence[str] = ()  # empties the prompt box
    submit: Sequence[str] = ("Enter",)  # the next is tried while the text stays in the box
    enter_pause: float = 0.0  # seconds after a paste, within which an Enter counts as a newline

    # Prompts
    knows_pastes: bool = False  # if not, tmux decides on the brackets, and copy mode is in the way
    paste_break: str = ""  # a pattern: a new paste must start after each match
    # The agent folds a paste with more characters or lines, and hands it to the model separately.
    paste_size: int = 0
    paste_lines: int = 0
    paste_rows: int = 0  # a pane has this many rows more than the newlines that one paste may hold
    takes_newline_key: bool = False  # between two pastes
    shielded: str = ""  # a pattern for prompts that stay text once a space is before them
    unfit: Sequence[Unfit] = (RUNS_IN_SHELL, LOSES_TABS)
    most_bytes: int = 0  # beyond this size, the model would get only a file's name
    folded: str = ""  # a pattern for what the box shows in place of a long paste
    unknown_command: str = ""  # a pattern for the agent's reply to an unknown `/NAME`
    confirms_prompts: bool = False  # the agent's reader gives Receipt.PROMPT

    # Dialogs
    opens_field: bool = False  # an item that takes text must first be picked
    hidden_field: str = ""  # a pattern: a field has the cursor, but the pane has no room to draw it
    takes_lines: bool = False  # a dialog's field keeps the newlines of a paste
    form: FormKeys | None = None
