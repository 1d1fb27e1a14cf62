"""Every stored format has a version, and this is the one way from an older version to today's.

To change a format, append a step to its `Format`, and add a file that the last release wrote to
tests/fixtures/stored.
"""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, NamedTuple

Json = dict[str, Any]


class Unreadable(ValueError):
    """The data is damaged, or a later release wrote it."""


class Format(NamedTuple):
    """The first step turns version 1 into version 2, and so on."""

    steps: tuple[Callable[[Json], Json], ...] = ()

    @property
    def version(self) -> int:
        return len(self.steps) + 1

    def read(self, path: str) -> Json:
        """A file's content in today's version. A missing file raises FileNotFoundError."""
        with open(path, "rb") as stream:
            try:
                content = json.load(stream)
            except (ValueError, RecursionError) as error:
                raise Unreadable(f"it is not JSON: {error}") from None
        return self.upgrade(content)

    def upgrade(self, content: Any) -> Json:
        version = content.get("version") if isinstance(content, dict) else None
        if not isinstance(version, int) or not 1 <= version <= self.version:
            raise Unreadable(f"it has format {version}, and we know 1 to {self.version}")
        try:
            for step in self.steps[version - 1 :]:
                content = step(content)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise Unreadable(f"it is not what format {version} should be: {error!r}") from None
        return {**content, "version": self.version}


def known_members(kind: Any, stored: Json) -> Json:
    """The members that a class or named tuple has, so a field with a default needs no step."""
    names = kind._fields if hasattr(kind, "_fields") else kind.__annotations__
    return {name: stored[name] for name in names if name in stored}
