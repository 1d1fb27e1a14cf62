"""The real dashboard, in a window of the agent's tmux server, worked by keys."""

import re
import sys
import time

from live.answers.pane import TIMEOUT, paste, within
from live.answers.routes import DONE, OFFER_TIME, REFUSED, UNKNOWN, Report
from live.driver import REPO, Stuck

DASH = [sys.executable, REPO / "python/claude_status/__main__.py", "dash"]
READING = 0.6  # the dashboard takes no key sooner than half a second after something new
OUTCOME = re.compile(r"^ (Sent|Not sent|Not confirmed)\b.*(?=(\n.*){1,3}\Z)", re.MULTILINE)
RESULTS = {"Sent": DONE, "Not sent": REFUSED, "Not confirmed": UNKNOWN}
ENTRY = re.compile(r"^[ ❯] (\d)\. (?:\[.\] |✓ )?(.*)", re.MULTILINE)


class NotOffered(Exception):
    pass


def action(work):
    """Go into the agent's panel, do the work, and read the outcome."""

    def give(self, *args):
        if self.is_spent:
            self.restart()
        within(TIMEOUT, lambda: "typing into" not in self.screen())
        self.shown = []
        self.key("Right")
        try:
            work(self, *args)
        except NotOffered as error:
            return Report(REFUSED, f"it does not offer {error}")
        found = within(2 * TIMEOUT, self.outcome)
        if not found:
            return Report(UNKNOWN, "it reports nothing", "\n".join(self.shown))
        return Report(RESULTS[found[1]], found[0].strip(), "\n".join(self.shown))

    return give


class Dashboard:
    def __init__(self, s, size):
        self.s, self.size, self.shown = s, size, []
        self.is_spent = False
        self.start()

    def start(self):
        s, (width, height) = self.s, self.size
        self.pane = s.tmux("new-window", "-dP", "-F#{pane_id}", *DASH)
        s.tmux("resize-window", "-t", self.pane, "-x", width, "-y", height)
        if not within(TIMEOUT, lambda: "1/1" in self.screen()):
            raise Stuck(f"the dashboard does not list the agent\n{self.excerpt()}")

    def leave(self, report):
        """What was not sent stays in the dashboard's field, so a fresh dashboard follows that."""
        self.is_spent = report.result != DONE
        if not self.is_spent:
            self.key("Escape")

    def restart(self):
        self.s.tmux("kill-pane", "-t", self.pane)
        self.is_spent = False
        self.start()

    def screen(self):
        return self.s.tmux("capture-pane", "-p", "-t", self.pane, check=False)

    def excerpt(self):
        return "\n".join(f"  | {row}" for row in self.screen().splitlines() if row.strip())

    def key(self, name):
        self.s.tmux("send-keys", "-t", self.pane, name)

    def paste(self, text):
        """As a terminal does, which sends each line break as a carriage return."""
        paste(self.s, self.pane, "\x1b[200~" + re.sub("\r?\n", "\r", text) + "\x1b[201~")

    def outcome(self):
        return OUTCOME.search(self.screen())

    def panel(self):
        return self.screen().partition("typing into")[2]

    def read(self, hint, timeout=OFFER_TIME):
        """Wait until the line of hints has this one, and then as long as a reader would."""
        if not within(timeout, lambda: re.search(hint, self.panel().rpartition("\n")[2])):
            raise NotOffered(repr(hint))
        time.sleep(READING)
        self.shown.append(self.panel())

    def turn_page(self):
        before = self.panel()
        self.key("NPage")
        within(2, lambda: self.panel() != before)
        time.sleep(0.1)  # until it is drawn whole
        self.shown.append(self.panel())

    def read_on(self):
        for _ in range(100):
            if "PgDn" not in self.shown[-1]:
                return
            self.turn_page()

    def digit_of(self, label):
        """Of the first entry whose label fits. An entry may be on a later page."""
        for is_last_try in (False, True):
            entries = dict(ENTRY.findall("\n".join(self.shown)))  # the last of each digit
            if fitting := [digit for digit, text in entries.items() if re.search(label, text)]:
                return min(fitting)
            if not is_last_try:
                self.read_on()
        raise NotOffered(repr(label))

    @action
    def prompt(self, text):
        self.read("Enter send")
        if "send its box" in self.shown[-1]:
            raise NotOffered("a prompt, as the box holds a draft")
        self.paste(text)
        self.key("Enter")

    @action
    def choose(self, label, text=""):
        """Too eager: it reads a long request only once the dashboard insists."""
        self.read("pick")
        digit = self.digit_of(label)
        self.key(digit)
        if text:
            self.write(text)
        elif "to read first" in self.shown[-1]:
            found = within(2 * TIMEOUT, self.outcome)
            if found and "PgDn" in found[0]:
                self.read_on()
                time.sleep(READING)
                self.key(digit)

    def write(self, text):
        if not within(OFFER_TIME, lambda: "▏" in self.panel()):
            raise NotOffered("a field for text")
        self.paste(text)
        self.key("Enter")

    @action
    def fill(self, questions, answers):
        self.read("pick|tick")
        for question, answer in zip(questions, answers):
            if not within(OFFER_TIME, lambda text=question.text: text in self.panel()):
                raise NotOffered(repr(question.text))
            self.shown.append(self.panel())
            self.read_on()
            for label in answer.picked:
                self.key(self.digit_of(re.escape(label)))
            if answer.text:
                self.key(self.digit_of("own answer"))
                self.write(answer.text)
            elif question.several:
                self.key("Enter")

    @action
    def interrupt(self):
        self.read("interrupt")
        self.key("C-]")

    @action
    def escape(self):
        self.read("send Esc")
        self.key("C-]")

    @action
    def clear_box(self):
        self.read("clear its box")
        self.key("C-u")

    @action
    def send_box(self):
        self.read("send its box")
        self.key("Enter")
