"""What Copilot's dialogs ask: a permission by its log, and a form or a plan by its hook."""

from __future__ import annotations

from claude_status.agents import asking
from claude_status.agents.payloads import Json, dig, objects, text
from claude_status.core.asks import Ask, Option, Part, Question, Style


def permission(request: object) -> Ask:
    """Empty for other kinds, of which the screen says all that there is."""
    kind, file = text(request, "kind"), text(request, "fileName")
    if kind == "shell" and (command := text(request, "fullCommandText")):
        return Ask("Run a command", asking.command(command, text(request, "intention")))
    if kind == "write" and (diff := text(request, "diff")):
        return Ask(f"Edit {file}", [asking.patch(diff)], file=file)
    return Ask()


def of_tool(tool: str, arguments: object) -> Ask | None:
    if tool == "exit_plan_mode":
        plan = text(arguments, "summary")
        return Ask("Carry out the plan?", [Part(Style.PLAN, plan)]) if plan else None
    fields = dig(arguments, "requestedSchema", "properties")
    found = [_question(*each) for each in fields.items()] if isinstance(fields, dict) else []
    questions = [question for question in found if question]
    if not found or len(questions) < len(found):
        return None
    return Ask(parts=[Part(Style.TEXT, text(arguments, "message"))], questions=questions)


def _question(name: str, field: Json) -> Question | None:
    """None for a field that keys cannot fill in blind, such as one that starts with a value."""
    kind = text(field, "type")
    if kind not in ("string", "array") or "default" in field:
        return None
    choice = dig(field, "items") if kind == "array" else field
    titled = objects(choice, "oneOf") + objects(choice, "anyOf")
    labels = dig(choice, "enumNames") or dig(choice, "enum") or [text(o, "title") for o in titled]
    if not isinstance(labels, list) or (kind == "array" and not labels):
        return None
    words = "\n".join(filter(None, (text(field, "title") or name, text(field, "description"))))
    return Question(words, [Option(str(label)) for label in labels], takes_several=kind == "array")
