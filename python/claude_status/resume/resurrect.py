"""What `restore` does about tmux-resurrect and tmux-continuum."""

from __future__ import annotations

import os
import subprocess
import time
from collections import Counter

from claude_status.resume import shells
from claude_status.resume.panes import Pane, list_panes, saved_sidebars
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.snapshot import SIDEBAR_TITLE
from claude_status.tracker import processes

_DONE = "@_claude_resurrected"
_CONTINUUM_PATIENCE = 20.0  # it stays out if another server runs, and does not say so
_SLACK = 5.0
_START_UP = 120.0  # a server older than this was not just restored
_LAST_FILE = 'cd "${0%/*}" && . ./variables.sh && . ./helpers.sh && last_resurrect_file'


def announce(tmux: Tmux) -> None:
    tmux.run(["set-option", "-g", _DONE, "1"])


def wait_for_continuum(tmux: Tmux) -> None:
    deadline = time.monotonic() + _CONTINUUM_PATIENCE
    while time.monotonic() < deadline and not tmux.run(["show-options", "-gqv", _DONE]).strip():
        time.sleep(0.2)


def missed_restore(tmux: Tmux) -> tuple[str, float] | None:
    """What our hook would have been told, if a restore was over before we were loaded."""
    script = tmux.run(["show-options", "-gqv", "@resurrect-restore-script-path"]).rstrip("\n")
    server, running = processes.find(tmux.pid), _output("ps", "-Aww", "-o", "args=")
    if not server or script in running or "/continuum_restore.sh" in running:
        return None
    age = processes.age(server)
    return (_output("bash", "-c", _LAST_FILE, script), age) if age < _START_UP else None


def _output(*command: str) -> str:
    return os.fsdecode(subprocess.run(command, capture_output=True, timeout=30).stdout).rstrip("\n")


def close_restored_sidebars(tmux: Tmux, file: str, seconds: float) -> None:
    """tmux-resurrect, which ran for `seconds`, brought each back as a shell.

    It also retitles a pane that was there before it ran. Such a one is the user's, and stays.
    """
    places = saved_sidebars(file)
    panes = list_panes(tmux)
    marked = [pane for pane in panes if pane.place in places or pane.title == SIDEBAR_TITLE]
    _close(tmux, panes, [pane for pane in marked if _age(pane) < seconds + _SLACK])


def close_dead_sidebars(tmux: Tmux) -> None:
    """Those that were restored while our hook was not in place."""
    panes = list_panes(tmux)
    marked = [pane for pane in panes if pane.title == SIDEBAR_TITLE]
    _close(tmux, panes, [pane for pane in marked if shells.at_prompt(tmux, pane)])


def _close(tmux: Tmux, panes: list[Pane], doomed: list[Pane]) -> None:
    sizes = Counter({pane.id: pane.window_id for pane in panes}.values())
    for pane in {pane.id: pane for pane in doomed}.values():
        if sizes[pane.window_id] > 1 and not _runs_sidebar(pane):
            sizes[pane.window_id] -= 1
            tmux.run(["kill-pane", "-t", pane.id], check=False)


def _runs_sidebar(pane: Pane) -> bool:
    process = processes.find(pane.pid)
    return process is not None and "sidebar" in " ".join(processes.argv(process.foreground))


def _age(pane: Pane) -> float:
    process = processes.find(pane.pid)
    return processes.age(process) if process else 0.0
