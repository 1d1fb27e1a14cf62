"""End an agent, and resume its conversation in the same pane.

Only an agent at rest is taken: no turn, dialog, background work, wakeup or unsent text. A batch
also leaves a pane that someone is using. The others restart by themselves once they are at rest.
It comes back with the environment that it had. One that would not start, or would lack a limit or a
wrapper, is left running, whatever --yes says. The exit status is 1 if any was left or did not come
back.
"""

from __future__ import annotations

import argparse
import os
from contextlib import suppress
from typing import NoReturn

from claude_status import client, protocol
from claude_status.cli import restarting
from claude_status.client.address import ServerAddress, chosen_server, pane_address, server_address
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.restore.restart import keeper, readiness, worker
from claude_status.restore.restart.stages import Restart, Stage
from claude_status.setup.outdated import started_with_hooks
from claude_status.setup.wizard import say
from claude_status.system.invocation import command


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_mutually_exclusive_group().add_argument
    pane_help = "a pane id such as %%3, or any tmux target (default: this pane)"
    add("--pane", metavar="ID", help=pane_help)
    add("--outdated", action="store_true", help="those on an older version, or without our hooks")
    add("--all", action="store_true", help="every agent in tmux on this machine")
    add("--cancel", action="store_true", help="drop the restarts that are pending")
    add("--work", action="store_true", help=argparse.SUPPRESS)
    # What the worker types into the pane: a keeper's name, and the agent's command.
    add("--as", dest="relaunch", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    parser.add_argument("-y", "--yes", action="store_true", help="start a batch without asking")


def run(args: argparse.Namespace) -> int:
    if args.work:
        worker.work(started_with_hooks)
        return 0
    if args.relaunch:
        _become(*args.relaunch)
    if args.cancel:
        return _cancel()
    if not (args.all or args.outdated):
        return _one(args.pane, can_ask=os.isatty(0) and not args.yes)
    address: ServerAddress = {}
    with suppress(UserError):  # no server runs, or several
        address = server_address(chosen_server())
    health = client.ask(protocol.Ping(**address))
    if args.outdated:
        whys = restarting.find_outdated(health)
    else:
        rows = (Row.from_json(r["row"]) for r in health["agents"] if "process" in r["signals"])
        whys = {row: "" for row in rows if row.pane}
    if not whys:
        say("No running agent is outdated." if args.outdated else "No agent runs in tmux.")
        return 0
    return restarting.batch(whys, lambda question: args.yes or restarting.agrees(question))


def _one(pane: str | None, *, can_ask: bool) -> int:
    reports = client.ask(protocol.Explain(**pane_address(pane)))["agents"]
    own = [report for report in reports if "process" in report["signals"]]
    if not own:
        raise UserError("no agent of this machine runs in that pane")
    row = Row.from_json(own[0]["row"])
    restart = Restart(row.id, restarting.name_of(row))
    candidate = client.ask(protocol.ListRestarts())["candidates"].get(row.id)
    lacking = readiness.missing_settings(candidate, started_with_hooks) if candidate else []
    question = f"Restart it without {', '.join(lacking)}?"
    if any(each.startswith("its wrapper") for each in lacking):
        question += " What the wrapper does after the agent, such as a clean-up, then runs at once."
    if lacking and can_ask and restarting.agrees(question):
        restart = restart._replace(agreed=lacking)
    return restarting.carry_out([restart])


def _become(name: str, *argv: str) -> NoReturn:
    surroundings = keeper.fetch(name)
    if surroundings is None or not argv:
        raise UserError(f"that restart is over; `{command('restore')}` resumes what it has left")
    keeper.drop(name)
    surroundings.become(argv)


def _cancel() -> int:
    restarts = map(Restart.from_json, client.ask(protocol.ListRestarts())["restarts"])
    pending = [each for each in restarts if each.stage is Stage.PENDING]
    for each in pending:
        note = "it was cancelled"
        client.ask(protocol.MoveRestart(id=each.id, before=each.stage, after=Stage.LEFT, note=note))
    say(f"Cancelled {len(pending)}." if pending else "No restart is pending.")
    return 0
