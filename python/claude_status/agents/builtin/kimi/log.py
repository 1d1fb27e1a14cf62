"""What was said and edited, from Kimi's wire log. See agents/log_format.py."""

from __future__ import annotations

from collections.abc import Iterator

from claude_status.agents.log_format import (
    BackTo,
    CallBegan,
    CallSucceeded,
    Edited,
    Lines,
    Prompt,
    Said,
    Undone,
    Words,
    from_arguments,
    number,
    words_of,
)
from claude_status.agents.payloads import Json, dig, text

_SUCCESSES = ("Wrote ", "Appended ", "Replaced ")  # a result names no tool


def _said(entry: Json) -> Iterator[Said]:
    kind, at = text(entry, "type"), number(entry, "time") / 1000
    origin = dig(entry, "message", "origin") if kind == "context.append_message" else None
    if text(entry, "event", "part", "type") == "text":
        yield Words(text(entry, "event", "part", "text"))
    elif text(origin, "kind") == "user":
        yield Prompt(at, words_of(entry, "message", "content") or "[image]")
    elif text(origin, "trigger") == "user-slash":
        name = text(origin, "skillName") or text(origin, "commandName")
        yield Prompt(at, f"/{name} {text(origin, 'skillArgs') or text(origin, 'commandArgs')}")
    elif kind == "context.undo":
        yield Undone(int(number(entry, "count")))
    elif kind == "context.clear":
        yield BackTo()


def _edited(entry: Json) -> Iterator[Edited]:
    event = entry.get("event")
    kind, id = text(event, "type"), text(event, "toolCallId")
    said = text(event, "result", "output")
    if kind == "tool.call" and text(event, "name") in ("Edit", "Write"):
        path = text(event, "display", "path") or text(event, "args", "path")
        appends = text(event, "args", "mode") == "append"
        yield CallBegan(id, [from_arguments(path, None if appends else dig(event, "args"))])
    elif said.startswith(_SUCCESSES) and not dig(event, "result", "isError"):
        yield CallSucceeded(id, number(entry, "time") / 1000)


FORMAT = Lines(
    logs="sessions/*/{id}/agents/main/wire.jsonl",
    said=_said,
    wordless=rb'"type": ?"(?:tool\.|llm\.|step\.|usage\.|file_history\.|agent\.message)',
    edited=_edited,
    edit_markers=(b'"Edit"', b'"Write"', *(f'"{words}'.encode() for words in _SUCCESSES)),
    relatives=("{beside}/../*/wire.jsonl",),
)
