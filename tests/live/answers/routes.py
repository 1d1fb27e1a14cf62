"""What the routes have in common, and `send`. The views are in by_dashboard.py and by_page.py.

A view has prompt(text), choose(label, text), fill(questions, answers), interrupt(), escape(),
clear_box() and send_box(). Each does what a user would do, and returns a Report.
"""

import subprocess
from typing import NamedTuple

from live.driver import REPO, SCREEN_DEADLINE

DONE, REFUSED, UNKNOWN = "done", "refused", "unknown"
OFFER_TIME = 8  # seconds for a view to offer an action. If it does not, that is a refusal


class Report(NamedTuple):
    result: str
    words: str
    shown: str = ""  # all that the route displayed of the agent, up to the last key or tap


class Answer(NamedTuple):
    """To one question of a form."""

    picked: list  # labels
    text: str


def send(s, text):
    """As a script outside tmux runs it, with the text on standard input."""
    command = [REPO / "scripts/claude-status", "send", "--pane", s.pane, "-"]
    process = subprocess.run(
        command,
        input=text.encode(),
        env=s.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=SCREEN_DEADLINE,
        check=False,
    )
    words = f"status {process.returncode}: {process.stdout.decode().strip()}"
    return Report({0: DONE, 4: UNKNOWN}.get(process.returncode, REFUSED), words)


class Send:
    def __init__(self, s):
        self.s = s

    def prompt(self, text):
        return send(self.s, text)

    def excerpt(self):
        return "  (it has no screen)"

    def leave(self, _report):
        pass
