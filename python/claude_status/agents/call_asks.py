"""What a dialog asks, for agents that tell us only the tool call that it is about.

Their tools differ in name, but have much the same arguments.
"""

from __future__ import annotations

from claude_status.agents import asking
from claude_status.agents.payloads import first_text, text
from claude_status.agents.reader import Reader, ask_key
from claude_status.core.asks import Ask, Part, Style
from claude_status.core.digests import one_way

_PATHS = ("file_path", "path")
_BATCH_TIME = 5.0  # seconds within which the hooks have told of all calls of one answer


def of_call(tool: str, arguments: object) -> Ask | None:
    """None for a call that is no command, edit or plan. Only the screen shows other calls."""
    if not isinstance(arguments, dict):
        return None
    file = first_text(arguments, *_PATHS)
    if command := text(arguments, "command"):
        rest = asking.members(arguments, ["command"])
        return Ask(f"Allow {tool}", [*asking.command(command), *rest])
    if plan := text(arguments, "plan"):
        return Ask("Carry out the plan?", [Part(Style.PLAN, plan)])
    for old, new in (("old_string", "new_string"), ("", "content")):
        if file and isinstance(arguments.get(new), str):
            change = asking.change(text(arguments, old), arguments[new])
            rest = asking.members(arguments, [*_PATHS, old, new])
            return Ask(f"{'Edit' if old else 'Write'} {file}", [change, *rest], file=file)
    return None


def note_call(reader: Reader, owner: str, tool: str, arguments: object) -> None:
    """For an agent that never says which call has been answered, so its screen must tell.

    An agent or a subagent makes new calls only once its earlier calls are over.
    """
    for key, ask in [*reader.asks.items()]:
        if key.startswith(ask_key("", owner)) and ask["asked_at"] < reader.now - _BATCH_TIME:
            del reader.asks[key]
    reader.note_ask(one_way(ascii((tool, arguments))), owner, of_call(tool, arguments))
