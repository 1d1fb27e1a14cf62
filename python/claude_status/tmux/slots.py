"""The slots of tmux's hooks, which we share with the user and other plugins.

A slot is written `hook[key]`. The key is a number or, from tmux 3.8, any text.
"""

from __future__ import annotations

from claude_status.tmux.gateway import Command, Tmux

QUERY: list[Command] = [["show-options", "-gH"], ["show-options", "-gwH"]]


def read(tmux: Tmux) -> dict[str, str]:
    return parse(tmux.run(*QUERY, check=False))


def parse(output: str) -> dict[str, str]:
    """The command in each slot, from the answer to QUERY. Other arrays' items come along."""
    found = {}
    for line in output.split("\n"):
        if "[" in line.partition(" ")[0]:
            start, _, command = line.partition("] ")
            found[start + "]"] = command
    return found


def free(taken: dict[str, str], hook: str, first: int) -> str:
    """The hook's first free slot, counting from `first`."""
    number = first
    while f"{hook}[{number}]" in taken:
        number += 1
    return f"{hook}[{number}]"


def holding(taken: dict[str, str], text: str) -> list[str]:
    """The slots whose command has this text."""
    return [slot for slot, command in taken.items() if text in command]
