"""Reads an agent's command line for what a resume needs. All else, a prompt too, is left out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from claude_status.adapters.base import Adapter

_MAX_VALUE = 1024


class Launch(NamedTuple):
    cwd: str
    flags: list[str]
    resumed: str  # the conversation that it was told to resume


def read(kind: type[Adapter], argv: Sequence[str], cwd: str, *, exact: bool = True) -> Launch:
    """Without `exact` the words come from ps, which splits a prompt into what may look like flags.

    Then nothing counts after the first word that is no flag or value.
    """
    flags: list[str] = []
    resumed = ""
    start = next((n for n in range(1, 8) if kind.recognises(argv[:n])), len(argv))
    words = list(argv[start:])
    while words and kind.resume:
        word = words.pop(0)
        name, joined, value = word.partition("=")
        if word in kind.resume.switches:
            flags.append(word)
        elif word.startswith("-") or word == kind.resume.command[-1]:
            if word == "--":
                break
            if not joined and words and not words[0].startswith("-"):
                value = words.pop(0)
            if name == kind.resume.command[-1]:
                resumed = value
            elif name in kind.resume.flags and 0 < len(value) <= _MAX_VALUE:
                flags += [word] if joined else [name, value]
        elif not exact and word not in kind.resume.command:
            break
    return Launch(cwd, flags, resumed)
