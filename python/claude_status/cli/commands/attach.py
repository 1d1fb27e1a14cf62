"""Attach to tmux. This is the command for a terminal to run at launch.

With no server, it starts one and brings back the layout and the conversations. It takes the session
that you last looked at, among those that no other terminal shows. If tmux is missing or fails, you
get the reason and your login shell.
"""

from __future__ import annotations

import argparse
import os
import shutil
import signal
from contextlib import suppress
from functools import partial

from claude_status import client, protocol
from claude_status.client.address import add_socket_argument, socket_path
from claude_status.core.errors import UserError
from claude_status.restore.attach import fallback, start
from claude_status.restore.record_path import record_path
from claude_status.system import paths, ssh
from claude_status.system.locks import locked
from claude_status.system.polling import wait_until
from claude_status.system.processes import processes
from claude_status.tmux.gateway import DEADLINE, Tmux, parse_variable, record_format, records

# A terminal that the desktop starts has a bare PATH, and tmux's plugins look for tmux on it.
_FOLDERS = (
    "/opt/homebrew/bin",
    "/usr/local/bin",
    "/opt/local/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/run/current-system/sw/bin",
    paths.home(".nix-profile/bin"),
    paths.home(".local/bin"),
)
_SSH_FAILED = 255  # any other status is that of the command there


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("host", nargs="?", metavar="HOST", help="do it on this machine, over ssh")
    parser.add_argument("--mosh", action="store_true", help="reach HOST with mosh")
    add_socket_argument(parser)


def run(args: argparse.Namespace) -> int:
    if (address := parse_variable(os.environ.get("TMUX", ""))) and processes.find(address[1]):
        return fallback.stay_inside()
    os.environ.pop("TMUX", None)
    try:
        if args.host and args.socket:
            raise UserError("--socket is for this machine's tmux, and goes with no host")
        if args.host:
            _attach_there(args.host, mosh=args.mosh)
        elif args.mosh:
            raise UserError("--mosh needs a host")
        else:
            _attach_here(socket_path(args.socket))
    except KeyboardInterrupt:
        return fallback.give_up("interrupted")
    except Exception as error:  # whatever it is, the terminal has to open
        return fallback.give_up(str(error) if isinstance(error, UserError) else repr(error))
    return 0


def _attach_there(host: str, *, mosh: bool) -> None:
    if not ssh.is_host(host):
        raise UserError(f"{host!r} is not a host's name")
    argv = ssh.open_terminal(host, mosh=mosh)
    _put_on_path(argv[0])
    status = _wait(os.posix_spawnp(argv[0], argv, os.environ))
    if status == _SSH_FAILED or (mosh and status):
        raise UserError(f"{argv[0]} to {host} failed")


def _attach_here(socket: str) -> None:
    _put_on_path("tmux")
    lock = record_path(os.path.realpath(socket)) + ".attach"
    # Held until tmux counts our client, so that the next terminal takes another session.
    with locked(lock, on_wait=lambda: print("Waiting for another terminal.", flush=True)):
        tmux, saved = start.ensure_server(socket)
        session = _choose_session(tmux, _looked_at(socket) + saved)
        argv = tmux.argv(start.attach_commands(session))
        pid = os.posix_spawnp(argv[0], argv, os.environ)
        clients = partial(tmux.run, ["list-clients", "-F", "#{client_pid}"], check=False)
        wait_until(
            lambda: not processes.find_now(pid) or str(pid) in clients().split(), DEADLINE, 0.02
        )
    if status := _wait(pid):
        raise UserError(f"tmux ended with status {status}")


def _choose_session(tmux: Tmux, looked_at: list[str]) -> str:
    """tmux knows when a session was last used, unless it has had no client on this server."""
    names = ("id", "name", "attached", "last_attached", "activity")
    listing = record_format("session", (f"#{{session_{name}}}" for name in names))

    def preference(session: list[str]) -> tuple[bool, int, int]:
        _, name, clients, attached_at, active_at = session
        used_at = int(active_at) if attached_at.strip("0") else 0
        return clients != "0", -used_at, [*looked_at, name].index(name)

    return min(records(tmux.run(["list-sessions", "-F", listing]), "session"), key=preference)[0]


def _looked_at(socket: str) -> list[str]:
    with suppress(UserError, OSError):  # any session is better than none
        return client.ask(protocol.ListLookedAt(socket=socket), start=False, timeout=2)["sessions"]
    return []


def _put_on_path(program: str) -> None:
    if not shutil.which(program):
        found = shutil.which(program, path=":".join(_FOLDERS))
        if not found:
            raise UserError(f"{program} is not installed, or not on PATH")
        os.environ["PATH"] = ":".join([*os.get_exec_path(), os.path.dirname(found)])


def _wait(pid: int) -> int:
    """A client that suspends itself takes us along, or the shell above would never get its turn."""
    while os.WIFSTOPPED(status := os.waitpid(pid, os.WUNTRACED)[1]):
        os.kill(os.getpid(), signal.SIGTSTP)
        os.kill(pid, signal.SIGCONT)
    return os.waitstatus_to_exitcode(status)
