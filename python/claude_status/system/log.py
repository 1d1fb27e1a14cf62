"""The tracker's log: faults only, never a payload, and bounded."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from claude_status.system import paths

MAX_BYTES = 256 * 1024


def log(message: str) -> None:
    path = paths.state("tracker.log")
    with suppress(OSError):
        mode = "w" if os.path.exists(path) and os.path.getsize(path) > MAX_BYTES else "a"
        with open(path, mode, encoding="utf-8", errors="replace") as stream:
            stream.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {message.rstrip()}\n")


@contextmanager
def contained() -> Iterator[None]:
    """One bad event, file or feature must never stop the others."""
    try:
        yield
    except Exception:
        import traceback

        log(traceback.format_exc())
