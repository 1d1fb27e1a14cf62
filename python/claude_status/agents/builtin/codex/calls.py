"""The tool calls in Codex's log."""

from __future__ import annotations

import json
import re

from claude_status.agents.payloads import Json, describe_call, dig, text

PATCHED = re.compile(r"(?m)^\*\*\* (?:Add|Update|Delete) File: (.+)")
_GOES_ON = re.compile(r"(?:(?!Output:).*\n){0,4}Process running with session ID (\d+)\n")


def describe(call: Json) -> str:
    tool, arguments = text(call, "name"), _arguments(call)
    if tool == "apply_patch":
        return describe_patch(text(call, "input") or text(arguments, "input"))
    if isinstance(words := dig(arguments, "command"), list) and words:  # such as bash -lc LINE
        return str(words[-1]) if "-lc" in words else " ".join(map(str, words))
    return describe_call(tool, arguments)


def describe_patch(patch: str) -> str:
    return "Edit " + (", ".join(PATCHED.findall(patch)) or "files")


def process_left_by(output: Json) -> str:
    """A call returns after some seconds, and leaves a longer command running under a number."""
    found = _GOES_ON.match(text(output, "output"))
    return found[1] if found else ""


def process_awaited_by(call: Json) -> str:
    """The model waits for such a command with further calls, which name only the number."""
    return str(dig(_arguments(call), "session_id")) if call.get("name") == "write_stdin" else ""


def _arguments(call: Json) -> object:
    try:
        return json.loads(text(call, "arguments"))
    except (ValueError, RecursionError):
        return None
