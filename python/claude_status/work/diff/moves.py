"""Tells what git itself brought into the files, as by a switch, a pull, a merge or a rebase.

Those lines are other people's work, though the agent ran the command. The reflog names each move.
After a reset or a conflict, it names only the files that git may have written.
"""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from claude_status.core.errors import UserError
from claude_status.work.diff.copies import BY_GIT, MIXED, Change, Copies, is_same

_MAX_READ, _MAX_MOVES = 1 << 20, 20
# `rebase (continue)` commits what was done about a conflict, so it is no move.
_MOVE = re.compile(
    r"^(\w+) (\w+) [^\t\n]*\t(?:checkout|pull|merge|rebase|cherry-pick)\b(?![^:\n]*\(continue\))",
    re.MULTILINE,
)
_COMMIT = re.compile(r"^\w+ (\w+) [^\t\n]*\tcommit", re.MULTILINE)
_RESET = re.compile(r"^(\w+) (\w+) [^\t\n]*\treset:", re.MULTILINE)
_SETTLED = re.compile(
    r"^(\w+) (\w+) [^\t\n]*\t[^:\n]*\((?:merge|cherry-pick|continue)\):", re.MULTILINE
)
_DIFFERENCE = re.compile(r":(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]*)\0")  # in `diff-tree -z`


class Position(NamedTuple):
    """Where the repository stood at a snapshot."""

    reflog_size: int = 0
    conflict: Sequence[str] = ()  # two commits, whose difference git has yet to finish bringing in


def position(copies: Copies) -> Position:
    size = os.path.getsize(_reflog(copies)) if os.path.isfile(_reflog(copies)) else 0
    for name in ("MERGE_HEAD", "CHERRY_PICK_HEAD", "REBASE_HEAD"):
        if found := re.match(r"\w+", _read(os.path.join(copies.repository.folder, name))):
            base = copies.repository.head if name == "MERGE_HEAD" else f"{found[0]}^"
            return Position(size, [base, found[0]])
    return Position(size)


def split(changes: list[Change], copies: Copies, before: Position) -> list[Change]:
    """Cuts each change into git's parts and the rest."""
    if not changes or (now := position(copies)) == before:
        return changes
    entries = _read(_reflog(copies), before.reflog_size)
    changes = _mark_mixed(changes, copies, entries, before.conflict, now.conflict)
    brought, just_committed = defaultdict(list), set(_COMMIT.findall(entries))
    for start, end in _moves(entries):
        for path, old, new in _differences(copies, start, end):
            brought[path].append((old, new, start in just_committed))
    parts = {change: list(_parts(change, brought[change.path])) for change in changes}
    cut = {change for change in changes if len(parts[change]) > 1}
    contents = copies.read(change.new for change in cut)
    for change in cut:
        # The commits may hold this file in another form, which would differ in every line.
        if contents[change.new].lack or b"\r\n" in contents[change.new].data:
            parts[change] = [change._replace(doubt=BY_GIT)]
    return [part for change in changes for part in parts[change]]


def _mark_mixed(
    changes: list[Change], copies: Copies, entries: str, before: Sequence[str], now: Sequence[str]
) -> list[Change]:
    """`before` and `now` are conflicts. To settle one that we had seen is the agent's own work."""
    conflicts = _SETTLED.findall(entries)
    if before != now and before:
        conflicts = conflicts[1:] if conflicts else [before]  # the latter was given up
    if before != now and now:
        conflicts.append(now)
    mixed = {each[0] for ends in conflicts[-_MAX_MOVES:] for each in _differences(copies, *ends)}
    latest = {change.path: change.new for change in changes}
    for ends in _RESET.findall(entries)[-_MAX_MOVES:]:
        # The reflog does not say whether a reset was hard. A soft one changes no file.
        differences = _differences(copies, *ends)
        mixed |= {path for path, old, _ in differences if not is_same(old, latest.get(path, old))}
    return [c._replace(doubt=c.doubt or MIXED) if c.path in mixed else c for c in changes]


def _parts(change: Change, brought: list[tuple[str, str, bool]]) -> Iterator[Change]:
    version = change.old
    for old, new, follows_commit in () if change.doubt else brought:
        if is_same(version, new) and not follows_commit:
            continue  # the last snapshot saw this move
        if not is_same(version, old):
            yield change._replace(old=version, new=old)
            version = old
        yield change._replace(old=version, new=new, doubt=BY_GIT)
        version = new
    if change.doubt or not is_same(version, change.new):
        yield change._replace(old=version)


def _moves(entries: str) -> list[tuple[str, str]]:
    """From which commit to which. Moves that follow each other, as in a rebase, count as one."""
    moves: list[tuple[str, str]] = []
    for old, new in _MOVE.findall(entries):
        start = moves.pop()[0] if moves and moves[-1][1] == old else old
        moves.append((start, new))
    return [(old, new) for old, new in moves if old != new][-_MAX_MOVES:]


def _differences(copies: Copies, old: str, new: str) -> Iterator[tuple[str, str, str]]:
    """Each path that differs between two commits, with its versions."""
    with suppress(UserError):  # a commit may have gone
        listed = os.fsdecode(copies.run_on_objects("diff-tree", "-r", "-z", old, new, "--"))
        for old_mode, new_mode, old_id, new_id, path in _DIFFERENCE.findall(listed):
            yield path, _version(old_mode, old_id), _version(new_mode, new_id)


def _version(mode: str, id: str) -> str:
    return f"{mode} {id}" if int(mode) else ""


def _reflog(copies: Copies) -> str:
    return os.path.join(copies.repository.folder, "logs", "HEAD")


def _read(path: str, start: int = 0) -> str:
    if os.path.isfile(path):  # a pipe would never end
        with suppress(FileNotFoundError), open(path, "rb") as stream:
            stream.seek(start)
            return stream.read(_MAX_READ).decode(errors="replace")
    return ""
