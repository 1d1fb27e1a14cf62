"""A module per command, with a docstring for --help, `run`, and perhaps `add_arguments`."""

from __future__ import annotations

import argparse
import io
import re
import sys
from importlib import import_module
from typing import NoReturn

from claude_status.system.invocation import command
from claude_status.system.version import version_text

COMMANDS = {
    "demo": "watch scripted agents in a private tmux",
    "list": "list the agents, most urgent first",
    "next": "go to the agent that most needs you",
    "last": "toggle between the last two agents",
    "park": "take an agent out of the queue until it changes",
    "unread": "mark an agent's turn as unseen again",
    "dismiss": "clear a finished, failed or dead agent without going there",
    "rename": "give an agent a title",
    "mute": "silence the alerts of all agents, or of one",
    "log": "list what finished, asked, failed or died",
    "show": "print an agent's last turns",
    "diff": "print what an agent changed, as a patch",
    "dash": "open the dashboard",
    "sidebar": "toggle a board that follows you across windows",
    "web": "serve the board as a page that you can answer from",
    "set": "set a pane's state from a script",
    "watch": "print the board each time it changes",
    "send": "give a prompt to an agent that is at rest",
    "wait": "block until an agent reaches a state",
    "statusline": "print a status line for Claude Code",
    "attach": "attach to tmux, and bring everything back after a reboot",
    "restore": "resume the conversations that a reboot cut off",
    "restart": "end an agent, and resume its conversation in place",
    "update": "update an agent, then restart the ones that run",
    "setup": "connect your agents and tmux",
    "uninstall": "remove what setup added",
    "doctor": "check each link from hook to badge",
    "explain": "show the evidence behind a pane's state",
    "completions": "print a completion script for your shell",
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message} (see --help)\n")

    def format_help(self) -> str:
        """Docstrings are written with the bare name, which may not be on this user's PATH."""
        mention = rf"(?<![\w/.-])claude-status(?= (?:COMMAND|{'|'.join(COMMANDS)})\b)"
        return re.sub(mention, lambda _: command(), super().format_help())


def parser_for(name: str) -> argparse.ArgumentParser:
    module = import_module(f"{__name__}.{name}")
    parser = Parser(
        prog=f"claude-status {name}",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    if hasattr(module, "add_arguments"):
        module.add_arguments(parser)
    parser.set_defaults(run=module.run)
    return parser


def dispatch(argv: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a glyph or a path must not crash a listing
    if argv and argv[0] in COMMANDS:
        args = parser_for(argv[0]).parse_args(argv[1:])
        return int(args.run(args))
    listing = "\n".join(f"  {name:<13}{summary}" for name, summary in COMMANDS.items())
    parser = Parser(
        prog="claude-status",
        usage="%(prog)s COMMAND [--help]",
        description=f"See which coding agent waits for you.\n\ncommands:\n{listing}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {version_text()}")
    if argv and not argv[0].startswith("-"):
        parser.error(f"no such command: {argv[0]!r}")
    parser.parse_args(argv)
    parser.print_help()
    return 0
