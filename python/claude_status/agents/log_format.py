"""How an agent's log tells what was said and edited. `work/logs/` reads the logs, from their end.

A spec names its format by a string, so that the tracker imports none of this. A parser takes one
entry at a time, keeps no state, and never raises.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple, Union

from claude_status.agents.payloads import Environment, Json, dig, objects, text
from claude_status.core.work import Edit, Replacement

HEAD = 2048  # bytes at the start of a line, in which `wordless` is searched
_HUNK = re.compile(r"^@@ -(\d{1,9})(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@.*\n", re.MULTILINE)


class Prompt(NamedTuple):
    at: float
    text: str
    needs_reply: bool = False  # it is a turn only if the agent answered, as after a shell command
    may_be_late: bool = False  # the first words of its reply may have been logged before it


class Words(NamedTuple):
    text: str
    key: str = ""  # of several versions with one key, the latest counts
    at: float = 0.0  # needed only with a prompt that may be late


class BackTo(NamedTuple):
    """The conversation goes on from the last earlier entry that holds `marker` behind `prefix`.

    What lies between was rewound. With no marker, the conversation begins here.
    """

    prefix: bytes = b""  # a pattern
    marker: str = ""
    is_kept: bool = True  # whether that entry itself is still part of the conversation

    @classmethod
    def id(cls, member: str, id: str, is_kept: bool = True) -> BackTo:
        return cls(b'"%s": ?"' % member.encode(), id and f'{id}"', is_kept)


class Failed(NamedTuple):
    """A rewind just before this took a failed turn from the model. The user should still see it."""


class Undone(NamedTuple):
    turns: int


class CallBegan(NamedTuple):
    """For a log that has a call's arguments in one entry, and its success in a later one."""

    id: str
    edits: Sequence[Edit]


class CallSucceeded(NamedTuple):
    id: str
    at: float


Said = Union[Prompt, Words, BackTo, Failed, Undone]
Edited = Union[Edit, CallBegan, CallSucceeded]
# Given a file in the folder and a marker: the values of its lines with that marker, the last first.
ReadLines = Callable[[str, bytes], Iterator[object]]


class Session(NamedTuple):
    id: str
    cwd: str
    name: str


class Lines(NamedTuple):
    """A file with an object of JSON on each line.

    Its globs start at the agent's config folder. In them, `{id}` is the session's id, `{short_id}`
    its first 8 characters, `{stem}` the log's path without its ending, and `{beside}` its folder.
    """

    logs: str  # a glob, for when the agent has named no log
    said: Callable[[Json], Iterable[Said]]  # an entry's pieces, the latest first
    # A pattern for the head of a line that `said` has no use for. It only saves time.
    wordless: bytes
    edited: Callable[[Json], Iterable[Edited]]  # a call's files, in their order
    edit_markers: tuple[bytes, ...]  # `edited` gets only the lines with one of these
    relatives: tuple[str, ...] = ()  # globs for the other logs that hold its edits
    subsessions: str = ""  # a glob whose matches are named after its subagents' sessions
    is_relative: Callable[[Json, str], bool] | None = None  # by a first entry and the session's id
    # For a conversation that only its pane's title tells of: a pattern for the start of its id
    # there, or else a glob for the small files that describe the sessions, and their parser.
    id_in_title: str = ""
    descriptions: str = ""
    described: Callable[[str], Session] | None = None
    moves: bool = False  # the conversation may have gone on in a newer file than the one named
    # By a log's first entry: a glob for the log that it goes on from, and that log's end.
    base: Callable[[Json], tuple[str, int] | None] | None = None


class Folder(NamedTuple):
    """Files of JSON lines that name each other."""

    path: str  # from the agent's config folder; `{id}` is the session's id
    entries: Callable[[ReadLines], Iterator[Json]]  # the latest first, each with an `id`
    said: Callable[[Json], Iterable[Said]]
    edited: Callable[[Json], Iterable[Edit]]


class Tables(NamedTuple):
    """One layout of a database. A row is an entry, in which columns named `…data` are parsed.

    A query may use the session's `:id`. Those for entries give the latest first.
    """

    sessions: str  # a query for the members of each Session that is no subagent's
    has_session: str  # a query that has a row if the session is stored in this layout
    said_query: str  # a row has a `position`; `:before` is null, or the highest that is wanted
    said: Callable[[Json], Iterable[Said]]
    edits_query: str  # from `:since` milliseconds on
    edited: Callable[[Json], Iterable[Edit]]


class Database(NamedTuple):
    """SQLite."""

    folder: Callable[[Environment], str]  # any `*.db` there may have the session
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


def hunks(diff: str) -> tuple[Replacement, ...]:
    """One file's unified diff, with a hunk's context on both sides. Empty if it is cut short."""
    parts, found = _HUNK.split(diff), []
    for start, old_count, new_count, body in zip(*(parts[n::4] for n in range(1, 5))):
        # A note that begins with a backslash takes the line feed from the line above it.
        lines = re.findall(r"^([-+ ])(.*)(\n\\.*)?", body, re.MULTILINE)
        old, new = (
            [line + ("" if note else "\n") for sign, line, note in lines if sign != other]
            for other in "+-"
        )
        if (len(old), len(new)) != (int(old_count or 1), int(new_count or 1)):
            return ()
        found.append(Replacement("".join(old), "".join(new), int(start) + (not old)))
    return tuple(found)


def line_of(old: str, hunk: Replacement) -> int:
    """Where `old` begins, by a hunk whose white space may be wrong. 0 if that does not tell."""
    shown, sought = (re.sub(r"[ \t\r]+", "", each) for each in (hunk.old, old))
    if not hunk.line or shown.count(sought) != 1:
        return 0
    return hunk.line + shown.count("\n", 0, shown.index(sought))


def from_arguments(path: str, arguments: object) -> Edit:
    """A call that gives a file's `content`, or the usual members for a replacement."""
    old, new = text(arguments, "old_string"), optional_text(arguments, "new_string")
    if not old or new is None:
        return Edit(0.0, path, after=new or optional_text(arguments, "content"))
    everywhere = dig(arguments, "replace_all") is True
    return Edit(0.0, path, replacements=(Replacement(old, new, 0, everywhere),))


def moved(edit: Edit, to: str) -> list[Edit]:
    """The new file's replacements apply to the text of the file that is deleted just before it."""
    gone = Edit(edit.at, edit.path, before=edit.before, deletes=True)
    return [gone, edit._replace(path=to, before=None, creates=True)]
