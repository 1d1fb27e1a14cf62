"""Tells each tmux server when the tracker has gone, even if it was killed.

A tmux format cannot ask whether a process lives, and asking a shell would start one at every window
switch. So a shell sleeps on the tracker's pipe. When the pipe closes, the shell sets an option,
and the next switch finds the option and starts a tracker.
"""

from __future__ import annotations

import subprocess
from contextlib import suppress

from claude_status.tmux import hooks
from claude_status.tmux.server import Server
from claude_status.tracker.interface import Feature, Tracking

_SLEEP_THEN_RUN = 'read -r _; exec "$@"'


class Sentinels(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self._shells: dict[str, subprocess.Popen[bytes]] = {}  # by server

    def on_snapshot(self, server: Server) -> None:
        """Starts the server's shell before the first badge is drawn."""
        if server.key in self._shells and self._shells[server.key].poll() is None:
            return
        tell = server.tmux.argv([hooks.note_tracker_gone(server.tmux.pid)])
        with suppress(OSError):
            self._shells[server.key] = subprocess.Popen(
                ["/bin/sh", "-c", _SLEEP_THEN_RUN, "sentinel", *tell],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )

    def on_rows(self) -> None:
        for key in self._shells.keys() - self.tracker.servers.keys():
            self._dismiss(key)

    def close(self, *, uninstalling: bool) -> None:
        for key, shell in list(self._shells.items()):
            if uninstalling:
                self._dismiss(key)
            elif shell.stdin:
                shell.stdin.close()

    def _dismiss(self, key: str) -> None:
        shell = self._shells.pop(key)
        shell.kill()
        shell.communicate()
