"""TPM only loads us into tmux. Until an agent has our hooks, the empty dashboard offers `setup`."""

from __future__ import annotations

import signal
import subprocess
from collections.abc import Callable

from textual.app import App

from claude_status.system import paths
from claude_status.views.dashboard.worker import Worker

# The pause lets the user read setup's last lines, which name the keys and what is left to do.
_THEN_PAUSE = 'trap : INT; "$@"; printf "\\nPress Enter to go back. "; read -r _'


class SetupOffer:
    def __init__(self, is_needed: Callable[[], bool], worker: Worker) -> None:
        self._is_needed, self._worker = is_needed, worker
        self._has_asked = self._is_open = False

    def is_open(self) -> bool:
        """Only for an empty board. The answer reads every agent's config, so it comes later."""
        if not self._has_asked:
            self._has_asked = True
            self._worker.load(self._is_needed, self._take, lambda why: self._take(True))
        return self._is_open

    def _take(self, is_needed: bool) -> None:
        self._is_open = is_needed

    def accept(self, app: App[None]) -> None:
        """Ctrl-C ends only `setup`, which would inherit a signal that was ignored."""
        handler = signal.signal(signal.SIGINT, lambda *_: None)
        try:
            with app.suspend():
                subprocess.call(["sh", "-c", _THEN_PAUSE, "sh", paths.COMMAND, "setup"])
        finally:
            signal.signal(signal.SIGINT, handler)
        self._has_asked = self._is_open = False
