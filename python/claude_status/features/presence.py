"""Tells whether the user is away: no attached terminal has had a key for a while."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import suppress

from claude_status.system.beat import TICK
from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tmux.snapshot import Client
from claude_status.tracker.interface import Feature, Tracking

_NEXT_BOARD = 5.0  # seconds, at most, while the beat runs


class Presence(Feature):
    """Ask `is_away` in `on_board`, which follows each snapshot, and comes on the beat."""

    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        # After a long absence, each callback gets the server, the client and when the user left.
        self.on_return: list[Callable[[Server, Client, float], None]] = []
        self._storage = tracker.storage("last key")
        self._last_key = min(float(self._storage.get(0)), tracker.loop.time())
        self._keys: dict[str, dict[int, float]] = {}  # the last key's time, by server and client
        self._reads: dict[str, float] = {}  # when each pane under `tmux -CC` last read input
        self._was_away = False

    def is_away(self) -> bool:
        now, servers = self.tracker.loop.time(), self.tracker.servers
        if any(not (server.refreshed_at or server.is_idle) for server in servers.values()):
            return False  # the tracker has just started, and does not know who is attached
        return now >= self._away_at()

    def has_lately_read(self, terminal: str) -> bool:
        """Whether a program outside tmux has had input since the user would count as away."""
        with suppress(OSError):
            age = abs(self.tracker.loop.time() - os.stat(terminal).st_atime)
            return age < _limit(self.tracker.settings)
        return False

    def on_snapshot(self, server: Server) -> None:
        people = [client for client in server.snapshot.clients if client.tty]  # not programs
        before = self._keys.get(server.key, {})
        keys = {c.pid: self._last_key_of(server, c, before.get(c.pid, 0)) for c in people}
        self._keys = {key: self._keys[key] for key in self._keys.keys() & self.tracker.servers}
        self._keys[server.key] = keys
        # The gap between two keys also tells of a night that the machine slept through.
        client = max(people, key=lambda client: keys[client.pid], default=None)
        if client and keys[client.pid] > self._last_key:
            left_at, self._last_key = self._last_key, keys[client.pid]
            if left_at and self._last_key - left_at >= _limit(server.settings):
                self._storage.set(self._last_key)
                for callback in self.on_return:
                    callback(server, client, left_at)

    def on_clock_set_back(self, seconds: int) -> None:
        self._last_key = max(0, self._last_key - seconds)
        for keys in self._keys.values():
            keys.update({pid: at - seconds for pid, at in keys.items()})

    def on_rows(self) -> None:
        if 0 < (wait := self._away_at() - self.tracker.loop.time()) < TICK + 1:
            self.tracker.beat.stay_awake(wait + _NEXT_BOARD)
        if self._was_away != self.is_away():
            self._was_away = not self._was_away
            self._storage.set(self._last_key)

    def close(self, *, uninstalling: bool) -> None:
        self._storage.set(self._last_key)

    def _away_at(self) -> float:
        """When the user counts as away, unless a key comes first."""
        servers = self.tracker.servers
        times = (
            at + _limit(servers[key].settings)
            for key, clients in self._keys.items()
            for at in clients.values()
            if key in servers
        )
        return max(times, default=0.0)

    def _last_key_of(self, server: Server, client: Client, known: float) -> float:
        """Under `tmux -CC` tmux counts no keys as activity, so the pane's reads count instead.

        Each read counts once, since its time stays in the future if the clock is set back.
        """
        pane = server.snapshot.panes.get(client.pane_id)
        if client.control and pane:
            with suppress(OSError):
                read_at = os.stat(pane.tty).st_atime
                is_new = not known or read_at != self._reads.get(pane.tty)
                self._reads[pane.tty] = read_at
                return max(client.activity, known, read_at if is_new else 0)
        return client.activity


def _limit(settings: Settings) -> float:
    return float(settings["@claude_away_minutes"]) * 60 or float("inf")
