"""A conversation's log that is a folder of files which name each other."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing
from itertools import dropwhile

from claude_status.agents.log_format import Folder
from claude_status.agents.payloads import text
from claude_status.core.errors import UserError
from claude_status.core.work import Edit
from claude_status.work.logs.backwards import File, decode
from claude_status.work.logs.pages import GONE, NO_LOG, Placed


class FolderLog:
    def __init__(self, form: Folder, session_id: str, config_folder: str) -> None:
        self._form = form
        self._path = os.path.join(config_folder, form.path.format(id=session_id))
        if not session_id or not os.path.isdir(self._path):
            raise UserError(NO_LOG)

    def said(self, before: str) -> Iterator[Placed]:
        """A place is an entry's id."""
        is_found = not before
        entries = self._form.entries(self._read)
        for entry in dropwhile(lambda entry: before not in ("", entry.get("id")), entries):
            is_found = True
            yield from ((piece, text(entry, "id")) for piece in self._form.said(entry))
        if not is_found:
            raise UserError(GONE)

    def edits(self, since: float) -> Iterator[Edit]:
        for entry in self._form.entries(self._read):
            yield from reversed(list(self._form.edited(entry)))
            if any(0 < getattr(piece, "at", 0) < since for piece in self._form.said(entry)):
                return

    def _read(self, name: str, marker: bytes) -> Iterator[object]:
        if not name or ".." in name or "\0" in name:
            return
        with closing(File(f"{self._path}/{name}")) as file:
            for block in file.blocks(file.size):
                lines = block.lines() if block.is_whole else [file.whole(block)]
                yield from (decode(line) for line in reversed(lines) if marker in line)
