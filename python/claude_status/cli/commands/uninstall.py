"""Remove what `setup` added.

A file that has not changed since goes back to what it was, byte for byte; any other loses only our
entries. Every profile that `setup` covered is included. With no agent named, this also ends the
tracker and takes our hooks, formats, options and keys out of the running tmux, deletes the log and
the records of conversations, and switches on a shell plugin that `setup` replaced. It needs no
network.
"""

from __future__ import annotations

import argparse
from functools import partial

from claude_status.cli.commands import setup
from claude_status.setup.wizard import Wizard, named

add_arguments = partial(setup.add_arguments, default="everything")


def run(args: argparse.Namespace) -> int:
    only = named(args.agents)
    wizard = Wizard(args.yes, args.dry_run, args.diff)
    wizard.uninstall(only)
    return wizard.finish()
