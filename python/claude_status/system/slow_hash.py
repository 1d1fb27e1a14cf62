"""Turns a quick fingerprint of a secret into one that is safe to store.

Whatever can tell that a value has changed can also test a guess at it. So each guess costs a run of
PBKDF2, and only 16 bits are kept: one wrong guess in 65,536 fits as well as the right one. The work
is done in a process of its own, because hashlib would add 4 MB to the tracker for good.
"""

from __future__ import annotations

import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress

MARK = "slow:"
_PROGRAM = """
import hashlib, sys
from concurrent.futures import ThreadPoolExecutor
def stretch(line):
    return hashlib.pbkdf2_hmac("sha512", *line.split(b" ", 1), 210_000, 2).hex()
print(*ThreadPoolExecutor(4).map(stretch, sys.stdin.buffer.read().splitlines()))
"""
_known: dict[tuple[str, str], str] = {}


def of(salted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """For each fingerprint and salt. It blocks. One that cannot be worked out is left out."""
    wanted = set(salted)
    if new := list(wanted - _known.keys()):
        lines = "".join(f"{fingerprint} {salt}\n" for fingerprint, salt in new)
        with suppress(OSError, subprocess.SubprocessError):
            argv = [sys.executable, "-IS", "-c", _PROGRAM]
            done = subprocess.run(argv, input=lines, capture_output=True, text=True, timeout=120)
            _known.update(zip(new, (MARK + digest for digest in done.stdout.split())))
    return {pair: _known[pair] for pair in wanted if pair in _known}
