"""Resume the conversations that a reboot, a crash or `kill-server` cut off.

Each returns to its own pane if a shell waits there, and otherwise gets a new window. With
tmux-resurrect this runs by itself. It is safe to run again. The exit status is 1 if any
conversation did not come back.
"""

from __future__ import annotations

import argparse
import fcntl
import os
from collections.abc import Callable
from functools import partial

from claude_status import client
from claude_status.resume import record, resurrect, windows
from claude_status.resume.restorer import Restorer
from claude_status.tmux import wiring
from claude_status.tmux.gateway import Tmux, literal, parse_variable


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--socket", metavar="PATH", help="the tmux server's; default: as for tmux")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--dry-run", action="store_true", help="print the commands, and run none")
    add("--forget", action="store_true", help="drop the conversations instead of resuming them")
    add("--resurrected", nargs=2, help=argparse.SUPPRESS)  # its file, and the seconds that it took
    add("--catch-up", action="store_true", help=argparse.SUPPRESS)
    add("--make-windows", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    socket = _socket(args.socket)
    if args.make_windows:
        windows.serve(socket)
        return 0
    if args.resurrected:
        return _after_resurrect(socket, args.resurrected[0], float(args.resurrected[1]))
    if args.catch_up:
        missed = resurrect.missed_restore(Tmux.here())
        return _after_resurrect(socket, *missed) if missed else 0
    say = partial(print, flush=True)
    if args.dry_run or args.forget:
        restorer = _begin(socket, say)
        if args.dry_run:
            restorer.dry_run()
        elif restorer.wanted:
            client.request("forget", socket=socket)
            say(f"Forgot {_count(len(restorer.wanted))}.")
    else:
        restorer = _restore(socket, say, tidy=True)
        if restorer.wanted:
            say(_summary(restorer, "`restore --forget` drops the rest"))
    if not restorer.wanted:
        say("No conversation was cut off on this tmux server.")
    for other in restorer.answer["elsewhere"]:
        say(f"Another server has some: claude-status restore --socket {other}")
    return int(bool(restorer.failed))


def _after_resurrect(socket: str, file: str, seconds: float) -> int:
    """Nobody sees our output here, so it goes to the status line."""
    tmux = Tmux.here()

    def say(line: str) -> None:
        tmux.run(["display-message", literal(f"claude-status: {line}")], check=False)

    resurrect.close_restored_sidebars(tmux, file, seconds)
    resurrect.announce(tmux)
    if wiring.Survey(tmux.run(*wiring.SURVEY, check=False)).settings.is_on("@claude_restore"):
        restorer = _restore(socket, say, tidy=False)
        if restorer.wanted:
            say(_summary(restorer, "run `claude-status restore` to see why"))
    return 0


def _restore(socket: str, say: Callable[[str], None], *, tidy: bool) -> Restorer:
    os.makedirs(record.folder(), mode=0o700, exist_ok=True)
    with open(record.Record(socket).path + ".lock", "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("Waiting for another restore to end.")
            fcntl.flock(lock, fcntl.LOCK_EX)
        restorer = _begin(socket, say)
        if tidy and restorer.panes:
            resurrect.close_dead_sidebars(restorer.tmux)
            restorer.survey()
        if not restorer.run():
            say("Waiting for tmux-continuum to restore the layout.")
            restorer.survey()
            resurrect.wait_for_continuum(restorer.tmux)
            restorer = Restorer(socket, say)
            restorer.run()
        return restorer


def _begin(socket: str, say: Callable[[str], None]) -> Restorer:
    restorer = Restorer(socket, say)
    for path in restorer.answer["damaged"]:
        say(f"A damaged record was set aside; delete it when you are done with it: {path}")
    return restorer


def _socket(given: str | None) -> str:
    """As tmux spells it, since a record is found by that."""
    if given:
        return os.path.abspath(given)
    if address := parse_variable(os.environ.get("TMUX", "")):
        return address[0]
    folder = os.path.realpath(os.environ.get("TMUX_TMPDIR") or "/tmp")
    return f"{folder}/tmux-{os.getuid()}/default"


def _summary(restorer: Restorer, advice: str) -> str:
    if not restorer.failed:
        return f"Resumed {_count(restorer.resumed)}."
    return f"Resumed {restorer.resumed} of {_count(restorer.total)}; {advice}."


def _count(number: int) -> str:
    return f"{number} conversation{'s' * (number != 1)}"
