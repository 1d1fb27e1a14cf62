"""Checks each link from an agent's hook to the drawn badge, with the standard library alone."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Iterator
from typing import Literal, NamedTuple

from claude_status.system import paths

Level = Literal["ok", "warning", "broken"]  # with a warning, badges still work


class Finding(NamedTuple):
    check: str
    level: Level
    message: str
    fix: str = ""


Findings = Iterator[Finding]


def command(words: str) -> str:
    """One of our commands, as this user has to type it."""
    program = "claude-status" if shutil.which("claude-status") else shlex.quote(paths.COMMAND)
    return f"`{program} {words}`"
