"""Starts a new tracker after a crash, for a user who relies on the web view or on pushes.

At the desk, the next key or event would start one. Here a shell sleeps on a pipe from the tracker,
and runs when the pipe closes. A tracker that leaves on purpose ends that shell first.
"""

from __future__ import annotations

import os
import subprocess
from contextlib import suppress

from claude_status.features.away_options import all_settings
from claude_status.system import paths, push_job
from claude_status.tracker.interface import Feature, Tracking

STEADY = 60.0  # seconds of life, after which a crash is no longer one of a series
_PAUSES = (0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 30, 60, 300)
# The shell takes the last pause that it was told. During the pause, another tracker may have come
# and gone, which changes tracker.pid, or `uninstall` may have deleted state.json. The shell tries
# again if its tracker is killed before that has a shell of its own, and has deleted reviver.pid.
_REVIVE = """
pid=$1 pause=0
while read -r line; do pause=$line; done
while sleep "$pause" && read -r last <tracker.pid && [ "$last" = "$pid" ] && [ -f state.json ]; do
    echo $$ >reviver.pid
    "$2" --tracker
    [ $? = 137 ] && read -r last <reviver.pid && [ "$last" = $$ ] || exit
    read -r pid <tracker.pid
    pause=$((pause + 1))
done
"""


def pause_after(crashes: int) -> int:
    """Seconds until the next start, given the earlier crashes in this series."""
    return _PAUSES[min(crashes, len(_PAUSES) - 1)]


class Reviver(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self._storage = tracker.storage("crashes")  # with ours counted in advance
        self._crashes = int(self._storage.get(0))
        self._steady_at = tracker.loop.monotonic() + STEADY
        self._shell: subprocess.Popen[bytes] | None = None
        self._told: int | None = None

    def on_rows(self) -> None:
        options = all_settings(self.tracker).values()
        if any(s["@claude_web"] != "off" or push_job.urls(s["@claude_push_url"]) for s in options):
            with suppress(OSError):
                self._arm()
        elif options:
            self._disarm()

    def close(self, *, uninstalling: bool) -> None:
        self._disarm()

    def _arm(self) -> None:
        if self.tracker.loop.monotonic() >= self._steady_at:
            self._crashes = 0
        if not self._shell or self._shell.poll() is not None:
            self._disarm()
            self._shell = subprocess.Popen(
                ["/bin/sh", "-c", _REVIVE, "reviver", str(os.getpid()), paths.COMMAND],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd=paths.state(),
                start_new_session=True,
            )
        if self._told != self._crashes and self._shell.stdin:
            self._told = self._crashes
            self._storage.set(self._crashes + 1)
            self.tracker.save()
            os.write(self._shell.stdin.fileno(), b"%d\n" % pause_after(self._crashes))
            with suppress(FileNotFoundError):
                os.unlink(paths.state("reviver.pid"))

    def _disarm(self) -> None:
        shell, self._shell, self._told = self._shell, None, None
        self._storage.set(None)
        if shell:
            with shell:  # which closes the pipe, and collects the process
                shell.kill()
