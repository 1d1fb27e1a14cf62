"""Remembers what `setup` found and made, and keeps backups. All of it is owner-only."""

from __future__ import annotations

import hashlib
import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone

from claude_status.system import paths, stored
from claude_status.system.files import write_private

BACKUPS_PER_FILE = 5
FORMAT = stored.Format()


@dataclass
class EditedFile:
    original: str | None  # the text before our first edit; None if we made the file
    written: str  # a digest of what we last wrote; empty once someone else has edited it
    targets: list[str]  # those with something in the file
    found: dict[str, str] = field(default_factory=dict)  # by target: the text that it was added to


@dataclass
class Ledger:
    files: dict[str, EditedFile] = field(default_factory=dict)  # by real path
    folders: list[str] = field(default_factory=list)  # those that we made
    fault: str = ""  # why the file cannot be read, in which case it is never written


def digest(text: str | None) -> str:
    return hashlib.sha256(ascii(text).encode()).hexdigest()


def location() -> str:
    return paths.shared("setup", "ledger.json")


def load() -> Ledger:
    """Without a usable ledger, our entries are still known by their text."""
    try:
        content = FORMAT.read(location())
        files = {
            name: EditedFile(**stored.known_members(EditedFile, record))
            for name, record in content["files"].items()
        }
        return Ledger(files, list(content["folders"]))
    except FileNotFoundError:
        return Ledger()
    except (OSError, stored.Unreadable) as error:
        return Ledger(fault=str(error))
    except (LookupError, TypeError, AttributeError):
        return Ledger(fault="its members are not those of a ledger")


def save(ledger: Ledger) -> None:
    """One that we cannot read may be a later release's, and holds the user's original files."""
    if not ledger.fault:
        files = {name: asdict(record) for name, record in ledger.files.items()}
        content = {"version": FORMAT.version, "files": files, "folders": ledger.folders}
        write_private(location(), json.dumps(content), durable=True)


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
