"""Reads hook payloads and log entries, which agents change without notice. Nothing here raises."""

from __future__ import annotations

from _datetime import datetime  # type: ignore[import-not-found]  # without 0.4 MB of Python
from collections.abc import Mapping
from typing import Any

from claude_status.core.text import Excerpt

Json = dict[str, Any]
Environment = Mapping[str, str]

_TARGETS = ("pattern", "query", "url", "file_path", "filePath", "path", "dir_path", "description")


def dig(value: Any, *keys: str) -> Any:
    """A nested member, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def first_text(value: Any, *keys: str) -> str:
    """The text of the first of these members that is not empty."""
    return next((text(value, key) for key in keys if text(value, key)), "")


def count(value: Any, *keys: str) -> int:
    """A nested positive number, or 0."""
    found = dig(value, *keys)
    return int(found) if type(found) in (int, float) and 0 < found < 1e15 else 0


def objects(value: Any, *keys: str) -> list[Json]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def describe_tool(tool: str, arguments: Any) -> str:
    """What a tool call wants, for a person: the question, the command or the file."""
    for question in objects(arguments, "questions"):
        return text(question, "question")
    target = first_text(arguments, "file_path", "path", "url", "query", "pattern")
    return first_text(arguments, "question", "command", "plan") or f"{tool} {target}".strip()


def describe_call(tool: str, arguments: Any) -> str:
    """What a tool call does, for a row's activity: the command, or the tool and its target."""
    return first_text(arguments, "command", "cmd") or f"{tool} {first_text(arguments, *_TARGETS)}"


def logged_at(entry: Json) -> float:
    """The time of a log entry, or 0 if the entry has none."""
    try:
        stamp = text(entry, "timestamp").replace("Z", "+00:00")
        return float(datetime.fromisoformat(stamp).timestamp())
    except (ValueError, OverflowError):
        return 0.0


def written_before(entry: Json, moment: float) -> bool:
    """Logs lag, so a line can be about an earlier turn or dialog."""
    return 0 < logged_at(entry) < moment


def brief(message: str) -> str:
    """The parts of a message that can reach the board; the rest is not ours to keep."""
    return Excerpt.of(message)
