"""Reads and writes a user's config file, keeping its link, mode and owner."""

from __future__ import annotations

import os
import shutil
import stat
from pathlib import Path

from claude_status.setup import Refusal

MAX_SIZE = 1024 * 1024
BOM = "\ufeff"


def read(path: str) -> str | None:
    """The text, or None if there is no file. Bytes that are not UTF-8 survive a later write."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            raise Refusal("is not a regular file")
        with open(path, "rb") as stream:
            content = stream.read(MAX_SIZE + 1)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refusal(f"cannot be read ({error.strerror})") from None
    if len(content) > MAX_SIZE:
        raise Refusal("is larger than 1 MiB, the most that we edit")
    if b"\0" in content:
        raise Refusal("is not UTF-8 text (it may be UTF-16)")
    return content.decode(errors="surrogateescape")


def read_or_empty(path: str) -> str:
    try:
        return (read(path) or "").removeprefix(BOM)
    except Refusal:
        return ""


def missing_folders(path: str) -> list[str]:
    """The folders that writing `path` would create, innermost first."""
    parents = map(str, Path(os.path.realpath(path)).parents)
    return [folder for folder in parents if not os.path.exists(folder)]


def check_writable(path: str) -> None:
    real = os.path.realpath(path)
    if os.path.exists(real) and _is_read_only(real):
        raise Refusal("is read-only")
    folder = os.path.dirname([real, *missing_folders(real)][-1])
    if _is_read_only(folder):
        raise Refusal(f"is in a read-only folder ({folder})")


def write(path: str, text: str) -> None:
    real = os.path.realpath(path)
    content = text.encode(errors="surrogateescape")
    old = os.stat(real) if os.path.exists(real) else None
    # A rename would part the file from its hard links, or from an owner that we cannot give.
    if old and (old.st_nlink > 1 or not _can_give(old.st_uid, old.st_gid)):
        with open(real, "r+b") as stream:
            stream.write(content)
            stream.truncate()
        return
    os.makedirs(os.path.dirname(real), exist_ok=True)
    draft = f"{real}.claude-status-{os.getpid()}"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if old else 0o666)
    try:
        with open(descriptor, "wb") as output:
            if old:
                os.fchown(descriptor, old.st_uid, old.st_gid)
                shutil.copystat(real, draft)
            output.write(content)
            output.flush()
            os.fsync(descriptor)
        os.replace(draft, real)
    finally:
        Path(draft).unlink(missing_ok=True)


def _can_give(user: int, group: int) -> bool:
    return os.geteuid() == 0 or (user == os.geteuid() and group in (os.getegid(), *os.getgroups()))


def _is_read_only(path: str) -> bool:
    """The mode counts even for root, who could write anyway."""
    return not os.stat(path).st_mode & 0o222 or not os.access(path, os.W_OK)
