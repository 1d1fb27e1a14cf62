"""The file that holds one tmux socket's conversations. Only the tracker writes it."""

from __future__ import annotations

import json
import os
import time
import zlib
from contextlib import suppress
from functools import cache

from claude_status.agents import specs
from claude_status.core.conversations import Entry
from claude_status.restore import modes
from claude_status.restore.record_path import record_path
from claude_status.system import paths, slow_hash, stored
from claude_status.system.files import write_private

MAX_DAYS = 14  # how long a cut-off conversation is kept
MAX_CUT_OFF = 500  # for each socket


def _from_version_1(content: stored.Json) -> stored.Json:
    """Version 1 dropped flags and wrappers without a note, and they may have fenced a bypass in."""
    for entry in content["entries"].values():
        entry["variables"] = {}  # none were recorded, so a resume compares none
        spec = specs().get(entry["kind"])
        if spec and spec.resume and modes.has_bypass(spec.resume, entry["flags"]):
            entry["missing"] = ["any limits on its bypass, which version 1.0.0 did not record"]
    return {**content, "machine": ""}


FORMAT = stored.Format((_from_version_1,))


@cache
def machine() -> str:
    """A name for this machine that outlasts its host name. Empty if the system has none."""
    for path in ("/etc/machine-id", "/var/lib/dbus/machine-id"):
        with suppress(OSError, ValueError), open(path) as stream:
            if identity := stream.read().strip():
                return digest(identity)
    return ""


def digest(text: str) -> str:
    return f"{zlib.crc32(os.fsencode(text)):08x}"


def files(ending: str, where: str = "") -> list[str]:
    where = where or paths.state("resume")
    with suppress(OSError):
        return [f"{where}/{name}" for name in os.listdir(where) if name.endswith(ending)]
    return []


class Record:
    def __init__(self, socket: str) -> None:
        self.socket, self.path = socket, record_path(socket)
        self.machine = machine()
        self.entries: dict[str, Entry] = {}  # by the key of the agent's process
        self._stamp: tuple[int, int] | None = None  # of the file as we last left it

    @classmethod
    def read(cls, path: str) -> Record:
        content = FORMAT.read(path)
        try:
            record = cls(content["socket"])
            record.machine = content["machine"]
            record.entries = {key: Entry.from_json(e) for key, e in content["entries"].items()}
        except (LookupError, TypeError, AttributeError) as error:
            raise stored.Unreadable(repr(error)) from None
        record.path, record._stamp = path, _stamp(path)
        return record

    @classmethod
    def load(cls, path: str) -> Record | None:
        """A file that cannot be read is set aside."""
        try:
            return cls.read(path)
        except FileNotFoundError:
            return None
        except (OSError, ValueError):
            os.rename(path, f"{path}.{time.time_ns()}.damaged")
            return None

    @property
    def written_at(self) -> float:
        return self._stamp[0] / 1e9 if self._stamp else 0.0

    def is_intact(self) -> bool:
        """Whether the file is as we left it. If it was damaged meanwhile, it is set aside."""
        if _stamp(self.path) == self._stamp:
            return True
        self.load(self.path)
        return False

    def write(self, entries: dict[str, Entry]) -> None:
        """Waits for the disk, so call this in a thread, with a copy of the entries."""
        self.is_intact()
        if entries:
            os.makedirs(os.path.dirname(self.path), mode=0o700, exist_ok=True)
            content = {
                "version": FORMAT.version,
                "machine": machine(),
                "socket": self.socket,
                "entries": {key: entry._asdict() for key, entry in _safe_to_store(entries).items()},
            }
            write_private(self.path, json.dumps(content), durable=True)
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


def _safe_to_store(entries: dict[str, Entry]) -> dict[str, Entry]:
    """With slow fingerprints. A failed hash matches no value, so its conversation is held."""
    quick = {key: quick_secrets(entry) for key, entry in entries.items()}
    slow = slow_hash.of(pair for secrets in quick.values() for pair in secrets.values())
    safe = {}
    for key, entry in entries.items():
        changed = {name: slow.get(pair, slow_hash.MARK) for name, pair in quick[key].items()}
        safe[key] = entry._replace(variables={**entry.variables, **changed})
    return safe


def quick_secrets(entry: Entry) -> dict[str, tuple[str, str]]:
    """The fingerprints that need a slow hash. Config folders are in the entry anyway."""
    return {
        name: (fingerprint, entry.salt)
        for name, fingerprint in entry.variables.items()
        if entry.has_credentials and not fingerprint.startswith(slow_hash.MARK)
        if name != "HOME" and name not in entry.env
    }


def _stamp(path: str) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)
        return status.st_mtime_ns, status.st_size
    return None
