"""Codex's logs: the main agent's, and one for each subagent. See reader.py."""

from __future__ import annotations

import json

from claude_status.agents.builtin.codex import calls
from claude_status.agents.builtin.codex.turn import ASKED, Turn, dialog_key
from claude_status.agents.payloads import (
    brief,
    count,
    dig,
    logged_at,
    objects,
    text,
    written_before,
)
from claude_status.agents.reader import Events, Json
from claude_status.agents.titles import SILENT, SKEW
from claude_status.core import events as ev

_COMMAND = "command:"  # a kind of task


def read(turn: Turn, entry: Json) -> Events:
    kind = text(entry, "payload", "type")
    yield from _follow_tools(turn, ev.MAIN, entry)
    if kind == "thread_settings_applied":
        turn.report_modes(*_modes(dig(entry, "payload", "thread_settings")))
    elif kind == "task_started":
        turn.goal = text(entry, "payload", "turn_attribution", "turn_trigger") == "goal"
        if not turn.facts.working and not written_before(entry, turn.started_at):
            yield from turn.start(ev.Working())
            turn.started_at = logged_at(entry) or turn.now - SKEW
    elif written_before(entry, turn.started_at):
        if kind == "turn_aborted":
            turn.note_late_interrupt(entry)
    elif kind == "item_completed" and text(entry, "payload", "item", "type") == "Plan":
        turn.plan = brief(text(entry, "payload", "item", "text")) or "A plan"
    elif kind == "item_completed" and text(entry, "payload", "item", "type") == "AgentMessage":
        blocks = objects(entry, "payload", "item", "content")
        turn.said = "".join(text(block, "text") for block in blocks)
    elif kind == "turn_aborted":
        yield from turn.end(ev.Interrupted())
    elif kind == "task_complete":
        turn.log_missed_end = False
        if error := text(entry, "payload", "error", "message"):
            yield from turn.end(ev.TurnFailed(_message_of(error)))
            cause = text(entry, "payload", "error", "codex_error_info")
            if cause == "usage_limit_exceeded" and turn.limit_ends > turn.now:
                yield ev.Limited(turn.limit_ends)
        elif turn.facts.working or (turn.plan and not turn.facts.dialogs):
            turn.stopped = True
            turn.last_words = brief(text(entry, "payload", "last_agent_message"))
            yield from turn.ending()


def measure(turn: Turn, entry: Json) -> None:
    payload = entry.get("payload")
    if text(payload, "type") == "task_started":  # perhaps with another model
        turn.window = count(payload, "model_context_window")
    elif text(payload, "type") == "token_count":
        if tokens := count(payload, "info", "last_token_usage", "total_tokens"):
            turn.tokens, turn.window = tokens, count(payload, "info", "model_context_window")
        limits = [dig(payload, "rate_limits", name) for name in ("primary", "secondary")]
        spent = [limit for limit in limits if count(limit, "used_percent") >= 100]
        turn.limit_ends = max((count(limit, "resets_at") for limit in spent), default=0)


def read_subagents(turn: Turn, owner: str, entry: Json) -> Events:
    yield from _follow_tools(turn, owner, entry)
    has_ended = text(entry, "payload", "type") in ("task_complete", "turn_aborted")
    if has_ended and text(entry, "payload", "turn_id") == turn.subagent_turns.get(owner):
        yield from turn.subagent_ended(owner)  # a subagent that fails runs no hook


def _follow_tools(turn: Turn, owner: str, entry: Json) -> Events:
    item = dig(entry, "payload", "item")
    _follow_activity(turn, owner, entry)
    is_news = not written_before(entry, turn.opened_at)
    if text(item, "type") == "CommandExecution":
        turn.last_command = _COMMAND + text(item, "process_id")
        turn.commands.pop(turn.last_command, None)
        yield ev.TaskEnded(turn.last_command)
        if is_news and isinstance(words := item.get("command"), list) and words:
            turn.forget_asks(ASKED + dialog_key("Bash", words[-1]), owner)
            yield ev.DialogClosed(dialog_key("Bash", words[-1]), owner)
    elif text(entry, "payload", "type").endswith("_call_output"):
        process = calls.process_left_by(entry["payload"])
        if process and not owner and _COMMAND + process != turn.last_command:
            yield ev.TaskStarted(_COMMAND + process)
        turn.tool_returned |= is_news
        turn.said = turn.said if owner else ""
        if is_news and turn.title_says == SILENT:
            yield from turn.forget_requests(owner)


def _follow_activity(turn: Turn, owner: str, entry: Json) -> None:
    kind, call = text(entry, "payload", "type"), entry.get("payload", {})
    id = f"{owner}/{text(call, 'call_id')}"
    if kind.endswith("_call_output"):
        process = calls.process_left_by(call)
        if process and not owner and id in turn.running_calls:
            turn.commands = {t: c for t, c in turn.commands.items() if t in turn.facts.tasks}
            turn.commands[_COMMAND + process] = turn.running_calls[id]
        turn.call_ended(id)
    elif kind in ("function_call", "custom_tool_call") and turn.facts.working:
        turn.call_began(id, calls.describe(call))
        if command := turn.commands.get(_COMMAND + calls.process_awaited_by(call)):
            turn.running_calls[id] = command


def _modes(settings: Json) -> tuple[str, str]:
    profile = text(settings, "active_permission_profile", "id")
    entries = objects(settings, "permission_profile", "file_system", "entries")
    if text(settings, "permission_profile", "type") == "disabled":
        sandbox = "full access"
    elif profile and not profile.startswith(":"):
        sandbox = "a named profile"
    else:
        sandbox = "workspace" if any(e.get("access") == "write" for e in entries) else "read-only"
    if text(settings, "approval_policy") == "never":
        return sandbox, "never asks"
    return sandbox, "asks" if text(settings, "approvals_reviewer") in ("user", "") else "reviews"


def _message_of(error: str) -> str:
    """Codex passes on the body of a server's error as it came."""
    try:
        body = json.loads(error)
    except (ValueError, RecursionError):
        return error
    return text(body, "error", "message") or text(body, "detail") or error
