"""Connect the installed agents and tmux to claude-status.

Lists the changes and asks once before making them, then loads us into the running tmux. Files are
backed up, and keep their comments and layout. Run it again at any time: it updates what is outdated
and leaves the rest. It covers each profile of an agent that it can find.

On a terminal the list includes path, and statusline, resurrect, ghostty and remote-control are
offered afterwards. Of these five, --yes applies only those that you name.
"""

from __future__ import annotations

import argparse

from claude_status.agents import built_in
from claude_status.cli import restarting
from claude_status.core.errors import UserError
from claude_status.setup import profiles
from claude_status.setup.proposal import Proposal
from claude_status.setup.targets import targets
from claude_status.setup.wizard import named
from claude_status.system import libraries
from claude_status.system.invocation import quoted


def add_arguments(parser: argparse.ArgumentParser, default: str = "all that are installed") -> None:
    names = ", ".join(targets())
    parser.add_argument("agents", nargs="*", metavar="AGENT", help=f"{names} (default: {default})")
    parser.add_argument("-y", "--yes", action="store_true", help="apply without asking")
    parser.add_argument("-n", "--dry-run", action="store_true", help="only list the changes")
    parser.add_argument("--diff", action="store_true", help="show each change line by line")


def run(args: argparse.Namespace) -> int:
    chosen = profiles.to_set_up(named(args.agents))
    if not chosen:
        example = quoted(f"setup {min(built_in())}")
        raise UserError(f"found neither tmux nor an agent: name one, as in {example}")
    libraries.require("jsonschema", "tomlkit")
    proposal = Proposal(args.yes, args.dry_run, args.diff)
    names = proposal.set_up(chosen, offer_all=not args.agents)
    status = proposal.finish()
    status = restarting.offer(yes=False, can_ask=proposal.can_ask(), agents=names) or status
    proposal.tell_keys()
    return status
