"""Shows changes, asks and applies them: all of `uninstall`, and the base of `setup`."""

from __future__ import annotations

import difflib
import itertools
import os
import re
import shutil
import sys
from collections.abc import Sequence
from textwrap import TextWrapper

from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.setup import (
    Refusal,
    changes,
    coloured,
    ledger,
    profiles,
    running,
    saved_state,
    shell_plugin,
    status_line,
)
from claude_status.setup.changes import AnyEdit, Change
from claude_status.setup.targets import Target, targets, this_machine
from claude_status.system import paths

PLUGIN_LABEL = "Shell plugin"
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
        self.written: set[str] = set()  # real paths
        if fault := ledger.load().fault:
            cause = f"{ledger.location()} cannot be read ({one_line(fault, 200)})"
            effect = "It stays as it is; without it, `uninstall` finds our entries by their text."
            say(f"claude-status: {cause}. {effect}", error=True)

    def uninstall(self, only: list[Target]) -> None:
        """With no target in `only`, everything goes, and what runs is ended."""
        chosen = only or list(targets().values())
        if targets()[status_line.AGENT] in chosen:
            chosen = list(dict.fromkeys([targets()[status_line.NAME], *chosen]))
        found = [self._remove(each) for each in profiles.to_remove(chosen, are_named=bool(only))]
        if not only:
            planned = self.plan(shell_plugin.NAME, shell_plugin.retirements(this_machine()), False)
            found.append(self._undo(PLUGIN_LABEL, planned, "Switch the shell plugin on again?"))
        if not any(found) and not self.failed:
            say("No config file holds anything from `setup`.")
        if not only:
            self._stop_running()
        for target in chosen:
            if not target.extra and (source := target.integration().provided_by):
                say(f"{target.label}: {source} still loads claude-status; remove that yourself.")

    def _remove(self, target: Target) -> bool:
        """Whether there was something to remove."""
        planned = self.plan(target.name, target.integration().edits, installs=False)
        found = self._undo(target.label, planned, f"Remove it from {target.label}?")
        if not self.dry_run and target.install_status() in ("missing", "provided"):
            ledger.note_profile(target.name, target.profile(), is_set_up=False)
            if target.extra:
                target.extra.clean_up()
        return found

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
        found = bool(effective(planned))
        self.list_changes(label, planned)
        if self.ask(question, True, effective(planned)) if found else not self.dry_run:
            self.apply(planned)
        return found

    def can_ask(self) -> bool:
        return os.isatty(0) and not self.yes and not self.dry_run

    def ask(self, question: str, default: bool = True, planned: Sequence[Change] = ()) -> bool:
        if self.dry_run or self.yes:
            return not self.dry_run
        if not self.can_ask():
            raise UserError("there is no terminal to ask on: pass --yes to apply, or --dry-run")
        choices = ("Y/n" if default else "y/N") + (", d for the diff" if planned else "")
        while (answer := answer_to(f"{question} [{choices}] ")) in ("d", "diff"):
            for change in planned:
                say(_summary(change))
                _show_difference(change)
        agreed = answer in ("y", "yes") if answer else default
        self.declined |= not agreed
        return agreed

    def finish(self) -> int:
        if self.dry_run:
            hint = "" if self.diff else " Add --diff to see each line."
            say(f"This was a dry run: nothing was changed.{hint}")
        if self.backups:
            say(f"Backups are in {shown(self.backups)}.")
        return int(self.failed)

    def plan(self, name: str, edits: Sequence[AnyEdit], installs: bool) -> list[Change]:
        planner = changes.plan_install if installs else changes.plan_removal
        planned = []
        for path, file_edits in changes.by_file(edits).items():
            try:
                planned.append(planner(name, path, file_edits))
            except Refusal as refusal:
                self._refuse(path, refusal)
                adds = installs != (name == shell_plugin.NAME)  # a retirement takes things out
                advice = "add this" if adds else "take out what matches this"
                snippets = "".join(changes.EDITORS[type(e)].snippet(e) for e in file_edits)
                say(f"To do it by hand, {advice}:\n{snippets}", error=True)
        return planned

    def list_changes(self, label: str, planned: list[Change]) -> None:
        """One line for a target, unless each line of its files is asked for."""
        changing = effective(planned)
        if len(changing) > 1 and not self.diff:
            groups = itertools.groupby(sorted(changing, key=_verb), _verb)
            parts = (f"{verb} {', '.join(each.path for each in group)}" for verb, group in groups)
            tell(f"{label}: {'; '.join(parts)}")
            return
        for change in changing:
            say(f"{label}: {_summary(change)}")
            if self.diff:
                _show_difference(change)

    def apply(self, planned: list[Change]) -> bool:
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
                self.written.add(os.path.realpath(change.path))
            except Refusal as refusal:
                self._refuse(change.path, refusal)
                applied = False
        return applied

    def _refuse(self, path: str, refusal: Refusal) -> None:
        self.fail(f"{path} {one_line(refusal, 300)}; it was left untouched")

    def fail(self, text: str) -> None:
        self.failed = True
        say(f"claude-status: {text}", error=True)


def say(text: str, *, error: bool = False) -> None:
    print(_UNPRINTABLE.sub("?", text), file=sys.stderr if error else sys.stdout, flush=True)


def tell(text: str) -> None:
    """Says it in lines that fit the terminal. Not for a command, which a line break would spoil."""
    if sys.stdout.isatty():
        width = shutil.get_terminal_size().columns
        wrapper = TextWrapper(width, "", "  ", break_long_words=False, break_on_hyphens=False)
        text = wrapper.fill(shown(text))
    say(text)


def shown(text: str) -> str:
    """On a terminal, `~` keeps the lines short. A script gets whole paths."""
    home = re.escape(paths.home().rstrip("/"))
    return re.sub(rf"(?<!\S){home}/", "~/", text) if home and sys.stdout.isatty() else text


def effective(planned: list[Change]) -> list[Change]:
    return [change for change in planned if change.before != change.after]


def answer_to(prompt: str) -> str:
    try:
        return input(prompt).strip().lower()
    except EOFError:
        return "no"


def _difference(change: Change) -> list[str]:
    before, after = (change.before or "").splitlines(), (change.after or "").splitlines()
    return list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]


def _verb(change: Change) -> str:
    return "delete" if change.after is None else "create" if change.before is None else "change"


def _summary(change: Change) -> str:
    signs = [line[0] for line in _difference(change)]
    size = f" (+{signs.count('+')} -{signs.count('-')} lines)" if change.after is not None else ""
    return f"{_verb(change)} {shown(change.path)}{size}"


def _show_difference(change: Change) -> None:
    for line in _difference(change):
        print(coloured(_UNPRINTABLE.sub("?", line), _COLOURS.get(line[0], 0)), flush=True)
