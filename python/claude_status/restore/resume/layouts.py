"""Reads tmux's description of a window's layout, such as `b25d,80x24,0,0{40x24,0,0,1,...}`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from claude_status.core.conversations import Entry


class Layout(NamedTuple):
    text: str
    width: int
    height: int
    panes: int
    sidebar: int  # which of them it was, or -1


def shared_by(entries: Sequence[Entry]) -> Layout | None:
    """The window's last layout, if several agents shared it and each has its own pane there."""
    latest = max(entries, key=lambda entry: entry.cut_at)
    size = re.match(r"\w+,(\d+)x(\d+),", latest.layout)
    panes = len(re.findall(r"\d+x\d+,\d+,\d+,\d+", latest.layout))
    positions = {entry.position for entry in entries}
    fits = len(positions) == len(entries) > 1 and max(positions) < panes - (latest.sidebar >= 0)
    if not size or not fits:
        return None
    return Layout(latest.layout, int(size[1]), int(size[2]), panes, latest.sidebar)
