"""Remove what `setup` added.

A file that has not changed since goes back to what it was, byte for byte; any other loses only our
entries. With no agent named, this also ends the tracker and takes our hooks, formats, options and
keys out of the running tmux.
"""

from __future__ import annotations

import argparse
import os

from claude_status import libraries, paths
from claude_status.setup import dialog, ledger, running
from claude_status.setup.targets import STATUSLINE, targets


def add_arguments(parser: argparse.ArgumentParser) -> None:
    dialog.add_arguments(parser, "everything")


def run(args: argparse.Namespace) -> int:
    chosen = dialog.named(args.agents) or list(targets().values())
    if targets()["claude"] in chosen:
        chosen = list(dict.fromkeys([targets()[STATUSLINE], *chosen]))
    libraries.require("tomlkit")
    talk = dialog.Dialog(args)
    found = [target for target in chosen if talk.remove(target)]
    if not found and not talk.failed:
        dialog.say("No config file holds anything from `setup`.")
    if not args.agents:
        _stop_running(talk)
    for target in chosen:
        if target.name != STATUSLINE and (source := target.integration().provided_by):
            dialog.say(f"{target.label}: {source} still loads claude-status; remove that yourself.")
    return talk.finish()


def _stop_running(talk: dialog.Dialog) -> None:
    is_running = running.is_anything_running()
    if is_running:
        dialog.say("\nRunning now: the tracker, or our hooks, formats, options and keys in tmux.")
    if talk.dry_run or (is_running and not talk.ask("End and remove those?")):
        return
    left = [path for path in ledger.load().files if os.path.exists(path)]
    # Open agents have our hooks in memory. Without the link, those cannot start a tracker.
    if not left and os.path.islink(paths.current()):
        os.remove(paths.current())
    if is_running:
        running.stop()
        dialog.say("The tracker has ended, and tmux is as it was.")
    for path in left if not talk.failed and not talk.declined else ():
        dialog.say(f"Still set up: {path}. Run this again with the variables that `setup` had.")
