"""The git checkout that a folder is in.

It is read from git's files, so no process starts. A thread reads them, because a folder may be on a
network disk that has stopped answering.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from claude_status.system.loop import Loop

_FRESH_FOR = 10.0
_MAX_FOLDERS = 4096


class Checkout(NamedTuple):
    project: str  # the repository's name, the same in all its worktrees; or else the folder's
    branch: str = ""
    top: str = ""  # the real path of its top, or of a folder outside git; empty until it is read
    is_git: bool = False
    staged_at: float = 0.0  # when its index was written, as at each commit


def read(folder: str) -> Checkout:
    top = real = os.path.realpath(folder)
    while not os.path.exists(git := os.path.join(top, ".git")):
        if top == os.path.dirname(top):
            return Checkout(os.path.basename(folder), top=real)
        top = os.path.dirname(top)
    project = top
    if link := _first_line(git):  # a worktree or a submodule
        git = os.path.join(top, link.removeprefix("gitdir: "))
    if shared := _first_line(os.path.join(git, "commondir")):
        repository = os.path.normpath(os.path.join(git, shared))
        is_hidden = os.path.basename(repository).startswith(".")  # as .git and .bare are
        project = os.path.dirname(repository) if is_hidden else repository.removesuffix(".git")
    head = _first_line(os.path.join(git, "HEAD"))
    branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref: ") else head[:7]
    branch = "" if branch == ".invalid" else branch  # a reftable keeps HEAD elsewhere
    staged_at = 0.0
    with suppress(OSError):
        staged_at = os.path.getmtime(os.path.join(git, "index"))
    return Checkout(os.path.basename(project), branch, top, True, staged_at)


def _first_line(path: str) -> str:
    if os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as stream:
            return os.fsdecode(stream.readline(4096)).strip()
    return ""


class Checkouts:
    """`on_change` is called with a folder whose reading has changed."""

    def __init__(self, loop: Loop, on_change: Callable[[str], None]) -> None:
        self._loop, self._on_change = loop, on_change
        self._known: dict[str, tuple[Checkout, float]] = {}  # with the time of reading
        self.being_read: set[str] = set()

    def of(self, folder: str, fresh_for: float = _FRESH_FOR) -> Checkout:
        """The last reading, at once. An old reading is renewed in the background."""
        checkout, read_at = self._known.get(folder, (Checkout(os.path.basename(folder)), None))
        if read_at is None or self._loop.monotonic() - read_at > fresh_for:
            self.renew(folder)
        return checkout

    def renew(self, folder: str) -> None:
        if os.path.isabs(folder) and folder not in self.being_read:
            self.being_read.add(folder)
            found: list[Checkout] = []
            threading.Thread(target=lambda: found.append(read(folder)), daemon=True).start()
            self._loop.later(0.002, partial(self._collect, folder, found, 0.004))

    def _collect(self, folder: str, found: list[Checkout], pause: float) -> None:
        if not found:
            self._loop.later(pause, partial(self._collect, folder, found, min(pause * 2, 5)))
            return
        before = self.of(folder)
        self.being_read.remove(folder)
        if len(self._known) > _MAX_FOLDERS:
            self._known.clear()
        self._known[folder] = found[0], self._loop.monotonic()
        if found[0] != before:
            self._on_change(folder)
