"""Whether a process waits for a person, by what it does.

| It sleeps                    | And its terminal      | Such as                 |
|------------------------------|-----------------------|-------------------------|
| In any way that may be input | Takes a line, unseen  | sudo, ssh, getpass      |
| In a read of the terminal    | Is in any mode        | less, nano, `read`      |
| In a poll                    | Takes each key        | vim, pinentry-curses    |

Programs at work listen to their terminal too: a dev server, `ssh host make`, `docker run -it`. So
in the last two rows, a process does not count if it has a connection or a relay to wait for.

Names decide only where the system tells too little. macOS shows no process's files or sleep, so
there only the first row and the names below hold. A window, as of pinentry-mac, has no terminal.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from claude_status.system.processes.census import Program
from claude_status.system.processes.table import OpenFiles, ProcessTable, Sleep
from claude_status.system.processes.terminal_modes import Modes

_EDITORS = r"[nr]?vim?(\.\w+)?|view|editor|nano|pico|emacs(-\w+|client)?|micro|hx|kak|joe|mcedit"
_EDITOR = re.compile(_EDITORS)
_TAKES_KEYS = re.compile(_EDITORS + "|less|more|most|pager")
_BATCH_FLAGS = ("--batch", "-batch", "--script", "--headless", "--embed", "-es", "-Es", "-l")
_SHELL = re.compile(r"(ba|z|fi|da|k)?sh")
_ASKS_IN_A_WINDOW = re.compile(r"[\w.-]*askpass\w*|pinentry[\w.-]*")
_GPG = re.compile(r"gpg(2|sm)?")
_NO_FILES = OpenFiles()


class Prompt(NamedTuple):
    pid: int
    program: str
    terminal: int = 0  # 0 if it has none that we know of
    is_secret: bool = False  # it asks for a password, or for a daemon that needs one


def may_ask_for_a_daemon(program: Program) -> bool:
    """As pinentry does for gpg-agent: it belongs to no terminal, and opens one."""
    has_opened_one = bool((program.files or _NO_FILES).opened_terminals)
    return not program.process.tty and (has_opened_one or program.name.startswith("pinentry"))


def among(table: ProcessTable, programs: Sequence[Program]) -> Iterator[Prompt]:
    """`programs` are those of one command, each before its children. Children are tried first."""
    modes: dict[int, Modes | None] = {}
    for program in reversed(programs):
        pid, terminals = program.process.pid, _terminals_of(program)
        for terminal in terminals:
            if terminal not in modes:
                modes[terminal] = table.modes_of(terminal, pid)
            mode = modes[terminal]
            if mode and _waits_at(table, program, mode, programs):
                yield Prompt(pid, program.name, terminal, mode.is_for_password)
        if _ASKS_IN_A_WINDOW.fullmatch(program.name):
            yield Prompt(pid, program.name, is_secret=True)
        elif not terminals and _is_stranded_editor(table, program):
            yield Prompt(pid, program.name)


def on_behalf_of(
    table: ProcessTable, programs: Sequence[Program], asker: Program, terminals: Collection[int]
) -> Iterator[Prompt]:
    """`asker` passed `may_ask_for_a_daemon`, and began after the command that has `programs`."""
    process, files = asker.process, asker.files or _NO_FILES
    terminals = {*terminals, *(each.process.tty for each in programs)}
    for terminal in files.opened_terminals & terminals:
        if not files.connections and table.sleep_of(process) in (Sleep.READ, Sleep.POLL):
            yield Prompt(process.pid, asker.name, terminal, is_secret=True)
    # gpg-agent shows one pinentry at a time, wherever that is, and every gpg waits behind it.
    if asker.name.startswith("pinentry") and any(_GPG.fullmatch(p.name) for p in programs):
        yield Prompt(process.pid, asker.name, is_secret=True)


def _is_stranded_editor(table: ProcessTable, program: Program) -> bool:
    """An editor that was given no terminal still waits for keys."""
    is_editor = _EDITOR.fullmatch(program.name) and program.flags.isdisjoint(_BATCH_FLAGS)
    return bool(is_editor) and table.sleep_of(program.process) is not Sleep.OTHER


def _terminals_of(program: Program) -> Collection[int]:
    """Those that it could be reading. A job in the background cannot read its own."""
    process = program.process
    if process.stopped or (_SHELL.fullmatch(program.name) and not program.has_operand):
        return ()  # such a shell waits for the agent's next command
    terminals = program.files.terminals if program.files else {process.tty} - {0}
    return terminals if process.group == process.foreground else terminals - {process.tty}


def _waits_at(
    table: ProcessTable, program: Program, modes: Modes, command: Sequence[Program]
) -> bool:
    if modes.takes_lines and modes.echoes and not modes.has_reader:
        return False
    process, files = program.process, program.files or _NO_FILES
    sleep = table.sleep_of(process)
    children = [each.process for each in command if each.process.parent == process.pid]
    if sleep is Sleep.OTHER or any(child.tty not in (0, process.tty) for child in children):
        return False  # the second is a relay, such as `script`, whose inner terminal will tell
    if _TAKES_KEYS.fullmatch(program.name) and not modes.takes_lines:
        # A pager takes keys while it still waits for its first lines.
        return sleep is not Sleep.UNKNOWN or program.files is None
    if sleep is Sleep.UNKNOWN and (children or program.files):  # a parent, or a program that runs
        return False
    if modes.is_for_password:
        return True
    if any((each.files or _NO_FILES).connections for each in command if each is not program):
        return False
    if sleep is Sleep.POLL:
        is_client = files.connections or (files.has_local_socket and not children)
        return not (modes.takes_lines or is_client)
    is_client = files.connections or files.has_local_socket
    return bool(modes.has_reader) and not (is_client and table.has_threads(process.pid))
