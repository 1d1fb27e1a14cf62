"""Runs the web view while @claude_web asks for it. The view ends when its stdin closes."""

from __future__ import annotations

import subprocess

from claude_status.features.away_options import all_settings
from claude_status.features.complaints import Complaints
from claude_status.features.reviver import STEADY, pause_after
from claude_status.system import web_server
from claude_status.tmux.environment import with_environment
from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tracker.interface import Feature, Tracking

_RETRY = 60.0  # seconds until a start that failed is tried again
_SUBJECT = "The web view does not start"


class WebKeeper(Feature):
    def __init__(self, tracker: Tracking, complaints: Complaints) -> None:
        super().__init__(tracker)
        self._complaints = complaints
        self._flags: list[str] = []  # empty while no web view is wanted
        self._process: subprocess.Popen[bytes] | None = None
        self._other = 0  # the pid of a view that we did not start, and are to succeed
        self._start_at = self._started_at = 0.0
        self._crashes = 0
        self._error = ""
        tracker.beat.every(0.4, self._look_for_end)

    def pids(self) -> list[int]:
        """The processes whose end must wake a resting tracker."""
        return [pid for pid in (self._process and self._process.pid, self._other) if pid]

    def on_rows(self) -> None:
        if not (options := all_settings(self.tracker)):
            return
        _follow_read_only(options)
        server, flags = _wanted(options)
        if flags != self._flags:
            self._flags, self._start_at, self._crashes, self._error = flags, 0.0, 0, ""
            self._complaints.withdraw(_SUBJECT)
            self._stop()
        now = self.tracker.loop.monotonic()
        if self._process and self._process.poll() is not None:
            self._note_end(self._process.returncode, now)
        other = web_server.running() if flags and not self._process else None
        if self._other != (pid := other.pid if other else 0):
            self._other, self._start_at = pid, 0.0
            self.tracker.beat.stay_awake()  # the alarm has to be set again
        if flags and not self.pids() and now >= self._start_at:
            self._started_at, self._start_at = now, now + _RETRY
            with_environment(server, self._start)

    def close(self, *, uninstalling: bool) -> None:
        self._stop()

    def _look_for_end(self) -> None:
        has_ended = self._process and self._process.poll() is not None
        if has_ended or (self._other and not web_server.running()):
            self.on_rows()

    def _start(self, env: dict[str, str]) -> None:
        if self._flags and not self._process:
            self._process = web_server.start(["--kept", *self._flags], env)
            self.tracker.beat.stay_awake()  # the alarm has to be set again

    def _stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()

    def _note_end(self, status: int, now: float) -> None:
        self._stop()
        self._process = None
        if status < 0:  # it was killed
            self._crashes = 0 if now - self._started_at > STEADY else self._crashes + 1
            self._start_at = now + pause_after(self._crashes)
            self.tracker.loop.later(pause_after(self._crashes), self.on_rows)
        elif status == 0:  # we stopped it
            self._start_at = 0.0
        elif self._error != (error := web_server.last_error()):
            self._error = error
            self._complaints.add(_SUBJECT, error)


def _wanted(options: dict[Server | None, Settings]) -> tuple[Server | None, list[str]]:
    for server, settings in options.items():
        if settings["@claude_web"] != "off":
            return server, [f"--{n}={settings[f'@claude_web_{n}']}" for n in ("port", "url")]
    return None, []


def _follow_read_only(options: dict[Server | None, Settings]) -> None:
    """Only `on` lifts it: `off` must not give a view that was started by hand more power."""
    modes = {settings["@claude_web"] for settings in options.values()}
    if "read-only" in modes:
        web_server.set_read_only(True)
    elif "on" in modes and all(not server or server.refreshed_at for server in options):
        web_server.set_read_only(False)
