"""Changes what is running: loads us into tmux, or takes us or the shell plugin out of it."""

from __future__ import annotations

import os
import shlex
import time
from contextlib import suppress

from claude_status import client, protocol
from claude_status.core.errors import UserError
from claude_status.setup import saved_state
from claude_status.system import paths, web_server
from claude_status.system.locks import is_locked
from claude_status.tmux import hooks, wiring
from claude_status.tmux.gateway import Command, Tmux
from claude_status.tmux.language import escaped
from claude_status.tmux.snapshot import Snapshot
from claude_status.views.sidebar import dock
from claude_status.views.web import control

_TIMEOUT = 5.0


def load() -> bool:
    """Loads us into the server that `tmux` reaches. False if there is none, or it had us."""
    for tmux in _server_here():
        if not _has_us(tmux):
            tmux.run(_loading(), deadline=client.DEADLINE)
            if not _has_us(tmux):
                raise UserError("it has not loaded us")
            return True
    return False


def keys() -> tuple[str, dict[str, str]]:
    """The prefix, and by option each key that is ours: in the running server, or else in a new."""
    for tmux in _server_here():
        with suppress(UserError):
            survey, prefix = wiring.Survey.of(tmux), tmux.run(["show-options", "-gv", "prefix"])
            wanted, refused = survey.wanted_keys(), survey.refused_keys()
            return prefix.strip(), {name: wanted[name] for name in wanted.keys() - refused}
    return "prefix", wiring.Survey("").wanted_keys()


def _has_us(tmux: Tmux) -> bool:
    hook = shlex.split(wiring.Survey.of(tmux).options.get("@_claude_hook", ""))
    return bool(hook) and os.access(hook[-1], os.X_OK)


def is_anything_running() -> bool:
    is_wired = (hooks.MARK in tmux.run(*wiring.SURVEY, check=False) for tmux in _servers())
    return _tracker_runs() or bool(web_server.running()) or any(is_wired)


def stop() -> None:
    """End the tracker, and only then unwire tmux, because a tracker would wire it again.

    A server that is still wired can start a new tracker, so this repeats until no tracker is left.
    """
    deadline = time.monotonic() + client.DEADLINE
    servers: dict[str, Tmux] = {}
    while True:
        servers.update((tmux.socket, tmux) for tmux in _servers())
        with suppress(UserError):
            control.stop()  # an open page of the web view would start another tracker
        for tmux in servers.values():
            with suppress(UserError):
                dock.close(tmux)  # an open sidebar would start another tracker
        with suppress(UserError, OSError):  # a tracker that is starting is asked next round
            client.ask(protocol.Quit(), start=False, timeout=_TIMEOUT)
        is_late = time.monotonic() > deadline
        if is_late or not _tracker_runs():
            faults = _unwire(list(servers.values()))
            if is_late or not _tracker_runs():
                break
        time.sleep(0.02)
    if _tracker_runs():
        faults.append(f"the tracker does not end; its pid is in {paths.state('tracker.pid')}")
    if faults:
        raise UserError("; ".join(faults))


def shell_plugin_remains(survey: wiring.Survey) -> list[Command]:
    """The commands that take the shell plugin's hooks and key out of a server."""
    commands: list[Command] = []
    for slot, command in survey.slots.items():
        clears = "@claude_badge_clear_on_visit" in command and "-u @claude_status" in command
        if clears and hooks.MARK not in command:
            commands.append(["set-hook", "-gu", slot])
    key = survey.refused_keys().get("@claude_badge_toggle_key")
    if commands and key and "Claude badge:" in survey.keys.get(key, ""):
        commands.append(["unbind-key", "--", key])
    return commands


def servers_with_shell_plugin() -> list[Tmux]:
    found = []
    for tmux in _servers():
        with suppress(UserError):
            if shell_plugin_remains(wiring.Survey.of(tmux)):
                found.append(tmux)
    return found


def replace_shell_plugin(tmux: Tmux) -> None:
    """Also clears the shell plugin's badges, which nothing else would, and loads our plugin."""
    commands = shell_plugin_remains(wiring.Survey.of(tmux))
    panes = tmux.run(["list-panes", "-aF", "#{pane_id} #{@_claude_agent}"], check=False)
    windows = tmux.run(["list-windows", "-aF", "#{window_id} #{@_claude_window}"], check=False)
    for scope, listing, badge, private in (
        ("-pqu", panes, "@claude_pane_status", ["@claude_agents", "@claude_wake", "@claude_crons"]),
        ("-wqu", windows, "@claude_status", ["@claude_ack"]),
    ):
        for target, *ours in map(str.split, listing.splitlines()):
            names = private if ours else [*private, badge]
            commands += [["set-option", scope, "-t", target, name] for name in names]
    tmux.run(*commands, _loading())


def _loading() -> Command:
    entry = shlex.quote(os.path.join(paths.ROOT, "claude-status.tmux"))
    return ["run-shell", escaped(f"HOME={shlex.quote(paths.home())} {entry}")]


def _servers() -> list[Tmux]:
    try:
        health = client.ask(protocol.Ping(is_brief=True), start=False, timeout=_TIMEOUT)
        known = [Tmux(server["socket"], server["pid"]) for server in health["servers"]]
    except (UserError, OSError):  # no tracker answers
        known = saved_state.servers()
    return list({tmux.socket: tmux for tmux in [*known, *_server_here()]}.values())


def _unwire(servers: list[Tmux]) -> list[str]:
    """Returns the faults."""
    faults = []
    for tmux in servers:
        try:
            survey = wiring.Survey.of(tmux)
            if any(name.startswith(hooks.MARK) for name in survey.options):
                tmux.run(*wiring.unwire(survey, list(Snapshot.of(tmux).panes)))
        except UserError as error:
            faults.append(f"{tmux.socket}: {error}")
    return faults


def _server_here() -> list[Tmux]:
    with suppress(UserError):
        return [Tmux.here()]
    return []


def _tracker_runs() -> bool:
    return is_locked(paths.state("tracker.pid"))
