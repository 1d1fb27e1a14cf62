"""Check each link from an agent's hook to the drawn badge, and name the fix for any fault.

It changes no setting. The exit status is 1 if a link is broken; with warnings, badges still work.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import sys

from claude_status.core.errors import UserError
from claude_status.core.text import one_line
from claude_status.protocol import AgentReport
from claude_status.setup.doctor import (
    Finding,
    Findings,
    agents,
    alerts,
    away,
    options,
    tmux,
    tracker,
    user_agents,
)
from claude_status.system import paths

_COLOURS = {"ok": 32, "warning": 33, "broken": 31}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with your home path as ~")
    parser.add_argument("--test-alert", action="store_true", help="also send a test alert")


def run(args: argparse.Namespace) -> int:
    findings = []
    for finding in _examine(args.test_alert):
        findings.append(finding)
        if not args.json:
            _show(finding)
    broken = sum(finding.level == "broken" for finding in findings)
    if args.json:
        checks = [{name: _masked(text) for name, text in f._asdict().items()} for f in findings]
        print(json.dumps({"version": 1, "ok": not broken, "checks": checks}, indent=2))
    else:
        print(
            f"\n{broken} links are broken." if broken > 1 else f"\n{broken or 'No'} link is broken."
        )
    return int(bool(broken))


def _examine(test_alert: bool) -> Findings:
    """tmux comes before the round trip, which can start a tracker that mends it."""
    basics = [*tracker.check_program(), *tracker.check_state_folder()]
    yield from basics
    try:
        yield from tmux.check_tmux()
    except UserError as error:
        fix = "check that the server runs; after upgrading tmux, restart it"
        yield Finding("tmux", "broken", str(error), fix)
    yield from options.check_config_file()
    live: list[AgentReport] = []
    slow_patterns: list[str] = []
    if all(finding.level != "broken" for finding in basics):
        try:
            report = tracker.round_trip()
        except UserError as error:
            fix = f"read {paths.state('tracker.log')}; deleting its folder gives a fresh tracker"
            yield Finding("tracker", "broken", str(error), fix)
        else:
            live, slow_patterns = report["agents"], report.get("slow_patterns", [])
            yield from tracker.check_tracker(report)
    yield from user_agents.check_files(slow_patterns)
    yield from agents.check_agents(live)
    if test_alert:
        yield from alerts.send_test_alert()
    yield from away.check_away(test_alert)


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
    for spelling in sorted(
        {home, quoted, os.path.realpath(home)} - {"", "/"}, key=len, reverse=True
    ):
        text = re.sub(rf"{re.escape(spelling)}(?![\w.-])", "~", text)
    return text
