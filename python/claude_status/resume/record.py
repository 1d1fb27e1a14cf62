"""The file that holds one tmux socket's conversations. Only the tracker writes it."""

from __future__ import annotations

import json
import os
import re
import time
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from claude_status import paths
from claude_status.files import write_private

FORMAT = 1
MAX_DAYS = 14  # for which a conversation that was cut off is kept
MAX_CUT_OFF = 500  # for each socket


class Entry(NamedTuple):
    """A conversation. Nothing that was said in it is here."""

    kind: str
    session_id: str
    cwd: str
    flags: list[str]
    env: dict[str, str]  # the agent's config variables
    transcript: str
    pid: int
    started: str
    server: str  # with `pane`, its place while that server lives
    pane: str
    session: str  # with the next three, its place in a later server
    window_index: int
    window_name: str  # empty if tmux chose it
    position: int  # among its window's panes, without sidebars
    todo: str = ""  # a key of endings.TODOS
    cut_at: float = 0.0  # 0 while it runs
    typed: bool = False  # `restore` has typed its command into `pane`

    @property
    def place(self) -> str:
        return f"{self.session}:{self.window_index}"

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Entry:
        entry = cls(**stored)
        for name, value, example in zip(cls._fields, entry, _EXAMPLE):
            if not isinstance(value, type(example)):
                raise TypeError(f"bad {name}")
        if not all(isinstance(word, str) for word in (*entry.flags, *entry.env.values())):
            raise TypeError("bad flags or env")
        return entry


_EXAMPLE = Entry("", "", "", [], {}, "", 0, "", "", "", "", 0, "", 0)


def digest(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"


def folder() -> str:
    return paths.state("resume")


def files(ending: str) -> list[str]:
    with suppress(FileNotFoundError):
        return [f"{folder()}/{name}" for name in os.listdir(folder()) if name.endswith(ending)]
    return []


class Record:
    def __init__(self, socket: str) -> None:
        self.socket = socket
        label = re.sub(r"[^\w-]", "_", os.path.basename(socket), flags=re.ASCII)[:40]
        self.path = f"{folder()}/{label}-{digest(socket)}.json"
        self.entries: dict[str, Entry] = {}  # by the process that held each
        self._stamp: tuple[int, int] | None = None  # of the file as we last left it

    @classmethod
    def load(cls, path: str) -> Record | None:
        """A file that cannot be read is set aside."""
        try:
            with open(path, "rb") as stream:
                stored = json.load(stream)
            if stored["version"] != FORMAT:
                raise ValueError("another format")
            record = cls(stored["socket"])
            record.entries = {key: Entry.from_json(e) for key, e in stored["entries"].items()}
        except FileNotFoundError:
            return None
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
            os.rename(path, f"{path}.{time.time_ns()}.damaged")
            return None
        record._stamp = _stamp(record.path)
        return record

    def is_intact(self) -> bool:
        """Whether the file is as we left it. If it was damaged meanwhile, it is set aside."""
        if _stamp(self.path) == self._stamp:
            return True
        self.load(self.path)
        return False

    def write(self, entries: dict[str, Entry]) -> None:
        """Waits for the disk, so it gets a copy of the entries and a thread of its own."""
        self.is_intact()
        if entries:
            os.makedirs(folder(), mode=0o700, exist_ok=True)
            stored = {key: entry._asdict() for key, entry in entries.items()}
            text = json.dumps({"version": FORMAT, "socket": self.socket, "entries": stored})
            write_private(self.path, text, durable=True)
        else:
            with suppress(FileNotFoundError):
                os.unlink(self.path)
        self._stamp = _stamp(self.path)

    def cut_off(self) -> dict[str, Entry]:
        """Newest first."""
        found = [(key, entry) for key, entry in self.entries.items() if entry.cut_at]
        return dict(sorted(found, key=lambda item: -item[1].cut_at))

    def excess(self, now: float) -> list[str]:
        return [
            key
            for count, (key, entry) in enumerate(self.cut_off().items())
            if count >= MAX_CUT_OFF or now - entry.cut_at > MAX_DAYS * 86400
        ]


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_size
    return None
