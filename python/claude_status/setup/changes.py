"""Works out what one file should become, and makes it so."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import NamedTuple

from claude_status.adapters.integration import Edit, JsonMembers, OwnFile, TextBlock, TomlList
from claude_status.setup import Refusal, disk, json_members, ledger, own_file, text_block, toml_list
from claude_status.setup.jsonc import Document

EDITORS: dict[type, ModuleType] = {
    OwnFile: own_file,
    JsonMembers: json_members,
    TomlList: toml_list,
    TextBlock: text_block,
}


class Change(NamedTuple):
    target: str
    path: str
    before: str | None  # None stands for no file
    after: str | None
    installs: bool
    first: bool = False  # the file holds nothing of this target's yet


def by_file(edits: Sequence[Edit]) -> dict[str, list[Edit]]:
    files: dict[str, list[Edit]] = {}
    for edit in edits:
        files.setdefault(os.path.abspath(edit.path), []).append(edit)
    return files


def standing(edit: Edit) -> str:
    """Whether an edit is current, outdated or missing. This needs no library."""
    text = _split(disk.read(edit.path) or "")[1]
    if isinstance(edit, TomlList):
        return "current" if toml_list.seems_installed(text, edit) else "missing"
    editor = EDITORS[type(edit)]
    if editor.install(text, edit) == text:
        return "current"
    return "missing" if editor.remove(text, edit, None) == text else "outdated"


def plan_install(target: str, path: str, edits: Sequence[Edit]) -> Change:
    before = disk.read(path)
    bom, text = _split(before or "")
    if path.endswith(".toml"):
        toml_list.parse(text)
    for edit in edits:
        text = EDITORS[type(edit)].install(text, edit)
        _validate(text, edit)
    if len(text.encode(errors="surrogateescape")) > disk.MAX_SIZE - len(disk.BOM.encode()):
        raise Refusal("would grow past 1 MiB, the most that we edit")
    record = ledger.load().files.get(os.path.realpath(path))
    first = not record or _stripped(before or "", edits, record.original or "") == (before or "")
    return _checked(Change(target, path, before, bom + text, installs=True, first=first))


def plan_removal(target: str, path: str, edits: Sequence[Edit]) -> Change:
    record = ledger.load().files.get(os.path.realpath(path))
    recorded = record is not None and target in record.targets
    if not recorded and "claude-status" not in disk.read_or_empty(path):
        return Change(target, path, None, None, installs=False)
    before = after = disk.read(path)
    others = set(record.targets) - {target} if record else set()
    if record and not others and record.written == ledger.digest(before):
        after = record.original
    if after is not None and not (others and isinstance(edits[0], OwnFile)):
        text = _stripped(after, edits, (record.original or "") if record else None)
        made_by_us = isinstance(edits[0], OwnFile) or (record and record.original is None)
        after = None if made_by_us and text != after and text.strip() in ("", "{}") else text
    return _checked(Change(target, path, before, after, installs=False))


def apply(change: Change) -> str:
    """Returns the backup's path, if one was needed."""
    real = os.path.realpath(change.path)
    try:
        with ledger.locked() as book:
            backup = ""
            if change.before != change.after:
                if disk.read(change.path) != change.before:
                    raise Refusal("changed while we waited; run this again")
                backup = ledger.back_up(real, change.before) if change.before else ""
                if change.after is None:
                    os.remove(real)
                else:
                    book.folders += disk.missing_folders(real)
                    disk.write(real, change.after)
            _note(book, real, change)
            if not change.installs:
                _remove_our_folders(book, real)
            ledger.save(book)
            return backup
    except OSError as error:
        raise Refusal(f"cannot be changed ({error.strerror}: {error.filename or real})") from None


def _note(book: ledger.Ledger, real: str, change: Change) -> None:
    record = book.files.pop(real, None)
    others = [name for name in record.targets if name != change.target] if record else []
    written = ledger.digest(change.after)
    if record is None or (change.first and not others):
        record = ledger.Record(change.before, written, [])
    elif change.before != change.after:
        record.written = written if record.written == ledger.digest(change.before) else ""
    record.targets = others + [change.target] * change.installs
    if record.targets:
        book.files[real] = record


def _remove_our_folders(book: ledger.Ledger, real: str) -> None:
    for folder in sorted(set(book.folders), reverse=True):
        if real.startswith(folder + os.sep):
            with suppress(OSError):  # someone has put files in it
                os.rmdir(folder)
    book.folders = [folder for folder in set(book.folders) if os.path.isdir(folder)]


def _split(text: str) -> tuple[str, str]:
    return disk.BOM * text.startswith(disk.BOM), text.removeprefix(disk.BOM)


def _stripped(content: str, edits: Sequence[Edit], original: str | None) -> str:
    bom, text = _split(content)
    for edit in reversed(edits):
        text = EDITORS[type(edit)].remove(text, edit, original and _split(original)[1])
    return bom + text


def _checked(change: Change) -> Change:
    if change.before != change.after:
        disk.check_writable(change.path)
    return change


def _validate(text: str, edit: Edit) -> None:
    import jsonschema

    is_toml = edit.path.endswith(".toml")
    schema = None if isinstance(edit, TomlList) else edit.schema
    if not is_toml and not schema:
        return
    try:
        data = toml_list.parse(text) if is_toml else Document(text).get()
    except Refusal as refusal:
        raise Refusal(f"cannot take our lines: with them it {refusal}") from None
    for error in jsonschema.Draft202012Validator(schema or {}).iter_errors(data):
        where = ".".join(map(str, error.absolute_path)) or "the top level"
        rule = f"{error.validator}: {error.validator_value}"
        raise Refusal(f"is not in the agent's format ({where} breaks the rule {rule})")
