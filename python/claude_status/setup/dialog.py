"""The talk that `setup` and `uninstall` have with the user: show the change, ask, apply it."""

from __future__ import annotations

import argparse
import difflib
import os
import re
import sys
from collections.abc import Sequence

from claude_status import paths
from claude_status.adapters.integration import Edit
from claude_status.core.text import one_line
from claude_status.errors import UserError
from claude_status.setup import Refusal, changes, ledger
from claude_status.setup.targets import Target, targets

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_COLOURS = {"+": "\033[32m", "-": "\033[31m", "@": "\033[2m"}


def add_arguments(parser: argparse.ArgumentParser, default: str) -> None:
    names = ", ".join(targets())
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=f"{names} (default: {default})")
    parser.add_argument("-y", "--yes", action="store_true", help="apply without asking")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only show the changes")


def named(names: Sequence[str]) -> list[Target]:
    known = targets()
    by_program = {**{program: t for t in known.values() for program in t.programs}, **known}
    for name in names:
        if name.lower() not in by_program:
            raise UserError(f'unknown agent "{one_line(name)}": choose from {", ".join(known)}')
    return list(dict.fromkeys(by_program[name.lower()] for name in names))


class Dialog:
    def __init__(self, args: argparse.Namespace) -> None:
        self.yes: bool = args.yes
        self.dry_run: bool = args.dry_run
        self.failed = False
        self.declined = False

    def install(self, target: Target, question: str = "", *, default: bool = True) -> None:
        integration = target.integration()
        if integration.provided_by:
            say(f"{target.label}: nothing to add, because of {integration.provided_by}.")
            self.remove(target, "Take out our duplicate?")
            return
        planned = self._plan(target, integration.edits, installs=True)
        if not _differ(planned):
            if len(planned) == len(changes.by_file(integration.edits)):
                say(f"{target.label}: up to date.")
            if planned and not self.dry_run:
                paths.link_current()
                self._apply(planned)
        elif self._agrees(target, planned, question or f"Set up {target.label}?", default):
            paths.link_current()
            if self._apply(planned):
                say(f"{target.label}: set up.")
                for step in integration.steps:
                    say(f"  {step}")

    def remove(self, target: Target, question: str = "") -> bool:
        """Whether there was something to remove."""
        planned = self._plan(target, target.integration().edits, installs=False)
        if not _differ(planned):
            if not self.dry_run:
                self._apply(planned)
            return False
        question = question or f"Remove it from {target.label}?"
        if self._agrees(target, planned, question, True) and self._apply(planned):
            say(f"{target.label}: removed.")
        return True

    def can_ask(self) -> bool:
        return os.isatty(0) and not self.yes and not self.dry_run

    def ask(self, question: str, default: bool = True) -> bool:
        if self.dry_run or self.yes:
            return not self.dry_run
        if not self.can_ask():
            raise UserError("there is no terminal to ask on: pass --yes to apply, or --dry-run")
        try:
            answer = input(f"{question} [{'Y/n' if default else 'y/N'}] ").strip().lower()
        except EOFError:
            answer = "no"
        agreed = answer in ("y", "yes") if answer else default
        self.declined |= not agreed
        return agreed

    def finish(self) -> int:
        if self.dry_run:
            say("This was a dry run: nothing was changed.")
        return int(self.failed)

    def _plan(self, target: Target, edits: Sequence[Edit], installs: bool) -> list[changes.Change]:
        plan = changes.plan_install if installs else changes.plan_removal
        planned = []
        for path, file_edits in changes.by_file(edits).items():
            try:
                planned.append(plan(target.name, path, file_edits))
            except Refusal as refusal:
                self._refuse(path, refusal)
                advice = "add this" if installs else "take out what matches this"
                snippets = "".join(changes.EDITORS[type(e)].snippet(e) for e in file_edits)
                say(f"To do it by hand, {advice}:\n{snippets}", error=True)
        return planned

    def _agrees(
        self, target: Target, planned: list[changes.Change], question: str, default: bool
    ) -> bool:
        for change in _differ(planned):
            verb = "create" if change.before is None else "change"
            say(f"\n{target.label}: {'delete' if change.after is None else verb} {change.path}")
            if change.after is not None:
                _show_difference(change.before or "", change.after)
        return self.ask(question, default)

    def _apply(self, planned: list[changes.Change]) -> bool:
        applied = True
        for change in planned:
            record = ledger.load().files.get(os.path.realpath(change.path))
            recorded = record is not None and change.target in record.targets
            # An unchanged file is only noted when a target joins or leaves those that share it.
            if change.before == change.after and (not record or recorded == change.installs):
                continue
            try:
                if backup := changes.apply(change):
                    say(f"Backup: {backup}")
            except Refusal as refusal:
                self._refuse(change.path, refusal)
                applied = False
        return applied

    def _refuse(self, path: str, refusal: Refusal) -> None:
        self.failed = True
        say(f"claude-status: {path} {one_line(refusal, 300)}; it was left untouched", error=True)


def say(text: str, *, error: bool = False) -> None:
    print(_UNPRINTABLE.sub("?", text), file=sys.stderr if error else sys.stdout, flush=True)


def _differ(planned: list[changes.Change]) -> list[changes.Change]:
    return [change for change in planned if change.before != change.after]


def _show_difference(before: str, after: str) -> None:
    coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), n=1, lineterm="")
    for line in list(lines)[2:]:
        colour = _COLOURS.get(line[0], "") if coloured else ""
        print(colour + _UNPRINTABLE.sub("?", line) + ("\033[0m" if colour else ""), flush=True)
