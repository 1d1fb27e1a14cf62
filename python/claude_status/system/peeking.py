"""Reads a bounded piece of another program's file. One that cannot be read counts as empty."""

from __future__ import annotations

import os
import re
import shutil
from contextlib import suppress

_SIZE = 64 * 1024


def head(path: str) -> str:
    return _piece(path, from_end=False)


def tail(path: str) -> str:
    return _piece(path, from_end=True)


def shell_script(program: str, search_path: str) -> str:
    """The text of the program of this name, if it is a shell script."""
    text = head(shutil.which(program, path=search_path) or "")
    return text if re.match(r"#!.*\b(ba|da|k|z|fi)?sh\b", text) else ""


def _piece(path: str, *, from_end: bool) -> str:
    if os.path.isfile(path):  # opening a pipe would block
        with suppress(OSError), open(path, "rb") as stream:
            stream.seek(max(0, os.path.getsize(path) - _SIZE) if from_end else 0)
            return stream.read(_SIZE).decode(errors="replace")
    return ""
