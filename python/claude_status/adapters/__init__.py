"""One file per agent. A module here that defines `ADAPTER` is found by itself."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache
from importlib import import_module

from claude_status.adapters.base import Adapter


@cache
def adapters() -> dict[str, type[Adapter]]:
    files = sorted(os.listdir(os.path.dirname(__file__)))
    names = [file[:-3] for file in files if file.endswith(".py") and file[0].isalpha()]
    found = (getattr(import_module(f"{__name__}.{name}"), "ADAPTER", None) for name in names)
    return {adapter.name: adapter for adapter in found if adapter}


def recognise(argv: Sequence[str]) -> type[Adapter] | None:
    return next((adapter for adapter in adapters().values() if adapter.recognises(argv)), None)
