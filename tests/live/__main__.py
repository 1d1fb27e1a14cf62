"""Run real agents against mock APIs, and score the badge against what their screens show."""

import argparse
import re
import signal
import subprocess
import sys
import textwrap
import time
import traceback

from live import network, registry
from live.agent_profile import CACHE
from live.driver import Session, Stuck


def parse_arguments(profiles, scenarios):
    parser = argparse.ArgumentParser(
        prog="scripts/test-live",
        allow_abbrev=False,
        description=__doc__,
        epilog=f"Agents are kept in {CACHE}; CLAUDE_STATUS_AGENTS moves that folder. "
        "Some need Node 22: on PATH, or in node22/bin there.",
    )
    add = parser.add_argument
    add("agents", nargs="*", metavar="AGENT", help=f"default: all of {', '.join(profiles)}")
    add("--scenario", nargs="+", action="extend", metavar="NAME", help="run only these")
    add("--ci", action="store_true", help="a few quick Claude Code scenarios")
    add("--list", action="store_true", help="print the scenarios of each agent")
    add("--install", action="store_true", help="first install the pinned versions (npm, uv)")
    add("--marketplace", action="store_true", help="install into Claude Code as its plugin")
    add("--no-product", action="store_true", help="only drive the agents, to work on a profile")
    add("--keep", action="store_true", help="keep each throwaway home")
    args = parser.parse_args()
    args.agents = args.agents or (["claude"] if args.ci else list(profiles))
    unknown = {*args.agents} - {*profiles} | {*(args.scenario or ())} - {s.name for s in scenarios}
    if unknown:
        parser.error(f"no such agent or scenario: {', '.join(sorted(unknown))}; see --list")
    return args


def play(scenario, profile, args):
    """Run one scenario, print its result, and return its session."""
    options = {"product": not args.no_product, "keep": args.keep, **scenario.options}
    if args.marketplace and profile.agent == "claude":
        options.setdefault("install", "marketplace")
    gaps = [gap for gap in profile.gaps if gap.scenario == scenario.name]
    session = Session(profile, gaps=gaps, **options)
    started = time.monotonic()
    try:
        with session:
            scenario.play(session)
    except (Stuck, subprocess.TimeoutExpired) as error:
        session.misses.append(f"stuck: {error}")
    except AssertionError:
        session.misses.append(traceback.format_exc())
    verdict = "MISS" if session.misses else "gap" if session.gaps_met else "ok"
    home = f"  {session.home}" if args.keep else ""
    print(f"{verdict:5}{profile.name} {scenario.name} ({time.monotonic() - started:.0f} s){home}")
    for miss in session.misses:
        print(textwrap.indent(miss, "     "))
    return session


def score(profile, sessions):
    with Session(profile, product=False) as session:
        version = re.search(r"\d+\.\d+\.\d+", session.run(profile.agent, "--version"))[0]
    missed = sum(bool(each.misses) for each in sessions)
    partial = sum(bool(each.gaps_met) and not each.misses for each in sessions)
    lines = [
        f"{profile.name} {version}: {len(sessions) - missed - partial} of {len(sessions)} "
        f"scenarios right, {partial} with a known gap, {missed} missed "
        f"({sum(each.marks for each in sessions)} marks)"
    ]
    lines += [
        f"  {gap.scenario}: {gap.shown} for {gap.truth}: {gap.reason}"
        for each in sessions
        for gap in each.gaps_met
    ]
    return "\n".join(dict.fromkeys(lines))


def main():
    sys.stdout.reconfigure(line_buffering=True)
    profiles, scenarios = registry.profiles(), registry.scenarios()
    args = parse_arguments(profiles, scenarios)
    chosen = [s for s in scenarios if s.name in (args.scenario or [s.name]) and s.ci >= args.ci]
    plan = [(profiles[n], [s for s in chosen if s.fits(profiles[n])]) for n in args.agents]
    plan = [(profile, fitting) for profile, fitting in plan if fitting]
    if not plan:
        return "test-live: none of these scenarios applies to these agents; see --list"
    if args.list:
        for profile, fitting in plan:
            print(f"{profile.name}: {' '.join(each.name for each in fitting)}")
        return 0
    for profile, _ in plan:
        if args.install:
            profile.install()
        if not profile.installed():
            return f"test-live: {profile.name} is not in {CACHE}; add --install"
    if not network.seal(["-m", "live", *(word for word in sys.argv[1:] if word != "--install")]):
        print("This system allows no network namespace: the agents can reach the network.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that sessions are torn down
    results = [(profile, [play(s, profile, args) for s in fitting]) for profile, fitting in plan]
    print("", *(score(profile, sessions) for profile, sessions in results), sep="\n")
    return int(any(session.misses for _, sessions in results for session in sessions))


if __name__ == "__main__":
    sys.exit(main())
