"""A file that is wholly ours."""

from __future__ import annotations

from claude_status.agents.integration import OwnFile
from claude_status.setup import Refusal

# The end of the hook's path. Its start is `~`, or before 1.13.0 the home of some machine.
HOOK_MARK = "claude-status/current/scripts/hook"


def install(text: str, edit: OwnFile) -> str:
    if remove(text, edit, None).strip():
        raise Refusal("exists and is not ours")
    return edit.text


def remove(text: str, edit: OwnFile, original: str | None) -> str:
    return "" if text == edit.text or HOOK_MARK in text else text


def snippet(edit: OwnFile) -> str:
    return edit.text
