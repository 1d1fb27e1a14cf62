"""Measure the product against its targets. Run it on an idle Linux machine."""

import argparse
import os
import sys

from benchmark import latency, load, views
from support import faults
from support.fleet import Fleet
from support.sandbox import Sandbox

TARGETS = {
    "hooks_in_ten_tool_turn_units": 20,
    "stop_to_done_units": 8,
    "approval_to_badge_ms": 300,
    "interrupt_to_badge_ms": 300,
    "entry_ms": 50,
    "rest_cpu_percent": 0.5,
    "rest_memory_mb": 25,
    "next_ms": 50,
    "dash_first_frame_ms": 600,
    "dash_change_ms": 100,
    "sidebar_change_ms": 100,
    "sidebar_rest_cpu_percent": 1,
    "events_lost": 0,
    "wrong_badges": 0,
    "extra_trackers": 0,
}
PARTS = ("5", "50", "100", "500", "soak", "faults")


def measure(part, sandbox, seconds):
    if part == "faults":
        faults.prepare(sandbox)
    unmount = faults.mount_small_disk(sandbox) if part == "faults" and os.geteuid() == 0 else None
    try:
        fleet = Fleet(sandbox.tmux(), int(part) if part.isdecimal() else 500)
        if part == "soak":
            return load.soak(fleet, seconds)
        if part == "faults":
            injected = [*faults.ANY_USER, *([faults.fill_disk] if unmount else [])]
            return load.soak(fleet, seconds / 5, injected)
        if part == "100":
            return {**latency.next_key(fleet), **views.measure(fleet.server, fleet.agents)}
        return {**latency.badges(fleet), **(load.rest(fleet) if part == "50" else {})}
    finally:
        if unmount:
            unmount()


def main():
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seconds", type=float, default=600, help="length of the soak")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"no such part: {unknown.pop()}")
    missed, with_five = 0, TARGETS["stop_to_done_units"]
    for part in args.parts or PARTS:
        sandbox = Sandbox()
        try:
            figures = measure(part, sandbox, args.seconds)
        finally:
            print(sandbox.close(), end="", file=sys.stderr)
        targets = dict(TARGETS)
        if part == "5":
            with_five = figures["stop_to_done_units"]
        else:
            targets["stop_to_done_units"] = round(2 * with_five, 2)
            del targets["entry_ms"]  # its target is for a server that is just starting
        print(f"{part} agents" if part.isdecimal() else f"{part}, 500 agents")
        for name, value in figures.items():
            miss = value > targets.get(name, value)
            missed += miss
            note = (
                f"{'MISSED' if miss else 'ok':<7}at most {targets[name]}" if name in targets else ""
            )
            print(f"  {name:<32}{value:>10.2f}  {note}".rstrip(), flush=True)
    return int(missed > 0)


sys.exit(main())
