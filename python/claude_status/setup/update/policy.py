"""The settings that bind an agent's own updater, and so bind `update`. Only Claude Code has any."""

from __future__ import annotations

import os
import plistlib
from contextlib import suppress
from glob import glob
from typing import NamedTuple

from claude_status.agents.payloads import dig, text
from claude_status.agents.spec import Spec
from claude_status.core.errors import UserError
from claude_status.setup import disk
from claude_status.setup.editors.jsonc import Document
from claude_status.setup.targets import this_machine
from claude_status.system.version import numbers

MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")
MAC_PROFILES = "/Library/Managed Preferences"


class Policy(NamedTuple):
    channel: str = "latest"
    maximum: str = ""  # a newer version refuses to start

    def allows(self, version: str) -> bool:
        return not self.maximum or numbers(version) <= numbers(self.maximum)


def policy_of(spec: Spec) -> Policy:
    """A UserError if updates are turned off."""
    if spec.name != "claude":
        return Policy()
    env = this_machine().env
    managed = _managed_settings(spec.folder(env))
    layers = [*managed, read_json(f"{spec.folder(env)}/settings.json"), {"env": dict(env)}]
    switches = (dig(layer, "env", "DISABLE_UPDATES") for layer in layers)
    if any(str(switch).lower() in ("1", "true", "yes", "on") for switch in switches):
        raise UserError("DISABLE_UPDATES is set")
    channel = next(filter(None, (text(layer, "autoUpdatesChannel") for layer in layers)), "")
    maxima = filter(numbers, (text(layer, "requiredMaximumVersion") for layer in managed))
    return Policy(
        "stable" if channel == "stable" else "latest", min(maxima, key=numbers, default="")
    )


def _managed_settings(folder: str) -> list[object]:
    """An administrator's, the strongest first: from the server, a Mac's profile, and files."""
    layers = [read_json(f"{folder}/remote-settings.json")]
    for profiles in (f"{MAC_PROFILES}/{os.environ.get('USER', '')}", MAC_PROFILES):
        path = f"{profiles}/com.anthropic.claudecode.plist"
        with suppress(OSError, ValueError), open(path, "rb") as stream:
            layers.append(plistlib.load(stream))
    for managed in MANAGED_FOLDERS:
        additions = sorted(glob(f"{managed}/managed-settings.d/*.json"), reverse=True)
        layers += map(read_json, [*additions, f"{managed}/managed-settings.json"])
    return layers


def read_json(path: str) -> object:
    return Document.or_empty(disk.read_or_empty(path)).get()
