"""Builds the demo's home and tmux server, attaches to the server, and removes both afterwards."""

from __future__ import annotations

import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from claude_status import client, protocol
from claude_status.agents import built_in
from claude_status.cli.demo import plays
from claude_status.core.errors import UserError
from claude_status.system import paths
from claude_status.system.locks import is_locked
from claude_status.system.polling import wait_until
from claude_status.system.processes import processes
from claude_status.tmux.gateway import Command, Tmux
from claude_status.tmux.language import escaped
from claude_status.views.web import control

_WELCOME = """
  Six scripted agents are at work in the other windows. Watch the tabs below.

    ❓ asks you   ⚠️  failed       📝 has a plan        ✅ finished
    🔄 working    📦 compacting   ⏳ background work   🌀 will wake itself

    Ctrl-b a      go to the agent that most needs you
    Ctrl-b A      open the dashboard: → answers, Ctrl-D shows a diff, Ctrl-T the turns
    Ctrl-b d      leave, and remove the demo

  Inside another tmux, press Ctrl-b twice. The dashboard may first download libraries.
  In this shell, try `claude-status list` and `claude-status diff --pane :web`.
"""
_PLAY = "import sys; sys.path.append(sys.argv.pop(1)); import {0}; {0}.main()"
_COMMIT = (
    "git init -q && git symbolic-ref HEAD refs/heads/main && git add . && git commit -qm Start"
)
_AUTHOR = "[user]\nname = Demo\nemail = demo@example.org\n"
_INDEX_SETTINGS = (
    ".config/uv/uv.toml",
    ".config/pip/pip.conf",
    ".pip/pip.conf",
    "Library/Application Support/pip/pip.conf",
)
_ENDING_SIGNALS = (signal.SIGHUP, signal.SIGINT, signal.SIGTERM)
_THEME = {
    "status-style": "bg=colour235,fg=colour250",
    "status-left": "",
    "status-right": "",
    "window-status-format": " #I #W ",
    "window-status-current-format": "#[bg=colour239,fg=colour255,bold] #I #W ",
    "window-status-separator": "",
}


def perform() -> int:
    own_home, libraries = paths.home(), paths.shared("libraries")
    for number in _ENDING_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(1))
    # TMPDIR on macOS is too deep for a socket's path.
    with tempfile.TemporaryDirectory(prefix="claude-status-demo-", dir="/tmp") as folder:
        home = f"{folder}/home"
        _move_into(home)
        _borrow(own_home, libraries)
        _make_projects(home)
        tmux = Tmux(f"{home}/tmux")
        try:
            tmux.run(*_scene(home))
            return subprocess.run(tmux.argv([["attach-session"]])).returncode
        finally:
            _end_everything(tmux, home)
            os.rename(home, f"{folder}/ended")  # or a late hook could start a tracker in it


def _move_into(home: str) -> None:
    for name in list(os.environ):
        if name.startswith(("TMUX", "CLAUDE", "GIT_", "XDG_", "ZELLIJ")) or name == "ENV":
            del os.environ[name]
    path = f"{os.path.dirname(paths.COMMAND)}:{os.environ.get('PATH', os.defpath)}"
    os.environ.update(HOME=home, PATH=path, SHELL="/bin/sh", PS1="$ ", GIT_CONFIG_NOSYSTEM="1")
    for folder in (paths.state(), paths.shared("libraries")):
        os.makedirs(folder)
    with open(paths.state("python"), "w") as stream:
        print(sys.executable, file=stream)


def _borrow(own_home: str, libraries: str) -> None:
    """Uses the user's libraries and package index. A download still goes into the demo's home."""
    for ready in Path(libraries).glob("*/ready"):
        os.symlink(ready.parent, paths.shared("libraries", ready.parent.name))
    for name in (os.path.relpath(f"{libraries}/installed", own_home), *_INDEX_SETTINGS):
        with suppress(OSError):
            content = Path(own_home, name).read_bytes()
            Path(paths.home(name)).parent.mkdir(parents=True, exist_ok=True)
            Path(paths.home(name)).write_bytes(content)


def _make_projects(home: str) -> None:
    """Without git they stay plain folders, and all but the diffs still work."""
    for name, text in {**plays.FILES, ".gitconfig": _AUTHOR}.items():
        Path(home, name).parent.mkdir(exist_ok=True)
        Path(home, name).write_text(text)
    if shutil.which("git"):
        for project in {project for _, project in plays.PLAYS.values()}:
            subprocess.run(_COMMIT, shell=True, cwd=f"{home}/{project}", capture_output=True)


def _scene(home: str) -> list[Command]:
    greet = ["sh", "-c", 'printf "%s\\n" "$0"; exec sh', _WELCOME]
    columns, lines = shutil.get_terminal_size()  # the actors draw before we attach
    size = ["-x", str(columns), "-y", str(lines)]
    commands: list[Command] = [
        ["new-session", "-d", "-s", "demo", "-n", "start", "-c", home, *size, *greet],
        *(["set-option", "-g", name, value] for name, value in _THEME.items()),
        ["set-option", "-g", "mouse", "on"],
        ["set-option", "-g", "@claude_notify_via", "tmux"],
        ["run-shell", escaped(shlex.quote(f"{paths.ROOT}/claude-status.tmux"))],
    ]
    played = next(spec for spec in built_in().values() if spec.plugin_pattern)  # as in hooks.json
    os.makedirs(status_folder := played.status_folder(os.environ))
    python = [*paths.PYTHON, "-c", _PLAY.format(plays.__name__), str(Path(paths.MAIN).parents[1])]
    for name, (_, project) in plays.PLAYS.items():
        play = [*python, name, paths.HOOK, played.name, status_folder]
        commands.append(["new-window", "-d", "-n", name, "-c", f"{home}/{project}", *play])
    return commands


def _end_everything(tmux: Tmux, home: str) -> None:
    """A process that outlived the demo, such as a worker of the tracker, would make `home` anew."""
    for number in _ENDING_SIGNALS:  # a closing terminal sends more than one
        signal.signal(number, signal.SIG_IGN)
    with suppress(UserError):
        tmux.run(["kill-server"])
    with suppress(UserError):
        control.stop()  # a web view that the user has tried out
    with suppress(UserError):
        client.ask(protocol.Quit(), start=False)
    wait_until(lambda: not _is_in_use(home), 5, pause=0.02)


def _is_in_use(home: str) -> bool:
    others = (each.pid for each in processes.everything() if each.pid != os.getpid())
    is_home_of_any = any(processes.environment(pid).get("HOME") == home for pid in others)
    return is_home_of_any or is_locked(paths.state("tracker.pid"))
