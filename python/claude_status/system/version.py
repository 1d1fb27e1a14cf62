"""The one version number, which lives in plugin.json."""

from __future__ import annotations

import json
import os
import re

from claude_status.system import paths


def version_of(root: str = paths.ROOT) -> tuple[int, ...]:
    """The version of the plugin in `root`; empty if it has none that we can read."""
    try:
        with open(os.path.join(root, "plugin.json"), "rb") as stream:
            return tuple(int(part) for part in json.load(stream)["version"].split("."))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return ()


def version_text() -> str:
    return ".".join(map(str, version_of()))


def numbers(version: str) -> list[int]:
    """For comparing other programs' versions."""
    return [int(part) for part in re.findall(r"\d+", version)]
