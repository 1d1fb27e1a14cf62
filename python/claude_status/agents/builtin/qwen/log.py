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
    hunks,
    number,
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
    shown, at = dig(entry, "toolCallResult", "resultDisplay"), logged_at(entry)
    for part in objects(entry, "message", "parts"):
        call, result = part.get("functionCall"), part.get("functionResponse")
        said = text(result, "response", "output")  # a call that failed has `error` instead
        if text(call, "name") in _EDIT_TOOLS:
            yield CallBegan(text(call, "id"), [_asked_for(dig(call, "args"))])
        elif text(result, "name") in _EDIT_TOOLS and said:
            yield _from_result(at, shown, said) or CallSucceeded(text(result, "id"), at)


def _asked_for(arguments: object) -> Edit:
    """Deleting the end of a line deletes its line feed too, and a call does not tell if it did."""
    edit = from_arguments(text(arguments, "file_path"), arguments)
    is_sure = all(each.new or each.old.endswith("\n") for each in edit.replacements)
    return edit if is_sure else edit._replace(replacements=())


def _from_result(at: float, shown: object, said: str) -> Edit | None:
    """A long file has only its diff, which may hide white space. A subagent's has no result."""
    path, after = text(shown, "filePath"), optional_text(shown, "newContent")
    if not path or after is None:
        return None
    if dig(shown, "truncatedForSession"):
        found = hunks(text(shown, "fileDiff"))
        growth = number(shown, "newContentLength") - number(shown, "originalContentLength")
        is_exact = found and growth == sum(len(each.new) - len(each.old) for each in found)
        return Edit(at, path, replacements=found) if is_exact and found[0].old else None
    if said.startswith(("Successfully created", "Created new file")):
        return Edit(at, path, after=after, creates=True)
    return Edit(at, path, optional_text(shown, "originalContent"), after)


FORMAT = Lines(
    logs="projects/*/chats/{id}.jsonl",
    said=_said,
    wordless=rb'"type": ?"tool_result"|"subtype": ?"(?:ui_telemetry|\w+_snapshot|chat_compr\w+)"',
    edited=_edited,
    edit_markers=(b'"edit"', b'"write_file"'),
    relatives=("{beside}/../subagents/{id}/*.jsonl",),
)
