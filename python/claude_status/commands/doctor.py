"""Check each link from an agent's hook to the drawn badge, and name the fix for any fault.

It changes no setting. The exit status is 1 if a link is broken; with warnings, badges still work.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import sys
from collections.abc import Iterable

from claude_status import paths
from claude_status.core.text import one_line
from claude_status.doctor import Finding, Findings, agents, tmux, tracker
from claude_status.errors import UserError

_COLOURS = {"ok": 32, "warning": 33, "broken": 31}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with your home path as ~")


def run(args: argparse.Namespace) -> int:
    findings = []
    for finding in _examine():
        findings.append(finding)
        if not args.json:
            _show(finding)
    broken = sum(finding.level == "broken" for finding in findings)
    if args.json:
        checks = [{name: _masked(text) for name, text in f._asdict().items()} for f in findings]
        print(json.dumps({"version": 1, "ok": not broken, "checks": checks}, indent=2))
    else:
        print(f"\n{broken or 'No'} link{'s are' if broken > 1 else ' is'} broken.")
    return int(bool(broken))


def _examine() -> Findings:
    """tmux comes before the round trip, which can start a tracker that mends it."""
    basics = [*tracker.check_program(), *tracker.check_state_folder()]
    yield from basics
    try:
        yield from tmux.check_tmux()
    except UserError as error:
        fix = "check that the server runs; after upgrading tmux, restart it"
        yield Finding("tmux", "broken", str(error), fix)
    live = []
    if _all_work(basics):
        try:
            report = tracker.round_trip()
        except UserError as error:
            yield tracker.silence(str(error))
        else:
            live = report["agents"]
            yield from tracker.check_tracker(report)
    yield from agents.check_agents(live)


def _all_work(findings: Iterable[Finding]) -> bool:
    return all(finding.level != "broken" for finding in findings)


def _show(finding: Finding) -> None:
    level = finding.level.ljust(8)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        level = f"\033[{_COLOURS[finding.level]}m{level}\033[0m"
    print(f"{level} {finding.check:<12} {one_line(finding.message, 500)}", flush=True)
    if finding.fix:
        print(f"{'':21} Fix: {one_line(finding.fix, 500)}")


def _masked(text: str) -> str:
    home = paths.home().rstrip("/")
    quoted = home.replace("'", "'\"'\"'")  # as it stands in a shell command
    for spelling in sorted({home, quoted, os.path.realpath(home)} - {"", "/"}, key=len)[::-1]:
        text = re.sub(rf"{re.escape(spelling)}(?![\w.-])", "~", text)
    return text
