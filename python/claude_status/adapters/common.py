"""Small things that several adapters need."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from datetime import datetime

from claude_status.adapters.base import Environment, Json, text
from claude_status.adapters.integration import Site

FILE_NAME = "claude-status"  # of what we add to a folder of hooks or plugins
_SHIMS = os.path.join(os.path.dirname(__file__), "shims")


def hook_groups(site: Site, agent: str, hooks: Mapping[str, str], **handler: object) -> Json:
    """Claude's layout: a group for each event, with that event's matcher if it has one."""
    return {
        event: {
            **({"matcher": matcher} if matcher else {}),
            "hooks": [{"type": "command", "command": site.command(agent, event), **handler}],
        }
        for event, matcher in hooks.items()
    }


def json_text(content: Json) -> str:
    return json.dumps(content, indent=2) + "\n"


def shim(site: Site, agent: str, source: str) -> str:
    """A plugin in one file, since the agent would load a second file as another plugin."""
    head = (
        "// Written by `claude-status setup`; `claude-status uninstall` removes it.\n"
        f"const HOOK = {json.dumps(site.hook)};\nconst AGENT = {json.dumps(agent)};\n"
    )
    return "\n".join([head, site.read(f"{_SHIMS}/send.js"), site.read(f"{_SHIMS}/{source}")])


def folder(env: Environment, variable: str, default: str) -> str:
    return env.get(variable) or f"{env.get('HOME', '')}/{default}"


def logged_at(entry: Json) -> float:
    """0 if the line does not say."""
    try:
        return datetime.fromisoformat(text(entry, "timestamp").replace("Z", "+00:00")).timestamp()
    except (ValueError, OverflowError):
        return 0.0


def written_before(entry: Json, moment: float) -> bool:
    """Logs lag, so a line can be about the turn or dialog before the current one."""
    return 0 < logged_at(entry) < moment


def brief(message: str) -> str:
    """The parts of a message that can reach the board; the rest is not ours to keep."""
    return message if len(message) < 900 else f"{message[:250]}\n{message[-600:]}"
