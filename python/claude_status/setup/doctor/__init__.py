"""Checks each link from an agent's hook to the drawn badge, with the standard library alone."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

Level = Literal["ok", "warning", "broken"]  # with a warning, badges still work


class Finding(NamedTuple):
    check: str
    level: Level
    message: str
    fix: str = ""


Findings = Iterator[Finding]
