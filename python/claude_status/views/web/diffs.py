"""Cuts an agent's changes into pieces for the page.

The board shares the page's one socket, so on a phone's line a whole diff would hold it up. The
first answer lists every file, with enough lines for a few screens. The page asks for the rest
as it comes into view.
"""

from __future__ import annotations

import re

from claude_status.core.board import count_words
from claude_status.core.digests import one_way
from claude_status.core.errors import UserError
from claude_status.core.text import visible
from claude_status.core.work import Changes, FileDiff, count_of
from claude_status.protocol import Json

PIECE_LINES, PIECE_SIZE = 300, 32_000  # the size is in characters
MAX_LINE = 2000  # characters
_FACTS = {  # by the start of a line in git's header
    "new file mode": "new",
    "deleted file mode": "deleted",
    "rename from": "renamed from {}",
    "new mode": "mode {}",
}


def outline(changes: Changes) -> Json:
    """Files that have a patch, and apart from them those that can only be named."""
    files, named, room, size = [], [], PIECE_LINES, PIECE_SIZE
    for index, file in enumerate(changes.files):
        facts, lines = _split(file)
        listed = {"path": visible(file.path), "note": visible(", ".join(facts))}
        if not lines:
            named.append(listed)
            continue
        first = _piece(lines[:room], size)
        room, size = room - len(first), size - sum(map(len, first))
        counts = {"added": file.added, "removed": file.removed, "length": len(lines)}
        files.append({**listed, **counts, "index": index, "digest": _digest(file), "lines": first})
    total = count_words(count_of(changes))
    return {
        "total": total if changes.files else "",
        "files": files,
        "named": named,
        "unattributed": [visible(path) for path in changes.unattributed],
        "notes": [visible(note) for note in changes.notes],
    }


def piece(changes: Changes, index: int, digest: str, start: int) -> list[str]:
    """More lines of a file, if its patch is still the one that the page has begun to show."""
    file = changes.files[index] if 0 <= index < len(changes.files) else None
    if file is None or _digest(file) != digest:
        raise UserError("the diff has changed since; refresh it")
    return _piece(_split(file)[1][start : start + PIECE_LINES], PIECE_SIZE)


def _digest(file: FileDiff) -> str:
    return one_way(file.path + file.patch)[:12]


def _split(file: FileDiff) -> tuple[list[str], list[str]]:
    """What the header tells, and the lines of the hunks."""
    facts, lines = [file.note] if file.note else [], []
    # A file has several patches if someone else changed it between the agent's edits.
    for patch in file.patch.removesuffix("\n").split("\ndiff --git "):
        header, mark, hunks = f"\n{patch}".partition("\n@@")
        for start, words in _FACTS.items():
            if found := re.search(f"\n{start} (.*)", header):
                facts.append(words.format(found[1]))
        lines += f"@@{hunks}".split("\n") if mark else []
    if all(line.endswith("\r") for line in lines if line.startswith((" ", "+", "-"))):
        lines = [line.removesuffix("\r") for line in lines]  # CRLF throughout is not a change
    return facts, lines


def _piece(lines: list[str], size: int) -> list[str]:
    taken = []
    for line in lines:
        if size <= 0:
            break
        rest = f" … and {len(line) - MAX_LINE:,} more characters" if len(line) > MAX_LINE else ""
        taken.append(visible(line[:MAX_LINE]) + rest)
        size -= len(taken[-1])
    return taken
