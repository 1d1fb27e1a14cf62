"""Chooses which copy of the plugin runs the tracker, and where the link `current` points.

A machine often has several: TPM's clone, the marketplace's, one that somebody is trying out. Each
can be updated, broken or deleted at any time, so we remember every copy that we have heard from.
"""

from __future__ import annotations

import json
import os
import time
import zlib
from contextlib import suppress
from typing import NamedTuple

from claude_status.system import paths, stored
from claude_status.system.files import write_private
from claude_status.system.log import log
from claude_status.system.version import version_of

FORMAT = stored.Format()
_FILE = "copies.json"
_RECHECK = 2.0  # seconds between two readings of a folder that keeps sending events
_RETRY = 3600.0  # a start can also fail by bad luck, such as a machine out of memory
# Nix dates all files 1970, and zip files 1980. Then the time of the folder's installation counts.
_UNDATED = 11 * 365 * 86400
_checksums: dict[str, tuple[int, int]] = {}  # by folder: a hash of its listing, and the checksum


class Copy(NamedTuple):
    """A plugin folder, as it was when we read it."""

    root: str
    version: tuple[int, ...]
    checksum: int  # of its Python files
    changed_at: float

    @property
    def command(self) -> str:
        return os.path.join(self.root, "scripts", "claude-status")

    @property
    def rank(self) -> tuple[tuple[int, ...], float]:
        return self.version, self.changed_at

    def replaces(self, running: Copy) -> bool:
        """Ranks only go up from folder to folder, so two copies never hand over back and forth."""
        if (self.version, self.checksum) == (running.version, running.checksum):
            return False
        return self.root == running.root or self.rank > running.rank


class Failure(NamedTuple):
    checksum: int = 0
    at: float = 0.0
    cause: str = ""


def read_copy(root: str) -> Copy:
    package = os.path.join(root, "python", "claude_status")
    if os.path.basename(root) == "plugin" and not os.path.isdir(package):
        package = os.path.dirname(root)  # a wheel keeps the scripts inside the package
    files = []
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = [name for name in subfolders if name != "__pycache__"]
        for path in (os.path.join(folder, name) for name in names if name.endswith(".py")):
            with suppress(OSError):
                info = os.stat(path)
                files.append((path, info.st_mtime, info.st_size, info.st_ctime))
    changed_at = max((mtime for _, mtime, *_ in files), default=0.0)
    if changed_at < _UNDATED:
        with suppress(OSError):  # not a file's: Nix shares equal files between versions
            changed_at = os.stat(root).st_ctime
    return Copy(root, version_of(root), _checksum(root, sorted(files)), changed_at)


def _checksum(root: str, files: list[tuple[str, float, int, float]]) -> int:
    """The files are read again only when their times or sizes have changed."""
    stamp = hash(tuple(files))
    if _checksums.get(root, (None,))[0] != stamp:
        checksum = 0
        for path, *_ in files:
            with suppress(OSError), open(path, "rb") as stream:
                checksum = zlib.crc32(stream.read(), checksum)
        _checksums[root] = stamp, checksum
    return _checksums[root][1]


def is_whole(root: str) -> bool:
    scripts = (os.path.join(root, "scripts", name) for name in ("hook", "claude-status"))
    return all(os.access(script, os.X_OK) for script in scripts) and bool(version_of(root))


class Copies:
    """What we know of the copies. Only the holder of the tracker's lock may change it."""

    def __init__(self) -> None:
        self.running = read_copy(paths.ROOT)
        self._roots: list[str] = []  # the longest known first
        self._failed: dict[str, Failure] = {}
        self._read_at: dict[str, float] = {}
        self._hooked: set[str] = set()  # the folders that agents' hooks have named
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            content = FORMAT.read(paths.state(_FILE))
            self._roots = [os.fspath(root) for root in content["roots"]]
            for root, failure in content["failed"].items():
                self._failed[root] = Failure(**stored.known_members(Failure, failure))

    def failures(self) -> dict[str, str]:
        """The folders whose present code did not start, each with the cause. For `doctor` too."""
        return {
            root: failure.cause
            for root, failure in self._failed.items()
            if read_copy(root).checksum == failure.checksum
        }

    # Who should run

    def register(self) -> None:
        """Remember the linked copy and the running copy. A tracker calls this first."""
        self._remember(os.path.realpath(paths.current()))
        self._remember(self.running.root)
        self.repair_link()

    def better_copy(self) -> Copy | None:
        """Any copy's hook can start the tracker, so the running copy may not be the best."""
        best = self.best_other()
        return best if best and best.replaces(self.running) else None

    def successor_in(self, root: str, *, afresh: bool = False) -> Copy | None:
        """The copy that an event or command came from, if it should take over."""
        now = time.monotonic()
        if not root or (not afresh and now < self._read_at.get(root, -_RECHECK) + _RECHECK):
            return None
        self._read_at[root] = now
        copy = read_copy(os.path.realpath(root))
        self._remember(copy.root)
        return copy if copy.replaces(self.running) and self._may_start(copy) else None

    def best_other(self) -> Copy | None:
        others = (read_copy(root) for root in self._roots if root != self.running.root)
        return max(filter(self._may_start, others), key=lambda copy: copy.rank, default=None)

    def note_start(self) -> None:
        failure = self._failed.get(self.running.root)
        if failure and failure.checksum == self.running.checksum:
            del self._failed[self.running.root]
            self._save()

    def note_failure(self, copy: Copy, cause: str) -> None:
        log(f"the copy in {copy.root} does not start: {cause}")
        self._failed[copy.root] = Failure(copy.checksum, time.time(), cause)
        self._save()

    def _may_start(self, copy: Copy) -> bool:
        failure = self._failed.get(copy.root)
        if failure and failure.checksum == copy.checksum and abs(time.time() - failure.at) < _RETRY:
            return False
        return is_whole(copy.root) and copy.version != (1, 0, 0)  # 1.0.0 cannot take a handover

    # The link. The hooks that `setup` wrote go through it, and any version's hook will do, so it
    # stays where it is for a copy that merely ran a command.

    def repair_link(self) -> None:
        """A link that leads nowhere gets the longest known copy, the least likely to be a trial."""
        if not os.path.exists(paths.current("scripts", "hook")):
            root = next(filter(is_whole, self._roots), None)
            if root:
                with suppress(OSError):
                    paths.link_current(root)

    def note_agent_hook(self, root: str) -> None:
        """Agents run only installed copies. The link follows an update before the old one goes."""
        if root in self._hooked:
            return
        self._hooked.add(root)
        is_update = version_of(paths.current()) < self.running.version
        if is_update and os.path.realpath(root) == self.running.root:
            with suppress(OSError):
                paths.link_current(self.running.root)

    def _remember(self, root: str) -> None:
        if root not in self._roots and is_whole(root):
            self._roots.append(root)
            self._save()

    def _save(self) -> None:
        self._roots = [root for root in self._roots if os.path.isdir(root)]
        failed = {root: self._failed[root]._asdict() for root in self._failed.keys() & self._roots}
        content = {"version": FORMAT.version, "roots": self._roots, "failed": failed}
        with suppress(OSError):
            write_private(paths.state(_FILE), json.dumps(content))
