"""Asks the tracker for a test alert, and reports each route that the alert took."""

from __future__ import annotations

import os
import sys

from claude_status import client, protocol
from claude_status.core.errors import UserError
from claude_status.setup.doctor import Finding, Findings

_NOTIFICATION = "a notification through the terminal"
_NAMES = {
    "tmux": "a status-line message",
    "bell": "the bell",
    "desktop": "a desktop notification",
    "command": "@claude_notify_command",
}
_ALLOW_TERMINAL = (
    "if none showed, allow the terminal to notify. Ghostty and foot show none while they have"
    " the focus: put `sleep 5;` before this command and switch to another program"
)
_ALLOW_OSASCRIPT = "if none showed, allow Script Editor in System Settings, under Notifications"


def send_test_alert() -> Findings:
    tmux, path = os.environ.get("TMUX", ""), os.environ.get("PATH", "")
    try:
        routes = client.ask(protocol.SendTestAlert(tmux=tmux, path=path, pid=os.getpid()))["routes"]
    except UserError as error:
        yield Finding("alert", "warning", f"none was sent: {error}", "run this again inside tmux")
        return
    if not routes:
        fix = "attach a terminal, and see that @claude_notify_via is not off"
        yield Finding("alert", "warning", "there is nowhere to send one", fix)
    for route in routes:
        yield _finding(route["via"], route["to"], route["problem"])


def _finding(via: str, to: str, problem: str) -> Finding:
    name = _NAMES.get(via, f"{_NOTIFICATION} ({via})") + (f" on {to}" if to else "")
    if problem:
        fix = "run it by hand" if via == "command" else "set @claude_notify_via to another route"
        return Finding("alert", "warning", f"{name} {problem}", fix)
    if via == "command":
        return Finding("alert", "ok", f"ran {name}")
    # Neither a terminal nor macOS tells us whether it showed anything.
    advice = ""
    if via.startswith("osc"):
        advice = _ALLOW_TERMINAL
    elif via == "desktop" and sys.platform == "darwin":
        advice = _ALLOW_OSASCRIPT
    return Finding("alert", "ok", f"sent {name}", advice)
