"""`setup` on one screen: the list of changes and one question, then one question for the extras."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.setup import (
    Refusal,
    changes,
    ledger,
    path,
    running,
    shell_plugin,
    status_line,
    tmux_config,
)
from claude_status.setup.changes import Change
from claude_status.setup.targets import Target, targets, this_machine
from claude_status.setup.wizard import PLUGIN_LABEL, Wizard, answer_to, effective, say, tell
from claude_status.system import paths
from claude_status.system.invocation import quoted

_RESTART = re.compile(r"Restart any open ([\w ]+)\.")
_KEYS = {
    "@claude_next_key": "goes to the agent that most needs you",
    "@claude_last_key": "toggles between the last two agents",
    "@claude_dash_key": "opens the dashboard",
    "@claude_sidebar_key": "toggles the sidebar",
}


class _Item(NamedTuple):
    target: Target
    planned: list[Change]
    installs: bool = True  # or else it takes out entries that must not stay


class Proposal(Wizard):
    def __init__(self, yes: bool, dry_run: bool, diff: bool) -> None:
        super().__init__(yes, dry_run, diff)
        self._steps: list[str] = []  # what is left to the user
        self._is_in_tmux = False  # tmux's config loads us, or will

    def set_up(self, chosen: list[Target], *, offer_all: bool) -> list[str]:
        """Returns the names of the targets that were gone through, apart from the offers."""
        both = [targets()[name] for name in shell_plugin.TARGETS]
        if any(target in chosen for target in both):
            chosen = self._replace_shell_plugin(chosen, both)
        names = [target.name for target in chosen]
        listed, offers = list(chosen), []
        for target in targets().values():
            extra = target.extra
            if extra and target.name not in names and (offer_all or extra.goes_with in names):
                status = target.install_status()
                if self._is_listed(target, status):
                    listed.append(target)
                elif status == "missing" and extra.is_useful():
                    offers.append(target)
        if not self._propose([target for target in listed if not _sends_data(target)]):
            example = quoted(" ".join(["setup", *[*dict.fromkeys(names)][:2]]))
            say(f"These changes were not made. To pick some, name them, as in {example}.")
            return []
        if extras := [target for target in offers if not _sends_data(target)]:
            self._offer(extras)
        for target in filter(_sends_data, [*listed, *offers]):
            if target in listed or self.can_ask():
                self._propose([target], f"Set up {target.label}?", default=target in listed)
            else:
                self._offer([target])
        self._load_into_tmux(names)
        self._tell_steps()
        return names

    def tell_keys(self) -> None:
        if self._is_in_tmux:
            prefix, keys = running.keys()
            lines = [f"  {f'{prefix} {keys[o]}':<12} {_KEYS[o]}" for o in _KEYS if o in keys]
            if lines:
                say("\n".join(["In tmux:", *lines]))

    def _is_listed(self, extra: Target, status: str) -> bool:
        """Whether an extra that was not named belongs to the first question."""
        is_asked = os.isatty(0) and not self.yes
        if extra.name == path.NAME and status == "current" and not self.dry_run:
            path.make_link()  # the lines may have come with another machine's dotfiles
        if extra.name == path.NAME and status == "missing":
            return is_asked and path.is_useful()
        return status == "outdated" and (is_asked or extra.name == status_line.NAME)

    def _propose(
        self, listed: list[Target], question: str = "Make these changes?", default: bool = True
    ) -> bool:
        """Returns false if the user declines."""
        items = [item for item in map(self._item, listed) if item]
        for target, planned, installs in items:
            if effective(planned) and target.extra and installs and target.name != path.NAME:
                tell(f"{target.label}: this {target.extra.does}.")
            self.list_changes(target.label, planned)
        changing = effective([change for item in items for change in item.planned])
        if changing and not self.ask(question, default, changing):
            return self.dry_run
        for item in [] if self.dry_run else items:
            self._carry_out(item)
        return True

    def _item(self, target: Target) -> _Item | None:
        integration = target.integration()
        try:
            fault = target.too_old()
        except Refusal as refusal:
            self.fail(f"{target.label}: {refusal}, so it was left as it is")
            return None
        if fault or integration.provided_by:
            ours = self.plan(target.name, integration.edits, installs=False)
            if fault:
                self.fail(f"{target.label}: {fault}; update it and run this again")
                reason = "our hooks can make it ignore its settings"
            else:
                tell(f"{target.label}: nothing to add, because of {integration.provided_by}.")
                reason = "our own entry is a duplicate"
            if effective(ours):
                say(f"{target.label}: {reason}, so this takes it out.")
            return _Item(target, ours, installs=False)
        planned = self.plan(target.name, integration.edits, installs=True)
        if not integration.edits:  # a user's own agent
            say("\n  ".join([f"{target.label}: there is no file to change.", *integration.steps]))
        elif not planned:
            return None
        elif not effective(planned) and len(planned) == len(changes.by_file(integration.edits)):
            say(f"{target.label}: up to date.")
        return _Item(target, planned)

    def _carry_out(self, item: _Item) -> None:
        target, planned, installs = item
        integration = target.integration()
        if installs:
            paths.link_current()
        try:
            if target.extra and installs:
                target.extra.prepare()
        except Refusal as refusal:
            self.fail(f"{target.label}: {one_line(refusal, 400)}, so it was not set up")
            return
        if any(os.path.realpath(change.path) in self.written for change in planned):
            planned = self.plan(target.name, integration.edits, installs)  # targets share a file
        if self.apply(planned) and installs:
            if target.variables:
                ledger.note_profile(target.name, target.profile(), is_set_up=True)
            self._steps += integration.steps if effective(planned) else []

    def _offer(self, extras: list[Target]) -> None:
        described = {target.name: target.extra.does for target in extras if target.extra}
        if not self.can_ask():
            for name, does in described.items():
                say(f"Optional: {quoted(f'setup {name}')} {does}.")
            return
        say("Extras:")
        for number, (name, does) in enumerate(described.items(), 1):
            tell(f"  {number} {name:<11} {does}")
        for item in filter(None, map(self._item, _pick(extras))):
            self.list_changes(item.target.label, item.planned)
            self._carry_out(item)

    def _replace_shell_plugin(self, chosen: list[Target], both: list[Target]) -> list[Target]:
        """Returns the targets to set up: `both` or neither, as half a swap leaves no badges."""
        context, servers = this_machine(), running.servers_with_shell_plugin()
        places = shell_plugin.places(context) + [f"the tmux at {tmux.socket}" for tmux in servers]
        if not places:
            return chosen
        had_plugin, agent = shell_plugin.enabled_plugins(context), both[-1].label
        rival = tmux_config.SHELL_PLUGIN
        say(f"{PLUGIN_LABEL}: {rival} is installed, and would fight us over the badges.")
        say(f"  Found: {'; '.join(places)}")
        planned = self.plan(shell_plugin.NAME, shell_plugin.retirements(context), installs=True)
        self.list_changes(PLUGIN_LABEL, planned)
        if self.ask("Replace it?", True, effective(planned)):
            self.apply(effective(planned))
            self.written.clear()  # every later plan starts from these files
            if left := shell_plugin.places(context):
                self.fail(f"take the shell plugin out by hand: {'; '.join(left)}")
            for tmux in servers:
                running.replace_shell_plugin(tmux)
            if had_plugin:
                say(f"  Restart any open {agent}, which keeps a plugin's hooks until then.")
        elif not self.dry_run:
            say(f"tmux and {agent} stay with the shell plugin.")
            return [target for target in chosen if target.name not in shell_plugin.TARGETS]
        return list(dict.fromkeys([*filter(Target.is_installed, both), *chosen]))

    def _load_into_tmux(self, names: Sequence[str]) -> None:
        tmux = targets()["tmux"]
        if tmux.name in names and not self.dry_run:
            self._is_in_tmux = tmux.install_status() in ("current", "provided")
        try:
            if self._is_in_tmux and running.load():
                self._steps.insert(0, "The running tmux has loaded us.")
        except UserError as error:
            config = tmux_config.own_file(this_machine(), "")
            say(f"The running tmux: {error}. {tmux_config.how_to_reload(config)}")

    def _tell_steps(self) -> None:
        """Most agents only need a restart, and share one line."""
        steps = dict.fromkeys(self._steps)
        agents = [found[1] for found in map(_RESTART.fullmatch, steps) if found]
        for step in steps:
            if not _RESTART.fullmatch(step):
                say(step)  # it may end in a command
        if agents:
            tell(f"Restart any open {', '.join(agents)}.")


def _sends_data(target: Target) -> bool:
    return bool(target.extra and target.extra.sends_data)


def _pick(extras: list[Target]) -> list[Target]:
    meanings: dict[str, list[Target]] = dict.fromkeys(("y", "yes", "a", "all"), extras)
    meanings |= {word: [] for word in ("n", "no", "none")}
    for number, target in enumerate(extras, 1):
        meanings[str(number)] = meanings[target.name] = [target]
    question = "Add these extras? [y/N, or their numbers] " if extras[1:] else "Add it? [y/N] "
    while not {*(words := answer_to(question).replace(",", " ").split())} <= meanings.keys():
        pass
    return [target for target in extras if any(target in meanings[word] for word in words)]
