"""Lets the user move, waits for the screen to settle, and compares the badge with the verdict."""

import subprocess
import sys
import textwrap
import time
from collections import Counter, deque

from live.driver import INTERRUPTED, Session, Stuck
from live.walk.judge import judge
from live.walk.looks import looks_of
from live.walk.trace import Trace
from live.walk.user import User

# Time is counted in looks at the screen, so that it stretches on a machine that is overloaded.
POLL = 0.125
SETTLED = 8  # a moment is settled when its verdict has stood for this many, with no move
TIMEOUT = 24  # a badge that is right only after SETTLED is late, and after this it is wrong
LINGER = 32
LINGERING = 0.02  # the share of moments that last for LINGER, to catch a badge that goes wrong
UNSETTLED = 120  # a screen that keeps changing its meaning for this long is not judged
HASTY = 0.3  # the share of moves that the next one follows within HASTE seconds, settled or not
HASTE = 0.5
LOST = 8  # after this many moments in a row that cannot be judged, the agent starts afresh
FRESH_STARTS = 5


class Walk:
    """One agent, from its start until it has been judged enough or the user is lost."""

    def __init__(self, session, trace, seed, tally, folder):
        self.session, self.trace, self.seed, self.tally = session, trace, seed, tally
        self.folder = folder and folder / session.profile.name
        self.looks = looks_of(session.profile)
        self.user = User(session, self.looks, f"{seed}/{tally['restarts']}")
        self.steps = deque(maxlen=14)
        self._happened = None  # changes with all that can happen behind a menu
        self._at_rest = (None, frozenset())  # that and the right states, at the last move
        self._calm_at = 0  # when the badge was last rightly idle or done
        self._last_fault = None

    def run(self, is_over):
        profile, dice, unjudged = self.session.profile, self.user.dice, 0
        self.trace.add(user=" ".join(["$", profile.agent, *profile.args]))
        self.session.start()
        has_settled = True
        while not is_over():
            snapshot, verdict = self._observe()
            if verdict.scene != "menu":
                states = verdict.states if verdict.scene == "rest" and has_settled else frozenset()
                self._at_rest = (self._happened, states)
            move = self.user.move(verdict.scene)
            self.trace.add(user=move)
            self._note(move)
            if verdict.scene != "unknown" and dice.random() < HASTY:
                time.sleep(dice.random() ** 2 * HASTE)
                if self._observe()[1].scene != "unknown":
                    has_settled = False  # between two turns, a screen can look at rest
                    continue
            has_settled = True
            is_judged = self._judge_moment(LINGER if dice.random() < LINGERING else SETTLED)
            unjudged = 0 if is_judged else unjudged + 1
            if unjudged == LOST:
                raise Stuck(f"lost\n{snapshot.excerpt()}")
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            whole = self.trace.text(f"seed {self.seed}") + "\n"
            (self.folder / f"walk_{self.seed}.jsonl").write_text(whole, encoding="utf-8")

    def _note(self, step):
        now = time.time()
        self.steps.append(f"{time.strftime('%H:%M:%S')}.{int(now % 1 * 1000):03}  {step}")

    def _observe(self):
        if INTERRUPTED.is_set():
            raise Stuck("interrupted")
        snapshot, known = self.session.snapshot(), self.user.known()
        self._happened = (len(self.session.mock.exchanges), known.fate, known.subagent, known.job)
        if self._at_rest[0] == self._happened:
            known = known._replace(before_menu=self._at_rest[1])
        verdict = judge(self.looks, snapshot.screen, known)
        self.trace.see(snapshot, verdict)
        return snapshot, verdict

    def _judge_moment(self, length):
        """Wait until the screen has settled, and count that moment. False if it was not judged."""
        standing, polls = None, 0
        while True:
            snapshot, verdict = self._observe()
            if verdict != standing:
                standing, age, wrong_for = verdict, 0, 0
                if polls > UNSETTLED:
                    return self._count("unjudged", snapshot, verdict)
            if age >= SETTLED:
                if not verdict.states:
                    return self._count("unjudged", snapshot, verdict)
                if snapshot.badge not in verdict.states:
                    wrong_for += 1
                    if wrong_for > TIMEOUT - SETTLED:
                        return self._count("wrong", snapshot, verdict)
                elif age >= length:
                    return self._count("late" if wrong_for else "right", snapshot, verdict)
            age, polls = age + 1, polls + 1
            time.sleep(POLL)

    def _count(self, result, snapshot, verdict):
        is_judged = result != "unjudged"
        self.tally.update([result, "moments", *["judged"] * is_judged])
        truth = " or ".join(sorted(verdict.states)) or verdict.scene
        finding = f"{snapshot.badge} for {truth}"
        self._note(f"= {result}: {snapshot.badge if result == 'right' else finding}")
        if len(verdict.states) > 1:
            self.tally["loose"] += 1
        elif is_judged:
            self.trace.add(expect=truth)
        if result == "right":
            self.tally[f"state {snapshot.badge}"] += 1
        else:
            self._report(result, finding, snapshot)
        if result == "right" and verdict.states <= {"idle", "done"}:
            self._calm_at = time.time()
        self._last_fault = finding if result == "wrong" else None
        return is_judged

    def _report(self, result, finding, snapshot):
        session, name = self.session, f"{result}_{self.seed}_{self.tally['moments']}"
        head = f"{session.profile.name} {name}: {finding}"
        if result == "wrong" and finding == self._last_fault:
            head += ", as before"
        elif not self.folder and result == "wrong":
            head += f"\n{textwrap.indent(self._details(snapshot.excerpt()), '     ')}"
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            files = {f"{name}.txt": f"{head}\n{self._details(snapshot.screen)}"}
            if result != "unjudged":
                files[f"{name}.jsonl"] = self.trace.text(finding, self._calm_at)
            if result == "wrong":
                files[f"{name}_whole.jsonl"] = self.trace.text(finding)
            for file, text in files.items():
                (self.folder / file).write_text(text + "\n", encoding="utf-8")
        if result == "wrong":
            sys.stdout.write(f"{head}\n")

    def _details(self, screen):
        evidence = self.session.cli("explain", "--pane", self.session.pane, check=False)
        return "\n".join([*self.steps, screen, evidence])


def walk(profile, seed, moments, minutes, folder, options):
    """Judge that many moments, and return the tally."""
    tally, deadline = Counter(), time.monotonic() + minutes * 60

    def is_over():
        return tally["judged"] >= moments or time.monotonic() > deadline

    while not is_over() and not tally["given up"]:
        try:
            with Session(profile, **options) as session, Trace(session) as trace:
                Walk(session, trace, seed, tally, folder).run(is_over)
        except (Stuck, subprocess.TimeoutExpired) as error:
            if INTERRUPTED.is_set():
                break
            tally["restarts"] += 1
            tally["given up"] = int(tally["restarts"] > FRESH_STARTS)
            sys.stdout.write(f"STUCK {profile.name} seed {seed}: {error}\n")
    return tally


def summary(tally):
    states = sorted(key for key in tally if key.startswith("state "))
    return (
        f"{tally['wrong']} wrong in {tally['judged']} settled moments\n"
        f"  {tally['late']} right only after {SETTLED * POLL:g} to {TIMEOUT * POLL:g} s, "
        f"{tally['loose']} with a choice of states, {tally['unjudged']} more not judged, "
        f"{tally['restarts']} fresh starts\n"
        f"  right at once: {', '.join(f'{tally[key]} {key.split()[1]}' for key in states)}"
    )
