"""Where things are on an agent's screen: the part of its spec that answering needs.

Unlike a rule's, these patterns see the screen as it is, with its margins and its blank lines.
Only the colours and the spaces at the end of each line are gone.
"""

from __future__ import annotations

from enum import Enum
from typing import NamedTuple


class MenuStyle(Enum):
    NUMBERED = "numbered"  # `> 1. Yes`, `→ [1] Yes` or `1 (●) Yes`
    KEYED = "keyed"  # numbered, but may have no pointer; then a number key picks
    POINTED = "pointed"  # `> Yes`, with the other items in the same column
    BUTTONS = "buttons"  # side by side, and only a background colour is the pointer
    LETTERS = "letters"  # hints such as `a:approve`, on the last line
    TYPED = "typed"  # `(Y)es/(N)o [Yes]:`


class Layout(NamedTuple):
    panel_edge: str = ""  # the left side of a panel, which would run into every line

    # The prompt box. The group `draft` has the lines that can hold text. With a group `edge`,
    # what is to the right of that group belongs to a side panel.
    box: str = ""
    low_box: str = ""  # the box in a pane that has no room for the lines around it
    placeholder: str = ""  # what an empty box shows, for a terminal without colours
    has_cursor: bool = False  # the terminal's cursor is in the box whenever keys would go there
    menu: str = ""  # a menu that the user opened, which no rule names or which looks like the box
    inserting: str = ""  # vim's insert mode
    commanding: str = ""  # vim's normal mode, if the agent drops a paste there

    # Dialogs
    holds_dialogs: bool = False  # a dialog can show above a draft, and the box keeps the keys
    top: str = ""  # a dialog's first line; by default, where the dialog's rule matches
    cut: str = ""  # stands for lines that are folded away
    command: str = ""  # in a dialog's subject; the group is the visible part of the command
    edit: str = ""  # in the subject of a dialog about an edit, and of no other
    clocks: str = ""  # text that changes while the same dialog stays open
    menus: tuple[MenuStyle, ...] = (MenuStyle.TYPED, MenuStyle.KEYED)  # the first that fits
    pointers: str = "❯›"
    field: str = ""  # the whole label of an item that takes text
    refusal: str = r"(?:No|Deny|Reject|Cancel)\b"  # the start of a label that approves nothing


# A `>` between two lines or in a frame. Many programs draw that, so a screen rule must match too.
PLAIN_BOX = (
    r"^ *╭?─{8}.*\n[ │]*(?:[❯›>*](?:[ \xa0]|$)|(?=[!/&]))"
    r"(?P<draft>.*(?:\n(?! *╰?─{8}).*)*)\n *╰?─{8}.*(?:\n(?! *[╭╰]?─{8}).*){0,20}\Z"
)
