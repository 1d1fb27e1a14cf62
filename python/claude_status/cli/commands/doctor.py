"""Check each link from an agent's hook to the drawn badge, and name the fix for any fault.

It changes no setting. The exit status is 1 if a link is broken; with warnings, badges still work.
"""

from __future__ import annotations

import argparse
import json
import os
import re

from claude_status.core.text import one_line
from claude_status.setup import coloured
from claude_status.setup.doctor import Finding
from claude_status.setup.doctor.examination import examine
from claude_status.system import paths

_COLOURS = {"ok": 32, "warning": 33, "broken": 31}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with your home path as ~")
    parser.add_argument("--test-alert", action="store_true", help="also send a test alert")


def run(args: argparse.Namespace) -> int:
    findings = []
    for finding in examine(args.test_alert):
        findings.append(finding)
        if not args.json:
            _show(finding)
    broken = sum(finding.level == "broken" for finding in findings)
    if args.json:
        checks = [{name: _masked(text) for name, text in f._asdict().items()} for f in findings]
        print(json.dumps({"version": 1, "ok": not broken, "checks": checks}, indent=2))
    else:
        print(f"\n{broken or 'No'} {'links are' if broken > 1 else 'link is'} broken.")
    return int(bool(broken))


def _show(finding: Finding) -> None:
    level = coloured(finding.level.ljust(8), _COLOURS[finding.level])
    print(f"{level} {finding.check:<12} {one_line(finding.message, 500)}", flush=True)
    if finding.fix:
        print(f"{'':21} Fix: {one_line(finding.fix, 500)}")


def _masked(text: str) -> str:
    home = paths.home().rstrip("/")
    quoted = home.replace("'", "'\"'\"'")  # the home's spelling in a shell command
    spellings = {home, quoted, os.path.realpath(home)} - {"", "/"}
    for spelling in sorted(spellings, key=len, reverse=True):
        text = re.sub(rf"{re.escape(spelling)}(?![\w.-])", "~", text)
    return text
