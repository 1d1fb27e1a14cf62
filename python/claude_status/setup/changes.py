"""Works out what one file should become, and writes that."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from types import ModuleType
from typing import NamedTuple, Union

from claude_status.agents import integration as kinds
from claude_status.setup import Refusal, disk, ledger, shell_plugin
from claude_status.setup.editors import json_members, own_file, text_block, toml_hooks, toml_list
from claude_status.setup.editors.jsonc import Document
from claude_status.setup.shell_plugin import Retirement
from claude_status.system import paths
from claude_status.system.locks import locked

EDITORS: dict[type, ModuleType] = {
    kinds.OwnFile: own_file,
    kinds.JsonMembers: json_members,
    kinds.TomlList: toml_list,
    kinds.TomlTables: toml_hooks,
    kinds.TextBlock: text_block,
    Retirement: shell_plugin,
}
AnyEdit = Union[kinds.Edit, Retirement]


class Change(NamedTuple):
    target: str
    path: str
    before: str | None  # None stands for no file
    after: str | None
    installs: bool
    first: bool = False  # the file holds nothing of this target's yet


def by_file(edits: Sequence[AnyEdit]) -> dict[str, list[AnyEdit]]:
    files: dict[str, list[AnyEdit]] = {}
    for edit in edits:
        files.setdefault(os.path.abspath(edit.path), []).append(edit)
    return files


def install_status(edit: AnyEdit) -> str:
    """Whether an edit is current, outdated or missing. This needs no library."""
    text = _split_bom(disk.read(edit.path) or "")[1]
    if isinstance(edit, kinds.TomlList):
        return "current" if toml_list.seems_installed(text, edit) else "missing"
    editor = EDITORS[type(edit)]
    if editor.install(text, edit) == text:
        return "current"
    return "missing" if editor.remove(text, edit, None) == text else "outdated"


def plan_install(target: str, path: str, edits: Sequence[AnyEdit]) -> Change:
    before = disk.read(path)
    bom, text = _split_bom(before or "")
    if path.endswith(".toml"):
        toml_list.parse(text)
    for edit in edits:
        text = EDITORS[type(edit)].install(text, edit)
        _validate(text, edit)
    if len(text.encode(errors="surrogateescape")) > disk.MAX_SIZE - len(disk.BOM.encode()):
        raise Refusal("would grow past 1 MiB, the most that we edit")
    record = ledger.record_of(path)
    first = not record or _stripped(before or "", edits, record.original or "") == (before or "")
    return _checked(Change(target, path, before, bom + text, installs=True, first=first))


def plan_removal(target: str, path: str, edits: Sequence[AnyEdit]) -> Change:
    record = ledger.record_of(path)
    recorded = record is not None and target in record.targets
    # A shell plugin is switched on again only if the ledger says that we switched it off.
    is_marked = "claude-status" in disk.read_or_empty(path)
    may_be_ours = is_marked and not isinstance(edits[0], Retirement)
    if not recorded and not may_be_ours:
        return Change(target, path, None, None, installs=False)
    before = after = disk.read(path)
    others = set(record.targets) - {target} if record else set()
    if record and not others and record.written == ledger.digest(before):
        after = record.original
    if after is not None and not (others and isinstance(edits[0], kinds.OwnFile)):
        found = record.found.get(target, record.original or "") if record else None
        text = _stripped(after, edits, found)
        made_by_us = isinstance(edits[0], kinds.OwnFile) or (record and record.original is None)
        after = None if made_by_us and text != after and text.strip() in ("", "{}") else text
    return _checked(Change(target, path, before, after, installs=False))


def apply(change: Change) -> str:
    """Returns the backup's path, or nothing if no backup was needed."""
    real = os.path.realpath(change.path)
    try:
        os.makedirs(paths.shared("setup"), mode=0o700, exist_ok=True)
        with locked(paths.shared("setup")):
            book, backup = ledger.load(), ""
            if change.before != change.after:
                if disk.read(change.path) != change.before:
                    raise Refusal("changed while we waited; run this again")
                backup = ledger.back_up(real, change.before) if change.before else ""
                if change.after is None:
                    os.remove(real)
                else:
                    book.folders += disk.missing_folders(real)
                    disk.write(real, change.after)
            _update_ledger(book, real, change)
            if not change.installs:
                _remove_our_folders(book, real)
            ledger.save(book)
            return backup
    except OSError as error:
        raise Refusal(f"cannot be changed ({error.strerror}: {error.filename or real})") from None


def _update_ledger(book: ledger.Ledger, real: str, change: Change) -> None:
    record = book.files.pop(real, None)
    others = [name for name in record.targets if name != change.target] if record else []
    written = ledger.digest(change.after)
    if record is None or (change.first and not others):
        record = ledger.EditedFile(change.before, written, [])
    elif change.before != change.after:
        record.written = written if record.written == ledger.digest(change.before) else ""
    if not change.installs:
        record.found.pop(change.target, None)
    elif others and change.target not in record.targets:
        record.found[change.target] = change.before or ""
    record.targets = [*others, change.target] if change.installs else others
    if record.targets:
        book.files[real] = record


def _remove_our_folders(book: ledger.Ledger, real: str) -> None:
    for folder in sorted(set(book.folders), reverse=True):
        if real.startswith(folder + os.sep):
            with suppress(OSError):  # the folder has other files by now
                os.rmdir(folder)
    book.folders = [folder for folder in set(book.folders) if os.path.isdir(folder)]


def _split_bom(text: str) -> tuple[str, str]:
    return (disk.BOM if text.startswith(disk.BOM) else ""), text.removeprefix(disk.BOM)


def _stripped(content: str, edits: Sequence[AnyEdit], original: str | None) -> str:
    bom, text = _split_bom(content)
    for edit in reversed(edits):
        text = EDITORS[type(edit)].remove(text, edit, original and _split_bom(original)[1])
    return bom + text


def _checked(change: Change) -> Change:
    if change.before != change.after:
        disk.check_writable(change.path)
    return change


def _validate(text: str, edit: AnyEdit) -> None:
    import jsonschema

    is_toml = edit.path.endswith(".toml")
    schema = getattr(edit, "schema", None)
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
