"""Starts and stops the web view in the background."""

from __future__ import annotations

import os
import signal
from contextlib import suppress

from claude_status.core.errors import UserError
from claude_status.system import web_server
from claude_status.system.polling import wait_until
from claude_status.system.web_server import Site

_TIMEOUT, _PAUSE = 30.0, 0.02


def start(site: Site) -> Site:
    flags = [f"--port={site.port}", f"--url={site.url}", f"--listen={site.listen}"]
    process = web_server.start(flags + ["--read-only"] * site.read_only)
    wait_until(lambda: web_server.running() or process.poll() is not None, _TIMEOUT, _PAUSE)
    if not (running := web_server.running()):
        process.kill()
        raise UserError(web_server.last_error() or "the web view does not start")
    return running.site


def stop() -> None:
    """Returns once the port is free."""
    if running := web_server.running():
        with suppress(ProcessLookupError):
            os.kill(running.pid, signal.SIGTERM)
        if not wait_until(lambda: web_server.running() != running, _TIMEOUT, _PAUSE):
            raise UserError(f"the web view does not end; its pid is {running.pid}")
