"""Resume the conversations that a reboot, a crash or `kill-server` cut off.

Each returns to its own pane if a shell waits there, and otherwise gets a new window. With
tmux-resurrect this runs by itself. One that would lack a limit, a wrapper or an account that it had
is held until you say yes. It is safe to run again. The exit status is 1 if any conversation did not
come back.
"""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from claude_status import client, protocol
from claude_status.client.address import add_socket_argument, socket_path
from claude_status.core.conversations import HELD, Entry
from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.restore.resume import lines, resurrect
from claude_status.restore.resume.restorer import Restorer, exclusive
from claude_status.system.invocation import command
from claude_status.system.polling import wait_until
from claude_status.tmux import messages, wiring
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.restore_hooks import ATTACHING
from claude_status.tmux.snapshot import Snapshot

_CLIENT_TIMEOUT = 30.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_socket_argument(parser)
    parser.add_argument("--yes", action="store_true", help="also resume those that are held")
    parser.add_argument(
        "--from-host", metavar="NAME", help="take the records of this machine's earlier name"
    )
    add = parser.add_mutually_exclusive_group().add_argument
    add("--dry-run", action="store_true", help="print the commands, and run none")
    add("--forget", action="store_true", help="drop the conversations instead of resuming them")
    add("--resurrected", nargs=2, help=argparse.SUPPRESS)  # tmux-resurrect's file and run time
    add("--catch-up", action="store_true", help=argparse.SUPPRESS)
    add("--in-background", action="store_true", help=argparse.SUPPRESS)
    add("--check", help=argparse.SUPPRESS)  # a conversation's id


def run(args: argparse.Namespace) -> int:
    socket = socket_path(args.socket)
    if args.check:
        return _check(socket, args.check, yes=args.yes)
    if args.in_background:
        return _in_background(socket)
    if (args.resurrected or args.catch_up) and ATTACHING in os.environ:
        return 0
    if args.resurrected:
        return _after_resurrect(socket, args.resurrected[0], float(args.resurrected[1]))
    if args.catch_up:
        missed = resurrect.missed_restore(Tmux.here())
        return _after_resurrect(socket, *missed) if missed else 0
    say = partial(print, flush=True)
    if args.from_host:
        client.ask(protocol.ListCutOff(socket=socket, host=args.from_host))
    if args.dry_run or args.forget:
        restorer = _begin(socket, say, yes=args.yes)
        if args.dry_run:
            restorer.dry_run()
        elif restorer.wanted:
            client.ask(protocol.ForgetCutOff(socket=socket))
            say(f"Forgot {_count(len(restorer.wanted))}.")
    else:
        restorer = _restore(socket, say, close_sidebars=True, yes=args.yes)
        if restorer.held and sys.stdin.isatty() and sys.stdout.isatty():
            _ask(restorer)
        if restorer.held:
            advice = f"`{command('restore --yes')}` resumes the held, `--forget` drops the rest"
            say(_summary(restorer, advice))
        elif restorer.wanted:
            say(_summary(restorer, f"`{command('restore --forget')}` drops the rest"))
    if not restorer.wanted:
        say("No conversation was cut off on this tmux server.")
    for other in restorer.waiting["elsewhere"]:
        say(f"Another server has some: {command('restore --socket')} {shlex.quote(other)}")
    for host in restorer.waiting["hosts"]:
        say(f"If this machine was once called {host}: {command('restore --from-host')} {host}")
    return int(bool(restorer.failed))


def _check(socket: str, session_id: str, *, yes: bool) -> int:
    """Runs in the conversation's pane, just ahead of its agent, which starts only after a 0."""
    waiting = client.ask(protocol.ListCutOff(socket=socket))["entries"]
    key = next((key for key, e in waiting.items() if e["session_id"] == session_id), None)
    if key is None:
        raise UserError("that conversation no longer waits to be resumed")
    entry = Entry.from_json(waiting[key])
    lacking = lines.missing_settings_in(entry, os.environ)
    agreed = yes or (entry.typed and set(lacking) <= set(entry.held))
    if lacking:
        verdict = "resumes without" if agreed else "is held. It would lack"
        print(f"This {entry.kind} conversation {verdict}:")
        for each in lacking:
            print(f"  {one_line(each, 200)}")
        if not agreed:
            shell = os.path.basename(os.environ.get("SHELL", ""))
            print(f"Run `{command('restore')}` to resume it anyway, or add what it lacks to:")
            print(f"  {lines.plain_line(entry, shell)}")
        sys.stdout.flush()
    if lacking or entry.held:
        starts = agreed or not lacking
        client.ask(protocol.NoteResuming(socket=socket, key=key, held=lacking, typed=starts))
    return int(bool(lacking) and not agreed)


def _ask(restorer: Restorer) -> None:
    """A yes covers only what was shown, so we ask again if a conversation then lacks more."""
    asked: dict[str, Sequence[str]] = {}
    while new := {key: e for key, e in restorer.held.items() if e.held != asked.get(key)}:
        agreed = []
        for key, entry in new.items():
            asked[key] = entry.held
            what = f"Resume {entry.kind} in {entry.full_name} without {', '.join(entry.held)}?"
            print(f"{one_line(what, 4000)} [y/N] ", end="", flush=True)
            if sys.stdin.readline().strip().lower() in ("y", "yes"):
                agreed.append(key)
        if agreed:
            with exclusive(restorer.socket, restorer.say):
                restorer.agree(agreed)
                restorer.run()


def _after_resurrect(socket: str, file: str, seconds: float) -> int:
    tmux = Tmux.here()
    resurrect.close_restored_sidebars(tmux, file, seconds)
    resurrect.announce(tmux)
    return _in_background(socket)


def _in_background(socket: str) -> int:
    """Nobody sees our output here, so it goes to the status line."""
    tmux = Tmux.here()

    def say(line: str) -> None:
        messages.show(tmux, f"claude-status: {line}")

    if wiring.Survey.of(tmux).settings.is_on("@claude_restore"):
        restorer = _restore(socket, say, close_sidebars=False)
        for entry in restorer.held.values():  # a badge stays, and leads to the pane that says why
            detail = f"{HELD}: {entry.kind} would lack {', '.join(entry.held)}"
            badge = protocol.SetState(
                tmux=tmux.variable, pane=entry.pane, state="question", detail=detail
            )
            with suppress(UserError):  # the pane has closed
                client.ask(badge)
        if failed := [k for k, why in restorer.problems.items() if why and k not in restorer.held]:
            # A failure has no badge, so its message must wait for a client.
            wait_until(lambda: _has_reader_or_has_gone(tmux), _CLIENT_TIMEOUT, 0.5)
            first = f"{restorer.wanted[failed[0]].place}: {restorer.problems[failed[0]]}"
            say(_summary(restorer, f"run `{command('restore')}` for the rest. In {first}"))
        elif restorer.wanted:
            say(_summary(restorer, f"run `{command('restore')}` to see why"))
    return 0


def _has_reader_or_has_gone(tmux: Tmux) -> bool:
    snapshot = Snapshot.of(tmux)
    return bool(messages.readers(snapshot)) or not snapshot.panes


def _restore(
    socket: str, say: Callable[[str], None], *, close_sidebars: bool, yes: bool = False
) -> Restorer:
    with exclusive(socket, say):
        restorer = _begin(socket, say, yes=yes)
        if close_sidebars and restorer.snapshot.panes:
            resurrect.close_dead_sidebars(restorer.tmux)
            restorer.find_server()
        if not restorer.run():
            say("Waiting for tmux-continuum to restore the layout.")
            restorer.find_server()
            resurrect.wait_for_continuum(restorer.tmux)
            restorer = Restorer(socket, say, yes=yes)
            restorer.run()
        return restorer


def _begin(socket: str, say: Callable[[str], None], *, yes: bool) -> Restorer:
    restorer = Restorer(socket, say, yes=yes)
    for path in restorer.waiting["damaged"]:
        say(f"A damaged record was set aside; delete it when you are done with it: {path}")
    return restorer


def _summary(restorer: Restorer, advice: str) -> str:
    if not restorer.failed:
        return f"Resumed {_count(restorer.resumed)}."
    return f"Resumed {restorer.resumed} of {_count(restorer.total)}; {advice}."


def _count(number: int) -> str:
    return "1 conversation" if number == 1 else f"{number} conversations"
