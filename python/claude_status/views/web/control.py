"""Starts and stops the web view in the background."""

from __future__ import annotations

import os
import signal
import time
from contextlib import suppress

from claude_status.core.errors import UserError
from claude_status.system import web_server
from claude_status.system.web_server import Site

_TIMEOUT = 30.0


def start(site: Site) -> Site:
    flags = [f"--port={site.port}", f"--url={site.url}", f"--listen={site.listen}"]
    process = web_server.start(flags + ["--read-only"] * site.read_only)
    deadline = time.monotonic() + _TIMEOUT
    while not (running := web_server.running()):
        if process.poll() is not None or time.monotonic() > deadline:
            process.kill()
            raise UserError(web_server.last_error() or "the web view does not start")
        time.sleep(0.02)
    return running.site


def stop() -> None:
    """Returns once the port is free."""
    running, deadline = web_server.running(), time.monotonic() + _TIMEOUT
    if running:
        with suppress(ProcessLookupError):
            os.kill(running.pid, signal.SIGTERM)
        while web_server.running() == running:
            if time.monotonic() > deadline:
                raise UserError(f"the web view does not end; its pid is {running.pid}")
            time.sleep(0.02)
