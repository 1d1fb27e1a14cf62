"""A conversation's log that is lines of JSON, in one file or in several."""

from __future__ import annotations

import glob
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from itertools import accumulate

from claude_status.agents.log_format import (
    HEAD,
    BackTo,
    CallBegan,
    CallSucceeded,
    Failed,
    Lines,
    Prompt,
    Undone,
    Words,
)
from claude_status.agents.payloads import Json, logged_at
from claude_status.core.errors import UserError
from claude_status.core.work import Conversation, Edit
from claude_status.work.logs.backwards import MAX_LINE, Block, File, parse
from claude_status.work.logs.pages import GONE, NO_LOG, Placed

TOO_LONG = f"[An entry of more than {MAX_LINE >> 20} MiB is left out.]"
_MAX_FILES = 200  # of one conversation's turns
_COARSE_CLOCK = 2.0  # seconds by which a file's time may be behind its last line's
_STAMP = re.compile(rb'"time(?:stamp)?": ?(?:"([\dTZ:.+-]{19,35})"|(\d{10,13})\b)')
_ENOUGH_STAMPS = 8


class LineLog:
    def __init__(self, form: Lines, conversation: Conversation, folder: str) -> None:
        self._form, self._folder, self._id = form, folder, conversation.session_id
        self._path = conversation.log_path
        found = [self._path] if _written_at(self._path) else []
        if self._id and (form.moves or not found):
            found += self._matches(form.logs)
        if not found:
            raise UserError(NO_LOG)
        self._path = max(found, key=lambda path: (_written_at(path), path))

    def _matches(self, pattern: str, id: str = "") -> list[str]:
        stem, folder = os.path.splitext(self._path)[0], os.path.dirname(self._path)
        places = {"stem": glob.escape(stem), "beside": glob.escape(folder)}
        pattern = pattern.format(id=id or self._id, short_id=self._id[:8], **places)
        return glob.glob(os.path.join(glob.escape(self._folder), pattern), recursive=True)

    # What was said

    def said(self, before: str) -> Iterator[Placed]:
        """The latest first. A place is a checksum of a file's path, and an offset in that file."""
        wanted, _, offset = before.partition(":")
        if before and not re.fullmatch(r"[0-9]{1,18}", offset):
            raise UserError(GONE)
        path, limit = self._path, None
        for _ in range(_MAX_FILES):
            name = f"{zlib.crc32(os.fsencode(os.path.realpath(path))):x}"
            with closing(File(path)) as file:
                if wanted == name:
                    wanted, limit = "", int(offset)
                if not wanted:
                    end = file.size if limit is None else min(limit, file.size)
                    yield from self._said_in(file, name, end)
                base = self._form.base and self._form.base(file.first_entry())
            earlier = set(self._matches(base[0])) - {path} if base else ()
            if not base or not earlier:
                break
            path, limit = min(earlier), base[1]
        if wanted:
            raise UserError(GONE)

    def _said_in(self, file: File, name: str, end: int) -> Iterator[Placed]:
        goes_back = True  # until a marker is missing, since each miss costs a search of the file
        has_failed = False
        for start, stop, line in self._spoken_lines(file, end):
            if stop > end:  # a rewind has taken it back
                continue
            for piece in self._form.said(parse(line)) if line else [Words(TOO_LONG)]:
                if isinstance(piece, (Prompt, Words, Undone)):
                    yield piece, f"{name}:{stop}"
                elif isinstance(piece, BackTo) and not piece.marker:
                    return
                elif isinstance(piece, BackTo) and goes_back:
                    if has_failed and not piece.is_kept:
                        continue
                    marker = piece.marker.encode(errors="replace")[:200]
                    if span := file.line_with(piece.prefix, marker, start):
                        end = span[1] if piece.is_kept else span[0]
                    goes_back = span is not None
                has_failed = isinstance(piece, Failed)

    def _spoken_lines(self, file: File, end: int) -> Iterator[tuple[int, int, bytes]]:
        """Each has its start and its end. One that is too long is empty."""
        is_wordless = re.compile(self._form.wordless).search
        for block in file.blocks(end):
            if block.is_whole:
                lines = block.lines()
                ends = accumulate(map(len, lines))
                spoken = [pair for pair in zip(lines, ends) if not is_wordless(pair[0], 0, HEAD)]
                for line, stop in reversed(spoken):
                    yield block.start + stop - len(line), block.start + stop, line
            elif not is_wordless(block.data, 0, HEAD):
                yield block.start, block.end, file.whole(block)

    # What was edited

    def edits(self, since: float) -> Iterator[Edit]:
        """Each file's latest first. Some may be from before `since`."""
        with closing(File(self._path)) as file:
            if _written_at(self._path) >= since - _COARSE_CLOCK:
                yield from self._edits_in(file, since)
        others = {path for pattern in self._form.relatives for path in self._matches(pattern)}
        for path in self._matches(self._form.subsessions) if self._form.subsessions else ():
            others.update(self._matches(self._form.logs, glob.escape(os.path.basename(path))))
        for path in sorted(others - {self._path}):
            if _written_at(path) >= since - _COARSE_CLOCK:
                with suppress(OSError, UserError), closing(File(path)) as file:
                    if self._is_relative(file):
                        yield from self._edits_in(file, since)

    def _is_relative(self, file: File) -> bool:
        if not self._form.is_relative:
            return True
        names_us = bool(self._id) and self._id.encode() in file.read(0, 4 * HEAD)
        return names_us and self._form.is_relative(file.first_entry(), self._id)

    def _edits_in(self, file: File, since: float) -> Iterator[Edit]:
        ended: dict[str, float] = {}  # calls whose arguments are further back
        old_stamps = 0
        for block in file.blocks(file.size):
            for entry in self._marked_entries(file, block):
                for piece in reversed(list(self._form.edited(entry))):
                    if isinstance(piece, CallSucceeded):
                        if piece.at >= since:
                            ended[piece.id] = piece.at
                    elif not isinstance(piece, CallBegan):
                        yield piece
                    elif (at := ended.pop(piece.id, None)) is not None:
                        yield from (edit._replace(at=at) for edit in reversed(piece.edits))
            # One old time proves nothing: a queued prompt is logged with the time it was typed.
            if since > 0:
                count = _count_if_all_before(block.data, since)
                old_stamps = 0 if count is None else old_stamps + count
                if old_stamps >= _ENOUGH_STAMPS and not ended:
                    return

    def _marked_entries(self, file: File, block: Block) -> Iterator[Json]:
        """The latest first."""
        data = file.whole(block)
        spans = set()
        for marker in self._form.edit_markers:
            end = 0
            while (index := data.find(marker, end)) >= 0:
                end = data.find(b"\n", index) + 1 or len(data)
                spans.add((data.rfind(b"\n", 0, index) + 1, end))
        return (parse(data[start:end]) for start, end in sorted(spans, reverse=True))


def _count_if_all_before(data: bytes, moment: float) -> int | None:
    """How many times the data holds. None if one of them is not before the moment."""
    count = 0
    for count, found in enumerate(_STAMP.finditer(data), 1):  # noqa: B007
        written, counted = found.groups(b"")
        at = float(counted[:10] or logged_at({"timestamp": written.decode()}))
        if at >= moment - 1:  # a number has lost its milliseconds
            return None
    return count


def _written_at(path: str) -> float:
    """0 if there is no such file."""
    try:
        return os.stat(path).st_mtime or 1.0
    except (OSError, ValueError):
        return 0.0
