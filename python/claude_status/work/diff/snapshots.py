"""Notes which files of a checkout have changed since the last snapshot, and copies them.

An index of our own holds what we last saw. It starts as a copy of the repository's, so a file that
nobody has touched is never read. A snapshot races with the agent's first edit, so this file imports
little, and waits for no other work on the checkout.
"""

from __future__ import annotations

import glob
import json
import os
import re
import shutil
import stat
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from claude_status.core.errors import UserError
from claude_status.system import paths
from claude_status.system.files import write_private
from claude_status.system.locks import locked
from claude_status.work.diff import moves
from claude_status.work.diff.copies import (
    IGNORED,
    MAX_FILE,
    NOT_COPIED,
    RESTARTED,
    Change,
    Copies,
    id_of,
    is_same,
)

MAX_CHANGED = 20_000  # files, in one snapshot
MAX_COPIED = 256 << 20  # bytes, for one checkout
_MANY = 1000
_Result = TypeVar("_Result")
_DRAFT = "index.draft"
_SIZE = re.compile(rb"([^\0]*)\0(?:.*\n){4}  size: (\d+).*\n")  # in `ls-files --debug`


class Snapshots:
    def __init__(self, copies: Copies) -> None:
        self._copies = copies
        self.lock_path = copies.folder + ".lock"

    def state(self) -> dict[str, Any]:
        """When the last snapshot began, the bytes that we hold, and the files that we only name."""
        with suppress(OSError, ValueError), open(self._copies.path("state.json"), "rb") as stream:
            return dict(json.load(stream))
        return {"at": 0.0, "copied": 0, "named": {}}

    def take(self) -> None:
        with locked(self.lock_path):
            began_at, state = time.time(), self.state()
            position = moves.position(self._copies)
            changes = self._take(state)
            if changes:
                write_private(self._copies.path(f"new-{time.time_ns()}.json"), json.dumps(changes))
            with suppress(FileNotFoundError):
                os.replace(self._copies.path(_DRAFT), self._copies.path("index"))
            self._save({**state, "at": began_at, "position": position})

    def unread(self) -> dict[str, list[Change]]:
        """The changes, oldest first, by the file that holds them until the ledger does."""
        found = {}
        for path in sorted(glob.glob(os.path.join(glob.escape(self._copies.folder), "new-*.json"))):
            with open(path, "rb") as stream, suppress(ValueError):  # a power cut may empty it
                found[path] = [Change(*each) for each in json.load(stream)]
        return found

    def forget_all_but(self, ids: set[str]) -> int:
        """Deletes the copies that no later snapshot needs either. Returns the bytes that stay."""
        with locked(self.lock_path):
            words = self._copies.run("ls-files", "--stage", "-z").split(b"\0")[:-1]
            ids = ids | {each.split(b" ")[1].decode() for each in words}
            for changes in self.unread().values():
                ids.update(word for each in changes for word in f"{each.old} {each.new}".split())
            left = self._copies.keep_only(ids)
            self._save({**self.state(), "copied": left, "copied_when_swept": left})
        return left

    def _save(self, state: dict[str, Any]) -> None:
        write_private(self._copies.path("state.json"), json.dumps(state))

    def _take(self, state: dict[str, Any]) -> list[Change]:
        copies = self._copies
        for leftover in (_DRAFT, f"{_DRAFT}.lock", "index.lock"):
            _remove(copies.path(leftover))
        if not os.path.exists(copies.path("index")):
            copies.create()
            state["is_restarted"] = True
            self._save(state)  # this snapshot may fail too
            self._start()
        try:
            touched = self._touched()
        except UserError:
            _remove(copies.path("index"))  # git may not read it, or it is far behind a new branch
            raise
        changes = self._compare(touched, state)
        if state.pop("is_restarted", False):
            changes = [each._replace(doubt=RESTARTED) for each in changes if not self._is_old(each)]
        else:
            if any(os.path.basename(each.path) == ".gitignore" for each in changes):
                changes = self._follow_ignore_rules(changes)
            changes = moves.split(changes, copies, moves.Position(*state.get("position", ())))
        return [
            each for each in changes if each.doubt == IGNORED or not is_same(each.old, each.new)
        ]

    def _compare(self, touched: list[str], state: dict[str, Any]) -> list[Change]:
        """Gives unchanged files too, and leaves the new versions in a draft of the index."""
        copies = self._copies
        named, state["named"] = state["named"], {}
        files = [*{*touched, *named}]
        to_copy = self._choose(files, named, state)
        if state["named"] == named and len(files) == len(named):
            return []
        shutil.copy2(copies.path("index"), copies.path(_DRAFT))
        self._update(["--force-remove"], [*{*files} - {*to_copy}])
        self._update(["--add", "--replace", "--remove"], to_copy)
        earliest = min(state["at"], time.time())
        written = {path: _written_at(copies.top, path, earliest) for path in files}
        now, head = time.time(), copies.repository.head
        before, after = _both(
            lambda: self._with_sizes(self.versions("index", files)),
            lambda: self.versions(_DRAFT, files),
        )
        old, new = {**before, **named}, {**after, **state["named"]}
        return [
            Change(p, old.get(p, ""), new.get(p, ""), earliest, min(written[p], now), now, head)
            for p in sorted(files)
        ]

    def _follow_ignore_rules(self, changes: list[Change]) -> list[Change]:
        """A file that is no longer ignored is new only to us. One that now is leaves our index."""
        copies, like = self._copies, changes[0]._replace(old="", new="", doubt=IGNORED)
        listed = copies.run("ls-files", "-cz", "--ignored", "--exclude-standard", index=_DRAFT)
        matches = [path for path in os.fsdecode(listed).split("\0")[:-1] if "\n" not in path]
        committed = copies.describe(f"{like.head or 'HEAD'}:{path}" for path in matches)
        ignored = [path for path, found in zip(matches, committed) if not found]
        self._update(["--force-remove"], ignored)
        moved = {id_of(each.old) for each in changes if not each.new}  # a move keeps a file's time
        kept = [c for c in changes if c.old or id_of(c.new) in moved or not self._is_old(c)]
        return [*kept, *(like._replace(path=path) for path in ignored)]

    def _is_old(self, change: Change) -> bool:
        """Whether the file was last written before the last snapshot."""
        with suppress(OSError):
            return os.lstat(os.path.join(self._copies.top, change.path)).st_ctime < change.earliest
        return False

    def _start(self) -> None:
        copies, theirs = self._copies, self._copies.repository.folder
        for path in [*glob.glob(glob.escape(theirs) + "/sharedindex.*"), f"{theirs}/index"]:
            if os.path.isfile(path):
                # With its time, by which git knows the entries that are too fresh to trust.
                draft = shutil.copy2(path, copies.path(_DRAFT))
                os.chmod(draft, 0o600)
                os.replace(draft, copies.path(os.path.basename(path)))
        if not os.path.exists(copies.path("index")):  # else we would start again after a commit
            copies.run("read-tree", "--empty")

    def _touched(self) -> list[str]:
        """Submodules and nested repositories are left out, since git would obey their config."""
        run = self._copies.run
        compare = ("diff-files", "--name-only", "-z", "--ignore-submodules=all")
        exclude = os.path.join(self._copies.repository.common, "info", "exclude")
        more = [f"--exclude-from={exclude}"] if os.path.isfile(exclude) else []
        listing = ("ls-files", "--others", "-z", "--exclude-standard", *more)
        tracked, others = _both(lambda: run(*compare), lambda: run(*listing))
        if tracked.count(b"\0") > _MANY:  # as in a copied folder, where only the times differ
            run("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", worst=1)
            tracked = run(*compare)
        listed = os.fsdecode(tracked + others).split("\0")[:-1]
        ours = os.path.relpath(os.path.realpath(paths.state()), self._copies.top) + "/"
        touched = [path for path in listed if not path.endswith("/") and not path.startswith(ours)]
        if len(touched) > MAX_CHANGED:
            raise UserError(f"more than {MAX_CHANGED:,} files are new or changed")
        return touched

    def _choose(self, files: list[str], named: dict[str, str], state: dict[str, Any]) -> list[str]:
        """The files to copy. Any other file that exists gets a stamp in `state`."""
        chosen, top = [], self._copies.top
        # Data that lay about before the first turn must leave room for the agents' work.
        limit = MAX_COPIED if state["at"] else MAX_COPIED // 2
        for path in sorted(files, key=lambda path: path.count("/")):
            file = os.path.join(top, path)
            try:
                found = os.lstat(file)
            except OSError:
                continue
            folder = os.path.dirname(file)
            if stat.S_ISDIR(found.st_mode) or os.path.realpath(folder) != folder:
                continue  # a folder has taken its place, or a link has taken its folder's
            stamp = f"{NOT_COPIED} {found.st_size}:{found.st_mtime_ns}"
            is_plain = stat.S_ISREG(found.st_mode) and os.access(file, os.R_OK)
            fits = found.st_size <= min(MAX_FILE, limit - state["copied"])
            if (is_plain or stat.S_ISLNK(found.st_mode)) and fits and named.get(path) != stamp:
                chosen.append(path)
                state["copied"] += found.st_size
            else:
                state["named"][path] = stamp
        return chosen

    def _update(self, flags: list[str], files: list[str]) -> None:
        if files:
            listed = os.fsencode("".join(f"{path}\0" for path in files))
            self._copies.run("update-index", *flags, "-z", "--stdin", index=_DRAFT, stdin=listed)

    def versions(self, index: str, files: list[str]) -> dict[str, str]:
        """Of those files that the index has."""
        wanted = set(map(os.fsencode, files))
        listed = self._copies.run("ls-files", "--stage", "-z", index=index).split(b"\0")
        entries = (entry.partition(b"\t") for entry in listed)  # `MODE ID STAGE`, and the path
        return {
            os.fsdecode(path): head[:-2].decode() for head, _, path in entries if path in wanted
        }

    def _with_sizes(self, versions: dict[str, str]) -> dict[str, str]:
        """Adds the size on the disk to each version that only the repository has."""
        theirs = {
            path for path, version in versions.items() if not self._copies.has(id_of(version))
        }
        listed = self._copies.run("ls-files", "--debug", "-z") if theirs else b""
        sizes = {os.fsdecode(path): size for path, size in _SIZE.findall(listed)}
        return {p: f"{v} {int(sizes[p])}" if p in theirs else v for p, v in versions.items()}


def _both(first: Callable[[], _Result], second: Callable[[], _Result]) -> tuple[_Result, _Result]:
    """Side by side. Importing `concurrent.futures` would take a sixth of a snapshot's time."""
    found: list[_Result] = []

    def try_second() -> None:
        with suppress(UserError):
            found.append(second())

    thread = threading.Thread(target=try_second)
    thread.start()
    result = first()
    thread.join()
    return result, found[0] if found else second()  # which fails again, and this time says why


def _written_at(top: str, path: str, earliest: float) -> float:
    """No later than this. A file that has gone, or has moved with its folder, is dated by that."""
    while True:
        with suppress(OSError):
            if (changed_at := os.lstat(os.path.join(top, path)).st_ctime) >= earliest:
                return changed_at
        if not path:
            return time.time()
        path = os.path.dirname(path)


def _remove(path: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(path)
