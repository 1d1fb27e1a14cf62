"""What `setup` and `uninstall` do for each target: show the change, ask, and apply it."""

from __future__ import annotations

import argparse
import difflib
import os
import re
import sys
from collections.abc import Sequence

from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.setup import Refusal, changes, ledger, running, shell_plugin
from claude_status.setup.changes import AnyEdit, Change
from claude_status.setup.targets import Target, targets, this_machine
from claude_status.setup.tmux_config import SHELL_PLUGIN
from claude_status.system import paths

_PLUGIN_LABEL = "Shell plugin"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_COLOURS = {"+": "\033[32m", "-": "\033[31m", "@": "\033[2m"}


def add_target_arguments(parser: argparse.ArgumentParser, default: str) -> None:
    names = ", ".join(targets())
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=f"{names} (default: {default})")
    parser.add_argument("-y", "--yes", action="store_true", help="apply without asking")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only list the changes")
    parser.add_argument("--diff", action="store_true", help="show each change line by line")


def named(names: Sequence[str]) -> list[Target]:
    known = targets()
    by_program = {**{program: t for t in known.values() for program in t.programs}, **known}
    for name in names:
        if name.lower() not in by_program:
            raise UserError(f'unknown agent "{one_line(name)}": choose from {", ".join(known)}')
    return list(dict.fromkeys(by_program[name.lower()] for name in names))


class Wizard:
    def __init__(self, args: argparse.Namespace) -> None:
        self.yes: bool = args.yes
        self.dry_run: bool = args.dry_run
        self.diff: bool = args.diff
        self.failed = False
        self.declined = False
        self.backups = ""  # their folder, once there is one
        if fault := ledger.load().fault:
            _complain(
                f"{ledger.location()} cannot be read ({one_line(fault, 200)}). It stays as it is;"
                " without it, `uninstall` finds our entries by their text."
            )

    def install(self, target: Target, *, default: bool = True) -> None:
        integration = target.integration()
        if not self._takes_our_hooks(target):
            self.failed = True
            return
        if integration.provided_by:
            say(f"{target.label}: nothing to add, because of {integration.provided_by}.")
            self.remove(target, "Take out our duplicate?")
            return
        if not integration.edits:  # a user's own agent
            say("\n  ".join([f"{target.label}: there is no file to change.", *integration.steps]))
            if not self.dry_run:
                paths.link_current()
            return
        planned = self._plan(target.name, integration.edits, installs=True)
        if not _effective(planned):
            if len(planned) == len(changes.by_file(integration.edits)):
                say(f"{target.label}: up to date.")
            if planned and not self.dry_run and self._prepare(target):
                self._apply(planned)
            return
        if target.extra:
            say(f"{target.label}: this {target.extra.does}.")
        agreed = self._agrees(target.label, planned, f"Set up {target.label}?", default)
        if agreed and self._prepare(target) and self._apply(planned):
            for step in integration.steps:
                say(f"  {step}")

    def _prepare(self, target: Target) -> bool:
        paths.link_current()
        try:
            if target.extra:
                target.extra.prepare()
        except Refusal as refusal:
            self.failed = True
            _complain(f"{target.label}: {one_line(refusal, 400)}, so it was not set up")
            return False
        return True

    def _takes_our_hooks(self, target: Target) -> bool:
        try:
            fault = target.too_old()
        except Refusal as refusal:
            _complain(f"{target.label}: {refusal}, so it was left as it is")
            return False
        if fault:
            _complain(f"{target.label}: {fault}; update it and run this again")
            self.remove(target, "Our hooks can make it ignore its settings. Take them out?")
        return not fault

    def remove(self, target: Target, question: str = "") -> bool:
        """Whether there was something to remove."""
        planned = self._plan(target.name, target.integration().edits, installs=False)
        found = self._undo(target.label, planned, question or f"Remove it from {target.label}?")
        if target.extra and not self.dry_run and target.install_status() == "missing":
            target.extra.clean_up()
        return found

    def replace_shell_plugin(self) -> bool:
        """Whether we are to take its place. Half replaced, it would leave no badges at all."""
        context, servers = this_machine(), running.servers_with_shell_plugin()
        places = shell_plugin.places(context) + [f"the tmux at {tmux.socket}" for tmux in servers]
        had_plugin = shell_plugin.enabled_plugins(context)
        say(f"{_PLUGIN_LABEL}: {SHELL_PLUGIN} is installed, and would fight us over the badges.")
        say(f"  Found: {'; '.join(places)}")
        planned = self._plan(shell_plugin.NAME, shell_plugin.retirements(context), installs=True)
        if not self._agrees(_PLUGIN_LABEL, planned, "Replace it?", True):
            return self.dry_run
        self._apply(_effective(planned))
        if left := shell_plugin.places(context):
            self.failed = True
            _complain(f"take the shell plugin out by hand: {'; '.join(left)}")
        for tmux in servers:
            running.replace_shell_plugin(tmux)
        if had_plugin:
            say("  Restart any open Claude Code, which keeps a plugin's hooks until then.")
        return True

    def put_back_shell_plugin(self) -> bool:
        planned = self._plan(shell_plugin.NAME, shell_plugin.retirements(this_machine()), False)
        return self._undo(_PLUGIN_LABEL, planned, "Switch the shell plugin on again?")

    def _undo(self, label: str, planned: list[Change], question: str) -> bool:
        if _effective(planned):
            if self._agrees(label, planned, question, True):
                self._apply(planned)
        elif not self.dry_run:
            self._apply(planned)
        return bool(_effective(planned))

    def can_ask(self) -> bool:
        return os.isatty(0) and not self.yes and not self.dry_run

    def ask(self, question: str, default: bool = True, planned: Sequence[Change] = ()) -> bool:
        if self.dry_run or self.yes:
            return not self.dry_run
        if not self.can_ask():
            raise UserError("there is no terminal to ask on: pass --yes to apply, or --dry-run")
        choices = ("Y/n" if default else "y/N") + (", d for the diff" if planned else "")
        while (answer := _answer(f"{question} [{choices}] ")) in ("d", "diff"):
            for change in planned:
                _show_difference(change)
        agreed = answer in ("y", "yes") if answer else default
        self.declined |= not agreed
        return agreed

    def finish(self) -> int:
        if self.dry_run:
            hint = "" if self.diff else " Add --diff to see each line."
            say(f"This was a dry run: nothing was changed.{hint}")
        if self.backups:
            say(f"Backups are in {self.backups}.")
        return int(self.failed)

    def _plan(self, name: str, edits: Sequence[AnyEdit], installs: bool) -> list[Change]:
        plan = changes.plan_install if installs else changes.plan_removal
        planned = []
        for path, file_edits in changes.by_file(edits).items():
            try:
                planned.append(plan(name, path, file_edits))
            except Refusal as refusal:
                self._refuse(path, refusal)
                adds = installs != (name == shell_plugin.NAME)  # whose edits take things out
                advice = "add this" if adds else "take out what matches this"
                snippets = "".join(changes.EDITORS[type(e)].snippet(e) for e in file_edits)
                say(f"To do it by hand, {advice}:\n{snippets}", error=True)
        return planned

    def _agrees(self, label: str, planned: list[Change], question: str, default: bool) -> bool:
        for change in _effective(planned):
            say(f"{label}: {_summary(change)}")
            if self.diff:
                _show_difference(change)
        return self.ask(question, default, _effective(planned))

    def _apply(self, planned: list[Change]) -> bool:
        applied = True
        for change in planned:
            record = ledger.load().files.get(os.path.realpath(change.path))
            recorded = record is not None and change.target in record.targets
            # An unchanged file is only noted when a target joins or leaves those that share it.
            if change.before == change.after and (not record or recorded == change.installs):
                continue
            try:
                if backup := changes.apply(change):
                    self.backups = os.path.dirname(backup)
            except Refusal as refusal:
                self._refuse(change.path, refusal)
                applied = False
        return applied

    def _refuse(self, path: str, refusal: Refusal) -> None:
        self.failed = True
        _complain(f"{path} {one_line(refusal, 300)}; it was left untouched")


def say(text: str, *, error: bool = False) -> None:
    print(_UNPRINTABLE.sub("?", text), file=sys.stderr if error else sys.stdout, flush=True)


def _complain(text: str) -> None:
    say(f"claude-status: {text}", error=True)


def _effective(planned: list[Change]) -> list[Change]:
    return [change for change in planned if change.before != change.after]


def _answer(prompt: str) -> str:
    try:
        return input(prompt).strip().lower()
    except EOFError:
        return "no"


def _difference(change: Change) -> list[str]:
    before, after = (change.before or "").splitlines(), (change.after or "").splitlines()
    return list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]


def _summary(change: Change) -> str:
    if change.after is None:
        return f"delete {change.path}"
    signs = [line[0] for line in _difference(change)]
    verb = "create" if change.before is None else "change"
    return f"{verb} {change.path} (+{signs.count('+')} -{signs.count('-')} lines)"


def _show_difference(change: Change) -> None:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for line in _difference(change):
        colour = _COLOURS.get(line[0], "") if coloured else ""
        print(colour + _UNPRINTABLE.sub("?", line) + ("\033[0m" if colour else ""), flush=True)
