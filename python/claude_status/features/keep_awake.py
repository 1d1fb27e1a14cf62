"""Keeps the machine awake while the web view is kept up and an agent works or waits."""

from __future__ import annotations

import os
import signal
import subprocess
from contextlib import suppress

from claude_status.core.board import Row
from claude_status.core.states import WAITING, State
from claude_status.features.away_options import all_settings
from claude_status.system import sleep
from claude_status.tracker.interface import Feature, Tracking

_RETRY = 300.0  # seconds until a hold that failed is tried again. `doctor` tells why it fails
_POWER_PAUSE = 10.0  # less than a tick. A battery can be slow to read


class KeepAwake(Feature):
    def __init__(self, tracker: Tracking) -> None:
        super().__init__(tracker)
        self._hold: subprocess.Popen[bytes] | None = None
        self._start_at = self._check_power_at = 0.0
        self._is_on_battery = False

    def on_board(self, board: list[Row]) -> None:
        if not (options := all_settings(self.tracker).values()):
            return
        kept = [each for each in options if each["@claude_web"] != "off"]
        is_allowed = any(each.is_on("@claude_keep_awake") for each in kept)
        now = self.tracker.loop.monotonic()
        if not (is_allowed and any(map(_works_or_waits, board)) and self._has_mains(now)):
            self._release()
            self._start_at = 0.0
        elif (not self._hold or self._hold.poll() is not None) and now >= self._start_at:
            self._release()
            self._start_at = now + _RETRY
            with suppress(OSError):
                self._hold = subprocess.Popen(
                    sleep.ARGV,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    start_new_session=True,
                )

    def close(self, *, uninstalling: bool) -> None:
        self._release()

    def _has_mains(self, now: float) -> bool:
        if now >= self._check_power_at:
            self._check_power_at, self._is_on_battery = now + _POWER_PAUSE, sleep.is_on_battery()
        return not self._is_on_battery

    def _release(self) -> None:
        hold, self._hold = self._hold, None
        if hold:
            with hold, suppress(OSError):  # which closes the pipe, and collects the process
                if hold.poll() is None:
                    os.killpg(hold.pid, signal.SIGKILL)


def _works_or_waits(row: Row) -> bool:
    return row.waits or row.is_mid_turn or row.state not in (State.IDLE, *WAITING)
