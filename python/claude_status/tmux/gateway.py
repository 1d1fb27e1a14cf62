"""The one way to run a tmux command: with the server's own binary, and with a deadline.

Any local user can read a process's arguments. So a call that may hold a title, an alert or a prompt
goes to tmux on standard input, through `source-file -`. Other calls stay in the arguments, because
`source-file` also takes away the errors in the user's config that tmux has yet to show.
"""

from __future__ import annotations

import os
import select
import time
from collections.abc import Iterable, Mapping, Sequence

from claude_status.core.errors import UserError
from claude_status.system.feed import Feed

Command = Sequence[str]

DEADLINE = 5.0
_SIGKILL = 9
_ANOTHER_SERVER = "another-server"
MAX_CALL_BYTES = 12_000  # tmux refuses a call of about 16 KiB
_TEXT_COMMANDS = ("display-message", "set-buffer", "rename-window")
_TEXT_OPTIONS = ("@_claude_title", "@_claude_message")
# Between double quotes, tmux's parser takes any byte in octal. Surrogates stand for raw bytes.
_ESCAPES = {
    code: f"\\{code & 0xFF:03o}" for code in (*range(32), *b'"$\\~\x7f', *range(0xDC80, 0xDD00))
}
# Printable, because tmux 3.4 escapes control characters; random, so that no title can hold it.
FIELD = f"<{os.urandom(4).hex()}>"
RECORD = f"<{os.urandom(4).hex()}>"


class SlowTmux(UserError):
    """The server may still carry the call out."""


class Tmux:
    def __init__(self, socket: str, pid: int = 0, search_path: str = "") -> None:
        self.socket, self.pid = socket, pid
        self.binary = _binary_of(pid) or _on_path(search_path)

    @classmethod
    def from_variable(cls, value: str, search_path: str = "") -> Tmux | None:
        """From the value of TMUX: socket, server pid and session."""
        address = parse_variable(value)
        return cls(*address, search_path) if address else None

    @classmethod
    def here(cls, env: Mapping[str, str] = os.environ) -> Tmux:
        """The server that a bare `tmux` would talk to."""
        found = cls.from_variable(env.get("TMUX", ""))
        if found is None or not found.pid:
            answer = (found or cls("")).run(["display-message", "-p", "#{socket_path},#{pid},0"])
            found = cls.from_variable(answer.strip())
        if found is None:
            raise UserError("no tmux server is running")
        return found

    @property
    def variable(self) -> str:
        return f"{self.socket},{self.pid},0"

    def call(self, commands: Sequence[Command]) -> tuple[list[str], bytes]:
        """The arguments and the standard input of a guarded call."""
        if not any(map(_may_hold_text, commands)):
            return self.guarded(commands), b""
        # On one line, the commands are one group: as with arguments, a failure drops the rest.
        quoted = (" ".join(f'"{word.translate(_ESCAPES)}"' for word in each) for each in commands)
        return self.guarded([["source-file", "-"]]), os.fsencode(" ; ".join(quoted) + "\n")

    def guarded(self, commands: Iterable[Command]) -> list[str]:
        """A call that only our server runs: another can start at a socket that was deleted.

        The first command names an option that exists only if the pid is right. If it fails, tmux
        drops the rest. Otherwise it prints a line, which `own_output` takes off.
        """
        option = f"#{{?#{{==:#{{pid}},{self.pid}}},exit-empty,{_ANOTHER_SERVER}}}"
        return self.argv([["show-options", "-s", option], *commands] if self.pid else commands)

    def own_output(self, printed: str) -> str | None:
        """What the commands of a guarded call printed; None if our server did not get them."""
        if not self.pid:
            return printed
        return printed.partition("\n")[2] if printed.startswith("exit-empty ") else None

    def argv(self, commands: Iterable[Command]) -> list[str]:
        argv = [self.binary, "-u", *(["-S", self.socket] if self.socket else [])]
        for command in commands:
            # A final semicolon would end the command.
            argv += [word[:-1] + "\\;" if word.endswith(";") else word for word in command]
            argv.append(";")
        return argv[:-1]

    def run(
        self, *commands: Command, check: bool = True, deadline: float = 0, stdin: str = ""
    ) -> str:
        """Blocks, so the tracker uses `Server.send` instead. `stdin` is for `load-buffer -`."""
        output = ""
        for batch in batches(commands):
            try:
                call = (self.guarded(batch), os.fsencode(stdin)) if stdin else self.call(batch)
                status, printed, complaint = _run(*call, deadline or DEADLINE)
            except TimeoutError:
                raise SlowTmux(f"tmux did not answer in {deadline or DEADLINE:.0f} s") from None
            except OSError as error:
                raise UserError(f"cannot run tmux: {error.strerror}") from None
            if _ANOTHER_SERVER in complaint and check:
                raise UserError(f"another tmux server has taken the socket {self.socket}")
            if status and check:
                # source-file prints a syntax error as output.
                cause = complaint or self.own_output(printed) or ""
                raise UserError("tmux: " + cause.strip().partition("\n")[0])
            output += self.own_output(printed) or ""
        return output


def parse_variable(value: str) -> tuple[str, int] | None:
    """The socket's full path and the server's pid, from the value of TMUX."""
    socket, _, digits = value.rpartition(",")[0].rpartition(",")
    pid = int(digits) if digits.isdecimal() and len(digits) < 10 else 0
    if socket and pid and not socket.startswith("/"):
        from claude_status.system.processes import processes  # too slow for every load

        # After `tmux -S ./name`, the path starts from the folder that the server is in.
        socket = os.path.normpath(os.path.join(processes.cwd(pid), socket))
    return (socket, pid) if socket else None


def batches(commands: Iterable[Command]) -> list[list[Command]]:
    calls: list[list[Command]] = []
    size = MAX_CALL_BYTES
    for command in commands:
        length = sum(len(os.fsencode(word)) + 2 for word in command) + 2
        if size + length > MAX_CALL_BYTES:
            calls.append([])
            size = 0
        calls[-1].append(command)
        size += length
    return calls


def record_format(tag: str, formats: Iterable[str]) -> str:
    return FIELD.join([RECORD + tag, *formats, ""])


def records(output: str, tag: str) -> list[list[str]]:
    """The fields of each record with this tag. Values may hold any character."""
    found = (record.split(FIELD) for record in output.split(RECORD)[1:])
    return [fields[1:-1] for fields in found if fields[0] == tag]


def script(*commands: Command) -> str:
    """Commands as one argument of a hook, a binding or if-shell."""
    return " ; ".join(" ".join(map(quote, command)) for command in commands)


def quote(word: str) -> str:
    """One word, for tmux or for sh."""
    plain = word.isascii() and word.replace("-", "").replace("_", "").replace("@", "").isalnum()
    return word if plain else "'" + word.replace("'", "'\\''") + "'"


def literal(text: str) -> str:
    """Text that stays text in display-message, which expands both formats and times."""
    return text.replace("#", "##").replace("%", "%%").replace("#[", "# [")


def _may_hold_text(command: Command) -> bool:
    """Whether the command can carry an agent's or a user's words."""
    if command[0] == "if-shell":
        return any(f"{name} " in word for word in command for name in _TEXT_COMMANDS)
    if command[0] == "set-option":
        return any(word.startswith(_TEXT_OPTIONS) for word in command)
    return command[0] in _TEXT_COMMANDS and list(command[:2]) != ["display-message", "-p"]


def _run(argv: list[str], stdin: bytes, seconds: float) -> tuple[int, str, str]:
    """Importing subprocess would take a fifth of the time that loading the plugin may."""
    (out, out_end), (err, err_end) = os.pipe(), os.pipe()
    feed = Feed(stdin)
    read = {out: bytearray(), err: bytearray()}
    try:
        try:
            actions = [
                (os.POSIX_SPAWN_DUP2, feed.reader, 0),
                (os.POSIX_SPAWN_DUP2, out_end, 1),
                (os.POSIX_SPAWN_DUP2, err_end, 2),
            ]
            pid = os.posix_spawnp(argv[0], argv, os.environ, file_actions=actions)
        finally:
            os.close(out_end)
            os.close(err_end)
        deadline, pipes = time.monotonic() + seconds, [out, err]
        while pipes and (left := deadline - time.monotonic()) > 0:
            for pipe in select.select(pipes, [feed.writer] if feed.write() else [], [], left)[0]:
                read[pipe] += (chunk := os.read(pipe, 1 << 16))
                if not chunk:
                    pipes.remove(pipe)
        if pipes:
            os.kill(pid, _SIGKILL)
        status = os.waitpid(pid, 0)[1]
        if pipes:
            raise TimeoutError
    finally:
        feed.close()
        os.close(out)
        os.close(err)
    printed, complaint = (data.decode("utf-8", "surrogateescape") for data in read.values())
    return status, printed, complaint


def _binary_of(pid: int) -> str:
    """A 3.3a client hangs against a 3.1 server. Linux can still run a binary that was replaced."""
    link = f"/proc/{pid}/exe"
    try:
        return link if "tmux" in os.path.basename(os.readlink(link)) else ""
    except OSError:
        return ""


def _on_path(search_path: str) -> str:
    folders = [*search_path.split(":"), *os.get_exec_path(), "/opt/homebrew/bin", "/usr/local/bin"]
    candidates = (os.path.join(folder, "tmux") for folder in folders if folder.startswith("/"))
    return next((path for path in candidates if os.access(path, os.X_OK)), "tmux")
