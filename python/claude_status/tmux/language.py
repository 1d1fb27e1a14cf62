"""Writes tmux's formats and conditional commands, which are hard to read in an f-string."""

from __future__ import annotations

from collections.abc import Sequence

from claude_status.tmux.gateway import Command, script


def value(name: str) -> str:
    return "#{" + name + "}"


def escaped(text: str) -> str:
    """For a name, a folder or a shell line, in which tmux would expand formats."""
    return text.replace("#", "##")


def choose(condition: str, then: str, otherwise: str = "") -> str:
    """The condition is a format, or the bare name of a variable or option."""
    return value(f"?{condition},{then},{otherwise}")


def equal(one: str, other: str) -> str:
    return value(f"==:{one},{other}")


def differ(one: str, other: str) -> str:
    return value(f"!=:{one},{other}")


def is_set(option: str) -> str:
    """A condition for `if-shell -F`, which would take any value that starts with 0 for false."""
    return differ(value(option), "")


def both(one: str, other: str) -> str:
    return value(f"&&:{one},{other}")


def matches(glob: str, text: str) -> str:
    return value(f"m:{glob},{text}")


def for_each(kind: str, template: str) -> str:
    """Repeats a format for each `session`, each `window` of one, or each `pane` of one."""
    return value(f"{kind[0].upper()}:{template}")


def when(condition: str, then: Sequence[Command], otherwise: Sequence[Command] = ()) -> Command:
    """tmux decides by itself, and starts no process."""
    branches = [script(*then), script(*otherwise)] if otherwise else [script(*then)]
    return ["if-shell", "-F", condition, *branches]


def in_background(line: str) -> Command:
    """run-shell would cover a pane with any output or failure. It expands formats in the line."""
    return ["run-shell", "-b", f"{line} >/dev/null 2>&1 || true"]
