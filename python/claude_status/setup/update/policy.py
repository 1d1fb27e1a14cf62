"""The settings that bind an agent's own updater, and so bind `update`."""

from __future__ import annotations

import os
import plistlib
from contextlib import suppress
from glob import glob
from itertools import product
from typing import NamedTuple

from claude_status.agents.payloads import dig, text
from claude_status.agents.spec import Spec
from claude_status.agents.updates import UpdateSettings
from claude_status.core.errors import UserError
from claude_status.setup import disk
from claude_status.setup.editors.jsonc import Document
from claude_status.setup.targets import this_machine
from claude_status.system.version import numbers

MAC_PROFILES = "/Library/Managed Preferences"


class Policy(NamedTuple):
    channel: str = "latest"
    maximum: str = ""  # a newer version refuses to start

    def allows(self, version: str) -> bool:
        return not self.maximum or numbers(version) <= numbers(self.maximum)


def policy_of(spec: Spec) -> Policy:
    """A UserError if updates are turned off."""
    if not (rules := spec.updates.settings):
        return Policy()
    env = this_machine().env
    managed = _managed_settings(rules, spec.folder(env))
    layers = [*managed, read_json(f"{spec.folder(env)}/{rules.users_file}"), {"env": dict(env)}]
    switches = (dig(layer, "env", rules.off_variable) for layer in layers)
    if any(str(switch).lower() in ("1", "true", "yes", "on") for switch in switches):
        raise UserError(f"{rules.off_variable} is set")
    channel = next(filter(None, (text(layer, rules.channel_member) for layer in layers)), "")
    maxima = filter(numbers, (text(layer, rules.maximum_member) for layer in managed))
    maximum = min(maxima, key=numbers, default="")
    return Policy(channel if channel in rules.channels else "latest", maximum)


def _managed_settings(rules: UpdateSettings, folder: str) -> list[object]:
    """An administrator's settings, strongest first: from the server, a Mac's profile, and files."""
    layers = [read_json(f"{folder}/{rules.server_file}")]
    for profiles in (f"{MAC_PROFILES}/{os.environ.get('USER', '')}", MAC_PROFILES):
        with suppress(OSError, ValueError), open(f"{profiles}/{rules.mac_profile}", "rb") as stream:
            layers.append(plistlib.load(stream))
    for managed, pattern in product(rules.managed_folders, rules.managed_files):
        layers += map(read_json, sorted(glob(f"{managed}/{pattern}"), reverse=True))
    return layers


def read_json(path: str) -> object:
    return Document.or_empty(disk.read_or_empty(path)).get()
