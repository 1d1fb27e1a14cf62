"""Runs the web view while @claude_web asks for it. The view ends when its stdin closes."""

from __future__ import annotations

import subprocess

from claude_status.features.complaints import Complaints
from claude_status.system import web_server
from claude_status.tmux.environment import with_environment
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
        self._start_at = 0.0
        self._error = ""

    def on_rows(self) -> None:
        server, flags = self._wanted()
        if flags != self._flags:
            self._flags, self._start_at, self._error = flags, 0.0, ""
            self._complaints.withdraw(_SUBJECT)
            self._stop()
        if self._process and self._process.poll() is not None:
            self._note_end(self._process.returncode)
        now = self.tracker.loop.monotonic()
        if flags and not self._process and now >= self._start_at and not web_server.running():
            self._start_at = now + _RETRY
            with_environment(server, self._start)

    def close(self, *, uninstalling: bool) -> None:
        self._stop()

    def _wanted(self) -> tuple[Server | None, list[str]]:
        servers: list[Server | None] = [*self.tracker.servers.values()]
        for server in servers or [None]:  # None stands for the config file alone
            settings = server.settings if server else self.tracker.settings
            if settings["@claude_web"] != "off":
                flags = [f"--{name}={settings[f'@claude_web_{name}']}" for name in ("port", "url")]
                return server, flags + ["--read-only"] * (settings["@claude_web"] == "read-only")
        return None, []

    def _start(self, env: dict[str, str]) -> None:
        if self._flags and not self._process:
            self._process = web_server.start(["--kept", *self._flags], env)

    def _stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()
            self.tracker.loop.later(0.5, self.on_rows)  # new flags may call for a new process

    def _note_end(self, status: int) -> None:
        self._stop()
        self._process = None
        if status <= 0:  # the view was stopped, and did not fail
            self._start_at = 0.0
        elif self._error != (error := web_server.last_error()):
            self._error = error
            self._complaints.add(_SUBJECT, error)
