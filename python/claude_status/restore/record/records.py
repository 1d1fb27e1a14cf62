"""Keeps every socket's record in the tracker's memory, and writes changes in the background."""

from __future__ import annotations

import os
import threading

from claude_status.core.conversations import Entry
from claude_status.restore.record import earlier_hosts
from claude_status.restore.record.record_file import Record, files
from claude_status.system.log import log
from claude_status.system.loop import Loop

WRITE_PAUSE = 1.0
_ABSENCE = 86400.0
Index = dict[tuple[str, str], list[tuple[Record, str]]]


class Records:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        damaged = set(files(".damaged"))
        loaded = [record for record in map(Record.load, files(".json")) if record]
        self.by_socket = {r.socket: r for r in loaded if r.socket == os.path.realpath(r.socket)}
        for path in set(files(".damaged")) - damaged:
            log(f"a damaged record of conversations is set aside as {path}")
        self._index: Index | None = None
        self._dirty: set[Record] = set()
        self._failed: set[Record] = set()
        self._writer: threading.Thread | None = None
        self._write_due = False
        self._taken: set[str] = set()  # files whose entries have moved to another file
        self._leave_out_absence(loaded)
        for record in loaded:
            if self.by_socket.get(record.socket) is not record:
                self._take(record)
        self.adopt()

    def _leave_out_absence(self, loaded: list[Record]) -> None:
        """Days without a tracker do not age an entry, or a holiday would lose them all."""
        away = self.loop.time() - max((record.written_at for record in loaded), default=0.0)
        for record in loaded if away > _ABSENCE else ():
            for key, entry in record.cut_off().items():
                self.put(record, key, entry._replace(cut_at=entry.cut_at + away))

    def adopt(self, host: str = "") -> list[str]:
        """Take the records of this machine's earlier names, and those of `host`.

        Returns the other host names whose records may or may not be this machine's.
        """
        unknown = set()
        for name, record in earlier_hosts.others():
            if record.path in self._taken:
                continue
            if name == host or earlier_hosts.is_ours(record):
                self._take(record)
            elif not record.machine:
                unknown.add(name)
        return sorted(unknown)

    def _take(self, record: Record) -> None:
        self._taken.add(record.path)
        ours = self.of(record.socket)
        for key, entry in list(record.entries.items()):
            if key not in ours.entries:
                self.put(ours, key, entry._replace(cut_at=entry.cut_at or self.loop.time()))
            self.put(record, key, None)

    def of(self, socket: str) -> Record:
        socket = os.path.realpath(socket)  # on a Mac, /tmp is /private/tmp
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

    def in_panes(self) -> list[tuple[Record, str, Entry]]:
        """Each entry that has a pane, with its record and key."""
        records = self.by_socket.values()
        return [(r, key, entry) for r in records for key, entry in r.entries.items() if entry.pane]

    def trim(self, record: Record) -> None:
        for key in record.excess(self.loop.time()):
            self.put(record, key, None)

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

    def save_now(self, record: Record) -> bool:
        """Waits for the disk, and says whether the record is there."""
        self.close(erase=False)
        return record not in self._failed

    def has_failed(self) -> bool:
        return bool(self._failed)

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
        failed: set[Record] = set()
        # Entries that move must be in their new file before their old one goes.
        for record, entries in sorted(copies.items(), key=lambda item: not item[1]):
            if failed and record.path in self._taken:
                failed.add(record)
                continue
            try:
                record.write(entries)
            except OSError as error:
                failed.add(record)
                if record not in self._failed:
                    log(f"cannot save the record of conversations: {error}")
        self._failed = failed
