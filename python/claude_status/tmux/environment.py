"""The environment for the user's own programs. The tracker's own comes from whoever started it."""

from __future__ import annotations

import os
from collections.abc import Callable

from claude_status.tmux.server import Server


def with_environment(server: Server | None, then: Callable[[dict[str, str]], object]) -> None:
    """As a new pane gets it: the server's variables, overridden by the latest client's session."""

    def read(ok: bool, output: str) -> None:
        entries = (line.partition("=") for line in output.split("\n"))
        found = {name: value for name, equals, value in entries if equals and name.isidentifier()}
        then({**os.environ, **found})

    if server:
        server.send([["show-environment", "-g"], ["show-environment"]], read)
    else:
        read(False, "")
