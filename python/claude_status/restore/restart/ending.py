"""Ends an agent, and leaves a shell in its pane.

SIGTERM is the polite way: most agents save their conversation and say goodbye. A typed `/exit`
could land in a menu, and lets Claude Code clean its worktree away.
"""

from __future__ import annotations

import os
import signal
from contextlib import suppress

from claude_status.core.conversations import Entry
from claude_status.restore.restart.comeback import edits_a_line
from claude_status.restore.resume import restorer
from claude_status.system.polling import wait_until
from claude_status.system.processes import Process, processes
from claude_status.tmux import keyboard, shells
from claude_status.tmux.gateway import Command, Tmux, quote
from claude_status.tmux.language import escaped
from claude_status.tmux.snapshot import Snapshot

_TIMEOUT = 30.0  # for an agent's own hooks at its end
_DRAWING_TIME = 1.0  # for a prompt that we recognise to appear
_KEEP = "remain-on-exit"
_BEFORE = "@_claude_remained"  # `=` and the pane's own remain-on-exit, while we override that
# Plain keys, no reports of the mouse or the focus, a cursor, and no colour.
_PLAIN_MODES = b"\x1b[>4;0m\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?25h\x1b[0m"
_ERASE_BELOW = b"\x1b[J"
_CLEAR_MAIN_SCREEN = b"\x1b[?1049l\x1b[r\x1b[H\x1b[2J"


def ask_to_end(tmux: Tmux, entry: Entry, shell: Process | None) -> None:
    """The agent may be the pane's own command, so the pane is first made to outlast it.

    The shell that waits for the agent gets SIGINT, so that it drops the rest of its line.
    """
    if not _option(tmux, entry, _BEFORE):
        before = "=" + _option(tmux, entry, _KEEP)
        tmux.run(_set(entry, _BEFORE, before), _set(entry, _KEEP, "on"))
    with suppress(ProcessLookupError):
        if _is_alive(entry):
            if shell:
                os.kill(shell.pid, signal.SIGINT)
            os.kill(entry.pid, signal.SIGTERM)


def has_ended(entry: Entry) -> bool:
    return wait_until(lambda: not _is_alive(entry), _TIMEOUT)


def leave_a_shell(tmux: Tmux, entry: Entry) -> None:
    """Waits for any launcher of the agent's to end too."""

    def is_dead() -> bool:
        return _format(tmux, entry, "#{pane_dead}") == "1"

    def is_vacant() -> bool:
        pane = Snapshot.of(tmux).panes.get(entry.pane)
        return pane is None or is_dead() or bool(shells.interactive_shell(pane))

    if not entry.typed:
        wait_until(is_vacant, restorer.SHELL_TIMEOUT)
    if is_dead():
        shell = new_shell(tmux, entry)
        tmux.run(["respawn-pane", "-t", entry.pane, "-c", escaped(entry.cwd), shell])
    elif not entry.typed:
        _tidy_terminal(tmux, entry)


def new_shell(tmux: Tmux, entry: Entry) -> str:
    """The command of any new pane, to respawn a pane that has ended with its agent."""
    login = f"exec {quote(_format(tmux, entry, '#{default-shell}'))} -l"
    return _format(tmux, entry, "#{default-command}") or login


def _tidy_terminal(tmux: Tmux, entry: Entry) -> None:
    """Leaves only the shell's prompt on the screen, while tmux keeps the rest in its history.

    Codex and Aider just die of the signal. What they leave would hide that prompt, or be read as
    the new process's screen.
    """
    pane = Snapshot.of(tmux).panes.get(entry.pane)
    if not pane or not shells.interactive_shell(pane):
        return

    def has_prompt() -> bool:
        return bool(shells.prompt_text(tmux, pane))

    with suppress(OSError), open(os.open(pane.tty, os.O_WRONLY | os.O_NOCTTY), "wb", 0) as terminal:
        terminal.write(_PLAIN_MODES + _ERASE_BELOW)
        wait_until(lambda: edits_a_line(pane) or has_prompt(), keyboard.SHELL_TIMEOUT)
        wait_until(has_prompt, _DRAWING_TIME)
        if (prompt := shells.prompt_text(tmux, pane)) or edits_a_line(pane):
            terminal.write(_CLEAR_MAIN_SCREEN + prompt.encode(errors="replace"))


def release_pane(tmux: Tmux, entry: Entry) -> None:
    if before := _option(tmux, entry, _BEFORE):
        tmux.run(_set(entry, _KEEP, before[1:]), _set(entry, _BEFORE, ""), check=False)


def _is_alive(entry: Entry) -> bool:
    process = processes.find_now(entry.pid)
    return process is not None and process.started == entry.started


def _format(tmux: Tmux, entry: Entry, template: str) -> str:
    return tmux.run(["display-message", "-p", "-t", entry.pane, template], check=False).strip()


def _option(tmux: Tmux, entry: Entry, name: str) -> str:
    return tmux.run(["show-options", "-pqv", "-t", entry.pane, name], check=False).strip()


def _set(entry: Entry, name: str, value: str) -> Command:
    where = ["-t", entry.pane, name]
    return ["set-option", "-p", *where, value] if value else ["set-option", "-pu", *where]
