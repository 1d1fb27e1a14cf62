"""Show why a pane has its state: the signals that are heard, and the recent evidence.

With --screen or --title, try the rules on a saved screen or a title instead. The exit status is
then 1 if no rule matches. With --agent alone, print that agent's screen rules as a file gives them.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections.abc import Sequence
from datetime import datetime

from claude_status import client, protocol
from claude_status.agents import specs, user_files
from claude_status.agents.spec import Spec
from claude_status.agents.user import files, ini
from claude_status.client.address import add_pane_argument, pane_address
from claude_status.core.board import Row, age_text
from claude_status.core.errors import UserError
from claude_status.core.text import one_line, without_colours
from claude_status.screen import time_limit
from claude_status.screen.rules import ScreenRule, match, plain

_MAX_SCREEN = 1024 * 1024


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pane_argument(parser)
    parser.add_argument("--agent", metavar="NAME", help="whose rules; default: every agent's")
    sample = parser.add_mutually_exclusive_group()
    sample.add_argument("--screen", metavar="FILE", help="from `tmux capture-pane -p`; - is stdin")
    sample.add_argument("--title", metavar="TEXT", help="a pane's title")


def run(args: argparse.Namespace) -> int:
    if args.agent or args.screen is not None or args.title is not None:
        return _try_rules(args)
    for agent in client.ask(protocol.Explain(**pane_address(args.pane)))["agents"]:
        row = Row.from_json(agent["row"])
        age = age_text(time.time() - row.since)
        print(f"{row.agent} in {row.pane} ({one_line(row.place)}): {row.state} for {age}")
        print(f"  reason:  {row.reason}{': ' + row.detail if row.detail else ''}")
        print(f"  signals: {', '.join(agent['signals'])}")
        for rule in agent.get("rules", ()):
            print(f"  rule:    {one_line(rule)}")
        for at, signal, events, state in agent["evidence"]:
            clock = datetime.fromtimestamp(at).time().isoformat("milliseconds")
            print(f"  {clock}  {signal:<32} {state:<11} {events}".rstrip())
    return 0


def _try_rules(args: argparse.Namespace) -> int:
    if args.pane:
        raise UserError("--pane goes with none of --agent, --screen and --title")
    chosen = [_named(args.agent)] if args.agent else list(specs().values())
    kind = "screen" if args.title is None else "title"
    rules = {spec.name: spec.screen if kind == "screen" else spec.title for spec in chosen}
    if not args.agent:  # the other built-in rules would also match other programs' screens
        for name, its_rules in rules.items():
            rules[name] = tuple(rule for rule in its_rules if rule.identifies or rule.is_users)
    elif not rules[args.agent]:
        raise UserError(f"{chosen[0].label} has no {kind} rules")
    if args.screen is None and args.title is None:
        print(ini.rules_as_text(chosen[0]), end="")
        return 0
    text = plain(_read(args.screen) if kind == "screen" else args.title)
    print("The rules see:", *(f"  | {one_line(line, 500)}" for line in text.split("\n")), sep="\n")
    matched = [_show_verdicts(name, kind, rules[name], text, bool(args.agent)) for name in rules]
    for name, fault in user_files().faults.items():
        print(one_line(f"Not tried: {files.path_of(name)}: {fault}", 500))
    if not any(matched):
        print("No rule matches.")
    return int(not any(matched))


def _named(name: str) -> Spec:
    if fault := user_files().faults.get(name):
        raise UserError(one_line(f"{files.path_of(name)}: {fault}", 500))
    if name not in specs():
        raise UserError(one_line(f"{name} is not built in, and there is no {files.path_of(name)}"))
    return specs()[name]


def _show_verdicts(
    agent: str, kind: str, rules: Sequence[ScreenRule], text: str, every_rule: bool
) -> bool:
    winner = None
    for rule in rules:
        found = match([rule], text)
        verdict = "no" if found is None else "also" if winner else "MATCH"
        if rule.pattern in time_limit.slow_patterns:
            verdict = "SLOW"
        winner = winner or found
        if every_rule or verdict in ("MATCH", "SLOW"):
            print(f"{verdict:<6}{agent} [{kind} {one_line(rule.name)}] {rule.sign.value}")
    if winner and winner.detail:
        print(f"Its detail: {one_line(winner.detail)}")
    return winner is not None


def _read(path: str) -> str:
    try:
        with sys.stdin.buffer if path == "-" else open(path, "rb") as stream:
            data = stream.read(_MAX_SCREEN + 1)
    except OSError as error:
        raise UserError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > _MAX_SCREEN:
        raise UserError(f"{path} is larger than 1 MiB, so it is no screen")
    return without_colours(data.decode(errors="replace"))  # from `capture-pane -e`
