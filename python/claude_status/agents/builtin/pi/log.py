"""What was said and edited, from a session of Pi or Oh My Pi. See agents/log_format.py.

The file holds a tree, and its last entry is the leaf of the branch in use.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from claude_status.agents.log_format import (
    BackTo,
    CallBegan,
    CallSucceeded,
    Edited,
    Lines,
    Prompt,
    Said,
    Words,
    from_arguments,
    hunks,
    moved,
    optional_text,
    words_of,
)
from claude_status.agents.payloads import Json, dig, logged_at, objects, text
from claude_status.core.work import Edit, Replacement

_EDIT_TOOLS = ("edit", "write", "apply_patch")


def _said(entry: Json) -> Iterator[Said]:
    message = entry.get("message")
    role, said = text(message, "role"), words_of(message, "content")
    if role == "assistant":
        yield Words(said)
        return
    is_users = text(message, "attribution") in ("", "user") and not dig(message, "synthetic")
    if role == "user" and is_users:
        yield Prompt(logged_at(entry), said or "[image]")
    if "parentId" in entry:
        yield BackTo.id("id", text(entry, "parentId"))


def _edited(entry: Json) -> Iterator[Edited]:
    message, at = entry.get("message"), logged_at(entry)
    for call in objects(message, "content"):
        if call.get("type") == "toolCall" and call.get("name") in _EDIT_TOOLS:
            yield CallBegan(text(call, "id"), _asked_for(call.get("arguments")))
    if text(message, "toolName") not in _EDIT_TOOLS or dig(message, "isError"):
        return
    details = dig(message, "details")
    if files := objects(details, "perFileResults") or [details] * bool(text(details, "path")):
        for file in files:
            yield from () if dig(file, "isError") else _from_versions(at, file)
    elif found := hunks(text(details, "patch")):
        path = text(details, "patch").partition("\n")[0].removeprefix("--- ")
        yield Edit(at, path.removeprefix("@"), replacements=found)
    else:
        yield CallSucceeded(text(message, "toolCallId"), at)


def _asked_for(arguments: object) -> list[Edit]:
    path = text(arguments, "path").removeprefix("@")
    if "://" in path:  # Oh My Pi also writes to places that are no files
        return []
    asked = [arguments, *objects(arguments, "edits")]
    pairs = [(text(each, "oldText"), text(each, "newText")) for each in asked]
    found = tuple(Replacement(old, new) for old, new in pairs if old)
    return [Edit(0.0, path, replacements=found) if found else from_arguments(path, arguments)]


def _from_versions(at: float, file: object) -> list[Edit]:
    """Oh My Pi logs a file's two versions, unless they are long."""
    path, kind = text(file, "path"), text(file, "op")
    before, after = optional_text(file, "oldText"), optional_text(file, "newText")
    edit = Edit(at, path, before, after, creates=kind == "create", deletes=kind == "delete")
    if after is None and kind == "update":
        edit = edit._replace(replacements=_numbered_hunks(text(file, "diff")))
    source = text(file, "sourcePath")
    return moved(edit._replace(path=source), path) if source not in ("", path) else [edit]


def _numbered_hunks(diff: str) -> tuple[Replacement, ...]:
    """An added line has its new number, and any other its old one. A gap begins a hunk."""
    runs: list[tuple[int, list[str], list[str]]] = []  # the first line, and the two sides
    for sign, number, line in re.findall(r"(?m)^([-+ ])(\d{1,9})\|(.*)", diff):
        if not runs or (sign != "+" and int(number) != runs[-1][0] + len(runs[-1][1])):
            runs.append((int(number), [], []))
        for side, other in zip(runs[-1][1:], "+-"):
            side += [f"{line}\n"] * (sign != other)
    return tuple(Replacement("".join(old), "".join(new), at) for at, old, new in runs if old != new)


FORMAT = Lines(
    logs="sessions/*/*_{id}.jsonl",
    said=_said,
    wordless=rb'"role": ?"toolResult"|"customType": ?"tool_',
    edited=_edited,
    edit_markers=tuple(f'ame":"{tool}"'.encode() for tool in _EDIT_TOOLS),  # name, or toolName
    relatives=("{stem}/**/*.jsonl",),
)
