"""What a screen can be."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple


class Kind(str, Enum):
    PROMPT = "prompt"  # the prompt box, with no turn in progress
    WORKING = "working"
    DIALOG = "dialog"  # the agent asks
    MENU = "menu"  # a menu that the user opened, as with /model
    UNKNOWN = "unknown"


class Item(NamedTuple):
    """A line of a dialog's menu."""

    label: str  # any description follows on further lines
    key: str = ""  # the item's number or letter, as the menu shows it
    is_pointed_at: bool = False
    is_ticked: bool | None = None  # None if the item has no tick box
    takes_text: bool = False
    approves: bool = True


class Picking(str, Enum):
    """How an item of a menu is picked."""

    UP_AND_DOWN = "up and down"  # then Enter
    LEFT_AND_RIGHT = "left and right"
    KEY = "key"
    KEY_AND_ENTER = "key and enter"


class Screen(NamedTuple):
    kind: Kind
    draft: str | None = None  # unsent text in the prompt box; None if no box is on the screen
    is_inserting: bool = False  # in vim mode, so an Esc only leaves that mode
    is_commanding: bool = False  # in vim mode, so text needs an `i` first
    # The rest describes a dialog. For a menu, the subject is the whole screen.
    subject: str = ""  # the dialog's lines above its menu
    is_whole: bool = False  # the subject has its top, and nothing of it is folded away
    command: Sequence[str] = ()  # the visible pieces of the command, with gaps between them
    may_be_edit: bool = False
    items: Sequence[Item] = ()
    picking: Picking = Picking.UP_AND_DOWN
    sign: str = ""  # of the matching rule: a permission, a question, a plan or a start-up dialog

    @property
    def pointer(self) -> int | None:
        return next((index for index, item in enumerate(self.items) if item.is_pointed_at), None)
