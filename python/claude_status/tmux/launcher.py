"""Runs one of our commands in a pane or popup of its own."""

from __future__ import annotations

from claude_status.system import paths
from claude_status.tmux.gateway import quote

POPUP = ("-E", "-w100%", "-h95%")  # the dashboard's flags for display-popup
# Without the pause, an error would close with its pane before anyone could read it.
# A status above 128 tells of a signal, which needs no pause, except that ssh fails with 255.
_PAUSE = 'printf "Press Enter to close. "; read -r _'
_PAUSE_ON_ERROR = f'"$@"; case $? in 0|129|1[3-9]?) ;; *) {_PAUSE} ;; esac'


def pausing_on_error(argv: list[str]) -> list[str]:
    return ["sh", "-c", _PAUSE_ON_ERROR, "sh", *argv]


def own_command(*arguments: str) -> str:
    """A line that any default-shell can run."""
    command = ["env", f"HOME={paths.home()}", *pausing_on_error([paths.COMMAND, *arguments])]
    return "exec " + " ".join(map(quote, command))
