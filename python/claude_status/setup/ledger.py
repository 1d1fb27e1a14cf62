"""Remembers what `setup` found and made, and keeps backups. All of it is owner-only."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone

from claude_status import paths
from claude_status.files import write_private

BACKUPS_PER_FILE = 5
_VERSION = 1


@dataclass
class Record:
    original: str | None  # the text before our first edit; None if we made the file
    written: str  # a digest of what we last wrote; empty once someone else has edited it
    targets: list[str]  # those with something in the file


@dataclass
class Ledger:
    files: dict[str, Record] = field(default_factory=dict)  # by real path
    folders: list[str] = field(default_factory=list)  # those that we made


def digest(text: str | None) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()


def load() -> Ledger:
    """Without a usable ledger, our entries are still known by their look."""
    try:
        with open(paths.shared("setup", "ledger.json"), "rb") as stream:
            stored = json.load(stream)
        if stored["version"] == _VERSION:
            files = {path: Record(**record) for path, record in stored["files"].items()}
            return Ledger(files, stored["folders"])
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        pass
    return Ledger()


def save(ledger: Ledger) -> None:
    path = paths.shared("setup", "ledger.json")
    write_private(path, json.dumps({"version": _VERSION, **asdict(ledger)}), durable=True)


@contextmanager
def locked() -> Iterator[Ledger]:
    os.makedirs(paths.shared("setup"), mode=0o700, exist_ok=True)
    descriptor = os.open(paths.shared("setup"), os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield load()
    finally:
        os.close(descriptor)


def back_up(path: str, text: str) -> str:
    folder = paths.shared("setup", "backups")
    os.makedirs(folder, mode=0o700, exist_ok=True)
    prefix = f"{os.path.basename(path).lstrip('.')}.{digest(path)[:8]}."
    backup = os.path.join(folder, f"{prefix}{datetime.now(timezone.utc):%Y%m%d-%H%M%S-%f}")
    older = sorted(name for name in os.listdir(folder) if name.startswith(prefix))
    write_private(backup, text, durable=True)
    for name in older[: 1 - BACKUPS_PER_FILE]:
        with suppress(FileNotFoundError):
            os.remove(os.path.join(folder, name))
    return backup
