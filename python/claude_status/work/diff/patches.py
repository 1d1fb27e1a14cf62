"""Turns the steps that an agent took on its files into one patch for each file."""

from __future__ import annotations

import os
import re
import tempfile
from collections.abc import Mapping, Sequence

from claude_status.core.errors import UserError
from claude_status.core.work import FileDiff
from claude_status.work.diff import git
from claude_status.work.diff.copies import Content, quoted

Pair = tuple[Content, Content]  # a file before and after
_Hunk = tuple[int, int, int, int]  # where it starts and ends in the old lines, and in the new
_HUNK = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_LINK = "120000"


def file_diffs(steps: Mapping[str, Sequence[Pair]], scratch: str) -> list[FileDiff]:
    """`scratch` is a private folder. A file has several patches if its steps cannot be joined."""
    joined = _join_all(steps, scratch)
    moves = _take_moves(joined)
    parts = [(path, part) for path in joined for pair in joined[path] for part in _by_kind(*pair)]
    shown = [(path, pair) for path, pair in parts if not _lack(pair)]
    bodies = _compare([(old.data, new.data) for _, (old, new) in shown], 3, scratch)
    found = {path: FileDiff(path, note=_lack(pair)) for path, pair in parts if _lack(pair)}
    for (path, (old, new)), body in zip(shown, bodies):
        _, added, removed, patch, note = found.get(path, FileDiff(path))
        patch += _header(path, old, new, bool(body)) + body.decode(errors="surrogateescape")
        added, removed = added + body.count(b"\n+"), removed + body.count(b"\n-")
        found[path] = FileDiff(path, added, removed, patch, note)
    return sorted([*found.values(), *moves])


def _lack(pair: Pair) -> str:
    return pair[1].lack or pair[0].lack


def _by_kind(old: Content, new: Content) -> list[Pair]:
    """To git, a file that becomes a link is one that goes and one that comes."""
    if old.mode and new.mode and (old.mode == _LINK) != (new.mode == _LINK):
        return [(old, Content()), (Content(), new)]
    is_unread = old.lack and not old.data  # so it may differ
    return [(old, new)] if old != new or is_unread else []


def _take_moves(joined: dict[str, list[Pair]]) -> list[FileDiff]:
    """Takes out the files that only have a new name."""
    single = {path: pairs[0] for path, pairs in joined.items() if len(pairs) == 1}
    gone = {old: path for path, (old, new) in single.items() if old.data and not new.mode}
    moves = []
    for path, (old, new) in single.items():
        if not old.mode and (source := gone.pop(new, None)):
            del joined[path], joined[source]
            patch = f"diff --git {quoted('a/' + source)} {quoted('b/' + path)}\n"
            patch += (
                f"similarity index 100%\nrename from {quoted(source)}\nrename to {quoted(path)}\n"
            )
            moves.append(FileDiff(path, patch=patch))
    return moves


def _header(path: str, old: Content, new: Content, has_lines: bool) -> str:
    a, b = quoted(f"a/{path}"), quoted(f"b/{path}")
    lines = [f"diff --git {a} {b}"]
    if not old.mode:
        lines.append(f"new file mode {new.mode}")
    elif not new.mode:
        lines.append(f"deleted file mode {old.mode}")
    elif old.mode != new.mode:
        lines += [f"old mode {old.mode}", f"new mode {new.mode}"]
    if has_lines:
        end = "\t" if " " in path else ""
        lines.append(f"--- {a + end if old.mode else '/dev/null'}")
        lines.append(f"+++ {b + end if new.mode else '/dev/null'}")
    return "".join(f"{line}\n" for line in lines)


def _join_all(steps: Mapping[str, Sequence[Pair]], scratch: str) -> dict[str, list[Pair]]:
    """Leaves out what others did between two steps. Each round runs git once, for all files."""
    left = {path: _join_adjacent(pairs)[::-1] for path, pairs in steps.items() if pairs}
    done = {path: [pairs.pop()] for path, pairs in left.items()}
    while left := {path: pairs for path, pairs in left.items() if pairs}:
        now = [(done[path], pairs.pop()) for path, pairs in left.items()]
        sides = [(old.data, c.data) for so_far, (old, new) in now for c in (so_far[-1][1], new)]
        hunks = [_hunks(body) for body in _compare(sides, 0, scratch)]
        for (so_far, (old, new)), others, own in zip(now, hunks[::2], hunks[1::2]):
            first, ours = so_far[-1]
            if _lack((first, ours)) or _lack((old, new)):
                so_far[-1] = first, new._replace(lack=_lack((first, ours)) or _lack((old, new)))
            elif not new.mode and old.mode:
                so_far[-1] = first, new
            elif old.mode and ours.mode and (data := _carry(own, new, others, ours)) is not None:
                so_far[-1] = first, Content(ours.mode if old.mode == new.mode else new.mode, data)
            else:
                so_far.append((old, new))
    return done


def _join_adjacent(pairs: Sequence[Pair]) -> list[Pair]:
    joined = [pairs[0]]
    for old, new in pairs[1:]:
        if joined[-1][1] == old:
            joined[-1] = joined[-1][0], new
        else:
            joined.append((old, new))
    return joined


def _carry(own: list[_Hunk], new: Content, others: list[_Hunk], ours: Content) -> bytes | None:
    """Makes a step's `own` changes in `ours`, which lacks the lines of the `others`.

    Both lists of hunks start from the step's old content. None if they touch the same lines.
    """
    lines, written = _lines(ours.data), _lines(new.data)
    result: list[bytes] = []
    others, shift, used = others[::-1], 0, 0
    for start, end, new_start, new_end in own:
        while others and others[-1][1] <= start:
            _, other_end, _, our_end = others.pop()
            shift = our_end - other_end
        if others and others[-1][0] < end:
            return None
        result += lines[used : start + shift] + written[new_start:new_end]
        used = end + shift
    result += lines[used:]
    return b"".join(result) if all(line.endswith(b"\n") for line in result[:-1]) else None


def _lines(data: bytes) -> list[bytes]:
    return re.findall(rb"[^\n]*\n|[^\n]+", data)


def _hunks(body: bytes) -> list[_Hunk]:
    def lines(start: bytes, count: bytes) -> tuple[int, int]:
        first = int(start) - (count != b"0")  # an empty range names the line before it
        return first, first + int(count or 1)

    return [(*lines(a, b), *lines(c, d)) for a, b, c, d in _HUNK.findall(body)]


def _compare(pairs: Sequence[tuple[bytes, bytes]], context: int, scratch: str) -> list[bytes]:
    """The hunks of each pair. Git is used because difflib takes quadratic time."""
    bodies = [b""] * len(pairs)
    if not pairs:
        return bodies
    with tempfile.TemporaryDirectory(prefix="compare-", dir=scratch) as folder:
        for index, side in enumerate("ab"):
            os.mkdir(os.path.join(folder, side), 0o700)
            for number, pair in enumerate(pairs):
                path = os.path.join(folder, side, str(number))
                with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as stream:
                    stream.write(pair[index])
        flags = ("--no-index", "--no-renames", "--no-prefix", "--text", f"--unified={context}")
        output = b"\n" + git.run("diff", *flags, "a", "b", cwd=folder, worst=1)
    for part in output[:-1].split(b"\ndiff --git a/")[1:]:
        bodies[int(part.partition(b" ")[0])] = part[part.index(b"\n@@") + 1 :] + b"\n"
    if any(old != new and not body for (old, new), body in zip(pairs, bodies)):
        raise UserError("git failed to compare the files")  # its status does not tell
    return bodies
