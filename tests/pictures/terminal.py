"""A terminal that runs the demo, played by the one pane of a private tmux."""

import re
import shlex
from typing import NamedTuple

from support.sandbox import ROOT, is_running
from support.waiting import wait_for

COLUMNS, LINES = 100, 26


class Frame(NamedTuple):
    screen: str  # with its colours as escape sequences
    keys: str
    caption: str
    seconds: float


class Terminal:
    def __init__(self, sandbox):
        self.frames = []
        self._tmux = sandbox.tmux("set -g status off\nset -s escape-time 0", load=False)
        demo = f"TERM=xterm-256color {shlex.quote(str(ROOT / 'scripts/claude-status'))} demo"
        size = ("-x", str(COLUMNS), "-y", str(LINES))
        self._tmux("new-session", "-d", "-s", "terminal", *size, f"exec env {demo}")
        self._pid = int(self._tmux.format("#{pane_pid}", "terminal:"))

    def close(self):
        """The demo cleans up when its terminal closes."""
        self._tmux("kill-session", "-t", "terminal")
        wait_for(lambda: not is_running(self._pid))

    def press(self, *keys):
        self._tmux("send-keys", "-t", "terminal:", *keys)

    def wait_for(self, pattern):
        """Returns the match."""
        return wait_for(lambda: re.search(pattern, self._screen()), self._screen)

    def shoot(self, pattern, keys, caption, seconds):
        """Adds a frame, once the screen shows `pattern` and has been drawn whole."""
        self.wait_for(pattern)
        wait_for(lambda: self._screen() == self._screen(), self._screen)
        self.frames.append(Frame(self._screen("-eN"), keys, caption, seconds))
        return self.frames[-1]

    def _screen(self, *flags):
        return self._tmux("capture-pane", "-p", *flags, "-t", "terminal:")
