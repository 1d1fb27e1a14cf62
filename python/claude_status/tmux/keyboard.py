"""All typing goes through here: keys reach the process that they are meant for, or nothing.

tmux can only put bytes in a terminal's queue, and whoever reads next gets them. So each key has
three steps. We check that the process reads that terminal. tmux checks the pane once more, in the
same call that types. Then we watch the queue, and take back what the process does not read.

So an agent never has one key waiting behind another. If it dies in the very moment that a key or
a piece of text arrives, that one may reach its shell, but nothing can follow it.
"""

from __future__ import annotations

import os
import re
import select
import termios
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from glob import glob
from typing import NamedTuple

from claude_status.core.errors import UserError
from claude_status.system.processes import Process, processes
from claude_status.tmux.gateway import Command, SlowTmux, Tmux, record_format, records, script
from claude_status.tmux.language import equal

_READ_TIME = 1.5  # seconds that a key may stay unread
_BUSY_READ_TIME = 10.0  # the same for later chunks, while the agent draws the first
_CHUNK = re.compile(r"(?:\x1b\[\d+~|.){1,4000}", re.DOTALL)  # never half of a paste's bracket
SHELL_TIMEOUT = 10.0  # after a reboot, a prompt that asks git can be slow
# Programs that run the pane's shell on a second terminal, and pass every key on to it. The first
# four are Kiro CLI and its earlier names, whose process is called, say, `zsh (kiro-cli-term)`.
_RELAY = re.compile(r"\((kiro-cli-term|qterm|cwterm|figterm)\)|^(\S*/)?script( |$)")
_RELAY_TIME = 0.03  # seconds that a key may spend between the two terminals
CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")  # all but tab and newline
# Formats that say why tmux would not hand input to the pane's program alone; else they are empty.
_CLOSED = "#{?pane_dead,has ended,#{?pane_input_off,has its input turned off,}}"
_DIVERTED = (  # these states divert keys, but a pasted buffer goes past them
    "#{?pane_in_mode,is in copy mode or shows a tmux menu,#{?pane_synchronized,is synchronized,}}"
)
_BYTES = {"Enter": "\r", "Escape": "\x1b", "Tab": "\t", "Space": " ", "BSpace": "\x7f"}
_BYTES |= {"Up": "\x1b[A", "Down": "\x1b[B", "Right": "\x1b[C", "Left": "\x1b[D"}


class PartlyTyped(UserError):
    """The process may have read some of the input."""


class _PaneState(NamedTuple):
    pid: str
    tty: str
    program: str
    closed: str
    diverted: str
    escapes_buffers: bool  # tmux 3.7 spells out control characters, unless it is told not to


class Keyboard:
    """Types to one process in one pane. Every method blocks, and a refusal is a UserError.

    An agent whose terminal is in line mode has stopped reading. That is not so of a shell, which
    goes in and out of that mode, and may take its time over a prompt.
    """

    def __init__(
        self, tmux: Tmux, pane: str, pid: int, started: str, *, is_shell: bool = False
    ) -> None:
        if not tmux.pid:  # another server could answer at the same socket
            raise UserError("its tmux server is not known")
        self._tmux, self._pane, self._pid, self._started = tmux, pane, pid, started
        self._is_shell = is_shell
        self._state: _PaneState | None = None

    def check(self) -> None:
        """Refuse now what `press` would be refused for."""
        self._terminals(self._read_pane(), as_keys=True)

    def press(self, key: str) -> None:
        """One key, by tmux's name for it."""
        self._send(self._read_pane(), ["send-keys", "-t", self._pane, key], as_keys=True)

    def paste(self, text: str) -> None:
        """Paste text, in a paste's brackets if the program has asked for them."""
        if CONTROL.search(text):  # which could end the paste early
            raise UserError("the text holds a control character")
        self._send_buffer(self._read_pane(), text, ["-p"], as_keys=True)

    def write(self, data: str) -> None:
        """Send exactly these characters. They reach the program even in copy mode."""
        pane = self._state or self._read_pane()
        flags = ["-r", "-S"] if pane.escapes_buffers else ["-r"]
        for index, chunk in enumerate(_CHUNK.findall(data)):
            try:
                self._send_buffer(pane, chunk, flags, is_rest=bool(index))
            except UserError as error:
                raise (PartlyTyped(error) if index else error) from None

    def leave_copy_mode(self) -> None:
        self._tmux.run(["send-keys", "-X", "-t", self._pane, "cancel"], check=False)

    def _send_buffer(self, pane: _PaneState, text: str, flags: list[str], **how: bool) -> None:
        """Through a buffer, tmux never parses the text, and no process has it in its arguments."""
        buffer = f"claude-status-{os.urandom(4).hex()}"
        paste = ["paste-buffer", "-d", *flags, "-b", buffer, "-t", self._pane]
        try:
            self._send(pane, paste, (buffer, text), **how)
        except UserError:
            with suppress(UserError):
                self._tmux.run(["delete-buffer", "-b", buffer])
            raise

    def _send(
        self,
        pane: _PaneState,
        command: Command,
        buffer: tuple[str, str] | None = None,
        as_keys: bool = False,
        is_rest: bool = False,
    ) -> None:
        # An obstacle, or another program in the foreground, makes the two sides differ.
        program = re.sub(r"[#,}]", r"#\g<0>", pane.program)
        unchanged = equal(_CLOSED + _DIVERTED * as_keys + "#{pane_current_command}", program)
        refuse = script(["display-message", "-p", "refused"])
        guarded = ["if-shell", "-F", "-t", self._pane, unchanged, script(command), refuse]
        with ExitStack() as stack:
            paths = self._terminals(pane, as_keys)
            terminals = [stack.enter_context(_opened(path)) for path in paths]
            if not self._is_shell and any(map(_has_unread, terminals)):
                if not is_rest:
                    raise UserError("it has not read the keys before this one")
                # tmux can hand the last chunk over only after we have looked for it.
                self._wait_until_read(terminals, _BUSY_READ_TIME)
            tmux = self._tmux
            try:
                printed = load_buffer(tmux, *buffer, guarded) if buffer else tmux.run(guarded)
            except SlowTmux as error:
                raise PartlyTyped(error) from None
            if printed.strip() == "refused":
                self._terminals(self._read_pane(), as_keys)
                raise UserError("its pane has just changed")
            timeout = _BUSY_READ_TIME if is_rest else _READ_TIME
            self._wait_until_read(terminals, SHELL_TIMEOUT if self._is_shell else timeout)

    def _read_pane(self) -> _PaneState:
        fields = ["#{pane_id}", "#{pane_pid}", "#{pane_tty}", "#{pane_current_command}"]
        line = record_format("pane", [*fields, _CLOSED, _DIVERTED])
        printed = self._tmux.run(
            ["display-message", "-p", "-t", self._pane, line], ["list-commands"]
        )
        escapes = bool(re.search(r"(?m)^paste-buffer .*\[-\w*S", printed))
        for id, pid, tty, program, closed, diverted in records(printed, "pane"):
            if id == self._pane:
                self._state = _PaneState(pid, tty, program, closed, diverted, escapes)
                return self._state
        raise UserError("its pane has closed")

    def _terminals(self, pane: _PaneState, as_keys: bool) -> list[str]:
        """The pane's terminal, then any behind a relay. Refuses unless the process reads them."""
        if obstacle := pane.closed or pane.diverted * as_keys:
            raise UserError(f"its pane {obstacle}")
        process = processes.find_now(self._pid)
        if process is None or process.started != self._started:
            raise UserError("it has exited")
        if process.stopped:
            raise UserError("it is suspended")
        paths = [pane.tty]
        if process.tty != processes.device(pane.tty):
            paths += [terminal_of(inner) for inner in _behind_relays(int(pane.pid))]
        if not process.tty or process.tty != processes.device(paths[-1]):
            raise UserError("it is not on its pane's own terminal; is it inside an editor?")
        if process.group != process.foreground:
            raise UserError("another program has its terminal")
        with _opened(paths[-1]) as terminal:
            if self._has_stopped_reading(terminal):
                raise UserError("it is not reading keys")
        return paths

    def _has_stopped_reading(self, terminal: int) -> bool:
        """A program puts its terminal back in line mode before it exits or suspends itself."""
        return not self._is_shell and bool(termios.tcgetattr(terminal)[3] & termios.ICANON)

    def _wait_until_read(self, terminals: list[int], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        if len(terminals) > 1:
            time.sleep(_RELAY_TIME)
        try:
            while any(map(_has_unread, terminals)):
                if self._has_stopped_reading(terminals[-1]) or time.monotonic() > deadline:
                    _take_back(terminals)
                    raise UserError("it is not reading keys")
                time.sleep(0.001)
            # In line mode, half a line does not show as unread.
            if self._has_stopped_reading(terminals[-1]):
                _take_back(terminals)
        except termios.error:
            pass  # the key has closed the pane


def bytes_of(keys: str) -> str:
    """What a terminal sends for keys such as `C-x Enter`. A single character stands for itself."""
    return "".join(
        chr(ord(key[2]) & 0x1F) if key.startswith("C-") else _BYTES.get(key, key)
        for key in keys.split()
    )


def bracketed(text: str) -> str:
    return f"\x1b[200~{text}\x1b[201~"


def load_buffer(tmux: Tmux, name: str, text: str, *then: Command) -> str:
    """Fills a buffer from standard input, and returns what the further commands print."""
    return tmux.run(["load-buffer", "-b", name, "-"], *then, stdin=text)


def foreground(pane_pid: int) -> Process | None:
    """The leader of the job that gets a pane's keys."""
    first = processes.find_now(pane_pid)
    last = [first, *_behind_relays(pane_pid)][-1]
    return processes.find(last.foreground) if last else None


def terminal_of(process: Process) -> str:
    """The path of the process's terminal, or an empty string."""
    paths = glob("/dev/pts/[0-9]*") or glob("/dev/ttys[0-9]*")
    return next((path for path in paths if processes.device(path) == process.tty), "")


def modes(path: str) -> tuple[int, int]:
    """A terminal's input modes and local modes."""
    with _opened(path) as terminal:
        input_modes, _, _, local_modes, *_ = termios.tcgetattr(terminal)
    return input_modes, local_modes


def _behind_relays(pane_pid: int) -> Iterator[Process]:
    """For each relay in the foreground, outermost first: its child on the next terminal."""
    process = processes.find(pane_pid)
    while process and (relay := processes.find(process.foreground)) and not relay.stopped:
        if not _RELAY.search(" ".join(processes.argv(relay.pid)[:2])):
            return
        children = (child for child in processes.everything() if child.parent == relay.pid)
        process = next((child for child in children if child.tty not in (0, relay.tty)), None)
        if process:
            yield process


@contextmanager
def _opened(path: str) -> Iterator[int]:
    try:
        terminal = os.open(path, os.O_RDONLY | os.O_NOCTTY | os.O_NONBLOCK)
        try:
            yield terminal
        finally:
            os.close(terminal)
    except (OSError, termios.error):
        raise UserError("its terminal cannot be read") from None


def _has_unread(terminal: int) -> bool:
    return bool(select.select([terminal], [], [], 0)[0])


def _take_back(terminals: list[int]) -> None:
    """Flushes repeatedly, because tmux keeps what does not fit in the queue and sends it later."""
    for _ in range(16):
        for terminal in terminals:
            termios.tcflush(terminal, termios.TCIFLUSH)
        if not select.select(terminals, [], [], 0.01)[0]:
            return
