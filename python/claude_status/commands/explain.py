"""Show why a pane has its state: the signals that are heard, and the recent evidence."""

from __future__ import annotations

import argparse
import time

from claude_status import client
from claude_status.commands._target import add_pane_argument, pane_arguments
from claude_status.core.board import Row, age_text
from claude_status.core.text import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_pane_argument(parser)


def run(args: argparse.Namespace) -> int:
    for agent in client.request("explain", **pane_arguments(args.pane))["agents"]:
        row = Row.from_json(agent["row"])
        age = age_text(time.time() - row.since)
        print(f"{row.agent} in {row.pane} ({one_line(row.place)}): {row.state} for {age}")
        print(f"  reason:  {row.reason}{': ' + row.detail if row.detail else ''}")
        print(f"  signals: {', '.join(agent['signals'])}")
        for at, signal, events, state in agent["evidence"]:
            clock = time.strftime("%H:%M:%S", time.localtime(at)) + f"{at % 1:.3f}"[1:]
            print(f"  {clock}  {signal:<32} {state:<11} {events}".rstrip())
    return 0
