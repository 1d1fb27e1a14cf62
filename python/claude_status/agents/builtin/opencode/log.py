"""What was said and edited, from the database of OpenCode or Kilo. See agents/log_format.py.

Version 1 keeps a message's parts in a table. Version 2 keeps them in the message, once it is whole.
`/undo` only marks the session, until the next prompt deletes what was undone.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import partial

from claude_status.agents.log_format import (
    Database,
    Prompt,
    Said,
    Tables,
    Words,
    hunks,
    line_of,
    moved,
    number,
    optional_text,
)
from claude_status.agents.payloads import Environment, Json, dig, first_text, objects, text
from claude_status.core.work import Edit, Replacement

_FAMILY = """
WITH RECURSIVE family(id, directory) AS (
    SELECT id, directory FROM {0} WHERE id = :id
    UNION SELECT child.id, child.directory FROM {0} child JOIN family ON child.parent_id = family.id
)"""
_UNDONE_FROM = "(SELECT json_extract(revert, '$.messageID') FROM {} WHERE id = :id)"

_SAID_1 = f"""
SELECT id AS position, time_created, data, (
    SELECT '{{"content":[' || group_concat(data) || ']}}' FROM (
        SELECT data FROM part
        WHERE message_id = message.id AND substr(data, 1, 14) != '{{"type":"tool"' ORDER BY id
    )
) AS parts_data
FROM message
WHERE session_id = :id
AND (:before IS NULL OR (time_created, id) <= (
    SELECT time_created, id FROM message WHERE id = :before
))
AND ifnull((time_created, id) < (
    SELECT time_created, id FROM message WHERE id = {_UNDONE_FROM.format("session")}
), 1)
ORDER BY time_created DESC, id DESC"""
_EDITS_1 = f"""{_FAMILY.format("session")}
SELECT directory, data AS part_data FROM family JOIN part ON session_id = family.id
WHERE time_updated >= :since AND (
    instr(substr(data, 1, 200), '"edit"') OR instr(substr(data, 1, 200), '"write"')
    OR instr(substr(data, 1, 200), '"apply_patch"')
)
ORDER BY part.id DESC"""

_SAID_2 = f"""
SELECT seq AS position, time_created, type, data, (
    SELECT '{{"content":[' || group_concat(data) || ']}}' FROM (
        SELECT data FROM session_part
        WHERE message_id = session_message.id AND type = 'text' ORDER BY ordinal
    )
) AS parts_data
FROM session_message
WHERE session_id = :id AND +type IN ('user', 'assistant')
AND seq <= ifnull(CAST(:before AS INTEGER), 1 << 62)
AND seq < ifnull((
    SELECT seq FROM session_message WHERE id = {_UNDONE_FROM.format("session_v2")}
), 1 << 62)
ORDER BY seq DESC"""
_EDITS_2 = f"""{_FAMILY.format("session_v2")}
SELECT directory, NULL AS data, data AS part_data
FROM family JOIN session_part ON session_id = family.id WHERE type = 'tool'
UNION ALL
SELECT directory, data, NULL FROM family JOIN session_message ON session_id = family.id
WHERE time_updated >= :since AND type = 'assistant'
AND (instr(data, '"patch"') OR instr(data, '"write"'))"""


def _said(row: Json) -> Iterator[Said]:
    message = row.get("data")
    parts = objects(row, "parts_data", "content") or objects(message, "content")
    spoken = [
        p for p in parts if p.get("type") == "text" and not (p.get("synthetic") or p.get("ignored"))
    ]
    said = text(message, "text") or "\n\n".join(text(part, "text").strip("\n") for part in spoken)
    role = text(row, "type") or text(message, "role")
    if role == "assistant" and dig(message, "summary") is not True:  # which marks a compaction
        yield Words(said)
    elif role == "user" and said:
        yield Prompt(number(row, "time_created") / 1000, said)


def _edited(row: Json) -> Iterator[Edit]:
    folder = text(row, "directory")
    for part in objects(row, "data", "content") or [row.get("part_data", {})]:
        state, tool = dig(part, "state"), first_text(part, "tool", "name")
        if text(state, "status") != "completed":
            continue
        at = (number(state, "time", "end") or number(part, "time", "completed")) / 1000
        path = first_text(dig(state, "input"), "filePath", "path")
        path = path if path[:2] in ("", "~/") else posixpath.join(folder, path)
        if tool == "write":
            edits = [_written(Edit(at, path), state)]
        elif tool == "edit":
            edits = [_replaced(Edit(at, path), state)]
        else:
            files = objects(state, "metadata", "files") if tool in ("patch", "apply_patch") else []
            edits = [edit for file in files for edit in _patched(at, file, state, folder)]
        yield from edits


def _written(edit: Edit, state: object) -> Edit:
    said = "".join(text(block, "text") for block in objects(state, "content"))
    is_new = dig(state, "metadata", "exists") is False or said.startswith("Created file")
    return edit._replace(after=optional_text(state, "input", "content"), creates=is_new)


def _replaced(edit: Edit, state: object) -> Edit:
    """The diff has lost the indentation that its lines share, so it only places the strings."""
    old, new = text(state, "input", "oldString"), text(state, "input", "newString")
    if not old:
        return edit._replace(after=new)
    files = objects(state, "metadata", "files")
    found = hunks(text(files[0], "patch") if files else text(state, "metadata", "diff"))
    line = line_of(old, found[0]) if found else 0
    everywhere = dig(state, "input", "replaceAll") is True
    return edit._replace(replacements=(Replacement(old, new, line, everywhere),))


def _patched(at: float, file: Json, state: object, folder: str) -> list[Edit]:
    diff, kind = first_text(file, "patch", "diff"), first_text(file, "type", "status")
    path = text(file, "filePath") or diff.partition("\n")[0].removeprefix("Index: ")
    path = path and posixpath.join(folder, path)
    if kind.startswith("delete"):  # its diff may have lost indentation, and nothing tells
        return [Edit(at, path, deletes=True)]
    found = _indented_again(diff, text(state, "input", "patchText"))
    if kind.startswith("add"):
        return [Edit(at, path, after=found[0].new if found else None, creates=True)]
    to = text(file, "movePath") or posixpath.join(folder, text(file, "file") or path)
    edit = Edit(at, path, replacements=found)
    return [edit] if posixpath.normpath(to) == posixpath.normpath(path) else moved(edit, to)


def _indented_again(diff: str, asked: str) -> tuple[Replacement, ...]:
    """The model's own patch shows which indentation the diff has lost. Empty if it does not."""
    head, mark, body = diff.partition("\n@@")
    changed = re.findall(r"(?m)^([-+])(.*\S)", body)
    if not changed:
        return hunks(diff)
    given = set(re.findall(r"(?m)^([-+])(.*\S)", asked))
    first = changed[0][1]
    lost = {line.removesuffix(first) for _, line in given if line.lstrip() == first.lstrip()}
    for indent in sorted((each for each in lost if not each.strip()), key=len):
        if all((sign, indent + line) in given for sign, line in changed):
            body = re.sub(r"(?m)(?<=\n[-+ ])(?=.*\S)", indent, body)
            return hunks(head + mark + body)
    return ()


def _folder(name: str, env: Environment) -> str:
    return posixpath.join(env.get("XDG_DATA_HOME") or f"{env['HOME']}/.local/share", name)


def _layout(table: str, said_query: str, edits_query: str) -> Tables:
    sessions = f"SELECT id, directory, title FROM {table} WHERE parent_id IS NULL"
    has_session = f"SELECT 1 FROM {table} WHERE id = :id"
    return Tables(sessions, has_session, said_query, _said, edits_query, _edited)


_LAYOUTS = (_layout("session_v2", _SAID_2, _EDITS_2), _layout("session", _SAID_1, _EDITS_1))
FORMAT = Database(partial(_folder, "opencode"), _LAYOUTS)
KILO = Database(partial(_folder, "kilo"), _LAYOUTS)
