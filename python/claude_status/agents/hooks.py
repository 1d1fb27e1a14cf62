"""The hooks that an agent is asked to run, and the plain things that a hook can mean."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import NamedTuple

from claude_status.agents.payloads import Json, dig
from claude_status.core import events as ev
from claude_status.core.reasons import Reason

# What a hook can mean, and the event for it, given the detail.
MEANINGS: dict[str, Callable[[str], ev.Event]] = {
    "session started": lambda _: ev.Reset(),
    "turn started": lambda _: ev.TurnStarted(),
    "turn ended": ev.TurnEnded,
    "turn failed": ev.TurnFailed,
    "interrupted": lambda _: ev.Interrupted(),
    "asks permission": lambda detail: ev.DialogOpened("hook", Reason.PERMISSION, detail),
    "asks a question": lambda detail: ev.DialogOpened("hook", Reason.QUESTION, detail),
    "proposes a plan": lambda detail: ev.DialogOpened("hook", Reason.PLAN, detail),
    "answered": lambda _: ev.DialogClosed(),
    "compacting": lambda _: ev.CompactionStarted(),
    "compacted": lambda _: ev.CompactionEnded(),
    "exited": lambda _: ev.Exited(),
}


class Hooks(NamedTuple):
    """Hook events that are treated alike."""

    events: str  # their names, with spaces between
    matcher: str = ""  # a pattern for the tools that they run for
    reply: str = ""  # what the agent expects a hook to print
    is_detached: bool = False  # a short-lived process runs them, so only the session tells whose
    waits: bool = False  # the hook stays beside the dialog, and prints the user's answer
    # For TableReader. A member of a member is written with a dot.
    means: str = ""  # one of MEANINGS
    detail: str = ""  # the member of the payload that says more
    when: str = ""  # MEMBER=VALUE, if the event means this only then

    def fits(self, event: str, payload: Json) -> bool:
        if event not in self.events.split():
            return False
        member, _, wanted = map(str.strip, self.when.partition("="))
        value = dig(payload, *member.split("."))
        return not member or wanted == (value if isinstance(value, str) else json.dumps(value))
