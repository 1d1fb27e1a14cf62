"""Reads what a host sends. None of it is trusted: every field is checked, cleaned and bounded."""

from __future__ import annotations

import json
import re
from typing import Any

from claude_status.core import board
from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.core.text import MAX_TITLE, one_line
from claude_status.system.stored import Json

MAX_LINE = 2 << 20
MAX_ROWS = 2000
_MAX_LISTED = 100
_STATES = {state.value: state for state in State}
# A socket's path goes back to the host in a command, which any login shell must read alike.
_SOCKET = r"/[\w ./+@,=:-]{1,200}"


class BadFeed(Exception):
    """The message completes the sentence "the host ..."."""


def parse(host: str, line: bytes) -> list[Row]:
    try:
        # As floats, since a number of a million digits takes seconds to become an int.
        message = json.loads(line.decode("utf-8", "replace"), parse_int=float)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict) or "version" not in message:
        raise BadFeed("sent something that is not a board")
    agents = message.get("agents")
    if message["version"] != board.VERSION or not isinstance(agents, list):
        raise BadFeed("sent a board in another format; update claude-status on both machines")
    if len(agents) > MAX_ROWS:
        raise BadFeed(f"sent more than {MAX_ROWS} agents")
    rows = (_row(host, entry) for entry in agents if isinstance(entry, dict))
    return list({row.id: row for row in rows if row}.values())


def _row(host: str, entry: Json) -> Row | None:
    """None for what we cannot show, and for an agent that the host itself has from elsewhere."""

    def text(name: str, limit: int = 200) -> str | None:
        value = entry.get(name)
        return one_line(value, limit) if isinstance(value, str) else None

    def matching(name: str, pattern: str) -> str | None:
        value = entry.get(name)
        return value if isinstance(value, str) and re.fullmatch(pattern, value) else None

    def number(name: str) -> float | None:
        return _number(entry.get(name))

    def whole(name: str) -> int | None:
        return _whole(entry.get(name))

    def texts(name: str) -> list[str] | None:
        values = entry.get(name)
        if not isinstance(values, list):
            return None
        return [one_line(value) for value in values[:_MAX_LISTED] if isinstance(value, str)]

    def counts(name: str, *members: str, optional: str = "") -> Any:
        given = entry.get(name)
        found = {each: _whole(given.get(each)) for each in members} if type(given) is dict else {}
        is_whole = all(found.get(each) is not None for each in members if each != optional)
        return found if is_whole else None

    id, state, since = text("id"), _STATES.get(text("state") or ""), number("since")
    if not id or state is None or since is None or entry.get("host"):
        return None
    overlaps, parked_after = texts("overlaps"), text("parked_after")
    row = Row(
        id=f"{host}/{id}",
        agent=matching("agent", r"[A-Za-z][A-Za-z0-9_-]{0,31}") or "agent",
        state=state,
        reason=Reason(text("reason", 40)),
        detail=text("detail") or "",
        since=since,
        pane=matching("pane", r"%[0-9]{1,9}"),
        window=text("window", 80),
        session=text("session", 80),
        cwd=text("cwd", 300),
        session_id=text("session_id", 80),
        host=host,
        pid=whole("pid"),
        socket=matching("socket", _SOCKET),
        window_id=matching("window_id", r"@[0-9]{1,9}"),
        window_index=whole("window_index"),
        parked=entry.get("parked") is True,
        title=text("title", MAX_TITLE),
        title_is_private=entry.get("title_is_private", bool(text("title"))) is not False,
        project=text("project", 80),
        branch=text("branch", 80),
        activity=text("activity"),
        activity_since=number("activity_since"),
        context=counts("context", "used", "size", optional="size"),
        resets_at=number("resets_at"),
        changes=counts("changes", "files", "added", "removed"),
        overlaps=overlaps and [f"{host}/{other}" for other in overlaps],
        overlap_files=texts("overlap_files"),
        follow_ups=whole("follow_ups"),
        undelivered=texts("undelivered"),
        parked_after=parked_after and f"{host}/{parked_after}",
    )
    can_queue = row.wants_a_look or (state is State.SHELLS and not row.parked)
    return row._replace(queued=can_queue and entry.get("queued") is True)


def _number(value: object) -> float | None:
    return value if isinstance(value, float) and 0 <= value < 1e11 else None


def _whole(value: object) -> int | None:
    number = _number(value)
    return None if number is None else int(number)
