"""Claude Code's wakeups and crons, from its transcript: without hooks nothing else names them."""

from __future__ import annotations

import json
from collections.abc import Iterable

from claude_status.agents.payloads import dig, logged_at, text

_NEVER_OVER = float("inf")
_MARKERS = (b'"toolUseResult"', b"<command-name>/clear")


def last_wakeup(transcript: Iterable[bytes], started_at: float) -> float | None:
    """When a process will wake itself for the last time; 0 if never, and None if we cannot tell."""
    wakeup, is_cleared = 0.0, False
    crons: dict[str, float] = {}
    for line in transcript:
        try:
            entry = json.loads(line) if any(marker in line for marker in _MARKERS) else {}
        except ValueError:  # the line is still being written
            continue
        if logged_at(entry) < started_at:
            continue
        result = dig(entry, "toolUseResult")
        # Wakeups and crons outlast /clear, which starts another transcript.
        is_cleared |= text(entry, "message", "content").startswith("<command-name>/clear")
        if dig(result, "scheduledFor") is not None:
            wakeup = 0.0 if result.get("stopped") else max(wakeup, _time(result["scheduledFor"]))
        elif dig(result, "humanSchedule") and not result.get("durable"):
            due = _NEVER_OVER if result.get("recurring") else _time(result.get("nextFireAt"))
            crons[text(result, "id")] = due
        elif isinstance(result, dict) and set(result) == {"id"}:  # from CronDelete
            crons.pop(text(result, "id"), None)
    return None if is_cleared else max([wakeup, *crons.values()])


def _time(milliseconds: object) -> float:
    return milliseconds / 1000 if isinstance(milliseconds, (int, float)) else _NEVER_OVER
