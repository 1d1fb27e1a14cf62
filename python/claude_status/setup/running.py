"""Takes us out of what is running: the tracker and the tmux servers."""

from __future__ import annotations

import fcntl
import time
from contextlib import suppress

from claude_status import client, paths
from claude_status.errors import UserError
from claude_status.tmux import hooks, wiring
from claude_status.tmux.gateway import Tmux
from claude_status.views import dock


def is_anything_running() -> bool:
    return _tracker_runs() or any(hooks.MARK in _survey(tmux) for tmux in _server_here())


def stop() -> None:
    """The tracker goes first, or it would put everything back."""
    known = client.request("ping", start=False)["servers"] if _tracker_runs() else []
    for tmux in [*(Tmux(each["socket"], each["pid"]) for each in known), *_server_here()]:
        with suppress(UserError):
            dock.close(tmux)  # an open sidebar would start another tracker
    watched = client.request("quit", start=False)["servers"] if _tracker_runs() else []
    deadline = time.monotonic() + client.DEADLINE
    while _tracker_runs():
        if time.monotonic() > deadline:
            raise UserError(f"the tracker does not end; its pid is in {paths.state('tracker.pid')}")
        time.sleep(0.02)
    servers = [*filter(None, map(Tmux.from_variable, watched)), *_server_here()]
    faults = []
    for tmux in {server.socket: server for server in servers}.values():
        try:
            _unwire(tmux)
        except UserError as error:
            faults.append(f"{tmux.socket}: {error}")
    if faults:
        raise UserError("; ".join(faults))


def _unwire(tmux: Tmux) -> None:
    survey = wiring.Survey(_survey(tmux))
    if survey.options:
        panes = tmux.run(["list-panes", "-aF", "#{pane_id}"], check=False).split()
        # While this is set, a change to any hook calls the tracker back.
        tmux.run(["set-option", "-gqu", "@_claude_wired"], *wiring.unwire(survey, panes))


def _survey(tmux: Tmux) -> str:
    return tmux.run(*wiring.SURVEY, check=False)


def _server_here() -> list[Tmux]:
    with suppress(UserError):
        return [Tmux.here()]
    return []


def _tracker_runs() -> bool:
    try:
        with open(paths.state("tracker.pid"), "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except FileNotFoundError:
        pass
    except BlockingIOError:
        return True
    return False
