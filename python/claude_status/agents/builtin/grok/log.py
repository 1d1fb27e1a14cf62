"""What was said and edited, from Grok's updates. See agents/log_format.py."""

from __future__ import annotations

from collections.abc import Iterator

from claude_status.agents.log_format import BackTo, Lines, Prompt, Said, Words, number
from claude_status.agents.payloads import Json, dig, objects, text
from claude_status.core.work import Edit, Replacement


def _time(entry: Json) -> float:
    return number(entry, "params", "_meta", "agentTimestampMs") / 1000 or number(entry, "timestamp")


def _said(entry: Json) -> Iterator[Said]:
    update = dig(entry, "params", "update")
    kind, said = text(update, "sessionUpdate"), text(update, "content", "text")
    is_hidden = dig(update, "_meta", "hideFromScrollback") or said.startswith("<system-reminder>")
    if kind == "agent_message_chunk":
        yield Words(said)
    elif kind == "user_message_chunk" and said and not is_hidden:
        if dig(update, "content", "_meta", "bash_command"):
            yield Prompt(_time(entry), f"!{said}", needs_reply=True)
        else:
            yield Prompt(_time(entry), text(update, "content", "_meta", "displayText") or said)
    elif kind == "rewind_marker":
        index = int(number(update, "target_prompt_index"))
        yield BackTo(rb'"promptIndex":', f"{index}}}", is_kept=False)


def _edited(entry: Json) -> Iterator[Edit]:
    update = dig(entry, "params", "update")
    applied = dig(update, "rawOutput", "EditsApplied")
    if text(update, "status") != "completed" or not applied:
        return
    edit = Edit(_time(entry), text(applied, "absolute_path"))
    old, new = text(applied, "old_string"), text(applied, "new_string")
    said = text(applied, "tool_output_for_prompt")
    if said.endswith("has been created."):
        yield edit._replace(after=new, creates=True)
    elif said.startswith("Wrote file"):
        yield edit._replace(before=old, after=new)
    elif not old:
        yield edit._replace(after=new)
    else:
        places = objects(applied, "edits", "details")
        line = int(number(places[0], "old_line")) if places else 0
        yield edit._replace(replacements=(Replacement(old, new, line, len(places) > 1),))


FORMAT = Lines(
    logs="sessions/*/{id}/updates.jsonl",
    said=_said,
    wordless=rb'"sessionUpdate": ?"(?:tool_call|agent_thought)',
    edited=_edited,
    edit_markers=(b'"EditsApplied"',),
    subsessions="{beside}/subagents/*",
)
