"""The routes that an alert can take, and the bytes or command for each."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from claude_status.outputs.alerts import Alert, words
from claude_status.outputs.environment import with_environment
from claude_status.outputs.terminal import (
    Terminal,
    client_program,
    program,
    surroundings,
    terminal_of,
)
from claude_status.tmux.gateway import literal
from claude_status.tracker.agent import Agent
from claude_status.tracker.log import log
from claude_status.tracker.loop import Loop
from claude_status.tracker.server import Server

EVENT_VERSION = 1
MAX_PROGRAMS = 8
PROGRAM_SECONDS = 20.0
_MAX_EVENT_BYTES = 16_000  # what a pipe holds on macOS
_MAX_BODY_BYTES = 400
_PROTOCOLS = {
    "iterm2": "osc9",
    "ghostty": "osc777",
    "wezterm": "osc777",
    "foot": "osc777",
    "kitty": "osc99",
    "vscode": "osc99",
}
_APPLESCRIPT = "display notification (item 2 of argv) with title (item 1 of argv)"


class Route(NamedTuple):
    """Alerts that share a route become one message."""

    via: str  # a value of @claude_notify_via, or `command`
    terminal: Terminal | None = None
    name: str = ""  # of the tmux client, or the command itself


class Origin(NamedTuple):
    """What a route's program or tmux command runs in."""

    server: Server | None = None
    env: Mapping[str, str] = {}


Routes = dict[Route, Origin]


def client_routes(server: Server) -> Routes:
    via, seen = server.settings["@claude_notify_via"], server.snapshot
    routes: Routes = {Route(via): Origin(server)} if via == "desktop" else {}
    reached: set[str] = set()  # sessions, since every control client of one gets a pane's output
    for client in seen.clients:
        if not client.tty:
            continue
        env = surroundings(client.pid, client.tty)
        terminal = None
        if not client.control:
            terminal = Terminal.of(client.pid, client.tty)
        elif client.session_id not in reached and (pane := seen.panes.get(client.pane_id)):
            # Its own tty carries the control protocol, but tmux hands it all that a pane prints.
            terminal = Terminal.of(pane.pid, pane.tty)
            reached.update(seen.sessions_of[pane.window_id])
        for way in _ways(via, client_program(client), env):
            if way == "desktop":
                routes[Route(way)] = Origin(server, env)
            elif way == "tmux" and not client.control:
                routes[Route(way, name=client.name)] = Origin(server)
            elif way != "tmux" and terminal:
                routes[Route(way, terminal)] = Origin()
    return routes


def own_routes(via: str, agent: Agent | None) -> Routes:
    """Outside tmux. Another machine's agent has no terminal here."""
    terminal = terminal_of(agent) if agent else None
    env = dict(os.environ)
    if agent and terminal:
        shell = surroundings(terminal.holder, terminal.started)  # the agent may be dead
        env = {**shell, **surroundings(agent.pid, agent.started), **agent.terminal}
    ways = _ways(via, program(env) if terminal else "", env)
    if "desktop" in ways:
        return {Route("desktop"): Origin(env=env)}
    return {Route(way, terminal): Origin() for way in ways if terminal and way != "tmux"}


def _ways(via: str, terminal_program: str, env: Mapping[str, str]) -> tuple[str, ...]:
    if via != "auto":
        return () if via == "off" else (via,)
    if terminal_program:
        return (_PROTOCOLS[terminal_program],)
    return ("desktop",) if _has_desktop(env) else ("bell", "tmux")


def _has_desktop(env: Mapping[str, str]) -> bool:
    if env.get("SSH_CONNECTION"):  # the user is not at this machine's screen
        return False
    if sys.platform == "darwin":
        return True
    installed = any(os.access(f"{p}/notify-send", os.X_OK) for p in os.get_exec_path(env))
    return installed and bool(env.get("DISPLAY") or env.get("WAYLAND_DISPLAY"))


def escape(via: str, title: str, body: str) -> str:
    title = title.replace(";", ",")
    body = body.encode()[:_MAX_BODY_BYTES].decode(errors="ignore")
    id = os.urandom(4).hex()  # a repeated id would replace the earlier notification
    return {
        "osc9": f"\x1b]9;{title} - {body}\a",
        "osc777": f"\x1b]777;notify;{title};{body}\x1b\\",
        "osc99": f"\x1b]99;i={id}:d=0;{title}\x1b\\\x1b]99;i={id}:p=body;{body}\x1b\\",
        "bell": "\a",
    }[via]


def desktop_argv(title: str, body: str, platform: str = sys.platform) -> list[str]:
    if platform == "darwin":
        return ["osascript", "-e", "on run argv", "-e", _APPLESCRIPT, "-e", "end run", title, body]
    # notify-send expands backslashes in the body, and the desktop then reads it as markup.
    for special, plain in (("\\", "\\\\"), ("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
        body = body.replace(special, plain)
    return ["notify-send", "--app-name=claude-status", "--", title, body]


def event_json(alerts: Sequence[Alert]) -> bytes:
    """docs/notifications.md describes it."""
    title, body = words(alerts)
    first, *others = ({"event": event, **row._asdict()} for event, row in alerts[:20])
    head = {"version": EVENT_VERSION, "title": title, "body": body, "count": len(alerts), **first}
    while len(text := json.dumps({**head, "others": others})) > _MAX_EVENT_BYTES and others:
        others.pop()
    return text.encode() + b"\n"


class Courier:
    def __init__(self, loop: Loop) -> None:
        self.loop = loop
        self.running = 0

    def send(self, route: Route, origin: Origin, alerts: Sequence[Alert]) -> None:
        title, body = words(alerts)
        if route.terminal:
            route.terminal.write(escape(route.via, title, body))
        elif route.via == "tmux" and origin.server:
            text = literal(f"{title} - {body}")
            origin.server.send([["display-message", "-c", route.name, text]])
        elif route.via == "desktop":
            self._run("the desktop notifier", desktop_argv(title, body), b"", origin)
        else:
            argv = ["/bin/sh", "-c", 'cd; exec /bin/sh -c "$1" >/dev/null', "sh", route.name]
            self._run("@claude_notify_command", argv, event_json(alerts), origin)

    def _run(self, label: str, argv: list[str], stdin: bytes, origin: Origin) -> None:
        def start(env: dict[str, str]) -> None:
            env, done = {**env, **origin.env}, partial(self._ended, label)
            self.loop.run(argv, done, timeout=PROGRAM_SECONDS, stdin=stdin, env=env)

        if self.running >= MAX_PROGRAMS:
            log(f"{label} was skipped: {MAX_PROGRAMS} earlier runs have not ended")
        else:
            self.running += 1
            with_environment(origin.server, start)

    def _ended(self, label: str, status: int | None, output: str) -> None:
        self.running -= 1
        if status is None:
            log(f"{label} did not start, or was killed after {PROGRAM_SECONDS:.0f} s")
        elif status:
            log(f"{label} exited with {status}")
