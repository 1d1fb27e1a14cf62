"""libtmux, run through the gateway: by itself it takes any tmux on PATH, and has no deadline."""

from __future__ import annotations

import sys
from contextlib import redirect_stdout
from types import SimpleNamespace
from typing import Any

from claude_status.tmux.gateway import Tmux

with redirect_stdout(sys.__stdout__):  # it asks for an encoding, which Textual's stdout lacks
    import libtmux


class _Server(libtmux.Server):
    def __init__(self, tmux: Tmux) -> None:
        super().__init__(socket_path=tmux.socket)
        self._gateway = tmux

    def cmd(self, cmd: str, *args: Any, target: str | int | None = None) -> Any:
        where = [] if target is None else ["-t", str(target)]
        output = self._gateway.run([cmd, *where, *map(str, args)])
        return SimpleNamespace(stdout=output.rstrip("\n").split("\n"), stderr=[], returncode=0)


def pane(tmux: Tmux, id: str) -> libtmux.Pane:
    """Its commands block, and raise UserError if they fail."""
    return libtmux.Pane(server=_Server(tmux), pane_id=id)
