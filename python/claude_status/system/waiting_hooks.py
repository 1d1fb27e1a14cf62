"""Our side of scripts/wait-for-answer. A hook that waits listens on a pipe named after its pid."""

from __future__ import annotations

import os

from claude_status.system import paths


def buffer_for(pid: int) -> str:
    """The tmux buffer from which that hook takes its answer."""
    return f"claude-status-answer-{pid}"


def is_waiting(pid: int) -> bool:
    return _tell(pid, b"")


def wake(pid: int) -> bool:
    """Makes the hook take the answer from its buffer, and end."""
    return _tell(pid, b"take\n")


def release(pid: int) -> None:
    """Makes the hook end with no answer."""
    _tell(pid, b"leave\n")


def _tell(pid: int, word: bytes) -> bool:
    """Opening a pipe in this way fails at once unless somebody reads it."""
    try:
        pipe = os.open(paths.state("waiting", str(pid)), os.O_WRONLY | os.O_NONBLOCK)
        try:
            os.write(pipe, word)
        finally:
            os.close(pipe)
    except OSError:
        return False
    return True
