"""Checks the links from the hook to the tracker."""

from __future__ import annotations

import os
import platform
import shlex
import stat
import subprocess
import sys
import time
from contextlib import suppress

from claude_status import client
from claude_status.core.errors import UserError
from claude_status.protocol import Health, Ping
from claude_status.setup.doctor import Finding, Findings
from claude_status.system import paths
from claude_status.system.copies import Copies
from claude_status.system.invocation import quoted
from claude_status.system.version import version_text
from claude_status.views.notes import restorable

_TIMEOUT = 10.0
_RECENT = 24 * 3600


def check_program() -> Findings:
    yield Finding("python", "ok", f"{platform.python_version()} at {sys.executable}")
    yield Finding("plugin", "ok", f"{version_text()} in {paths.ROOT}")
    for script in (paths.HOOK, paths.COMMAND, os.path.join(paths.ROOT, "claude-status.tmux")):
        if not os.access(script, os.X_OK):
            fix = f"run `chmod +x {shlex.quote(script)}`, or install again"
            yield Finding("plugin", "broken", f"{script} cannot be run", fix)
    for folder, cause in Copies().failures().items():
        message = f"the copy in {folder} does not start ({cause})"
        yield Finding("plugin", "warning", message, "update or delete that folder")


def check_state_folder() -> Findings:
    folder = nearest = paths.state().rstrip("/")
    while not os.path.lexists(nearest):
        nearest = os.path.dirname(nearest)
    quoted, wake = shlex.quote(nearest), paths.state("wake")
    if not os.path.isdir(nearest):
        yield Finding("state", "broken", f"{nearest} is not a folder", "move it away")
    elif nearest == folder and os.stat(folder).st_uid != os.geteuid():
        fix = f"run this as that user, or `sudo chown -R {os.geteuid()} {quoted}`"
        yield Finding("state", "broken", f"{folder} belongs to another user", fix)
    elif not os.access(nearest, os.W_OK | os.X_OK):
        yield Finding("state", "broken", f"{nearest} is read-only", f"run `chmod u+rwx {quoted}`")
    elif os.path.lexists(wake) and not stat.S_ISFIFO(os.lstat(wake).st_mode):
        yield Finding("state", "broken", f"{wake} is not a named pipe", "delete it")
    elif not os.statvfs(nearest).f_bavail:
        yield Finding("state", "broken", f"the disk that holds {folder} is full", "free some space")
    elif nearest == folder and os.stat(folder).st_mode & 0o077:
        yield Finding("state", "warning", f"others can read {folder}", f"run `chmod 700 {quoted}`")
    else:
        yield Finding("state", "ok", folder)


def round_trip() -> Health:
    """Send a word through the real hook, and return the tracker's report once the word arrives."""
    word = os.urandom(8).hex()
    deadline = time.monotonic() + _TIMEOUT
    fault = "the hook does not start the tracker"
    while time.monotonic() < deadline:
        _send(word)  # in every round, because a tracker that is leaving loses the word
        try:
            report = client.ask(Ping(), start=False, timeout=_TIMEOUT)
        except (UserError, OSError):
            if time.monotonic() > deadline and _is_listening():
                fault = "the tracker does not answer"
        else:
            if word in report.get("echoes", ()):
                return report
            fault = "the tracker runs, but the hook's event does not reach it"
        time.sleep(0.25)
    raise UserError(fault)


def _send(word: str) -> None:
    # Without TMUX, the event does not make the tracker wire the server that we are checking.
    env = {name: value for name, value in os.environ.items() if name not in ("TMUX", "TMUX_PANE")}
    try:
        hook = [paths.HOOK, "tmux", "doctor", word]
        subprocess.run(hook, env=env, stdin=subprocess.DEVNULL, timeout=_TIMEOUT, check=True)
    except (OSError, subprocess.SubprocessError) as error:
        raise UserError(f"the hook does not run ({error})") from None


def _is_listening() -> bool:
    with suppress(UserError, OSError), client.connect(start=False):
        return True
    return False


def check_tracker(report: Health) -> Findings:
    yield Finding("tracker", "ok", f"pid {report['pid']} heard an event sent through the hook")
    if report["version"] != version_text():
        message = f"version {report['version']} in {report['root']} is in charge"
        yield Finding("tracker", "warning", message, "update this copy")
    if report["refused"]:
        message = "it met more agents than it follows, and some have no badge"
        yield Finding("tracker", "warning", message, "close some agents")
    if count := report.get("restorable"):
        fix = f"run {quoted('restore')}, or drop them with {quoted('restore --forget')}"
        yield Finding("restore", "warning", restorable(count), fix)
    if report.get("muted"):
        yield Finding("alerts", "warning", "they are muted", f"run {quoted('mute off')}")
    for server in report["servers"]:
        if not server["answers"]:
            message = f"the tmux server at {server['socket']} does not answer it"
            fix = "resume that server if it is stopped, or restart it if tmux was upgraded"
            yield Finding("tracker", "broken", message, fix)
    log = paths.state("tracker.log")
    with suppress(OSError):
        if os.path.getsize(log) and time.time() - os.path.getmtime(log) < _RECENT:
            fix = f"if a badge was wrong, report it with {log}"
            yield Finding("tracker", "warning", "it logged a fault in the last day", fix)
