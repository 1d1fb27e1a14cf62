"""What an agent changed and said. All of it is private, and none of its text is safe to draw."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from claude_status.core.board import ChangeCount


class Conversation(NamedTuple):
    """What it takes to find a conversation's log."""

    agent: str  # the name of its spec
    session_id: str
    cwd: str
    log_path: str  # empty if the agent has named none
    env: dict  # type: ignore[type-arg]  # HOME and the agent's config variables
    title: str = ""  # its pane's. After a resume, nothing else may tell which conversation it is


class Turn(NamedTuple):
    at: float  # when its prompt came; 0 if the log does not say
    prompt: str
    reply: str  # Markdown: all that the agent said in this turn


class Turns(NamedTuple):
    turns: Sequence[Turn] = ()  # oldest first
    earlier: str = ""  # pass this as `before` to read on; empty at the conversation's start


class Replacement(NamedTuple):
    old: str
    new: str
    line: int = 0  # where `old` began, from 1; 0 if the log does not say
    everywhere: bool = False


class Edit(NamedTuple):
    """One file's part in an edit call that succeeded. It has all that the log tells."""

    at: float  # when the call ended
    path: str  # absolute
    before: str | None = None  # the whole file
    after: str | None = None
    replacements: Sequence[Replacement] = ()  # in the file's order
    creates: bool = False
    deletes: bool = False


class FileDiff(NamedTuple):
    path: str  # from the top of the checkout
    added: int = 0
    removed: int = 0
    patch: str = ""  # with git's header. A byte that is not UTF-8 is a lone surrogate
    note: str = ""  # why there is no patch, such as `binary`


class Changes(NamedTuple):
    files: Sequence[FileDiff] = ()
    unattributed: Sequence[str] = ()  # changed meanwhile, and nothing says by whom
    notes: Sequence[str] = ()  # whole sentences on what the diff cannot show


def count_of(changes: Changes) -> ChangeCount:
    files = changes.files
    added, removed = sum(each.added for each in files), sum(each.removed for each in files)
    return {"files": len(files), "added": added, "removed": removed}
