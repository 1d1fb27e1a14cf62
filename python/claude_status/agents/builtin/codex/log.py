"""What was said and edited, from Codex's rollout. See agents/log_format.py.

Only events count: the model's own items hold injected context too. A thread from before Codex
paged its history has an event of its own for each kind of item.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from claude_status.agents.log_format import (
    Lines,
    Prompt,
    Said,
    Undone,
    Words,
    hunks,
    moved,
    number,
    optional_text,
    words_of,
)
from claude_status.agents.payloads import Json, dig, logged_at, text
from claude_status.core.work import Edit


def _event(entry: Json) -> tuple[str, object]:
    """The kind and the members of an event, or of the item that it completes."""
    event = entry.get("payload") if entry.get("type") == "event_msg" else None
    item = dig(event, "item") if text(event, "type") == "item_completed" else event
    return text(item, "type"), item


def _said(entry: Json) -> Iterator[Said]:
    kind, item = _event(entry)
    said = words_of(item, "content") or text(item, "message") or text(item, "text")
    if kind in ("UserMessage", "user_message"):
        yield Prompt(logged_at(entry), said or "[image]")
    elif kind in ("AgentMessage", "agent_message", "Plan"):
        yield Words(said)
    elif kind == "thread_rolled_back":
        yield Undone(int(number(item, "num_turns")))


def _edited(entry: Json) -> Iterator[Edit]:
    """An `add` may have written over a file, and the log does not tell."""
    kind, item = _event(entry)
    changes, at = dig(item, "changes"), logged_at(entry)
    has_succeeded = text(item, "status") == "completed" or dig(item, "success") is True
    if kind in ("FileChange", "patch_apply_end") and has_succeeded and isinstance(changes, dict):
        at = number(entry, "payload", "completed_at_ms") / 1000 or at
        for path, change in changes.items():
            edit = Edit(at, path, replacements=hunks(text(change, "unified_diff")))
            if text(change, "type") == "add":
                yield edit._replace(after=optional_text(change, "content"), creates=True)
            elif text(change, "type") == "delete":
                yield edit._replace(before=optional_text(change, "content"), deletes=True)
            elif text(change, "move_path") not in ("", path):
                yield from moved(edit, change["move_path"])
            else:
                yield edit


def _is_relative(first: Json, session: str) -> bool:
    """A subagent's, or the thread's own from before a rewind. A fork is another conversation."""
    parent = text(first, "payload", "source", "subagent", "thread_spawn", "parent_thread_id")
    return session in (text(first, "payload", "id"), text(first, "payload", "session_id"), parent)


def _base(first: Json) -> tuple[str, int] | None:
    """A rewind or a fork starts a file that names an earlier one, by the end of its name."""
    base = dig(first, "payload", "history_base")
    if not re.fullmatch(r"[\w-]+", text(base, "thread_id")):
        return None
    return f"sessions/*/*/*/rollout-*{base['thread_id']}.jsonl", int(
        number(base, "end_byte_offset")
    )


FORMAT = Lines(
    logs="sessions/*/*/*/rollout-*{id}*.jsonl",
    said=_said,
    wordless=rb'"type": ?"(?:response_item|compacted|turn_context|token_count|exec_command_\w+'
    rb'|CommandExecution|FileChange|McpToolCall|Reasoning)"',
    edited=_edited,
    edit_markers=(b'"changes":',),
    relatives=("sessions/*/*/*/rollout-*.jsonl",),
    is_relative=_is_relative,
    id_in_title=r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{5,12}",
    moves=True,
    base=_base,
)
