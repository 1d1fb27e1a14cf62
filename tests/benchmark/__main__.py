"""Measure the product against its targets. Run it on an idle Linux machine."""

import argparse
import json
import os
import subprocess
import sys

from benchmark import commands, diffs, latency, load, transcripts, views, web
from benchmark.real_agents import READ
from benchmark.screens import DrawingFleet
from live import registry
from support import faults
from support.sandbox import Sandbox

TARGETS = {
    "slowdown_percent": 5,
    **{f"{agent}_hooks_per_call": 1 for agent in READ},
    "claude_hooks_per_call": 0,
    "send_to_request_ms": 250,
    "send_100_kb_to_request_ms": 3000,
    "tap_to_tool_ms": 500,
    "stop_to_done_units": 8,
    "approval_to_badge_ms": 300,
    "interrupt_to_badge_ms": 300,
    "entry_ms": 50,
    "rest_cpu_percent": 0.1,
    "rest_wake_ups_in_5_s": 1,
    "all_at_work_cpu_percent": 2,
    "rest_memory_mb": 25,
    "next_ms": 50,
    "dash_first_frame_ms": 600,
    "dash_change_ms": 100,
    "sidebar_change_ms": 100,
    "sidebar_rest_cpu_percent": 1,
    "web_first_view_ms": 1000,
    "web_change_ms": 200,
    "web_rest_cpu_percent": 0.5,
    "web_diff_ms": 500,
    "web_diff_of_ten_times_the_files": 10,
    "dash_diff_ms": 500,
    "dash_turns_ms": 500,
    **transcripts.TARGETS,
    "diff_ms": 500,
    "diff_of_ten_times_the_files": 10,
    "diff_of_ten_times_the_lines": 10,
    "events_lost": 0,
    "wrong_badges": 0,
    "extra_trackers": 0,
}
REAL_PARTS = {
    "claude": "Claude Code, with us and without",
    "answers": "Answering Claude Code",
    "hooks": "Real agents",
}
# Each of these sets up what it needs in a sandbox.
OWN_PARTS = {
    "diff": ("A diff of 200 files in 50,000", diffs),
    "show": ("The last turns of a transcript", transcripts),
    "commands": ("Each command, in ms, by the number of agents", commands),
}
PARTS = (*REAL_PARTS, *OWN_PARTS, "5", "50", "100", "500", "web", "soak", "faults")


def measure(part, seconds):
    if part in REAL_PARTS:
        command = [sys.executable, "-m", "benchmark.real_agents", part]
        return json.loads(subprocess.check_output(command))
    sandbox = Sandbox()
    try:
        return measure_stand_ins(part, sandbox, seconds)
    finally:
        print(sandbox.close(), end="", file=sys.stderr)


def measure_stand_ins(part, sandbox, seconds):
    if part in OWN_PARTS:
        return OWN_PARTS[part][1].measure(sandbox)
    if part == "faults":
        faults.prepare(sandbox)
    unmount = faults.mount_small_disk(sandbox) if part == "faults" and os.geteuid() == 0 else None
    try:
        fleet = DrawingFleet(sandbox.tmux(), int(part) if part.isdecimal() else 500)
        if part == "soak":
            return load.soak(fleet, seconds)
        if part == "faults":
            injected = [*faults.ANY_USER, *([faults.fill_disk] if unmount else [])]
            return load.soak(fleet, seconds / 5, injected)
        if part == "web":
            return web.measure(fleet)
        if part == "100":
            return {**latency.next_key(fleet), **views.measure(fleet.server, fleet.agents)}
        figures = latency.badges(fleet)
        return {**figures, **load.rest(fleet), **load.at_work(fleet)} if part == "50" else figures
    finally:
        if unmount:
            unmount()


def main():
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seconds", type=float, default=180, help="length of the soak")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {unknown.pop()}")
    if REAL_PARTS.keys() & (args.parts or PARTS) and not registry.profiles()["claude"].installed():
        parser.error("Claude Code is missing: run `scripts/test-live --ci --install`")
    missed, with_five = 0, TARGETS["stop_to_done_units"]
    for part in args.parts or PARTS:
        figures = measure(part, args.seconds)
        targets = dict(TARGETS)
        if part == "5":
            with_five = figures["stop_to_done_units"]
        else:
            targets["stop_to_done_units"] = round(2 * with_five, 2)
            del targets["entry_ms"]  # its target is for a server that is just starting
        heading = f"{part} agents" if part.isdecimal() else f"{part}, 500 agents"
        print(OWN_PARTS[part][0] if part in OWN_PARTS else REAL_PARTS.get(part, heading))
        for name, value in figures.items():
            miss = value > targets.get(name, value)
            missed += miss
            note = (
                f"{'MISSED' if miss else 'ok':<7}at most {targets[name]}" if name in targets else ""
            )
            print(f"  {name:<32}{value:>10.2f}  {note}".rstrip(), flush=True)
    return int(missed > 0)


sys.exit(main())
