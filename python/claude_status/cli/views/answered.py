"""Lets every program on this machine that answers agents know what the others have answered.

An agent reads a key some time before it redraws. Until then a second caller would see the same
dialog, and its key would go to the next one. So callers take turns, and each notes its answer in an
empty file, whose name has digests of the agent and of what was answered, and the time.
"""

from __future__ import annotations

import hashlib
import os
import time
from contextlib import AbstractContextManager
from glob import escape, glob
from typing import NamedTuple

from claude_status.system import paths
from claude_status.system.locks import locked

_EFFECT_TIME = 10.0  # seconds after which an answer that changed nothing counts as ignored
_KEEP = 24 * 3600


class Answer(NamedTuple):
    at: float = 0.0
    gist: str = ""

    def awaits_effect(self, gist: str) -> bool:
        return gist == self.gist and abs(time.time() - self.at) < _EFFECT_TIME


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def turn() -> AbstractContextManager[int]:
    """Held from the last look at the screen until the answer is noted."""
    return locked(paths.state("answers", "lock"))


def latest(id: str) -> Answer:
    return max(
        (answer for agent, answer in _all().values() if agent == digest(id)), default=Answer()
    )


def note(id: str, gist: str) -> Answer:
    earlier, now = _all(), time.time()
    with open(paths.state("answers", f"v1_{digest(id)}_{gist}_{now}"), "w"):
        pass
    for name, (agent, answer) in earlier.items():
        if agent == digest(id) or now - answer.at > _KEEP:
            os.remove(paths.state("answers", name))
    return Answer(now, gist)


def _all() -> dict[str, tuple[str, Answer]]:
    """By file name, with the agent's digest."""
    found = {}
    for path in glob(os.path.join(escape(paths.state("answers")), "v1_*_*_*")):
        name = os.path.basename(path)
        _, agent, gist, at = name.split("_")
        found[name] = agent, Answer(float(at), gist)
    return found
