"""How an agent's log tells what was said and edited. `work/logs/` reads the logs, from their end.

A spec names its format by a string, so that the tracker imports none of this. A parser takes one
entry at a time, keeps no state, and never raises.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Union

from claude_status.agents.payloads import Environment, Json, dig, objects, text
from claude_status.core.work import Edit, Replacement

HEAD = 2048  # bytes at the start of a line, in which `wordless` is searched
_HUNK = re.compile(r"^@@ -(\d{1,9})(,0)?[\d,]* \+[\d,]+ @@.*\n", re.MULTILINE)


class Prompt(NamedTuple):
    at: float
    text: str
    needs_reply: bool = False  # it is a turn only if the agent answered, as after a shell command


class Words(NamedTuple):
    text: str
    key: str = ""  # of several versions with one key, the latest counts
    is_piece: bool = False  # it goes on from the words before it, and begins no paragraph


class BackTo(NamedTuple):
    """What lies between this entry and the one with that id was rewound. With no id, all was."""

    id: str
    is_kept: bool = True  # whether that entry itself is still part of the conversation


class Undone(NamedTuple):
    turns: int


class CallBegan(NamedTuple):
    """For a log that has a call's arguments in one entry, and its success in a later one."""

    id: str
    edits: Sequence[Edit]


class CallSucceeded(NamedTuple):
    id: str
    at: float


Said = Union[Prompt, Words, BackTo, Undone]
Edited = Union[Edit, CallBegan, CallSucceeded]


class Lines(NamedTuple):
    """A file with an object of JSON on each line.

    Its globs start at the agent's config folder. In them, `{id}` is the session's id, `{short_id}`
    its first 8 characters, `{stem}` the log's path without its ending, and `{beside}` its folder.
    """

    logs: str  # a glob, for when the agent has named no log
    said: Callable[[Json], Iterable[Said]]  # an entry's pieces, the latest first
    # A pattern for the head of a line that `said` has no use for. It only saves time.
    wordless: bytes
    edited: Callable[[Json], Iterable[Edited]] | None = None  # a call's files, in their order
    edit_markers: tuple[bytes, ...] = ()  # `edited` gets only the lines with one of these
    id_prefix: bytes = b""  # a pattern for what stands before an entry's own id, for BackTo
    relatives: tuple[str, ...] = ()  # globs for the other logs that hold its edits
    is_relative: Callable[[Json, str], bool] | None = None  # by a first entry and the session's id
    moves: bool = False  # the conversation may have gone on in a newer file than the one named
    # By a log's first entry: a glob for the log that it goes on from, and that log's end.
    base: Callable[[Json], tuple[str, int] | None] | None = None


class Tables(NamedTuple):
    """One layout of a database. A row is an entry, in which columns named `…data` are parsed.

    Each query gets the session's `:id`, and gives the latest first.
    """

    has_session: str  # a query that has a row if the session is stored in this layout
    said_query: str  # a row has a `position`; `:before` is null, or the highest that is wanted
    said: Callable[[Json], Iterable[Said]]
    edits_query: str  # from `:since` milliseconds on
    edited: Callable[[Json], Iterable[Edit]]


class Database(NamedTuple):
    """SQLite."""

    files: Callable[[Environment], Sequence[tuple[str, str]]]  # folders, each with a glob
    layouts: tuple[Tables, ...]


def number(value: object, *keys: str) -> float:
    found = dig(value, *keys)
    return float(found) if type(found) in (int, float) and 0 < found < 1e15 else 0.0


def optional_text(value: object, *keys: str) -> str | None:
    found = dig(value, *keys)
    return found if isinstance(found, str) else None


def words_of(value: object, *keys: str) -> str:
    """A member that is a string, or a list of blocks. Thoughts and calls are left out."""
    blocks = [b for b in objects(value, *keys) if text(b, "type").lower() in ("", "text")]
    texts = (text(block, "text") for block in blocks if not block.get("thought"))
    return text(value, *keys) or "\n\n".join(filter(None, texts))


def absolute(path: str, folder: str) -> str:
    """With no folder, the path is left to the conversation's."""
    return posixpath.join(folder, path) if path else ""


def hunks(diff: str) -> tuple[Replacement, ...]:
    """One file's unified diff. Each replacement has its hunk's context on both sides."""
    parts, found = _HUNK.split(diff), []
    for start, is_empty, body in zip(parts[1::3], parts[2::3], parts[3::3]):
        # A note that begins with a backslash takes the line's end from the line above it.
        lines = re.findall(r"^([-+ ])(.*)(\n\\.*)?", body, re.MULTILINE)
        old, new = (
            "".join(line + ("" if note else "\n") for sign, line, note in lines if sign != other)
            for other in "+-"
        )
        found.append(Replacement(old, new, int(start) + bool(is_empty)))
    return tuple(found)


def moved(edit: Edit, to: str) -> list[Edit]:
    """The new file's replacements apply to the text of the file that is deleted just before it."""
    gone = Edit(edit.at, edit.path, before=edit.before, deletes=True)
    return [gone, edit._replace(path=to, before=None, creates=True)]
