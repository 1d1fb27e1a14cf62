"""Which tool call Claude Code works on, from its transcript and those of its subagents.

The model can ask for several calls at once, and Claude runs most kinds one after another. 2.1.358
logs the start of each, and 2.1.220 does not. So a call runs once its start is logged, or once it is
the first of its owner's calls that has no result.
"""

from __future__ import annotations

import re

from claude_status.agents.builtin.claude.turn import DIALOG_TOOLS, SUBAGENT, Turn
from claude_status.agents.payloads import describe_tool, first_text, objects, text
from claude_status.agents.reader import Json
from claude_status.core.machine import MAX_ITEMS

_MAX_WORDS = 200  # characters: more than a row shows


def read(turn: Turn, owner: str, entry: Json) -> None:
    prefix, calls = f"{owner}/", turn.open_calls
    for block in objects(entry, "message", "content"):
        if block.get("type") == "tool_result":
            _end(turn, prefix + text(block, "tool_use_id"))
        elif block.get("type") == "tool_use" and text(block, "name") not in DIALOG_TOOLS:
            calls[prefix + text(block, "id")] = _describe(block, turn.cwd)
            if len(calls) > MAX_ITEMS:
                _end(turn, next(iter(calls)))
    first = next((id for id in calls if id.startswith(prefix)), "")
    for id in (first, prefix + text(entry, "toolUseId")):
        if id in calls:
            turn.call_began(id, calls[id])


def follow_subagent(turn: Turn, owner: str) -> None:
    if turn.log_path and re.fullmatch(r"[\w-]+", owner):
        folder = turn.log_path.removesuffix(".jsonl")
        turn.subagent_logs[owner] = f"{folder}/subagents/agent-{owner}.jsonl"


def forget_ended(turn: Turn) -> None:
    """A turn or a subagent that is cut off may never log the results of its calls."""
    for owner in [*turn.subagent_logs]:
        if SUBAGENT + owner not in turn.facts.tasks:
            del turn.subagent_logs[owner]
    for id in [*turn.open_calls]:
        owner = id.partition("/")[0]
        if not (owner in turn.subagent_logs if owner else turn.facts.working):
            _end(turn, id)


def _end(turn: Turn, id: str) -> None:
    turn.open_calls.pop(id, None)
    turn.call_ended(id)


def _describe(call: Json, folder: str) -> str:
    tool, arguments = text(call, "name"), call.get("input")
    if file := first_text(arguments, "file_path", "notebook_path"):
        return f"{tool} {file.removeprefix(folder + '/')}"[:_MAX_WORDS]
    if pattern := text(arguments, "pattern"):  # says more than the folder that is searched
        return f"{tool} {pattern}"[:_MAX_WORDS]
    words = describe_tool(tool, arguments)
    if words == tool:
        words = f"{tool} {first_text(arguments, 'description', 'skill')}"
    return words.strip()[:_MAX_WORDS]
