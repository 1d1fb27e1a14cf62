"""The steps from each earlier version of state.json to the next."""

from __future__ import annotations

from claude_status.agents import upgrades
from claude_status.system.stored import Format, Json


def _from_version_1(content: Json) -> Json:
    storage = {name: content[name] for name in ("servers", "handled", "heard") if name in content}
    return {
        "agents": [_agent_from_version_1(agent) for agent in content["agents"]],
        "storage": {**content.get("memory", {}), **storage},
    }


def _agent_from_version_1(agent: Json) -> Json:
    """One `adapter` held both the agent's facts and its reader's fields."""
    adapter = upgrades.from_version_1(agent["kind"], agent["adapter"])
    hints = dict(agent.get("terminal", {}))
    tty, holder, started = (hints.pop(name, "") for name in ("tty", "holder", "holder_started"))
    return {
        **agent,
        **{name: adapter[name] for name in ("facts", "pid", "env", "now") if name in adapter},
        "has_hooks": adapter.get("hooked", False),
        "has_log": adapter.get("logged", False),
        "timers": adapter["timers"],
        "reader": adapter,  # members that the reader lacks are left out as it is loaded
        "hints": hints,
        "terminal": [tty, int(holder), started] if tty else None,
    }


def _from_version_2(content: Json) -> Json:
    """The fact `is_still` was called `stalled`, which is now the word for another thing."""

    def renamed(facts: Json) -> Json:
        return {"is_still" if name == "stalled" else name: fact for name, fact in facts.items()}

    agents = [{**agent, "facts": renamed(agent.get("facts", {}))} for agent in content["agents"]]
    return {**content, "agents": agents}


FORMAT = Format((_from_version_1, _from_version_2))
