"""What was said and edited, from Gemini's chat file. See agents/log_format.py.

A message is written again at each change. What Gemini drops from the model's history, as in a
compaction, stays in the file, and we show it.
"""

from __future__ import annotations

from collections.abc import Iterator

from claude_status.agents.log_format import (
    BackTo,
    Failed,
    Lines,
    Prompt,
    Said,
    Words,
    optional_text,
)
from claude_status.agents.payloads import Json, dig, logged_at, objects, text
from claude_status.core.work import Edit

_INJECTED = (
    "<session_context>",
    "<hook_context>",
    "<state_snapshot>",
    "I ran the following shell command:\n",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "System: ",
)
_NUDGE = "Please continue."  # a user's prompt may begin with the same words


def _said(entry: Json) -> Iterator[Said]:
    kind = text(entry, "type")
    if kind == "gemini":
        yield Words(text(entry, "content"), key=text(entry, "id"))
    elif kind == "user":
        said = typed_text(entry, "displayContent") or typed_text(entry, "content")
        if said not in ("", _NUDGE) and not said.startswith(_INJECTED):
            yield Prompt(logged_at(entry), said)
    elif kind == "error":
        yield Failed()
    elif text(entry, "$rewindTo"):
        yield BackTo(rb'(?m:^)\{"id": ?"', entry["$rewindTo"] + '"', is_kept=False)
    elif dig(entry, "$patch", "removeIds"):
        # Copies of the messages that a compaction keeps come just before this. A message that is
        # new is followed by `$set`.
        yield BackTo(rb'(?m:^)\{"', "$")


def typed_text(value: object, *keys: str) -> str:
    """The first part of a user's message. The others are files and context."""
    parts = objects(value, *keys)
    if any("functionResponse" in part for part in parts):
        return ""
    return text(value, *keys) or next(filter(None, (text(part, "text") for part in parts)), "")


def _edited(entry: Json) -> Iterator[Edit]:
    for call in objects(entry, "toolCalls"):
        shown = call.get("resultDisplay")
        if call.get("status") == "success" and dig(shown, "fileDiff") is not None:
            path = text(shown, "filePath") or text(call, "args", "file_path")
            is_new = dig(shown, "isNewFile") is True
            before = None if is_new else optional_text(shown, "originalContent")
            yield Edit(
                logged_at(call), path, before, optional_text(shown, "newContent"), (), is_new
            )


FORMAT = Lines(
    logs="tmp/*/chats/session-*-{short_id}.jsonl",
    said=_said,
    wordless=rb'\A\{"\$set"|"content": ?(?:"",|\[\{"functionResponse")',
    edited=_edited,
    edit_markers=(b'"fileDiff"',),
    relatives=("{beside}/{id}/*.jsonl",),
    moves=True,
)
