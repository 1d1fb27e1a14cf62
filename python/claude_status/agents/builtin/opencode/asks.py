"""What OpenCode's dialogs ask, and the replies that its plugin posts for us."""

from __future__ import annotations

import posixpath
import re

from claude_status.agents import asking
from claude_status.agents.payloads import Json, dig, text
from claude_status.core.asks import Ask, Choice, Reply

_PLAN_FILE = re.compile(r"Plan at (\S+\.md) is complete")


def permission(payload: Json) -> Ask | None:
    """None from a plugin that does not pass the whole request on."""
    kind, metadata = text(payload, "permission"), payload.get("metadata")
    if not isinstance(metadata, dict):
        return None
    command, file = text(metadata, "command"), text(metadata, "filepath")
    if kind == "bash" and command:
        ask = Ask("Run a command", asking.command(command, text(metadata, "description")))
    elif kind == "edit" and (diff := text(metadata, "diff")):
        is_one = len(dig(metadata, "files") or [file]) == 1
        part = asking.patch(diff)
        ask = Ask(f"Edit {file}", [part if is_one else part._replace(text=diff)], file=file)
    else:
        members = {"for": ", ".join(_words(payload, "patterns")), **metadata}
        ask = Ask(f"Allow {kind}", asking.members(members))
    lasts = "in this project" if "saved" in payload else "until it is restarted"  # version 2, or 1
    patterns = ", ".join(_words(payload, "saved" if "saved" in payload else "always"))
    always = Choice(f"Allow always, {lasts}: {kind} {patterns}", reply=Reply({"reply": "always"}))
    choices = [
        Choice("Allow once", reply=Reply({"reply": "once"})),
        *[always] * bool(patterns),
        Choice("Reject", approves=False, reply=Reply({"reply": "reject"})),
        Choice("Reject, and say why", True, False, Reply({"reply": "reject"}, ["message"])),
    ]
    return ask._replace(choices=choices)


def form(payload: Json) -> Ask | None:
    questions = asking.questions(payload, several="multiple")
    if not questions or "options" not in payload["questions"][0]:
        return None
    plan = _PLAN_FILE.match(questions[0].text)
    plan_file = posixpath.join(text(payload, "cwd"), plan[1]) if plan else ""
    return Ask(questions=questions, form_reply=Reply({}, ["answers"]), plan_file=plan_file)


def _words(payload: Json, name: str) -> list[str]:
    found = payload.get(name)
    return list(map(str, found)) if isinstance(found, list) else []
