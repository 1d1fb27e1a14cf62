"""What was said and edited, from Qwen's chat file. See agents/log_format.py."""

from __future__ import annotations

from collections.abc import Iterator

from claude_status.agents.builtin.gemini.log import typed_text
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
    optional_text,
    words_of,
)
from claude_status.agents.payloads import Json, dig, logged_at, objects, text
from claude_status.core.work import Edit

_EDIT_TOOLS = ("edit", "write_file")


def _said(entry: Json) -> Iterator[Said]:
    kind, subtype = text(entry, "type"), text(entry, "subtype")
    is_users = text(entry, "provenance") in ("", "real_user")
    if kind == "assistant":
        yield Words(words_of(entry, "message", "parts"))
    elif kind == "user" and is_users and subtype in ("", "mid_turn_user_message"):
        if said := text(entry, "systemPayload", "displayText") or typed_text(
            entry, "message", "parts"
        ):
            yield Prompt(logged_at(entry), said)
    elif subtype == "rewind":
        yield BackTo.id("uuid", text(entry, "parentUuid"))


def _edited(entry: Json) -> Iterator[Edited]:
    """A result has the file's two versions, unless they are long or the call is a subagent's."""
    shown, at = dig(entry, "toolCallResult", "resultDisplay"), logged_at(entry)
    for part in objects(entry, "message", "parts"):
        call, result = part.get("functionCall"), part.get("functionResponse")
        if text(call, "name") in _EDIT_TOOLS:
            edit = from_arguments(text(call, "args", "file_path"), dig(call, "args"))
            yield CallBegan(text(call, "id"), [edit])
        if text(result, "name") not in _EDIT_TOOLS or not text(result, "response", "output"):
            continue
        after = optional_text(shown, "newContent")
        if after is None or dig(shown, "truncatedForSession") or not text(shown, "filePath"):
            yield CallSucceeded(text(result, "id"), at)
        else:
            said = text(result, "response", "output")
            is_new = said.startswith(("Successfully created", "Created new file"))
            before = None if is_new else optional_text(shown, "originalContent")
            yield Edit(at, text(shown, "filePath"), before, after, creates=is_new)


FORMAT = Lines(
    logs="projects/*/chats/{id}.jsonl",
    said=_said,
    wordless=rb'"type": ?"tool_result"|"subtype": ?"(?:ui_telemetry|\w+_snapshot|chat_compr\w+)"',
    edited=_edited,
    edit_markers=(b'"edit"', b'"write_file"'),
    relatives=("{beside}/../subagents/{id}/*.jsonl",),
)
