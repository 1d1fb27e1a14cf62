"""The dialogue of `setup` and `uninstall`: show each change, ask, and apply it."""

from __future__ import annotations

import difflib
import os
import re
import sys
from collections.abc import Sequence

from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.setup import (
    Refusal,
    changes,
    coloured,
    ledger,
    running,
    saved_state,
    shell_plugin,
    status_line,
)
from claude_status.setup.changes import AnyEdit, Change
from claude_status.setup.targets import Extra, Target, targets, this_machine
from claude_status.setup.tmux_config import SHELL_PLUGIN
from claude_status.system import paths
from claude_status.system.invocation import quoted

_PLUGIN_LABEL = "Shell plugin"
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_COLOURS = {"+": 32, "-": 31, "@": 2}


def named(names: Sequence[str]) -> list[Target]:
    known = targets()
    by_program = {**{program: t for t in known.values() for program in t.programs}, **known}
    for name in names:
        if name.lower() not in by_program:
            raise UserError(f'unknown agent "{one_line(name)}": choose from {", ".join(known)}')
    return list(dict.fromkeys(by_program[name.lower()] for name in names))


class Wizard:
    def __init__(self, yes: bool, dry_run: bool, diff: bool) -> None:
        self.yes, self.dry_run, self.diff = yes, dry_run, diff
        self.failed = self.declined = False
        self.backups = ""  # the folder, once a backup has been made
        if fault := ledger.load().fault:
            cause = f"{ledger.location()} cannot be read ({one_line(fault, 200)})"
            effect = "It stays as it is; without it, `uninstall` finds our entries by their text."
            say(f"claude-status: {cause}. {effect}", error=True)

    def set_up(self, chosen: list[Target], *, offer_all: bool) -> list[str]:
        """Returns the names of the targets that were gone through, apart from the offers."""
        both = [targets()[name] for name in shell_plugin.TARGETS]
        if any(target in chosen for target in both):
            chosen = self._replace_shell_plugin(chosen, both)
        for target in chosen:
            self.install(target)
        names = [target.name for target in chosen]
        for target in targets().values():
            extra = target.extra
            if extra and target not in chosen and (offer_all or extra.goes_with in names):
                self._offer(target, extra)
        return names

    def uninstall(self, only: list[Target]) -> None:
        """With no target in `only`, everything goes, and what runs is ended."""
        chosen = only or list(targets().values())
        if targets()[status_line.AGENT] in chosen:
            chosen = list(dict.fromkeys([targets()[status_line.NAME], *chosen]))
        found = [self.remove(target) for target in chosen]
        if not only:
            planned = self._plan(shell_plugin.NAME, shell_plugin.retirements(this_machine()), False)
            found.append(self._undo(_PLUGIN_LABEL, planned, "Switch the shell plugin on again?"))
        if not any(found) and not self.failed:
            say("No config file holds anything from `setup`.")
        if not only:
            self._stop_running()
        for target in chosen:
            if not target.extra and (source := target.integration().provided_by):
                say(f"{target.label}: {source} still loads claude-status; remove that yourself.")

    def _offer(self, target: Target, extra: Extra) -> None:
        status = target.install_status()
        if status == "outdated" and (target.name == status_line.NAME or self.can_ask()):
            self.install(target)
        elif status == "missing" and extra.is_useful():
            if self.can_ask():
                self.install(target, default=False)
            else:
                say(f"Optional: {quoted(f'setup {target.name}')} {extra.does}.")

    def install(self, target: Target, *, default: bool = True) -> None:
        integration = target.integration()
        if not self._takes_our_hooks(target):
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
            self._fail(f"{target.label}: {one_line(refusal, 400)}, so it was not set up")
            return False
        return True

    def _takes_our_hooks(self, target: Target) -> bool:
        try:
            fault = target.too_old()
        except Refusal as refusal:
            self._fail(f"{target.label}: {refusal}, so it was left as it is")
            return False
        if fault:
            self._fail(f"{target.label}: {fault}; update it and run this again")
            self.remove(target, "Our hooks can make it ignore its settings. Take them out?")
        return not fault

    def remove(self, target: Target, question: str = "") -> bool:
        """Whether there was something to remove."""
        planned = self._plan(target.name, target.integration().edits, installs=False)
        found = self._undo(target.label, planned, question or f"Remove it from {target.label}?")
        if target.extra and not self.dry_run and target.install_status() == "missing":
            target.extra.clean_up()
        return found

    def _replace_shell_plugin(self, chosen: list[Target], both: list[Target]) -> list[Target]:
        """Returns the targets to set up: `both` or neither, as half a swap leaves no badges."""
        context, servers = this_machine(), running.servers_with_shell_plugin()
        places = shell_plugin.places(context) + [f"the tmux at {tmux.socket}" for tmux in servers]
        if not places:
            return chosen
        had_plugin, agent = shell_plugin.enabled_plugins(context), both[-1].label
        say(f"{_PLUGIN_LABEL}: {SHELL_PLUGIN} is installed, and would fight us over the badges.")
        say(f"  Found: {'; '.join(places)}")
        planned = self._plan(shell_plugin.NAME, shell_plugin.retirements(context), installs=True)
        if self._agrees(_PLUGIN_LABEL, planned, "Replace it?", True):
            self._apply(_effective(planned))
            if left := shell_plugin.places(context):
                self._fail(f"take the shell plugin out by hand: {'; '.join(left)}")
            for tmux in servers:
                running.replace_shell_plugin(tmux)
            if had_plugin:
                say(f"  Restart any open {agent}, which keeps a plugin's hooks until then.")
        elif not self.dry_run:
            say(f"tmux and {agent} stay with the shell plugin.")
            return [target for target in chosen if target not in both]
        return list(dict.fromkeys([*filter(Target.is_installed, both), *chosen]))

    def _stop_running(self) -> None:
        is_running, has_saved = running.is_anything_running(), bool(saved_state.files())
        if is_running:
            say("\nRunning now: the tracker, or our hooks, formats, options and keys in tmux.")
        if has_saved:
            say("Saved: the log, the agents' last states, or the records of conversations.")
        question = "End and remove those?" if is_running else "Delete those?"
        if self.dry_run or ((is_running or has_saved) and not self.ask(question)):
            return
        left = [path for path in ledger.load().files if os.path.exists(path)]
        # Open agents have our hooks in memory. Without the link, the hooks cannot start a tracker.
        if not left and os.path.islink(paths.current()):
            os.remove(paths.current())
        try:
            if is_running:
                running.stop()
                say("The tracker has ended, and tmux is as it was.")
        finally:  # a tmux server that does not answer is no reason to keep the saved files
            saved_state.delete()
        advice = "If it is this machine's, delete it."
        for folder in saved_state.other_hosts():
            say(f"Still saved, under another host name: {folder}. {advice}")
        for path in [] if self.failed or self.declined else left:
            say(f"Still set up: {path}. Run this again with the variables that `setup` had.")

    def _undo(self, label: str, planned: list[Change], question: str) -> bool:
        found = bool(_effective(planned))
        if self._agrees(label, planned, question, True) if found else not self.dry_run:
            self._apply(planned)
        return found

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
                adds = installs != (name == shell_plugin.NAME)  # a retirement takes things out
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
            record = ledger.record_of(change.path)
            recorded = record is not None and change.target in record.targets
            # The ledger notes an unchanged file only when a target starts or stops sharing it.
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
        self._fail(f"{path} {one_line(refusal, 300)}; it was left untouched")

    def _fail(self, text: str) -> None:
        self.failed = True
        say(f"claude-status: {text}", error=True)


def say(text: str, *, error: bool = False) -> None:
    print(_UNPRINTABLE.sub("?", text), file=sys.stderr if error else sys.stdout, flush=True)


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
    for line in _difference(change):
        print(coloured(_UNPRINTABLE.sub("?", line), _COLOURS.get(line[0], 0)), flush=True)
