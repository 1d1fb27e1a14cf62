"""The user's own hands at the agent's pane. They stage an action, and clear up after it."""

import re
import time

from live.answers.manners import MANNERS
from live.answers.received import Received
from live.answers.setups import Launch, Setup
from live.driver import INTERRUPTED, SHELL_PROMPT, Stuck
from live.mock import Reply

GLANCE = 0.1
TIMEOUT = 30  # seconds for an agent to do what it was told, also on a busy machine
BADGE_TIME = 10  # the walk goes on without the badge, which it does not judge
KEY_PAUSE = 0.15  # sooner, a key counts as part of the paste or the Escape before it
NOTES = "The user's notes\n"
DONE = Reply("Finished {tag}.")
PLAIN_LAUNCH = Launch()


def within(seconds, condition):
    """The condition's first true value, or its last false one."""
    deadline = time.monotonic() + seconds
    while not (result := condition()) and time.monotonic() < deadline:
        if INTERRUPTED.is_set():
            raise Stuck("interrupted")
        time.sleep(GLANCE)
    return result


def paste(s, pane, data):
    """Write to a pane's program, whatever mode the pane is in."""
    s.write("keys", data)
    s.tmux(
        "load-buffer", "-bwalk", s.home / "keys", ";", "paste-buffer", "-dr", "-bwalk", "-t", pane
    )


class Pane:
    def __init__(self, s, launch=PLAIN_LAUNCH):
        self.s, self.launch, self.manners = s, launch, MANNERS[s.profile.name]
        self.setup = Setup(size=(120, 50))
        self.is_at_rest = False  # it was seen so, and no key was pressed since

    def start(self, in_plan_mode=False):
        s = self.s
        self.manners.configure(s, self.launch)
        s.write("project/notes.txt", NOTES)
        if self.launch.background:
            s.tmux("set", "-g", "window-style", f"bg={self.launch.background}")
        else:
            s.tmux("set", "-gu", "window-style")
        s.see(SHELL_PROMPT)
        args = s.profile.plan_args if in_plan_mode and s.profile.plan_args else s.profile.args
        variables = "COLORTERM=truecolor " * self.launch.truecolor
        paste(s, s.pane, f"clear; {variables}{' '.join([s.profile.agent, *args])}\n")
        if s.profile.on_start:
            s.profile.on_start(s)
        s.see(f"{s.profile.screens['ready']}|INSERT")
        self.rest()
        if in_plan_mode and s.profile.plan_command:
            self.command(s.profile.plan_command, "Plan mode")
        return self

    def arrange(self, setup):
        if setup.size != self.setup.size:
            width, height = setup.size
            resize = ("resize-window", "-t", self.s.pane, "-x", width, "-y", height)
            reflowed = self.s.tmux(*resize, ";", "capture-pane", "-p", "-t", self.s.pane)
            within(3, lambda: self.s.screen() != reflowed)  # until the agent has drawn anew
            self.rest()
        self.setup = setup

    def need(self, condition, what):
        if not within(TIMEOUT, condition):
            raise Stuck(f"no {what}")

    # Keys

    def key(self, *names):
        self.is_at_rest = False
        for name in names:
            time.sleep(KEY_PAUSE)
            self.s.tmux("send-keys", "-t", self.s.pane, name)

    def type(self, text):
        """Into an empty box. In vim mode, it ends in insert mode."""
        if self.launch.vim:
            self.key("i", "BSpace")  # which is right in either mode
            time.sleep(KEY_PAUSE)
        lines = text.splitlines(keepends=True)  # one paste for each, which counts as typing
        before = self.s.screen()
        paste(self.s, self.s.pane, "".join(f"\x1b[200~{line}\x1b[201~" for line in lines))
        # The conversation may have the same last word, and a small pane may hide it.
        within(10, lambda: self.s.screen() != before)
        within(3, lambda: text.split()[-1] in self.s.screen())
        self.wait_until_still()

    def set_vim_mode(self, is_in_insert_mode=True):
        if self.launch.vim and not is_in_insert_mode:
            self.key("i", "BSpace")
            self.wait_until_still()  # or the `i` could pass for a draft
        if self.setup.normal_mode:
            self.key("Escape")
            within(3, lambda: not re.search(r"INSERT(?! mode)", self.s.screen()))
            time.sleep(KEY_PAUSE)

    def set_copy_mode(self):
        if self.setup.copy_mode:
            self.s.tmux("copy-mode", "-u", "-t", self.s.pane)

    def leave_copy_mode(self):
        if self.setup.copy_mode:
            self.s.tmux("send-keys", "-t", self.s.pane, "-X", "cancel", check=False)

    def command(self, text, seeing):
        self.type(text)
        time.sleep(2 * KEY_PAUSE)  # for its list of commands
        self.key("Enter")
        within(5, lambda: re.search(seeing, self.s.screen()))
        self.rest()

    def submit(self):
        """Press Enter, and return the prompts that the model gets for that."""
        received = Received(self.s.mock)
        self.key("Enter")
        within(TIMEOUT, received.requests)
        return received.prompts()

    # Turns

    def begin_turn(self, tag, replies, draft=""):
        """With a draft, the first reply waits until that is typed."""
        self.s.mock.script[tag.split("-")[0]] = replies
        self.type(f"do:{tag}")
        if not draft:  # an Escape in a turn could interrupt it
            self.set_vim_mode()
        if not self.submit():
            raise Stuck("no request for the prompt typed at the pane")
        if draft:
            self.type(draft)

    def wait_for_dialog(self):
        within(BADGE_TIME, lambda: self.s.badge() in ("question", "plan"))
        self.wait_until_still()

    def rest(self):
        mock = self.s.mock
        self.need(lambda: all(each.fate != "open" for each in mock.exchanges), "end of the reply")
        within(BADGE_TIME, lambda: self.s.badge() in ("idle", "done"))
        self.wait_until_still()
        self.is_at_rest = True

    def wait_until_still(self):
        """A dialog may blink for ever, so this gives up soon."""
        screens = []

        def is_still():
            screens.append(self.s.screen())
            return screens[-3:] == screens[-1:] * 3

        within(1.5, is_still)
