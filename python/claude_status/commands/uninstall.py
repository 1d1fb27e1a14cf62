"""Remove what `setup` added.

A file that has not changed since goes back to what it was, byte for byte; any other loses only our
entries. With no agent named, this also ends the tracker and takes our hooks, formats, options and
keys out of the running tmux.
"""

from __future__ import annotations

import argparse

from claude_status import libraries
from claude_status.setup import dialog
from claude_status.setup.targets import STATUSLINE, targets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    dialog.add_arguments(parser, "everything")


def run(args: argparse.Namespace) -> int:
    chosen = dialog.named(args.agents) or list(targets().values())
    if targets()["claude"] in chosen:
        chosen = list(dict.fromkeys([targets()[STATUSLINE], *chosen]))
    libraries.require("tomlkit")
    talk = dialog.Dialog(args)
    if not [target for target in chosen if talk.remove(target)] and not talk.failed:
        dialog.say("No config file holds anything from `setup`.")
    return talk.finish()
