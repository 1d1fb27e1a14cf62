"""Turns a quick fingerprint of a secret into one that is safe to store.

Whatever can tell that a value has changed can also test a guess at it. So each guess costs a run of
PBKDF2, and only 16 bits are kept: one wrong guess in 65,536 fits as well as the right one. The work
is done in a process of its own, because hashlib would add 4 MB to the tracker for good.
"""

from __future__ import annotations

import subprocess
import sys
import threading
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
_prepared: set[tuple[str, str]] = set()
_working = threading.Lock()


def of(salted: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The slow hash of each fingerprint and salt. Blocks. A pair that fails is left out."""
    wanted = set(salted)
    if any(pair not in _known for pair in wanted):
        with _working:
            _work_out([pair for pair in wanted if pair not in _known])
    return {pair: _known[pair] for pair in wanted if pair in _known}


def prepare(salted: Iterable[tuple[str, str]]) -> None:
    """Hashes pairs in the background, so that `of` need not wait. No pair is started twice."""
    if new := set(salted) - _prepared:
        _prepared.update(new)
        threading.Thread(target=of, args=[new], daemon=True).start()


def _work_out(pairs: list[tuple[str, str]]) -> None:
    if pairs:
        lines = "".join(f"{fingerprint} {salt}\n" for fingerprint, salt in pairs)
        with suppress(OSError, subprocess.SubprocessError):
            argv = [sys.executable, "-IS", "-c", _PROGRAM]
            done = subprocess.run(argv, input=lines, capture_output=True, text=True, timeout=120)
            _known.update(zip(pairs, (MARK + digest for digest in done.stdout.split())))
