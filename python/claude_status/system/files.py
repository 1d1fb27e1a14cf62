"""Writes our own files so that a crash leaves the old version or the new one."""

from __future__ import annotations

import os


def write_private(path: str, text: str, *, durable: bool = False) -> None:
    """Replace an owner-only file. A durable one also survives a power cut."""
    draft = path + ".new"
    descriptor = os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600)
    try:
        with open(descriptor, "w", encoding="utf-8", errors="surrogateescape") as stream:
            stream.write(text)
            if durable:
                stream.flush()
                os.fsync(descriptor)
    except OSError:
        os.unlink(draft)  # on a full disk, it would keep the last room from every other file
        raise
    os.replace(draft, path)
