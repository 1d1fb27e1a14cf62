"""Print a completion script for your shell.

bash, in ~/.bashrc:                 eval "$(claude-status completions bash)"
zsh, in ~/.zshrc after compinit:    eval "$(claude-status completions zsh)"
fish, in config.fish:               claude-status completions fish | source
"""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Iterator
from typing import NamedTuple

from claude_status.cli.commands import COMMANDS, parser_for

_PANES = "tmux list-panes -aF '#{pane_id}' 2>/dev/null"
_SUGGESTIONS = {"DURATION": ("1h", "8h", "1d"), "DURATION|off": ("off", "15m", "1h")}
_FUNCTION_START = """_claude_status() {
local command= flag= previous= offer= word
for word in %s; do
command=${command:-$word} previous=$word
case $word in -*) flag=$word ;; esac
done"""


class Argument(NamedTuple):
    flag: str  # empty for a positional one
    help: str
    choices: str
    takes_value: bool
    repeats: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish"])


def run(args: argparse.Namespace) -> int:
    print("\n".join({"bash": _bash, "zsh": _zsh, "fish": _fish}[args.shell]()))
    return 0


def _arguments(command: str) -> list[Argument]:
    return [
        Argument(
            action.option_strings[-1] if action.option_strings else "",
            (action.help or "").replace("%%", "%"),
            " ".join(action.choices or _SUGGESTIONS.get(str(action.metavar), ())),
            action.nargs != 0,
            action.nargs in ("+", "*"),
        )
        for action in parser_for(command)._actions
        if action.help != argparse.SUPPRESS
    ]


def _candidates() -> Iterator[str]:
    """Shell that sets `offer` from `command`, the `previous` word and the latest `flag`."""
    yield 'case "$command:$flag:$previous" in'
    yield f':*) offer="{" ".join(COMMANDS)} --help --version" ;;'
    yield f"*:--pane) offer=$({_PANES}) ;;"
    for command in COMMANDS:
        arguments = _arguments(command)
        words = " ".join(filter(None, (each.flag or each.choices for each in arguments)))
        for each in arguments:
            if each.flag and each.takes_value:
                yield f'{command}:*:{each.flag}) offer="{each.choices}" ;;'
        for each in arguments:
            if each.flag and each.repeats:
                yield f'{command}:{each.flag}:*) offer="{each.choices} {words}" ;;'
        yield f'{command}:*) offer="{words}" ;;'
    yield "esac"


def _bash() -> Iterator[str]:
    yield _FUNCTION_START % '"${COMP_WORDS[@]:1:COMP_CWORD-1}"'
    yield from _candidates()
    yield 'COMPREPLY=($(compgen -W "$offer" -- "${COMP_WORDS[COMP_CWORD]}"))\n}'
    yield "complete -F _claude_status claude-status"


def _zsh() -> Iterator[str]:
    yield _FUNCTION_START % "${words[2,CURRENT-1]}"
    yield from _candidates()
    yield "compadd -- ${=offer}\n}"
    yield "compdef _claude_status claude-status"


def _fish() -> Iterator[str]:
    def complete(*words: str) -> str:
        return shlex.join(["complete", "-c", "claude-status", *words])

    yield complete("-f")
    for command, summary in COMMANDS.items():
        yield complete("-n", "__fish_use_subcommand", "-a", command, "-d", summary)
        within = f"__fish_seen_subcommand_from {command}"
        for each in _arguments(command):
            values = ["-a", f"({_PANES})" if each.flag == "--pane" else each.choices]
            if not each.flag:
                yield complete("-n", within, *values)
                continue
            takes = ["-x", *values] if each.takes_value else []
            yield complete("-n", within, "-l", each.flag[2:], "-d", each.help, *takes)
            if each.repeats:
                yield complete("-n", f"{within}; and __fish_contains_opt {each.flag[2:]}", *values)
