"""Turns Claude Code's Remote Control on for every session."""

from __future__ import annotations

import os

from claude_status.agents.integration import InstallContext, Integration, JsonMembers
from claude_status.setup import ledger
from claude_status.setup.editors.jsonc import Document

NAME = "remote-control"
_KEY = "remoteControlAtStartup"
_SCHEMA = {"type": "object", "properties": {_KEY: {"type": "boolean"}}}


def integration(context: InstallContext) -> Integration:
    """Nothing marks the value as ours, so only the ledger can tell it from the user's own."""
    folder = context.folder("CLAUDE_CONFIG_DIR", ".claude")
    settings = f"{folder}/settings.json"
    record = ledger.load().files.get(os.path.realpath(settings))
    is_on = Document.or_empty(context.read(settings)).get([_KEY]) is True
    if is_on and not (record and NAME in record.targets):
        return Integration(folder, [], provided_by=f"your own {_KEY}")
    steps = ["It takes a claude.ai login, and counts from each Claude Code's next start."]
    return Integration(folder, [JsonMembers(settings, {}, {(_KEY,): True}, _SCHEMA)], steps)
