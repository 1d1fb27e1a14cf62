"""Picks the next move at random, from those that the scene allows, and makes it."""

import math
import os
import random
import time
from contextlib import suppress

from live.agent_profile import KEYS
from live.driver import KEY_PAUSE
from live.walk.judge import Known

# Each run of it leaves its pid, so that the judge can know whether one is still alive.
JOB = "touch jobs/$$\nwhile [ -e job.hold ]; do sleep 0.2; done\n"
MOVES = {  # the weight of each move in each scene
    "rest": {"prompt": 20, "compact": 2, "clear": 1, "menu": 2, "release": 10, "end_jobs": 8},
    "turn": {
        "release": 16,
        "end_jobs": 12,
        "end_outage": 12,
        "interrupt": 6,
        "prompt": 4,
        "menu": 1,
        "compact": 0.5,
        "clear": 0.3,
    },
    "permission": {"approve": 12, "deny": 6, "release": 3, "end_jobs": 1},
    "question": {"answer": 10, "deny": 6, "release": 3, "end_jobs": 1},
    "menu": {"escape": 10, "release": 5, "end_jobs": 3},
    "unknown": {"escape": 1},
}
INSTANT_REPLY = 0.3  # the share of prompts whose answer is not held
ECHO_DEADLINE = 2
ENTER_PAUSE = 0.12  # an Enter that comes sooner after a paste counts as part of it


class User:
    def __init__(self, session, looks, seed):
        self.session, self.looks, self.mock = session, looks, session.mock
        self.dice = random.Random(seed)
        self._prompts = 0
        self._input_at = 0  # how many requests the mock had seen at the last input
        self._escaped = False  # since that input
        self._interrupted_at = -math.inf
        self._jobs = session.project / "jobs"
        self._jobs.mkdir()
        session.write("project/job.sh", JOB)

    # What it knows

    def known(self):
        exchanges = list(self.mock.exchanges)
        own = [(n, each) for n, each in enumerate(exchanges) if _is_main_agents(each.tag)]
        number, last = own[-1] if own else (-1, None)
        known = Known(
            subagent=any(x.fate == "open" and not _is_main_agents(x.tag) for x in exchanges),
            job=self._has_job(),
            escaped=self._escaped,
            input_arrived=number >= self._input_at,
        )
        if last is None:
            return known
        request = "summary" if last.tag == "summary" else "turn"
        return known._replace(request=request, tag=last.tag, fate=last.fate)

    def _has_job(self):
        for file in self._jobs.iterdir():
            with suppress(ProcessLookupError):
                os.kill(int(file.name), 0)
                return True
            file.unlink()
        return False

    def _may_be_at_work(self):
        return bool(self._held_tags() or self._has_job() or not self.known().input_arrived)

    def _held_tags(self):
        return sorted({each.tag for each in self.mock.exchanges if each.fate == "open"})

    # Moves. Each returns what it did, in the words of a trace.

    def move(self, scene):
        is_pointless = {
            "release": not self._held_tags(),
            "end_jobs": not self._has_job(),
            "end_outage": not any(each.status == 500 for each in self.mock.exchanges[-2:]),
            "menu": not self.looks.menu_command,
            "clear": self.looks.clear_leaves_work and (scene != "rest" or self._may_be_at_work()),
            **dict.fromkeys(self.looks.never, True),
        }
        moves = {name: w for name, w in MOVES[scene].items() if not is_pointless.get(name)}
        return getattr(self, self._pick(moves))()

    def _pick(self, weights):
        return self.dice.choices(list(weights), list(weights.values()))[0]

    def prompt(self):
        word = self._pick(self.looks.prompts)
        self._prompts += 1
        tag = f"{word}-{self._prompts}"
        self.mock.hold_again("outage")
        self.session.write("project/job.hold", "")
        if self.dice.random() < INSTANT_REPLY:
            self.session.release(tag)
        return self._submit(f"do:{tag}")

    def compact(self):
        return self._submit(self.session.profile.compact_command)

    def clear(self):
        return self._submit(self.session.profile.clear_command)

    def menu(self):
        return self._submit(self.looks.menu_command)

    def release(self):
        tag = self.dice.choice(self._held_tags() or ["summary"])
        self.session.release(tag)
        if "-" not in tag:  # subagents and summaries use one tag again and again
            self.mock.hold_again(tag)
        return f"(the model ends {tag})"

    def end_jobs(self):
        self.session.end_job()
        return "(the commands end)"

    def end_outage(self):
        self.session.release("outage")
        return "(the outage ends)"

    def approve(self):
        return self._press("approve")

    def answer(self):
        return self._press("answer")

    def deny(self):
        self._escaped = True
        return self._press("deny")

    def interrupt(self):
        time.sleep(max(0, self._interrupted_at + self.looks.interrupt_pause - time.monotonic()))
        self._escaped, self._interrupted_at = True, time.monotonic()
        return self._press("interrupt")

    def escape(self):
        self._escaped = True  # the menu may have closed by now
        self._send("Escape")
        return "<Escape>"

    def _press(self, meaning):
        keys = {**KEYS, **self.session.profile.keys}[meaning]
        for index, key in enumerate(keys):
            time.sleep(KEY_PAUSE if index else 0)
            self._send(key)
        return f"<{' '.join(keys)}> {meaning}"

    def _send(self, *keys):
        self.session.tmux("send-keys", "-t", self.session.pane, *keys)

    def _submit(self, text):
        """Pasted, because a dialog that opens meanwhile would take typed letters for answers."""
        session = self.session
        self._empty_prompt_box()
        session.tmux("set-buffer", text, ";", "paste-buffer", "-p", "-t", session.pane)
        deadline = time.monotonic() + ECHO_DEADLINE
        while text not in self.looks.draft(session.screen()):
            if time.monotonic() > deadline:
                return f"({text} found no prompt box)"
            time.sleep(0.04)
        time.sleep(ENTER_PAUSE)
        self._input_at, self._escaped = len(self.mock.exchanges), False
        self._send("Enter")
        return text

    def _empty_prompt_box(self):
        """An interrupt can put earlier input back, a line for each."""
        for _ in range(10):
            if not self.looks.draft(self.session.screen()):
                return
            self._send("C-e", "C-u", "BSpace")
            time.sleep(0.1)


def _is_main_agents(tag):
    """The user's tags have a number, and subagents' have none."""
    return "-" in tag or tag in ("summary", "afterword")
