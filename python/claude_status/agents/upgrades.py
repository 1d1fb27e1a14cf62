"""Brings what release 1.0.0 saved of a reader up to date. A step of state.json's `Format` calls it.

What concerns a single agent is in its reader's `upgrade_version_1`.
"""

from __future__ import annotations

from claude_status.agents import specs
from claude_status.agents.payloads import Json
from claude_status.agents.spec import SCRIPT
from claude_status.agents.table_reader import reader_class

_RENAMED_FIELDS = {
    "shows": "shown_session",
    "look": "title_says",
    "look_at": "title_at",
    "lively": "title_works",
    "named": "title_has_name",
    "wanted": "last_call",
    "asks": "last_call_asks",
}
_RENAMED_TIMERS = {"compacted": "compaction", "compressed": "compaction"}


def from_version_1(kind: str, saved: Json) -> Json:
    """`saved` holds the reader's fields, the agent's `facts` and its `timers`."""
    new = {_RENAMED_FIELDS.get(name, name): value for name, value in saved.items()}
    timers = {_RENAMED_TIMERS.get(name, name): due for name, due in saved.get("timers", {}).items()}
    timers.pop("called", None)
    new.update(timers=timers, title_deferred="title" in timers)  # a timer also served as a flag
    return {**new, **reader_class(specs().get(kind, SCRIPT)).upgrade_version_1(new)}
