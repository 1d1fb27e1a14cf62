"""libtmux's sessions, windows and panes, with their commands run by our gateway.

libtmux runs every command in its class `tmux_cmd`, which takes the first tmux on PATH, has no
deadline, and trusts whichever server has the socket. It has no setting for any of that, so we put
a class of our own in its place. Every call then blocks, and a failure is a UserError.
"""

from __future__ import annotations

import sys
from contextlib import redirect_stdout

from claude_status.core.errors import UserError
from claude_status.tmux.gateway import DEADLINE, FIELD, RECORD, Tmux

with redirect_stdout(sys.__stdout__):  # it asks for an encoding, which Textual's stdout lacks
    import libtmux
    from libtmux import common, neo, server

_START_DEADLINE = 60.0  # a new session or window waits for the user's tmux.conf and hooks


class _Command(common.tmux_cmd):
    def __init__(self, *arguments: object) -> None:
        self.cmd = words = [str(argument) for argument in arguments]
        address = words.pop(0)[2:] if words[0].startswith("-S") else ""  # `-V` comes without one
        tmux = Tmux.from_variable(address) or Tmux("")
        self.stdout, self.stderr, self.returncode = [], [], 0
        if words[0].startswith("list-"):  # libtmux expects a line each, but a path can hold several
            words[-1] = words[-1].replace("-F", "-F" + RECORD, 1)
            self.stdout = tmux.run(words).split(RECORD)[1:]
            return
        deadline = _START_DEADLINE if words[0].startswith(("new-", "split-")) else DEADLINE
        try:
            self.stdout = tmux.run(words, deadline=deadline).rstrip("\n").split("\n")
        except UserError:
            if words[0] != "has-session":  # which answers by failing
                raise
            self.returncode = 1


for _module in (common, neo, server):
    vars(_module)["tmux_cmd"] = _Command
vars(neo)["FORMAT_SEPARATOR"] = FIELD  # a name can hold libtmux's own


def server_of(tmux: Tmux) -> libtmux.Server:
    """The path has the server's pid too, as in TMUX, for `_Command` to check."""
    return libtmux.Server(socket_path=tmux.variable)
