"""What claude-status.tmux runs. It is on tmux's start-up path, so it imports little."""

from __future__ import annotations

import os

from claude_status.core.errors import UserError
from claude_status.system import paths
from claude_status.tmux import wiring
from claude_status.tmux.gateway import Tmux


def load() -> None:
    tmux = Tmux.here()
    survey = wiring.Survey.of(tmux)
    if not survey.options:
        raise UserError("no answer from tmux; version 3.1 or later is needed")
    tmux.run(*wiring.wire(survey), check=False)
    os.execve(paths.HOOK, [paths.HOOK, "tmux", "load"], {**os.environ, "TMUX": tmux.variable})
