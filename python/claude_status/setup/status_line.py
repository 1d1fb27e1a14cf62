"""Installs `claude-status statusline` in Claude Code's settings."""

from __future__ import annotations

from claude_status.agents.integration import InstallContext, Integration, JsonMembers
from claude_status.setup.editors import json_members
from claude_status.setup.editors.jsonc import Document

NAME, LABEL = "statusline", "Claude Code status line"
AGENT = "claude"
_SCHEMA = {
    "type": "object",
    "properties": {"statusLine": {"type": "object", "required": ["type", "command"]}},
}


def integration(context: InstallContext) -> Integration:
    folder = context.folder("CLAUDE_CONFIG_DIR", ".claude")
    settings = f"{folder}/settings.json"
    program = context.program
    command = f"test -x {program} && exec {program} statusline; exit 0"
    existing = Document.or_empty(context.read(settings)).get(["statusLine"])
    is_users = existing is not None and not json_members.is_ours(existing)
    edit = JsonMembers(
        settings, {}, {("statusLine",): {"type": "command", "command": command}}, _SCHEMA
    )
    return Integration(folder, [edit], provided_by="your own status line" if is_users else "")
