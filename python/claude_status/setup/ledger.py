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
from claude_status.system.locks import locked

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
    # By target: the variables of each profile that was set up.
    profiles: dict[str, list[dict[str, str]]] = field(default_factory=dict)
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
        profiles = {name: [*map(dict, each)] for name, each in content.get("profiles", {}).items()}
        return Ledger(files, list(content["folders"]), profiles)
    except FileNotFoundError:
        return Ledger()
    except (OSError, stored.Unreadable) as error:
        return Ledger(fault=str(error))
    except (LookupError, TypeError, ValueError, AttributeError):
        return Ledger(fault="its members are not those of a ledger")


def record_of(path: str) -> EditedFile | None:
    return load().files.get(os.path.realpath(path))


def save(ledger: Ledger) -> None:
    """An unreadable ledger stays: a later release may have put the user's original files in it."""
    if not ledger.fault:
        files = {name: asdict(record) for name, record in ledger.files.items()}
        content = {"version": FORMAT.version, "files": files, "folders": ledger.folders}
        content["profiles"] = {name: each for name, each in ledger.profiles.items() if each}
        write_private(location(), json.dumps(content), durable=True)


def note_profile(target: str, variables: dict[str, str], *, is_set_up: bool) -> None:
    """So that a later `setup` or `uninstall` finds it without those variables."""
    if (variables in load().profiles.get(target, [])) != is_set_up:
        os.makedirs(paths.shared("setup"), mode=0o700, exist_ok=True)
        with locked(paths.shared("setup")):
            ledger = load()
            others = [each for each in ledger.profiles.get(target, []) if each != variables]
            ledger.profiles[target] = [*others, variables] if is_set_up else others
            save(ledger)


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
