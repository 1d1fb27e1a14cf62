"""What Claude's PermissionRequest hook asks, and the decisions that the waiting hook can print.

No decision sets `interrupt`, which would stop a tool that the user has just allowed at the pane.
"""

from __future__ import annotations

from claude_status.agents import asking
from claude_status.agents.payloads import Json, objects, text
from claude_status.core.asks import Ask, Choice, Part, Reply, Style

_DECISION = ("hookSpecificOutput", "decision")
_PLAIN_NO = "The user said no. Stop here, and wait for their next message."
_PLACES = {
    "session": "in this session",
    "localSettings": "in this project",
    "projectSettings": "in this project, for everyone who works on it",
    "userSettings": "in all projects",
}
_MODES = {"acceptEdits": "accept edits and common file commands", "auto": "use auto mode"}


def ask_of(payload: Json) -> Ask | None:
    """None if the payload was too large to arrive whole."""
    tool, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if not isinstance(arguments, dict):
        return None
    if tool == "AskUserQuestion":
        reply = _allow(updatedInput=arguments)
        reply = Reply(reply.value, (*_DECISION, "updatedInput", "answers"), by_question=True)
        return Ask(questions=asking.questions(arguments), form_reply=reply)
    if tool == "ExitPlanMode":
        return _plan(text(arguments, "plan"))
    grants = filter(None, map(_grant, objects(payload, "permission_suggestions")))
    choices = [Choice("Yes", reply=_allow()), *grants, _no("No"), _no_with_words("No, and say why")]
    return _call(tool, arguments)._replace(choices=choices)


def _call(tool: str, arguments: Json) -> Ask:
    file, command = text(arguments, "file_path"), text(arguments, "command")
    if tool in ("Bash", "PowerShell") and command:
        parts = asking.command(command, text(arguments, "description"))
        return Ask("Run a command", parts + asking.members(arguments, ("command", "description")))
    if tool == "Edit":
        diff = asking.change(text(arguments, "old_string"), text(arguments, "new_string"))
        rest = asking.members(arguments, ("file_path", "old_string", "new_string"))
        return Ask(f"Edit {file}", [diff, *rest], file=file)
    if tool == "Write":
        diff = asking.change("", text(arguments, "content"))
        rest = asking.members(arguments, ("file_path", "content"))
        return Ask(f"Write all of {file}", [diff, *rest], file=file)
    return Ask(f"Use {tool}", asking.members(arguments), file=file)


def _plan(plan: str) -> Ask:
    def go_on(label: str, mode: str) -> Choice:
        change = {"type": "setMode", "mode": mode, "destination": "session"}
        # Without `updatedInput`, Claude ignores the decision.
        return Choice(label, reply=_allow(updatedInput={}, updatedPermissions=[change]))

    choices = [
        go_on("Yes, and accept its edits", "acceptEdits"),
        go_on("Yes, and ask before each edit", "default"),
        _no_with_words("Tell Claude what to change"),
        _no("No"),
    ]
    return Ask("Carry out the plan?", [Part(Style.PLAN, plan or "(no plan)")], choices=choices)


def _grant(suggestion: Json) -> Choice | None:
    """A choice for each suggestion, since together they can grant more than any one label says."""
    kind, place = suggestion.get("type"), _PLACES.get(text(suggestion, "destination"))
    folders = suggestion.get("directories")
    if kind == "addRules" and suggestion.get("behavior") == "allow":
        words = "don't ask again for " + " and ".join(map(_rule, objects(suggestion, "rules")))
    elif kind == "addDirectories" and isinstance(folders, list):
        words = "allow access to " + " and ".join(map(str, folders))
    elif kind == "setMode" and text(suggestion, "mode") in _MODES:
        words = _MODES[suggestion["mode"]]
    else:
        return None
    reply = _allow(updatedPermissions=[suggestion])
    return Choice(f"Yes, and {words} {place}", reply=reply) if place else None


def _rule(rule: Json) -> str:
    tool, content = text(rule, "toolName"), text(rule, "ruleContent")
    return f"{tool}({content})" if content else f"any use of {tool}"


def _allow(**members: object) -> Reply:
    return _decision({"behavior": "allow", **members})


def _no(label: str) -> Choice:
    reply = _decision({"behavior": "deny", "message": _PLAIN_NO})
    return Choice(label, approves=False, reply=reply)


def _no_with_words(label: str) -> Choice:
    reply = _decision({"behavior": "deny"})._replace(slot=(*_DECISION, "message"))
    return Choice(label, takes_text=True, approves=False, reply=reply)


def _decision(decision: Json) -> Reply:
    return Reply({_DECISION[0]: {"hookEventName": "PermissionRequest", "decision": decision}})
