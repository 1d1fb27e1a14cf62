"""Spells our commands so that they run as printed, however we were installed.

Text that tells the user to run something gets the command from here. A test finds any other.
"""

from __future__ import annotations

import os

from claude_status.system import paths
from claude_status.system.version import version_of

NAME = "claude-status"


def command(words: str = "") -> str:
    """`words` after our bare name if PATH leads to us, and else after our shortest path."""
    program = NAME if is_on_path() else min(map(as_typed, _own_programs()), key=len)
    return f"{program} {words}".rstrip()


def quoted(words: str) -> str:
    """The command, set off from the sentence around it."""
    return f"`{command(words)}`"


def is_on_path() -> bool:
    """Whether the bare name runs this copy, or another that is no older."""
    found = (os.path.join(folder, NAME) for folder in os.get_exec_path())
    first = next(filter(_is_program, found), "")
    if not os.path.isabs(first) or _is_lent(os.path.dirname(first)):
        return False
    real = os.path.realpath(first)
    if real in map(os.path.realpath, _own_programs()):
        return True
    return version_of(os.path.dirname(os.path.dirname(real))) >= version_of(paths.ROOT)


def _own_programs() -> list[str]:
    programs = [paths.COMMAND]
    if os.path.realpath(paths.current()) == paths.ROOT:
        programs.append(paths.current("scripts", NAME))
    if paths.PREFIX and _is_program(installed := os.path.join(paths.PREFIX, "bin", NAME)):
        programs.append(installed)
    return programs


def _is_lent(folder: str) -> bool:
    """Whether a folder is on the PATH that we inherited, but hardly on that of the user's shell.

    An agent adds its plugins' bin/ for its own children. The tracker outlives an active venv.
    """
    parent = os.path.dirname(folder.rstrip("/"))
    if os.path.exists(os.path.join(parent, "pyvenv.cfg")):
        return "VIRTUAL_ENV" not in os.environ
    return "/plugins/cache/" in folder


def _is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def as_typed(path: str) -> str:
    """For sh, bash, zsh and fish. With `~`, it is shorter and keeps the user's name private."""
    from shlex import quote

    for home in (paths.home().rstrip("/"), os.path.realpath(paths.home())):
        if path.startswith(f"{home}/"):
            return "~/" + quote(path[len(home) + 1 :])
    return quote(path)
