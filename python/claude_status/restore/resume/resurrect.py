"""What `restore` and `attach` do about tmux-resurrect and tmux-continuum."""

from __future__ import annotations

import os
import subprocess
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress

from claude_status.restore.resume import names
from claude_status.system import paths
from claude_status.system.polling import wait_until
from claude_status.system.processes import processes
from claude_status.tmux import shells
from claude_status.tmux.gateway import Command, Tmux, parse_variable
from claude_status.tmux.language import when
from claude_status.tmux.restore_hooks import ATTACHING
from claude_status.tmux.snapshot import SIDEBAR_TITLE, Pane, Snapshot

_DONE = "@_claude_resurrected"
_CONTINUUM_TIMEOUT = 20.0  # tmux-continuum silently does nothing if another server runs
_RESTORE_TIMEOUT = 120.0
_SLACK = 5.0
_START_UP = 120.0  # a server older than this was not just restored
_LAST_FILE = 'cd "${0%/*}" && . ./variables.sh && . ./helpers.sh && last_resurrect_file'


def announce(tmux: Tmux) -> None:
    tmux.run(["set-option", "-g", _DONE, "1"])


def wait_for_continuum(tmux: Tmux) -> None:
    wait_until(lambda: tmux.run(["show-options", "-gqv", _DONE]).strip(), _CONTINUUM_TIMEOUT, 0.2)


def missed_restore(tmux: Tmux) -> tuple[str, float] | None:
    """What our hook would have been told, if a restore was over before we were loaded."""
    script, server = _restore_script(tmux), processes.find_now(tmux.pid)
    running = "\n".join(" ".join(processes.argv(each.pid)) for each in processes.everything())
    if not server or script in running or "/continuum_restore.sh" in running:
        return None
    age = processes.age(server)
    return (_last_file(tmux, script), age) if age < _START_UP else None


def restore_layout(tmux: Tmux) -> list[str]:
    """For a new server with no client. Returns the sessions that the snapshot's client last showed.

    tmux-continuum may have restored the layout, be about to, or do nothing as another server runs.
    """
    script = _restore_script(tmux)
    if not script or os.path.exists(paths.home("tmux_no_auto_restore")):  # tmux-continuum's switch
        return []
    wait_until(lambda: not _is_restoring(tmux, script), _RESTORE_TIMEOUT, 0.2)
    file = _last_file(tmux, script)
    present = {pane.session_name for pane in Snapshot.of(tmux).in_each_session}
    panes = _rows(file, "pane")
    if any(names.find(row[1], present) not in present for row in panes):
        env, nowhere = {**os.environ, "TMUX": tmux.variable, ATTACHING: "1"}, subprocess.DEVNULL
        print("Restoring the layout.", flush=True)
        run = subprocess.Popen([script], env=env, stdin=nowhere, stdout=nowhere, stderr=nowhere)
        with suppress(subprocess.TimeoutExpired):  # the script goes on after the attach
            run.wait(_RESTORE_TIMEOUT)
    _select_as_saved(tmux, file)
    server = processes.find_now(tmux.pid)
    close_restored_sidebars(tmux, file, processes.age(server) if server else 0.0)
    return [name for row in _rows(file, "state") for name in row[1:]]


def _is_restoring(tmux: Tmux, script: str) -> bool:
    """Whether the script runs: for tmux-continuum, or for a terminal that has since closed."""
    processes.refresh(lambda: None)
    for process in processes.everything():
        line = " ".join(processes.argv(process.pid))
        if line.endswith((script, "/continuum_restore.sh")):
            # macOS hides the variables of its own bash, and then any server's run counts.
            address = parse_variable(processes.environment(process.pid).get("TMUX", ""))
            if address is None or address[1] == tmux.pid:
                return True
    return False


def _select_as_saved(tmux: Tmux, file: str) -> None:
    """tmux-resurrect picks the current windows and panes by moving a client, and there was none."""
    commands = selections(_rows(file, "pane"), Snapshot.of(tmux).in_each_session)
    # Inside if-shell, a command that fails does not stop the rest.
    tmux.run(*(when("1", [command]) for command in commands), check=False)


def selections(rows: list[list[str]], panes: Sequence[Pane]) -> list[Command]:
    """By ids: from tmux 3.7a a session's name can hold a colon or a dot, and is then no target."""
    sessions = {pane.session_name for pane in panes}
    by_place = {(p.session_name, str(p.window_index), str(p.position)): p for p in panes}
    active = [
        (pane, row[4])
        for row in rows
        if row[8:9] == ["1"]
        and (pane := by_place.get((names.find(row[1], sessions), row[2], row[5])))
    ]
    commands: list[Command] = [["select-pane", "-Zt", pane.id] for pane, _ in active]
    for flag in "-*":  # the last window, then the current one
        windows = [f"{pane.session_id}:{pane.window_id}" for pane, flags in active if flag in flags]
        commands += [["select-window", "-t", window] for window in windows]
    return commands


def _restore_script(tmux: Tmux) -> str:
    return tmux.run(["show-options", "-gqv", "@resurrect-restore-script-path"]).rstrip("\n")


def _last_file(tmux: Tmux, script: str) -> str:
    command, env = ["bash", "-c", _LAST_FILE, script], {**os.environ, "TMUX": tmux.variable}
    found = subprocess.run(command, env=env, capture_output=True, timeout=30)
    return os.fsdecode(found.stdout).rstrip("\n")


def _rows(file: str, kind: str) -> list[list[str]]:
    """A snapshot's lines of one kind, as their fields."""
    with suppress(OSError), open(file, encoding="utf-8", errors="replace") as stream:
        return [line.rstrip("\n").split("\t") for line in stream if line.startswith(kind + "\t")]
    return []


def close_restored_sidebars(tmux: Tmux, file: str, seconds: float) -> None:
    """tmux-resurrect, which ran for `seconds`, brought each sidebar back as a shell.

    It may also give that title to an older pane, which is the user's and stays.
    """
    # From the saved file, because many shells overwrite a restored title.
    places = {(r[1], r[2], r[5]) for r in _rows(file, "pane") if r[6:7] == [SIDEBAR_TITLE]}

    def is_restored_sidebar(pane: Pane) -> bool:
        place = pane.session_name, str(pane.window_index), str(pane.position)
        return (place in places or pane.title == SIDEBAR_TITLE) and _age(pane) < seconds + _SLACK

    _close(tmux, is_restored_sidebar)


def close_dead_sidebars(tmux: Tmux) -> None:
    """Closes the sidebars that were restored while our hook was not in place."""
    _close(tmux, lambda pane: pane.title == SIDEBAR_TITLE and bool(shells.at_prompt(tmux, pane)))


def _close(tmux: Tmux, is_unwanted: Callable[[Pane], bool]) -> None:
    """A window's last pane stays."""
    snapshot = Snapshot.of(tmux)
    sizes = Counter(pane.window_id for pane in snapshot.panes.values())
    unwanted = {pane.id: pane for pane in snapshot.in_each_session if is_unwanted(pane)}
    for pane in unwanted.values():
        if sizes[pane.window_id] > 1 and not _runs_sidebar(pane):
            sizes[pane.window_id] -= 1
            tmux.run(["kill-pane", "-t", pane.id], check=False)


def _runs_sidebar(pane: Pane) -> bool:
    process = processes.find(pane.pid)
    return process is not None and "sidebar" in " ".join(processes.argv(process.foreground))


def _age(pane: Pane) -> float:
    process = processes.find(pane.pid)
    return processes.age(process) if process else 0.0
