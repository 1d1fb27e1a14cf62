"""Starts a server, and brings its layout back before anybody looks at it.

Until the layout is back, the server has a session of ours. So if this terminal is closed half way,
the next terminal sees that session and goes on.
"""

from __future__ import annotations

import os
import time

from claude_status.core.errors import UserError
from claude_status.restore.resume import resurrect
from claude_status.restore.resume.restorer import Restorer, exclusive
from claude_status.system import paths
from claude_status.tmux import wiring
from claude_status.tmux.gateway import Command, Tmux, quote
from claude_status.tmux.language import escaped, in_background, when
from claude_status.tmux.restore_hooks import ATTACHING
from claude_status.tmux.snapshot import Snapshot

_PLACEHOLDER = "claude-status-starting"
_KEPT = "@_claude_kept"  # on our session, while it overrides the user's destroy-unattached
_CONFIG_TIMEOUT = 60.0  # for the user's tmux.conf and its plugins
_EXIT_TIMEOUT = 5.0  # after kill-server, the old server turns clients away until it has gone


def ensure_server(socket: str) -> tuple[Tmux, list[str]]:
    """The server, and the sessions that were last looked at if tmux-resurrect has just told us."""
    snapshot = Snapshot.of(Tmux(socket))
    if not snapshot.panes:
        _start(socket)
        snapshot = Snapshot.of(Tmux(socket))
    tmux = Tmux(socket, snapshot.pid)
    if _PLACEHOLDER not in _sessions(snapshot):
        return tmux, []
    looked_at = resurrect.restore_layout(tmux)
    resumes = wiring.Survey.of(tmux).settings.is_on("@claude_restore")
    if resumes:
        _make_windows(socket)
    target = ["-t", f"={_PLACEHOLDER}"]
    is_alone = _sessions(Snapshot.of(tmux)) == {_PLACEHOLDER}
    tmux.run(
        ["set-environment", "-gu", ATTACHING],
        ["rename-session", *target, "0"] if is_alone else ["kill-session", *target],
    )
    if resumes:
        words = ["env", f"HOME={paths.home()}", paths.COMMAND, "restore", "--in-background"]
        tmux.run(in_background(escaped(" ".join(map(quote, words)))))
    return tmux, looked_at


def attach_commands(session: str) -> list[Command]:
    """Once a client is there, our session can follow the user's options again."""
    unset = [["set-option", "-u", "-t", session, name] for name in ("destroy-unattached", _KEPT)]
    return [["attach-session", "-t", session], when(f"#{{{_KEPT}}}", unset)]


def _start(socket: str) -> None:
    os.makedirs(os.path.dirname(socket), mode=0o700, exist_ok=True)
    deadline = time.monotonic() + _EXIT_TIMEOUT
    new = ["new-session", "-ds", _PLACEHOLDER]
    # With destroy-unattached on, the session would go as soon as this call ends.
    options = {"destroy-unattached": "off", _KEPT: "1"}
    keep = [["set-option", "-t", f"={_PLACEHOLDER}:", *option] for option in options.items()]
    os.environ[ATTACHING] = "1"  # a new server takes our variables
    try:
        while True:
            try:
                Tmux(socket).run(new, *keep, deadline=_CONFIG_TIMEOUT)
                return
            except UserError as error:
                was_exiting = "server exited" in str(error) or "lost server" in str(error)
                if not was_exiting or time.monotonic() > deadline:
                    raise
            time.sleep(0.2)
    finally:
        del os.environ[ATTACHING]


def _make_windows(socket: str) -> None:
    """A fault of the tracker's must not keep anybody from their tmux."""
    try:
        with exclusive(socket, print):
            Restorer(socket, print).make_windows()
    except UserError as error:
        print(f"claude-status: {error}")


def _sessions(snapshot: Snapshot) -> set[str]:
    return {pane.session_name for pane in snapshot.in_each_session}
