"""Our own git folder for one checkout, and the versions of files that it holds.

A version is a string. It is `MODE ID` for content that git knows by that id, `MODE ID SIZE` if only
the user's repository has the content, and `- STAMP` for a file that we did not copy. It is empty
where there is no file.
"""

from __future__ import annotations

import glob
import os
from collections.abc import Collection, Iterable
from typing import NamedTuple

from claude_status.system.files import write_private
from claude_status.work.diff import git

MAX_FILE = 4 << 20
_MAX_READ = 128 << 20
PLAIN_MODE, NOT_COPIED = "100644", "-"
BY_GIT = "git"  # it came with other commits, so it is no agent's
MIXED = "mixed"  # git may have written some of it, so only edit calls count
IGNORED = "ignored"  # git ignores the file from now on, so its changes are forgotten
RESTARTED = "restarted"  # our index was lost, so it may hold earlier work too
# We keep each file's bytes as they are on the disk.
_ATTRIBUTES = "* -text -crlf -eol -filter -ident -working-tree-encoding\n"


class Content(NamedTuple):
    mode: str = ""  # empty if there is no file
    data: bytes = b""
    lack: str = ""  # why we cannot show the data


class Change(NamedTuple):
    """Somebody wrote the file, once or more, between `earliest` and `latest`."""

    path: str
    old: str  # a version
    new: str
    earliest: float
    latest: float
    seen_at: float
    head: str  # the commit that was checked out by then
    doubt: str = ""  # why the times cannot say whose it is


def content_of(data: bytes, mode: str = PLAIN_MODE) -> Content:
    if len(data) > MAX_FILE:
        return Content(mode, lack="too large")
    return Content(mode, data, "binary" if b"\0" in data[:8000] else "")


def id_of(version: str) -> str:
    return version.split(" ")[1] if version else ""


def is_same(version: str, other: str) -> bool:
    return version.split(" ")[:2] == other.split(" ")[:2]


class Copies:
    def __init__(self, folder: str, top: str) -> None:
        self.folder, self.top = os.path.join(folder, "git"), top
        self.repository = git.repository(top)

    def path(self, *parts: str) -> str:
        return os.path.join(self.folder, *parts)

    def create(self) -> None:
        for part in ("", "objects", "refs", "info"):
            os.makedirs(self.path(part), mode=0o700, exist_ok=True)
        config = "[core]\nrepositoryformatversion = 1\nsplitIndex = false\nuntrackedCache = false\n"
        if self.repository.hash_name != "sha1":
            config += f"[extensions]\nobjectformat = {self.repository.hash_name}\n"
        write_private(self.path("config"), config)
        write_private(self.path("info", "attributes"), _ATTRIBUTES)
        write_private(self.path("HEAD"), "ref: refs/heads/none\n")

    def run(
        self, *arguments: str, index: str = "index", stdin: bytes = b"", worst: int = 0
    ) -> bytes:
        """Without the repository's objects: git would touch each one that it was about to write."""
        config = {"core.excludesfile": _default_ignore_file(), **self.repository.config}
        config["core.excludesfile"] = os.path.expanduser(config["core.excludesfile"])
        settings = [f"{name}={value}" for name, value in config.items() if name[:5] == "core."]
        return git.run(
            *(word for setting in settings for word in ("-c", setting)),
            *arguments,
            cwd=self.top,
            stdin=stdin,
            worst=worst,
            GIT_DIR=self.folder,
            GIT_WORK_TREE=self.top,
            GIT_INDEX_FILE=self.path(index),
        )

    def run_on_objects(self, *arguments: str, stdin: bytes = b"") -> bytes:
        """With the repository's objects too. Only for commands that write none."""
        objects = quoted(os.path.join(self.repository.common, "objects"), always=True)
        variables = {"GIT_DIR": self.folder, "GIT_ALTERNATE_OBJECT_DIRECTORIES": objects}
        return git.run(*arguments, cwd=self.folder, stdin=stdin, worst=0, **variables)

    def has(self, id: str) -> bool:
        return os.path.exists(self.path("objects", id[:2], id[2:]))

    def add(self, content: Content) -> str:
        """Returns its version."""
        import hashlib
        import zlib

        if not content.mode:
            return ""
        blob = b"blob %d\0%b" % (len(content.data), content.data)
        id = hashlib.new(self.repository.hash_name, blob).hexdigest()
        if not self.has(id):
            os.makedirs(self.path("objects", id[:2]), mode=0o700, exist_ok=True)
            packed = zlib.compress(blob, 1).decode(errors="surrogateescape")
            write_private(self.path("objects", id[:2], id[2:]), packed)
        return f"{content.mode} {id}"

    def read(self, versions: Iterable[str]) -> dict[str, Content]:
        found = {each: Content(PLAIN_MODE, lack="too large") for each in versions if each}
        copied = [each for each in found if not each.startswith(NOT_COPIED)]
        wanted, room = [], _MAX_READ
        for version, line in zip(copied, self.describe(map(id_of, copied))):
            if not line:
                found[version] = Content(PLAIN_MODE, lack="git no longer has it")
            elif (size := int(line[2])) <= min(MAX_FILE, room):
                wanted.append((version, size))
                room -= size
        output, start = self._cat("--batch", (id_of(each) for each, _ in wanted)), 0
        for version, size in wanted:
            start = output.index(b"\n", start) + 1
            found[version] = _as_on_disk(version, output[start : start + size])
            start += size + 1
        return {**found, "": Content()}

    def describe(self, names: Iterable[str]) -> list[list[str]]:
        """For each name: the object's id, type and size. Empty if there is no such object."""
        lines = os.fsdecode(self._cat("--batch-check", names)).split("\n")[:-1]
        return [[] if line.endswith(" missing") else line.split(" ") for line in lines]

    def keep_only(self, ids: Collection[str]) -> int:
        """Returns the bytes that are left."""
        left = 0
        for path in glob.glob(os.path.join(glob.escape(self.path("objects")), "??", "*")):
            if "".join(path.split(os.sep)[-2:]) in ids:
                left += os.path.getsize(path)
            else:
                os.unlink(path)
        return left

    def _cat(self, flag: str, names: Iterable[str]) -> bytes:
        lines = os.fsencode("".join(f"{name}\n" for name in names))
        return lines and self.run_on_objects("cat-file", flag, "--buffer", stdin=lines)


def quoted(path: str, *, always: bool = False) -> str:
    """As git quotes a path that holds a quote, a backslash or anything that does not print."""
    if path.isprintable() and not {'"', "\\"} & set(path) and not always:
        return path
    parts = (
        chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\{b:03o}" for b in os.fsencode(path)
    )
    return f'"{"".join(parts)}"'


def _as_on_disk(version: str, data: bytes) -> Content:
    """The repository may store a file in another form. Its index tells the size on the disk."""
    mode, _, *size = version.split(" ")
    if not size or int(size[0]) in (0, len(data)):  # git notes 0 while it is unsure
        return content_of(data, mode)
    if int(size[0]) == len(data) + data.count(b"\n"):
        return content_of(data.replace(b"\n", b"\r\n"), mode)
    return Content(mode, lack="git stores it through a filter")


def _default_ignore_file() -> str:
    return os.path.join(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "git", "ignore")
