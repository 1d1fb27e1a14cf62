"""What both views say about an agent."""

from __future__ import annotations

import os
import stat

from rich.cells import cell_len, set_cell_size

from claude_status.client import Json
from claude_status.core.board import Row
from claude_status.core.states import BADGED, State
from claude_status.core.text import one_line
from claude_status.options import ICONS

# One cell wide, in the terminal's own palette, which suits its background.
GLYPHS = dict(zip(State, (*ICONS["symbols"], "·")))
COLOURS: dict[State, int] = dict(zip(BADGED, (3, 1, 3, 2, 5, 4, 5, 5)))


def fit(text: object, width: int) -> str:
    """Exactly `width` cells of harmless text."""
    line = one_line(text, 1000)
    if cell_len(line) > width > 0:
        line = set_cell_size(line, width - 1).rstrip() + "…"
    return set_cell_size(line, max(0, width))


def folder(row: Row) -> str:
    return os.path.basename((row.cwd or "").rstrip("/"))


def unreachable(board: Json) -> list[str]:
    hosts = [host for host in board.get("hosts", ()) if not host["reachable"]]
    return [f"{host['host']} is unreachable: {host['detail']}".rstrip(": ") for host in hosts]


def branch(directory: str) -> str:
    """Read from HEAD, because a git process per agent is too slow."""
    while not os.path.exists(git := os.path.join(directory, ".git")):
        if directory == os.path.dirname(directory):
            return ""
        directory = os.path.dirname(directory)
    if link := _first_line(git):  # a worktree or a submodule
        git = os.path.join(directory, link.removeprefix("gitdir: "))
    head = _first_line(os.path.join(git, "HEAD"))
    name = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]
    return "" if name == ".invalid" else name  # a reftable keeps HEAD elsewhere


def _first_line(path: str) -> str:
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return ""
        with open(path, encoding="utf-8", errors="replace") as stream:
            return stream.readline(4096).strip()
    except (OSError, ValueError):
        return ""
