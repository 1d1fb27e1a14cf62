"""The routes that an alert can take, and the bytes or command for each."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from claude_status.features.alerts.policy import Alert, IsNews, words
from claude_status.features.status_line import show_until_read
from claude_status.system import desktop
from claude_status.system.log import log
from claude_status.system.loop import Loop
from claude_status.system.terminal_writer import Writer
from claude_status.system.terminals import Terminal, program, surroundings
from claude_status.tmux.clients import client_program
from claude_status.tmux.environment import with_environment
from claude_status.tmux.options import Settings
from claude_status.tmux.server import Server
from claude_status.tracker.interface import AgentView

EVENT_VERSION = 1
MAX_PROGRAMS = 8
PROGRAM_SECONDS = 20.0
_MAX_EVENT_BYTES = 16_000
_MAX_BODY_BYTES = 400
_WRITE_TRIES = 10  # a second apart, on a terminal that is busy
_PROTOCOLS = {
    "iterm2": "osc9",
    "ghostty": "osc777",
    "wezterm": "osc777",
    "foot": "osc777",
    "kitty": "osc99",
    "vscode": "osc99",
}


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


def server_routes(server: Server) -> Routes:
    via, snapshot = server.settings["@claude_notify_via"], server.snapshot
    routes = _command_route(server.settings, Origin(server))
    if via == "desktop":
        routes[Route(via)] = Origin(server)
    reached: set[str] = set()  # sessions: all of a session's control clients get a pane's output
    for client in snapshot.clients:
        if not client.tty:
            continue
        env = surroundings(client.pid, client.tty)
        terminal = None
        if not client.control:
            terminal = Terminal.of(client.pid, client.tty)
        elif client.session_id not in reached and (pane := snapshot.panes.get(client.pane_id)):
            # A control client's tty carries tmux's protocol, so the alert goes as pane output.
            terminal = Terminal.of(pane.pid, pane.tty)
            reached.update(snapshot.sessions_of[pane.window_id])
        for way in _ways(via, client_program(client), env, has_status_line=not client.control):
            if way == "desktop":
                routes[Route(way)] = Origin(server, env)
            elif way == "tmux":
                routes[Route(way, name=client.name)] = Origin(server)
            elif terminal:
                routes[Route(way, terminal)] = Origin()
    return routes


def own_routes(settings: Settings, agent: AgentView | None) -> Routes:
    """Outside tmux. Another machine's agent has no terminal here."""
    if agent is None or agent.terminal is None:
        return terminal_routes(settings, None, {})
    env = {**surroundings(agent.pid, agent.started), **agent.hints}
    return terminal_routes(settings, agent.terminal, env)


def terminal_routes(
    settings: Settings, terminal: Terminal | None, env: Mapping[str, str]
) -> Routes:
    """For a program outside tmux, with its terminal and its variables."""
    # The shell's variables stand in for those of a program that has died.
    env = {**surroundings(terminal.holder, terminal.started), **env} if terminal else {**os.environ}
    routes = _command_route(settings, Origin())
    via, name = settings["@claude_notify_via"], program(env) if terminal else ""
    for way in _ways(via, name, env, has_status_line=False):
        if way == "desktop":
            routes[Route(way)] = Origin(env=env)
        elif terminal:
            routes[Route(way, terminal)] = Origin()
    return routes


def _command_route(settings: Settings, origin: Origin) -> Routes:
    command = settings["@claude_notify_command"]
    return {Route("command", name=command): origin} if command else {}


def _ways(
    via: str, terminal_program: str, env: Mapping[str, str], has_status_line: bool
) -> list[str]:
    """A notification can be dropped unnoticed, so the status line or the bell goes with it.

    Ghostty and foot drop a focused terminal's notifications. macOS drops them until permitted.
    """
    if via == "off":
        return []
    if via != "auto":
        ways = [] if via == "tmux" else [via]
    elif terminal_program:
        ways = [_PROTOCOLS[terminal_program]]
    else:
        ways = ["desktop", "bell"] if _has_desktop(env) else ["bell"]
    if has_status_line:
        return [*ways, "tmux"]
    return [*ways, "bell"] if via in ("desktop", "tmux") else ways


def _has_desktop(env: Mapping[str, str]) -> bool:
    if env.get("SSH_CONNECTION"):  # the user is not at this machine's screen
        return False
    if sys.platform == "darwin":
        return True
    installed = any(os.access(f"{p}/notify-send", os.X_OK) for p in os.get_exec_path(env))
    has_bus = bool(env.get("DBUS_SESSION_BUS_ADDRESS"))
    return (installed or has_bus) and bool(env.get("DISPLAY") or env.get("WAYLAND_DISPLAY"))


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


def event_json(alerts: Sequence[Alert], is_away: bool = False) -> bytes:
    """For @claude_notify_command (docs/notifications.md). Most are a push, so no prompt goes."""
    alerts = [Alert(event, row.without_private_text()) for event, row in alerts]
    title, body = words(alerts)
    first, *others = ({"event": event, **row._asdict()} for event, row in alerts[:20])
    head = {"version": EVENT_VERSION, **first, "agent_title": first["title"]}
    head |= {"title": title, "body": body, "count": len(alerts), "away": is_away}
    while len(text := json.dumps({**head, "others": others})) > _MAX_EVENT_BYTES and others:
        others.pop()
    return text.encode() + b"\n"


Done = Callable[[str], object]  # gets what went wrong, or an empty text


class Courier:
    def __init__(self, loop: Loop, is_away: Callable[[], bool] = lambda: False) -> None:
        self.loop, self._is_away = loop, is_away
        self._running = 0  # programs
        self._writer = Writer(loop)

    def is_busy(self) -> bool:
        return bool(self._running or self._writer.cut_short)

    def send(
        self,
        route: Route,
        origin: Origin,
        alerts: Sequence[Alert],
        is_news: IsNews = lambda alert: True,
        done: Done = lambda problem: None,
    ) -> None:
        def current_words() -> tuple[str, ...]:
            news = [alert for alert in alerts if is_news(alert)]
            return words(news) if news else ()

        def sequence() -> str:
            found = current_words()
            return escape(route.via, *found) if found else ""

        if route.terminal:
            self._write(route.terminal, sequence, _WRITE_TRIES, done)
        elif route.via == "tmux" and origin.server:
            show_until_read(origin.server, route.name, lambda: " - ".join(current_words()))
            done("")
        elif route.via == "desktop":
            self._run("the desktop notifier", *desktop.call(*words(alerts)), origin, done)
        else:
            argv = ["/bin/sh", "-c", 'cd; exec /bin/sh -c "$1" >/dev/null', "sh", route.name]
            event = event_json(alerts, self._is_away())
            self._run("@claude_notify_command", argv, event, origin, done)

    def _write(
        self, terminal: Terminal, sequence: Callable[[], str], tries: int, done: Done
    ) -> None:
        if self._writer.write(terminal, sequence()):
            done("")
        elif tries > 1:
            self.loop.later(1, partial(self._write, terminal, sequence, tries - 1, done))
        else:
            done("was not taken by the terminal")

    def _run(self, label: str, argv: list[str], stdin: bytes, origin: Origin, done: Done) -> None:
        def start(env: dict[str, str]) -> None:
            env = {**env, **origin.env}
            self.loop.run(argv, ended, timeout=PROGRAM_SECONDS, stdin=stdin, env=env)

        def ended(status: int | None, output: str) -> None:
            self._running -= 1
            if status is None:
                failed(f"did not start, or was killed after {PROGRAM_SECONDS:.0f} s")
            elif status:
                failed(f"exited with {status}")
            else:
                done("")

        def failed(problem: str) -> None:
            log(f"{label} {problem}")
            done(problem)

        if self._running >= MAX_PROGRAMS:
            failed(f"was skipped: {MAX_PROGRAMS} earlier runs have not ended")
        else:
            self._running += 1
            with_environment(origin.server, start)
