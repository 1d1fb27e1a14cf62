"""Makes the flags of a resume give the mode that the session last had. No I/O.

The agent's own word, from a hook or a log, is believed. No hook follows a Shift-Tab, so the screen
is read as well. Anybody can put text on a screen, so text only lowers the mode.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from claude_status.agents.flags import Flag, only_flags
from claude_status.agents.resuming import Mode, Resume

_FOOTER_LINES = 10


def on_screen(resume: Resume, screen: str, before: Sequence[str] = ()) -> list[str]:
    """For each group, the mode whose sign is lowest on the screen. A dialog may hide them all."""
    lines = [line.rstrip() for line in screen.splitlines() if line.strip()][-_FOOTER_LINES:]
    found = []
    for group in resume.mode_groups:
        was_known = any(mode.name in before for mode in group)
        signed = [mode for mode in group if mode.sign and (was_known or not mode.is_any_other)]
        shown = [mode.name for line in lines for mode in signed if re.search(mode.sign, line)]
        found += shown[-1:] or [mode.name for mode in group if mode.name in before]
    return found


def follow(
    resume: Resume, flags: list[str], reported: Sequence[str], shown: Sequence[str]
) -> tuple[list[str], list[str]]:
    """The flags for the present mode, and the modes that no flag gives."""
    known = {mode.name for group in resume.mode_groups for mode in group}
    missing = ["its mode, which we do not know" for name in reported if name not in known]
    given = only_flags(resume, flags)
    parts = list(given)
    for group in resume.mode_groups:
        launched = _launched_in(group, given)
        believed = _named(group, reported) or launched
        mode = _present(group, believed, _named(group, shown))
        if mode is None or mode == launched or mode.is_saved:
            continue
        if mode.start is None or (believed and believed.is_saved):
            missing.append(f"its {mode.name} mode")
        else:
            added = only_flags(resume, mode.start.split())
            parts = [flag for flag in parts if not _gives_way(flag, group, added)] + added
    return [word for flag in parts for word in flag.words], missing


def has_bypass(resume: Resume, flags: list[str]) -> bool:
    return any(flag.spellings & set(resume.bypasses) for flag in only_flags(resume, flags))


def _present(group: tuple[Mode, ...], believed: Mode | None, shown: Mode | None) -> Mode | None:
    if believed and shown:
        return min(believed, shown, key=group.index)
    if shown == group[-1]:
        return None  # if the agent's settings chose this mode, they will again
    return believed or shown


def _named(group: tuple[Mode, ...], names: Sequence[str]) -> Mode | None:
    return next((mode for mode in group if mode.name in names), None)


def _launched_in(group: tuple[Mode, ...], given: list[Flag]) -> Mode | None:
    """Of flags that disagree, the one with most power may have won."""
    spelled = [mode for mode in group if any(_spells(flag, mode) for flag in given)]
    return spelled[-1] if spelled else None


def _spells(flag: Flag, mode: Mode) -> bool:
    return bool(flag.spellings & {mode.start, *mode.also})


def _gives_way(flag: Flag, group: tuple[Mode, ...], added: list[Flag]) -> bool:
    is_replaced = any(flag.names == other.names for other in added)
    return is_replaced or any(_spells(flag, mode) for mode in group)
