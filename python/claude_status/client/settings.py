"""The options in force where a command runs."""

from __future__ import annotations

from claude_status.core.errors import UserError
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.options import Settings
from claude_status.tmux.wiring import Survey


def settings_here() -> Settings:
    try:
        return Survey.of(Tmux.here()).settings
    except UserError:  # no tmux runs
        return Settings.load()
