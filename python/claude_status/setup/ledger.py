"""Remembers what `setup` found and made, and keeps backups. Only the user can read either."""

from __future__ import annotations

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from datetime import datetime, timezone
from pathlib import Path

from claude_status.system import paths, stored
from claude_status.system.files import write_private

BACKUPS_PER_FILE = 5
FORMAT = stored.Format()


@dataclass
class EditedFile:
    original: str | None  # the text before our first edit; None if we made the file
    written: str  # a digest of what we last wrote; empty after an edit by someone else
    targets: list[str]  # the targets that have something in the file
    found: dict[str, str] = field(default_factory=dict)  # the text that each later target met


@dataclass
class Ledger:
    files: dict[str, EditedFile] = field(default_factory=dict)  # by real path
    folders: list[str] = field(default_factory=list)  # the folders that we made
    fault: str = ""  # why the ledger cannot be read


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


def record_of(path: str) -> EditedFile | None:
    return load().files.get(os.path.realpath(path))


def save(ledger: Ledger) -> None:
    """An unreadable ledger stays: a later release may have put the user's original files in it."""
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
        Path(folder, name).unlink(missing_ok=True)
    return backup
