"""Update an agent the way it was installed, then restart the ones that run.

It shows the installed and the newest version, and asks. The updater is the agent's own, npm or
Homebrew. No agent is restarted unless the new program starts. Offline, it says so and changes
nothing. Nothing ever runs this for you.
"""

from __future__ import annotations

import argparse
import os
import shlex
import subprocess
from contextlib import suppress

from claude_status.agents import specs
from claude_status.agents.spec import Spec
from claude_status.cli import restarting
from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.restore.restart.programs import check_starts
from claude_status.setup import Refusal
from claude_status.setup.targets import targets, version_of
from claude_status.setup.update.installers import installer_of
from claude_status.setup.update.policy import policy_of
from claude_status.setup.wizard import say
from claude_status.system.version import numbers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("agent", nargs="?", metavar="AGENT", help="default: each that is installed")
    parser.add_argument("-y", "--yes", action="store_true", help="update and restart, unasked")


def run(args: argparse.Namespace) -> int:
    names = [_name_of(args.agent)] if args.agent else list(specs())
    found = {name: targets()[name].program() for name in names}
    programs = {name: program for name, program in found.items() if program}
    if not programs:
        raise UserError(f"found no agent{f' called {names[0]}' if args.agent else ''} on PATH")
    current = []
    for name, program in programs.items():
        try:
            _update(specs()[name], program, yes=args.yes)
            current.append(name)
        except (UserError, Refusal) as error:
            say(f"claude-status: {name} was not updated: {one_line(error, 600)}", error=True)
    status = restarting.offer(yes=args.yes, can_ask=os.isatty(0), agents=current)
    return status or int(len(current) < len(programs))


def _name_of(word: str) -> str:
    for spec in specs().values():
        if word.lower() in (spec.name, *spec.programs):
            return spec.name
    raise UserError(f'unknown agent "{one_line(word)}": choose from {", ".join(specs())}')


def _update(spec: Spec, program: str, *, yes: bool) -> None:
    installer, installed = installer_of(spec, program), ""
    with suppress(UserError):  # one that does not start is installed anew, whatever it says
        check_starts(program, os.environ)
        installed = version_of(program)
    have = f"{spec.label}: {installed or 'an unknown version'} is installed, by {installer.name}."
    try:
        policy = policy_of(spec)
        newest = installer.newest(policy)
    except UserError:
        say(have)
        raise
    if newest and installed and numbers(installed) >= numbers(newest):
        say(f"{have} It is up to date.")
        return
    say(f"{have} {f'The newest is {newest}' if newest else 'Its updater knows the newest'}.")
    if not policy.allows(newest):
        raise UserError(f"your administrator allows no version above {policy.maximum}")
    commands = installer.commands(newest)
    if not yes and not restarting.agrees(f"Run `{' && '.join(map(shlex.join, commands))}`?"):
        return
    installer.rehearse(newest)
    for command in commands:
        if status := subprocess.run(command).returncode:
            raise UserError(f"`{shlex.join(command)}` ended with status {status}")
    check_starts(program, os.environ)
    now = version_of(program)
    if not now or (newest and now == installed):
        raise UserError(f"its updater has left it at {now or 'an unknown version'}")
    say(f"{spec.label} is now {now}.")
