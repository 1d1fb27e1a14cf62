"""Builds the demo's home and tmux server, attaches to the server, and removes both afterwards."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress

from claude_status import client, protocol
from claude_status.agents import built_in
from claude_status.cli.demo import actor
from claude_status.core.errors import UserError
from claude_status.system import paths
from claude_status.system.locks import is_locked
from claude_status.system.polling import wait_until
from claude_status.tmux.gateway import Command, Tmux
from claude_status.tmux.language import escaped

_WELCOME = """
  Six scripted agents are at work in the other windows. Watch the tabs below.

    ❓ asks you   ⚠️  failed       📝 has a plan        ✅ finished
    🔄 working    📦 compacting   ⏳ background work   🌀 will wake itself

    Ctrl-b a      go to the agent that most needs you
    Ctrl-b Tab    toggle between the last two agents
    Ctrl-b A      open the dashboard (its first use downloads libraries)
    Ctrl-b d      leave, and remove the demo

  Inside another tmux, press Ctrl-b twice. In this shell, try `claude-status list`.
"""
_THEME = {
    "status-style": "bg=colour235,fg=colour250",
    "status-left": "",
    "status-right": "#{E:@claude_summary_fmt}",
    "window-status-format": " #I #W ",
    "window-status-current-format": "#[bg=colour239,fg=colour255,bold] #I #W ",
    "window-status-separator": "",
}


def perform() -> int:
    libraries = paths.shared("libraries")
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(1))
    # TMPDIR on macOS is too deep for a socket's path.
    with tempfile.TemporaryDirectory(prefix="claude-status-demo-", dir="/tmp") as folder:
        home = f"{folder}/home"
        _move_into(home, libraries)
        tmux = Tmux(f"{home}/tmux")
        try:
            tmux.run(*_scene(home))
            return subprocess.run(tmux.argv([["attach-session"]])).returncode
        finally:
            with suppress(UserError):
                tmux.run(["kill-server"])
            _end_tracker()
            os.rename(home, f"{folder}/ended")  # or a late hook could start a tracker in it


def _move_into(home: str, libraries: str) -> None:
    for name in list(os.environ):
        if name.startswith(("TMUX", "CLAUDE", "XDG_", "ZELLIJ")) or name == "ENV":
            del os.environ[name]
    path = f"{os.path.dirname(paths.COMMAND)}:{os.environ.get('PATH', os.defpath)}"
    os.environ.update(HOME=home, PATH=path, SHELL="/bin/sh", PS1="$ ")
    for folder in (paths.state(), paths.shared()):
        os.makedirs(folder)
    with open(paths.state("python"), "w") as stream:
        print(sys.executable, file=stream)
    if os.path.isdir(libraries):  # so that the dashboard needs no second download
        os.symlink(libraries, paths.shared("libraries"))


def _scene(home: str) -> list[Command]:
    greet = ["sh", "-c", 'printf "%s\\n" "$0"; exec sh', _WELCOME]
    commands: list[Command] = [
        ["new-session", "-d", "-s", "demo", "-n", "start", "-c", home, *greet],
        *(["set-option", "-g", name, value] for name, value in _THEME.items()),
        ["set-option", "-g", "mouse", "on"],
        ["set-option", "-g", "@claude_notify_via", "tmux"],
        ["run-shell", escaped(shlex.quote(f"{paths.ROOT}/claude-status.tmux"))],
    ]
    played = next(spec for spec in built_in().values() if spec.plugin_pattern)  # as in hooks.json
    os.makedirs(status_folder := played.status_folder(os.environ))
    for name in actor.SCRIPTS:
        os.mkdir(f"{home}/{name}")
        play = [*paths.PYTHON, actor.__file__, name, paths.HOOK, played.name, status_folder]
        commands.append(["new-window", "-d", "-n", name, "-c", f"{home}/{name}", *play])
    return commands


def _end_tracker() -> None:
    """The tracker must not write to its folder while that is being removed."""
    with suppress(UserError):
        client.ask(protocol.Quit(), start=False)
    wait_until(lambda: not is_locked(paths.state("tracker.pid")), 5, pause=0.02)
