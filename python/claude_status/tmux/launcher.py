"""Runs one of our commands in a pane or popup of its own."""

from __future__ import annotations

from claude_status import paths
from claude_status.tmux.gateway import quote

POPUP = ("-E", "-w100%", "-h95%")  # the dashboard's flags for display-popup
# Without the pause, an error would close with its pane before anyone could read it.
_PAUSE_ON_ERROR = '"$@" || { [ $? -gt 128 ] || { printf "Press Enter to close. "; read -r _; }; }'


def own_command(*arguments: str) -> str:
    """A line that any default-shell can run."""
    command = ["env", f"HOME={paths.home()}", "sh", "-c", _PAUSE_ON_ERROR, "sh", paths.COMMAND]
    return "exec " + " ".join(map(quote, [*command, *arguments]))
