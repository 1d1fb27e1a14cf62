"""Remove what `setup` added.

A file that has not changed since goes back to what it was, byte for byte; any other loses only our
entries. With no agent named, this also ends the tracker and takes our hooks, formats, options and
keys out of the running tmux, deletes the log and the records of conversations, and switches on a
shell plugin that `setup` replaced. It needs no network.
"""

from __future__ import annotations

import argparse
import os

from claude_status.setup import ledger, running, saved_state, status_line
from claude_status.setup.targets import targets
from claude_status.setup.wizard import Wizard, add_target_arguments, named, say
from claude_status.system import paths


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_target_arguments(parser, "everything")


def run(args: argparse.Namespace) -> int:
    chosen = named(args.agents) or list(targets().values())
    if targets()[status_line.AGENT] in chosen:
        chosen = list(dict.fromkeys([targets()[status_line.NAME], *chosen]))
    wizard = Wizard(args)
    found = [target for target in chosen if wizard.remove(target)]
    put_back = not args.agents and wizard.put_back_shell_plugin()
    if not found and not put_back and not wizard.failed:
        say("No config file holds anything from `setup`.")
    if not args.agents:
        _stop_running(wizard)
    for target in chosen:
        if not target.extra and (source := target.integration().provided_by):
            say(f"{target.label}: {source} still loads claude-status; remove that yourself.")
    return wizard.finish()


def _stop_running(wizard: Wizard) -> None:
    is_running = running.is_anything_running()
    if is_running:
        say("\nRunning now: the tracker, or our hooks, formats, options and keys in tmux.")
    has_saved = bool(saved_state.files())
    if has_saved:
        say("Saved: the log, the agents' last states, or the records of conversations.")
    question = "End and remove those?" if is_running else "Delete those?"
    if wizard.dry_run or ((is_running or has_saved) and not wizard.ask(question)):
        return
    left = [path for path in ledger.load().files if os.path.exists(path)]
    # Open agents have our hooks in memory. Without the link, those cannot start a tracker.
    if not left and os.path.islink(paths.current()):
        os.remove(paths.current())
    try:
        if is_running:
            running.stop()
            say("The tracker has ended, and tmux is as it was.")
    finally:  # a tmux server that does not answer is no reason to keep them
        saved_state.delete()
    for folder in saved_state.other_hosts():
        say(f"Still saved, under another host name: {folder}. If it is this machine's, delete it.")
    if not wizard.failed and not wizard.declined:
        for path in left:
            say(f"Still set up: {path}. Run this again with the variables that `setup` had.")
