"""Turns on a setting that an agent's spec offers."""

from __future__ import annotations

import os

from claude_status.agents.integration import (
    InstallContext,
    Integration,
    JsonMembers,
    OptionalSetting,
)
from claude_status.agents.spec import Spec
from claude_status.setup import ledger
from claude_status.setup.editors.jsonc import Document


def integration(spec: Spec, setting: OptionalSetting, context: InstallContext) -> Integration:
    """Nothing marks the value as ours, so only the ledger can tell it from the user's own."""
    hooks, key = spec.integration(context), setting.member
    path = hooks.edits[0].path
    record = ledger.load().files.get(os.path.realpath(path))
    is_on = Document.or_empty(context.read(path)).get([key]) is True
    if is_on and not (record and setting.name in record.targets):
        return Integration(hooks.folder, [], provided_by=f"your own {key}")
    schema = {"type": "object", "properties": {key: {"type": "boolean"}}}
    return Integration(
        hooks.folder, [JsonMembers(path, {}, {(key,): True}, schema)], [setting.step]
    )
