"""Every socket's record in the tracker's memory, and their way to the disk."""

from __future__ import annotations

import threading

from claude_status.resume.record import Entry, Record, files
from claude_status.tracker.log import log
from claude_status.tracker.loop import Loop

WRITE_PAUSE = 1.0
Index = dict[tuple[str, str], list[tuple[Record, str]]]


class Records:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        damaged = set(files(".damaged"))
        self.by_socket = {r.socket: r for r in map(Record.load, files(".json")) if r}
        for path in set(files(".damaged")) - damaged:
            log(f"a damaged record of conversations is set aside as {path}")
        self._index: Index | None = None
        self._dirty: set[Record] = set()
        self._failed: set[Record] = set()
        self._writer: threading.Thread | None = None
        self._write_due = False

    def of(self, socket: str) -> Record:
        if socket not in self.by_socket:
            self.by_socket[socket] = Record(socket)
        return self.by_socket[socket]

    def cut_off(self) -> Index:
        """Where the entries that were cut off are, by agent and conversation."""
        if self._index is None:
            self._index = {}
            for record in self.by_socket.values():
                for key, entry in record.cut_off().items():
                    self._index.setdefault((entry.kind, entry.session_id), []).append((record, key))
        return self._index

    def put(self, record: Record, key: str, entry: Entry | None) -> None:
        before = record.entries.get(key)
        if entry == before:
            return
        if (before and before.cut_at) or (entry and entry.cut_at):
            self._index = None
        if entry:
            record.entries[key] = entry
        else:
            del record.entries[key]
        self._changed(record)

    def check(self, record: Record) -> None:
        """Set the file aside if it was damaged behind our back, and write what we know."""
        if not self._is_writing() and not record.is_intact():
            self._changed(record)

    def close(self, *, erase: bool) -> None:
        if self._writer:
            self._writer.join()
        if erase:
            self._write({record: {} for record in self.by_socket.values()})
        else:
            self._write(self._take_copies())

    def _changed(self, record: Record) -> None:
        self._dirty.add(record)
        if not self._write_due:
            self._write_due = True
            self.loop.later(0, self._start_writing)

    def _start_writing(self) -> None:
        """At once after a quiet spell, then once in WRITE_PAUSE until all is on the disk."""
        writing = self._is_writing()
        self._write_due = writing or bool(self._dirty or self._failed)
        if self._write_due:
            self.loop.later(WRITE_PAUSE, self._start_writing)
        if self._write_due and not writing:
            self._writer = threading.Thread(target=self._write, args=[self._take_copies()])
            self._writer.start()

    def _is_writing(self) -> bool:
        return self._writer is not None and self._writer.is_alive()

    def _take_copies(self) -> dict[Record, dict[str, Entry]]:
        due, self._dirty = self._dirty | self._failed, set()
        return {record: dict(record.entries) for record in due}

    def _write(self, copies: dict[Record, dict[str, Entry]]) -> None:
        failed = set()
        for record, entries in copies.items():
            try:
                record.write(entries)
            except OSError as error:
                failed.add(record)
                if record not in self._failed:
                    log(f"cannot save the record of conversations: {error}")
        self._failed = failed
