"""Follows a conversation that went on under another id, by what its transcript says."""

from __future__ import annotations

import os
import re

from claude_status.agents import specs
from claude_status.core.conversations import Entry
from claude_status.system import peeking

_MAX_MOVES = 10


def latest(entry: Entry) -> Entry:
    """The tracker misses a move if the agent has no hooks, or if the power fails just after it."""
    resume = specs()[entry.kind].resume
    if not resume or not resume.moved_to:
        return entry
    for _ in range(_MAX_MOVES):
        since_last_message = re.split(resume.message, peeking.tail(entry.transcript), flags=re.M)
        ids = re.findall(resume.moved_to, since_last_message[-1], re.M)
        folder, ending = os.path.dirname(entry.transcript), os.path.splitext(entry.transcript)[1]
        transcript = os.path.join(folder, ids[-1] + ending) if ids else ""
        if not re.search(resume.message, peeking.head(transcript), re.M):
            break
        entry = entry._replace(session_id=ids[-1], transcript=transcript)
    return entry
