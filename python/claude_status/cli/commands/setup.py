"""Connect the installed agents and tmux to claude-status.

Lists each change and asks before making it. Files are backed up, and keep their comments and
layout. Run it again at any time: it updates what is outdated and leaves the rest.

statusline, path, resurrect, ghostty and remote-control each take a yes of their own: --yes applies
only those that you name.
"""

from __future__ import annotations

import argparse

from claude_status.agents import built_in
from claude_status.cli import restarting
from claude_status.core.errors import UserError
from claude_status.setup.targets import targets
from claude_status.setup.wizard import Wizard, named
from claude_status.system import libraries
from claude_status.system.invocation import quoted


def add_arguments(parser: argparse.ArgumentParser, default: str = "all that are installed") -> None:
    names = ", ".join(targets())
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=f"{names} (default: {default})")
    parser.add_argument("-y", "--yes", action="store_true", help="apply without asking")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only list the changes")
    parser.add_argument("--diff", action="store_true", help="show each change line by line")


def run(args: argparse.Namespace) -> int:
    chosen = named(args.agents) or [
        target for target in targets().values() if not target.extra and target.is_installed()
    ]
    if not chosen:
        example = quoted(f"setup {min(built_in())}")
        raise UserError(f"found neither tmux nor an agent: name one, as in {example}")
    libraries.require("jsonschema", "tomlkit")
    wizard = Wizard(args.yes, args.dry_run, args.diff)
    names = wizard.set_up(chosen, offer_all=not args.agents)
    status = wizard.finish()
    return restarting.offer(yes=False, can_ask=wizard.can_ask(), agents=names) or status
