"""What was said and edited, from Copilot's events. See agents/log_format.py.

Subagents write to the same file, and a rewind cuts it short.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from claude_status.agents.log_format import (
    CallBegan,
    CallSucceeded,
    Edited,
    Lines,
    Prompt,
    Said,
    Session,
    Words,
    hunks,
    moved,
    optional_text,
)
from claude_status.agents.payloads import Json, dig, logged_at, objects, text
from claude_status.core.work import Edit


def _said(entry: Json) -> Iterator[Said]:
    kind, data = text(entry, "type"), entry.get("data")
    if entry.get("agentId") or dig(data, "parentToolCallId"):
        return
    is_users = text(data, "source") in ("", "user") and not dig(data, "isAutopilotContinuation")
    if kind == "assistant.message":
        yield Words(text(data, "content"))
    elif kind == "user.message" and is_users and text(data, "content"):
        yield Prompt(logged_at(entry), text(data, "content"))


def _edited(entry: Json) -> Iterator[Edited]:
    data, at = entry.get("data"), logged_at(entry)
    id, files = text(data, "toolCallId"), objects(data, "fileEdits")
    content = optional_text(data, "arguments", "file_text")
    if entry.get("type") == "tool.execution_start" and content is not None:
        yield CallBegan(
            id, [Edit(at, text(data, "arguments", "path"), after=content, creates=True)]
        )
    elif files and text(data, "result", "content").startswith("Created file "):
        yield CallSucceeded(id, at)  # this tool's diff does not tell how the file ends
    elif files:  # a patch that failed halfway names what it did change, with no diff
        kinds = {text(file, "path"): text(file, "kind") for file in files}
        for diff in text(data, "result", "detailedContent").split("\ndiff --git ")[1:]:
            yield from _from_diff(at, diff, kinds)
        for path, kind in kinds.items():
            yield Edit(at, path, creates=kind == "create", deletes=kind == "delete")


def _from_diff(at: float, diff: str, kinds: dict[str, str]) -> Iterator[Edit]:
    """Takes its files out of `kinds`. Its lines are what lies between line feeds, without CR."""
    old, new = (diff.partition(f"\n{sign}")[2].partition("\n")[0] for sign in ("--- a", "+++ b"))
    found = tuple(
        hunk._replace(old=hunk.old.removesuffix("\n"), new=hunk.new.removesuffix("\n"))
        for hunk in hunks(diff)
    )
    whole = found[0] if len(found) == 1 else None
    if old in kinds and new in kinds:
        edit = Edit(at, old, replacements=found)
        yield from [edit] if old == new else moved(edit, new)
    elif new in kinds:
        yield Edit(at, new, after=whole.new if whole else None, creates=True)
    elif old in kinds:
        yield Edit(at, old, before=whole.old if whole else None, deletes=True)
    kinds.pop(old, None)
    kinds.pop(new, None)


def _described(yaml: str) -> Session:
    members = dict(re.findall(r"""(?m)^(\w+): ["']?(.*?)["']?$""", yaml))
    return Session(*(members.get(name, "").replace("''", "'") for name in ("id", "cwd", "name")))


FORMAT = Lines(
    logs="session-state/{id}/events.jsonl",
    said=_said,
    wordless=rb'\A\{"type": ?"(?!user\.message"|assistant\.message")',
    edited=_edited,
    edit_markers=(b'"fileEdits"', b'"file_text"'),
    descriptions="session-state/*/workspace.yaml",
    described=_described,
)
