"""Run real agents against mock APIs, and score the badge against what their screens show."""

import argparse
import math
import re
import signal
import subprocess
import sys
import textwrap
import time
import traceback
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from live import network, registry
from live.agent_profile import CACHE
from live.answers import walker as answers
from live.answers.manners import MANNERS
from live.driver import INTERRUPTED, Session, Stuck
from live.walk.looks import looks_of
from live.walk.walker import summary, walk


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
    add("--walk", type=int, metavar="MOMENTS", help="act at random, and judge this many moments")
    add("--answers", type=int, metavar="ACTIONS", help="answer at random, and judge what arrives")
    add("--skip", type=int, default=0, metavar="N", help="leave out the first N of those actions")
    add("--seed", type=int, default=1, metavar="N", help="of the walk; further jobs count up")
    add("--minutes", type=float, default=math.inf, metavar="N", help="end each walk by then")
    add("--traces", type=Path, metavar="FOLDER", help="save the walk, and each wrong moment")
    add("--jobs", type=int, default=1, metavar="N", help="play N scenarios or walks side by side")
    add("--list", action="store_true", help="print the scenarios of each agent")
    add("--install", action="store_true", help="first install the pinned versions (npm, uv)")
    add("--latest", action="store_true", help="install and run the newest versions instead")
    add("--marketplace", action="store_true", help="install into Claude Code as its plugin")
    add("--no-product", action="store_true", help="only drive the agents, to work on a profile")
    add("--keep", action="store_true", help="keep each throwaway home")
    args = parser.parse_args()
    if args.jobs < 1:
        parser.error("--jobs must be 1 or more")
    walks = {
        "--walk": (args.walk, [name for name, profile in profiles.items() if looks_of(profile)]),
        "--answers": (args.answers, list(MANNERS)),
    }
    for flag, (count, walkers) in walks.items():
        if count is None:
            continue
        args.agents = args.agents or walkers
        if count < 1:
            parser.error(f"{flag} must be 1 or more")
        if args.scenario or args.ci or args.no_product:
            parser.error(f"{flag} goes with none of --scenario, --ci and --no-product")
        if not {*args.agents} <= {*walkers}:
            parser.error(f"{flag} knows only {', '.join(walkers)}")
    if args.walk and args.answers:
        parser.error("--walk does not go with --answers")
    if args.traces and not args.walk:
        parser.error("--traces needs --walk")
    if args.skip < 0 or (args.skip and not args.answers):
        parser.error("--skip needs --answers, and must be 0 or more")
    args.agents = args.agents or (["claude"] if args.ci else list(profiles))
    unknown = {*args.agents} - {*profiles} | {*(args.scenario or ())} - {s.name for s in scenarios}
    if unknown:
        parser.error(f"no such agent or scenario: {', '.join(sorted(unknown))}; see --list")
    return args


def session_options(profile, args):
    options = {"product": not args.no_product, "keep": args.keep}
    if args.marketplace and profile.agent == "claude":
        options["install"] = "marketplace"
    return options


def play(scenario, profile, args):
    """Run one scenario, print its result, and return its session."""
    options = {**session_options(profile, args), **scenario.options}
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
    seconds = time.monotonic() - started
    lines = [f"{verdict:5}{profile.name} {scenario.name} ({seconds:.0f} s){home}"]
    lines += [textwrap.indent(miss, "     ") for miss in session.misses]
    if not INTERRUPTED.is_set():
        sys.stdout.write("\n".join(lines) + "\n")  # at once, as other scenarios print too
    return session


def side_by_side(plan, jobs):
    """Run each profile's tasks, and return it with their results. No two share a session."""
    pool = ThreadPoolExecutor(jobs)
    try:
        running = [(profile, [pool.submit(task) for task in tasks]) for profile, tasks in plan]
        return [(profile, [each.result() for each in futures]) for profile, futures in running]
    except BaseException:
        INTERRUPTED.set()  # those that still play give up, and clean up after themselves
        raise
    finally:
        pool.shutdown(cancel_futures=True)


def name_and_version(profile):
    with Session(profile, product=False) as session:
        version = re.search(r"\d+\.\d+\.\d+", session.run(profile.agent, "--version"))[0]
    return f"{profile.name} {version}"


def score(profile, sessions):
    missed = sum(bool(each.misses) for each in sessions)
    gapped = sum(bool(each.gaps_met) and not each.misses for each in sessions)
    lines = [
        f"{name_and_version(profile)}: {len(sessions) - missed - gapped} of {len(sessions)} "
        f"scenarios right, {gapped} with a known gap, {missed} missed "
        f"({sum(each.marks for each in sessions)} marks)"
    ]
    lines += [
        f"  {gap.scenario}: {gap.shown} for {gap.truth}: {gap.reason}"
        for each in sessions
        for gap in each.gaps_met
    ]
    return "\n".join(dict.fromkeys(lines))


def play_all(plan, args):
    tasks = [(p, [partial(play, each, p, args) for each in fitting]) for p, fitting in plan]
    results = side_by_side(tasks, args.jobs)
    print("", *(score(profile, sessions) for profile, sessions in results), sep="\n")
    return int(any(session.misses for _, sessions in results for session in sessions))


def walk_all(profiles, args):
    """Each job walks with a seed of its own, for its share of the moments or actions."""
    count = args.walk or args.answers

    def task(profile, job):
        start = (profile, args.seed + job, len(range(job, count, args.jobs)))
        options = session_options(profile, args)
        if args.answers:
            return partial(answers.walk, *start, args.skip, args.minutes, options)
        return partial(walk, *start, args.minutes, args.traces, options)

    plan = [(p, [task(p, job) for job in range(min(args.jobs, count))]) for p in profiles]
    totals = [(p, sum(tallies, Counter())) for p, tallies in side_by_side(plan, args.jobs)]
    describe = answers.summary if args.answers else summary
    print("", *(f"{name_and_version(p)}: {describe(total)}" for p, total in totals), sep="\n")
    if args.answers:
        return int(not all(answers.has_passed(total) for _, total in totals))
    return int(any(total["wrong"] or total["given up"] for _, total in totals))


def main():
    sys.stdout.reconfigure(line_buffering=True)
    profiles, scenarios = registry.profiles(), registry.scenarios()
    args = parse_arguments(profiles, scenarios)
    if args.latest:
        profiles = {name: profile.latest() for name, profile in profiles.items()}
        programs = {}  # two pinned versions of one package have the same newest
        for name in args.agents:
            programs.setdefault((profiles[name].npm, profiles[name].pypi), name)
        args.agents = list(programs.values())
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
        if (args.install or args.latest) and not network.is_sealing():
            profile.install()
        if not profile.installed():
            return f"test-live: {profile.name} is not in {CACHE}; add --install"
    if not network.seal(["-m", "live", *sys.argv[1:]]):
        print("This system allows no network namespace: the agents can reach the network.")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that sessions are torn down
    if args.walk or args.answers:
        return walk_all([profile for profile, _ in plan], args)
    return play_all(plan, args)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
