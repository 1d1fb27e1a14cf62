"""Draws the steps of a walk, plays them, and compares each report with what arrived."""

import contextlib
import functools
import itertools
import subprocess
import sys
import textwrap
import time
from collections import Counter
from random import Random
from typing import NamedTuple

from live.answers import dialogs, setups, texts, trials
from live.answers.by_dashboard import Dashboard
from live.answers.by_page import Page
from live.answers.manners import MANNERS
from live.answers.pane import Pane, within
from live.answers.routes import DONE, REFUSED, Send
from live.answers.trials import NOTHING, RIGHT
from live.driver import INTERRUPTED, Session, Stuck
from support import browser

STEPS_PER_LAUNCH = 20
AFTERMATH = 2  # seconds in which an action that was not done could still take effect
TARGET = 0.98
WEIGHTS = {
    trials.Prompt: 36,
    dialogs.Approve: 20,
    dialogs.Deny: 9,
    dialogs.AllowAlways: 3,
    dialogs.Form: 13,
    trials.Interrupt: 7,
    trials.ClearBox: 3,
    trials.SendBox: 3,
    trials.CloseMenu: 3,
    dialogs.TwoSubagents: 2,
}
# The verdicts. An action that nobody could have given at the pane gets its excuse after APART.
DELIVERED, WRONG, UNCONFIRMED, STUCK, APART = (
    "delivered",
    "wrong",
    "not confirmed",
    "stuck",
    "apart: ",
)


class Step(NamedTuple):
    number: int
    launch: setups.Launch
    setup: setups.Setup
    trial: trials.Trial
    route: str


def draw_steps(seed, manners):
    """An endless walk. Only a fresh agent starts in plan mode, so plans come first in a launch."""
    numbers = itertools.count(1)
    dice = Random(seed)
    weights = {**WEIGHTS, **({} if manners.has_subagent_dialogs else {dialogs.TwoSubagents: 0})}
    while True:
        launch = setups.draw_launch(dice, manners)
        kinds = []
        if manners.plan and dice.random() < 0.7:
            sends_back = manners.takes_plan_feedback and dice.random() < 0.7
            kinds = [dialogs.SendPlanBack] * sends_back + [dialogs.ApprovePlan]
        kinds += dice.choices(
            list(weights), list(weights.values()), k=STEPS_PER_LAUNCH - len(kinds)
        )
        for kind, number in zip(kinds, numbers):
            trial, setup = kind(dice, number, manners), setups.draw_setup(dice, launch)
            setup = setup if trial.takes_draft else setup._replace(draft_lines=0)
            yield Step(number, launch, setup, trial, dice.choice(trial.routes))


def judge(trial, report):
    """Return the verdict, and what arrived."""
    excuse = trial.excuse()
    if report.result == DONE:
        trial.complete()
        if trial.effect() == RIGHT and not trial.spends_agent:
            trial.pane.rest()  # a second copy would come by then
    else:
        within(AFTERMATH / (4 if excuse else 1), lambda: trial.effect() != NOTHING)
        if trial.effect() != NOTHING:
            time.sleep(AFTERMATH)  # it may be half way
    effect = trial.effect()
    allowed = {DONE: [RIGHT], REFUSED: [NOTHING]}.get(report.result, [RIGHT, NOTHING])
    if effect not in allowed:
        return WRONG, effect
    if effect == RIGHT and (unseen := [word for word in trial.to_read if word not in report.shown]):
        return WRONG, f"it arrived, but {len(unseen)} words were never displayed: {unseen[:5]}"
    is_at_rest = report.result == DONE or (excuse and report.result == REFUSED)
    if trial.draft and is_at_rest and (kept := trial.probe()) != RIGHT:
        return WRONG, f"{effect}, but Enter then gave this for the draft: {kept}"
    if excuse and is_at_rest:
        return APART + excuse, effect
    return {DONE: DELIVERED, REFUSED: REFUSED}.get(report.result, UNCONFIRMED), effect


class Walk:
    def __init__(self, profile, seed, options):
        self.profile, self.seed, self.options = profile, seed, options
        self.tally = Counter()

    def play(self, steps, chromium):
        """Play steps off the list with one agent, for as long as that agent is fit."""
        first, judged = steps[0], []
        with Session(self.profile, **self.options) as s, contextlib.ExitStack() as stack:
            pane = Pane(s, first.launch)
            routes = {  # each view starts when a step first needs it
                "send": lambda: Send(s),
                "dashboard": functools.cache(lambda: Dashboard(s, first.launch.dashboard)),
                "page": functools.cache(lambda: Page(s, chromium, stack)),
            }
            while True:
                step = steps.pop(0)
                verdict = self.play_step(step, pane, routes, is_first=step is first)
                self.tally[verdict] += 1
                if verdict not in (WRONG, STUCK):
                    judged.append((step, verdict, step.trial.traces()))
                is_fit = verdict.startswith((DELIVERED, APART)) and not step.trial.spends_agent
                if not (is_fit and steps and (steps[0].number - 1) % STEPS_PER_LAUNCH):
                    break
            for step, verdict, traces in judged:
                if (now := step.trial.traces()) != traces:
                    self.tally.update({verdict: -1, WRONG: 1})
                    self.tell(WRONG, step, [f"later, {traces} became {now}"[:1000]])

    def play_step(self, step, pane, routes, is_first):
        trial, s, evidence = step.trial, pane.s, []
        try:
            if is_first:
                pane.start(trial.needs_plan_mode)
            route = routes[step.route]()
            pane.arrange(step.setup)
            trial.prepare(pane, texts.draft(trial.mark, step.setup.draft_lines))
            pane.set_copy_mode()
            before = s.snapshot()
            report = trial.give(route)
            evidence += [f"report: {report.result}: {report.words}"]
            views = [route.excerpt(), "the pane before:", before.excerpt()]
            route.leave(report)
            verdict, effect = judge(trial, report)
            evidence += [f"arrived: {effect}", f"the {step.route}:", *views]
            is_whole = report.result == DONE and "PgDn" not in report.shown
            if is_whole and trial.said not in report.shown:
                self.tally["unsaid"] += 1
            if verdict.startswith((DELIVERED, APART)):
                s.mock.script["walk"] = []
                pane.leave_copy_mode()
                if not (trial.spends_agent or pane.is_at_rest):
                    pane.rest()
                return verdict
        except (Stuck, subprocess.TimeoutExpired) as error:
            if INTERRUPTED.is_set():
                raise
            verdict = STUCK
            evidence.append(str(error))
        self.tell(verdict, step, [*evidence, "the pane now:", s.snapshot().excerpt()])
        return verdict

    def tell(self, verdict, step, evidence):
        head = f"{verdict.upper()} {self.profile.name}, seed {self.seed}, step {step.number}"
        lines = [f"action: {step.trial.name}", f"route: {step.route}", step.launch, step.setup]
        body = textwrap.indent("\n".join(map(str, [*lines, *evidence])), "    ")
        sys.stdout.write(f"{head}\n{body}\n")  # at once, as other walks print too


def walk(profile, seed, count, skip, minutes, options):
    """Returns how often each verdict was given."""
    steps = list(itertools.islice(draw_steps(seed, MANNERS[profile.name]), skip, skip + count))
    walker, started = Walk(profile, seed, options), time.monotonic()
    with browser.chromium() as chromium:
        while steps and time.monotonic() < started + 60 * minutes:
            walker.play(steps, chromium)
            progress = f"{count - len(steps)} of {count} in {time.monotonic() - started:.0f} s"
            sys.stdout.write(f"{profile.name}, seed {seed}: {progress}\n")
    return walker.tally


def share(tally):
    """An action that the walk itself could not stage or judge counts as not delivered."""
    possible = sum(tally[each] for each in (DELIVERED, WRONG, REFUSED, UNCONFIRMED, STUCK))
    return tally[DELIVERED], possible


def has_passed(tally):
    delivered, possible = share(tally)
    return not tally[WRONG] and delivered >= TARGET * possible


def summary(tally):
    delivered, possible = share(tally)
    apart = {k.removeprefix(APART): n for k, n in sorted(tally.items()) if k.startswith(APART)}
    lines = [
        f"{possible + sum(apart.values())} actions, {tally[WRONG]} wrong; {delivered} of "
        f"{possible} delivered ({delivered / max(possible, 1):.1%}), {tally[REFUSED]} refused, "
        f"{tally[UNCONFIRMED]} not confirmed, {tally[STUCK]} stuck",
        *(f"  {count} that nobody could give at the pane: {why}" for why, count in apart.items()),
    ]
    if tally["unsaid"]:
        lines.append(f"  {tally['unsaid']} dialogs came without what the agent said just before")
    return "\n".join(lines)
