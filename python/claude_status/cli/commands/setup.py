"""Connect the installed agents and tmux to claude-status.

Lists each change and asks before making it. Files are backed up, and keep their comments and
layout. Run it again at any time: it updates what is outdated and leaves the rest.

statusline, path, resurrect, ghostty and remote-control each take a yes of their own: --yes applies
only those that you name.
"""

from __future__ import annotations

import argparse

from claude_status.cli import restarting
from claude_status.core.errors import UserError
from claude_status.setup import running, shell_plugin, status_line
from claude_status.setup.doctor import command
from claude_status.setup.targets import Extra, Target, targets, this_machine
from claude_status.setup.wizard import Wizard, add_target_arguments, named, say
from claude_status.system import libraries


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target_arguments(parser, "all that are installed")


def run(args: argparse.Namespace) -> int:
    chosen = named(args.agents) or [
        target for target in targets().values() if not target.extra and target.is_installed()
    ]
    if not chosen:
        raise UserError("found neither tmux nor an agent: name one, as in `claude-status setup pi`")
    libraries.require("jsonschema", "tomlkit")
    wizard = Wizard(args)
    chosen = _replace_shell_plugin(wizard, chosen)
    for target in chosen:
        wizard.install(target)
    names = [target.name for target in chosen]
    for target in targets().values():
        extra = target.extra
        if extra and target not in chosen and (extra.goes_with in names or not args.agents):
            _offer(wizard, target, extra)
    status = wizard.finish()
    return restarting.offer(yes=False, can_ask=wizard.can_ask(), agents=names) or status


def _replace_shell_plugin(wizard: Wizard, chosen: list[Target]) -> list[Target]:
    """We take its place in both of its targets, or in neither. Returns those to set up."""
    both = [targets()[name] for name in shell_plugin.TARGETS]
    if not any(target in chosen for target in both):
        return chosen
    if not shell_plugin.places(this_machine()) and not running.servers_with_shell_plugin():
        return chosen
    if wizard.replace_shell_plugin():
        return list(dict.fromkeys([*filter(Target.is_installed, both), *chosen]))
    say("tmux and Claude Code stay with the shell plugin.")
    return [target for target in chosen if target not in both]


def _offer(wizard: Wizard, target: Target, extra: Extra) -> None:
    status = target.install_status()
    if status == "outdated" and (target.name == status_line.NAME or wizard.can_ask()):
        wizard.install(target)
    elif status == "missing" and extra.is_useful():
        if wizard.can_ask():
            wizard.install(target, default=False)
        else:
            say(f"Optional: {command(f'setup {target.name}')} {extra.does}.")
