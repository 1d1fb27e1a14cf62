"""Connect the installed agents and tmux to claude-status.

Shows each change and asks before making it. Files are backed up, and keep their comments and
layout. Run it again at any time: it updates what is outdated and leaves the rest.
"""

from __future__ import annotations

import argparse

from claude_status import libraries
from claude_status.errors import UserError
from claude_status.setup import dialog
from claude_status.setup.targets import STATUSLINE, Target, targets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    dialog.add_arguments(parser, "all that are installed")


def run(args: argparse.Namespace) -> int:
    statusline = targets()[STATUSLINE]
    chosen = dialog.named(args.agents) or [
        target for target in targets().values() if target != statusline and target.is_installed()
    ]
    if not chosen:
        raise UserError("found neither tmux nor an agent: name one, as in `claude-status setup pi`")
    libraries.require("jsonschema", "tomlkit")
    talk = dialog.Dialog(args)
    for target in chosen:
        talk.install(target)
    if targets()["claude"] in chosen and statusline not in chosen:
        _offer(talk, statusline)
    return talk.finish()


def _offer(talk: dialog.Dialog, statusline: Target) -> None:
    """It changes how Claude Code looks, so it takes a yes of its own."""
    standing = statusline.standing()
    what = "the folder, an unusual model and how many other agents wait"
    if standing == "outdated":
        talk.install(statusline)
    elif standing == "missing" and talk.can_ask():
        talk.install(statusline, f"Also show {what} in Claude Code?", default=False)
    elif standing == "missing":
        dialog.say(f"Optional: `claude-status setup {STATUSLINE}` shows {what} in Claude Code.")
