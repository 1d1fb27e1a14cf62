"""Notes which agents are open on a live, visible page, so that the tracker holds their pushes.

A page renews its watch every few seconds, each time only after our last answer has reached it. So a
watch runs out when the line stalls in either direction, and when this process is stopped or killed.
"""

from __future__ import annotations

import time
from contextlib import suppress

from claude_status.protocol import Json
from claude_status.system import web_server
from claude_status.system.web_server import WATCH_SECONDS, Watched

_KEEP_SEEN = 60.0  # seconds. The tracker looks far more often


class Watches:
    def __init__(self) -> None:
        self._open: dict[object, tuple[str, float]] = {}  # by page: the agent, and until when
        self._seen: dict[str, float] = {}

    def renew(self, page: object, call: Json) -> None:
        """With no `id`, the page is hidden or shows no agent.

        `seen` comes when the user has left an agent by a tap: it is our time of the last message
        that the page had by then.
        """
        id, sent, seen = call.get("id"), call.get("sent"), call.get("seen")
        before, now = self._open.pop(page, None), time.time()
        if before and isinstance(seen, (int, float)):
            self._seen[before[0]] = min(now, seen)
        if isinstance(id, str) and isinstance(sent, (int, float)):
            self._open[page] = id[:64], min(now, sent) + WATCH_SECONDS
        if before or page in self._open:
            self._seen = {id: at for id, at in self._seen.items() if now - at < _KEEP_SEEN}
            latest = dict(sorted(self._open.values()))
            with suppress(OSError):  # on a full disk, the pushes just go out
                web_server.note_watched(Watched(latest, self._seen))

    def end(self, page: object) -> None:
        self.renew(page, {})
