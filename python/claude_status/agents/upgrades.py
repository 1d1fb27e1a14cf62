"""Brings what an earlier release saved of a reader up to date, so that its agent is followed on."""

from __future__ import annotations

import dataclasses

from claude_status.agents import specs
from claude_status.agents.builtin.claude.turn import Phase
from claude_status.agents.reader import TASK_TIMER, Json
from claude_status.agents.spec import SCRIPT
from claude_status.agents.table_reader import reader_class

_RENAMED_FIELDS = {
    "look": "title_says",
    "look_at": "title_at",
    "lively": "title_works",
    "named": "title_has_name",
    "wanted": "last_call",
    "asks": "last_call_asks",
    "waits": "title_shows_tasks",
    "queued": "has_queued_prompt",
    "cancel_notice": "shows_cancel_notice",
}
# In version 1, a pending timer also served as a flag.
_FLAG_OF_TIMER = {
    "title": "title_deferred",
    "stop": "awaits_log",
    "blink": "blinking",
    "unread": "ending_is_open",
}


def reader_from_version_1(
    kind: str, fields: Json, timers: dict[str, float]
) -> tuple[Json, dict[str, float]]:
    """The reader's fields and the timers. Members that are no field of the reader are left out."""
    new = {_RENAMED_FIELDS.get(name, name): value for name, value in fields.items()}
    new.update({flag: timer in timers for timer, flag in _FLAG_OF_TIMER.items()})
    if kind == "claude":
        new.update(_claude_fields(fields))
    known = {field.name for field in dataclasses.fields(reader_class(specs().get(kind, SCRIPT)))}
    return (
        {name: value for name, value in new.items() if name in known},
        {_timer_name(kind, name): due for name, due in timers.items() if name != "called"},
    )


def _claude_fields(old: Json) -> Json:
    phases = {"stop_at": Phase.STOPPING, "summarised": Phase.SUMMARY, "at_dialog": Phase.AT_DIALOG}
    prompt_id, prompt_digest = old.get("prompt") or ("", "")
    return {
        "phase": next((phases[flag] for flag in phases if old.get(flag)), Phase.PLAIN).value,
        "prompt_id": prompt_id,
        "prompt_digest": prompt_digest,
        "crons": [{"due": due, "is_wakeup": bool(wakeup)} for due, wakeup in old.get("crons", ())],
    }


def _timer_name(kind: str, name: str) -> str:
    if kind == "opencode" or (kind == "claude" and name.startswith("subagent:")):
        return TASK_TIMER + name
    return "compaction" if name in ("compacted", "compressed") else name
