"""A libtmux server whose commands our gateway runs. They block, and a failure is a UserError.

libtmux takes the first tmux on PATH, has no deadline, and trusts whichever server has the socket.
Overriding `Server.cmd` mends that for commands, but not for listings (0.46 to 0.50). So build its
objects from ids, and use nothing that lists: `sessions`, `refresh`, `new_window`, `split`.
"""

from __future__ import annotations

from types import SimpleNamespace
from typing import Any

import libtmux

from claude_status.tmux.gateway import DEADLINE, Tmux
from claude_status.tmux.language import escaped

_START_DEADLINE = 60.0  # a new session or window waits for the user's tmux.conf and hooks


class Server(libtmux.Server):
    def __init__(self, tmux: Tmux) -> None:
        super().__init__(socket_path=tmux.socket)
        self._tmux = tmux

    def cmd(self, cmd: str, *args: Any, target: str | int | None = None) -> Any:
        words = [cmd, *(["-t", target] if target else []), *args]
        deadline = _START_DEADLINE if cmd.startswith(("new-", "split-")) else DEADLINE
        printed = self._tmux.run(list(map(str, words)), deadline=deadline)
        return SimpleNamespace(stdout=printed.rstrip("\n").split("\n"), stderr=[], returncode=0)

    def new_pane(self, cmd: str, cwd: str, *args: str, target: str = "") -> libtmux.Pane:
        """Runs new-session, new-window or split-window."""
        ids = "#{session_id} #{window_id} #{pane_id}"
        printed = self.cmd(cmd, "-dPF", ids, "-c", escaped(cwd), *args, target=target).stdout[-1]
        session, window, pane = printed.split()
        return libtmux.Pane(self, session_id=session, window_id=window, pane_id=pane)
