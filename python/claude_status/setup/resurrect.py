"""Fetches tmux-resurrect and tmux-continuum unless they are there, and has tmux load them."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import subprocess

from claude_status.agents.integration import InstallContext, Integration, TextBlock
from claude_status.setup import Refusal, tmux_config
from claude_status.setup.editors import text_block
from claude_status.system import paths
from claude_status.tmux.language import escaped

NAME = "resurrect"
_PLUGINS = ("resurrect", "continuum")  # in the order in which they must load
_SOURCE = "https://github.com/tmux-plugins/tmux-{}"
_FETCH_TIMEOUT = 120.0
_OPTIONS = ("set -g @continuum-save-interval 5", "set -gqo @continuum-restore on")


def integration(context: InstallContext) -> Integration:
    """Our lines go last: tmux-continuum saves through status-right, which themes replace."""
    lines, steps = list(_OPTIONS), []
    for plugin in _PLUGINS:
        if not _is_loaded_by_user(context, plugin):
            entry = _portable(f"{_clone(context, plugin) or _our_clone(plugin)}/{plugin}.tmux")
            # tmux waits for an open output, which would stall the config during a restore.
            lines.append(f'run-shell "test ! -x {entry} || {entry} >/dev/null 2>&1"')
        elif not _clone(context, plugin):
            steps.append(f"Your config names tmux-{plugin}. If TPM has yet to fetch it: prefix, I")
    path = tmux_config.own_file(context, NAME)
    edit = TextBlock(path, "\n".join(lines), name=NAME)
    return Integration("", [edit], [*steps, tmux_config.how_to_reload(path)])


def is_useful(context: InstallContext) -> bool:
    has_both = all(_is_loaded_by_user(context, plugin) for plugin in _PLUGINS)
    return bool(shutil.which("tmux")) and not has_both


def fetch(context: InstallContext) -> None:
    for plugin in _PLUGINS:
        is_there = _clone(context, plugin) or os.path.isdir(_our_clone(plugin))
        if not is_there and not _is_loaded_by_user(context, plugin):
            _git_clone(_SOURCE.format(plugin), _our_clone(plugin))


def remove_clones() -> None:
    shutil.rmtree(paths.shared("plugins"), ignore_errors=True)


def _git_clone(source: str, folder: str) -> None:
    """The folder appears whole or not at all."""
    print(f"  Fetching {source}", flush=True)
    draft = folder + ".new"
    shutil.rmtree(draft, ignore_errors=True)
    try:
        done = subprocess.run(
            ["git", "clone", "--quiet", "--depth=1", "--config=core.autocrlf=false", source, draft],
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_FETCH_TIMEOUT,
        )
    except FileNotFoundError:
        raise Refusal("git is not installed") from None
    except subprocess.TimeoutExpired:
        raise Refusal(f"{source} does not answer") from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip()
        raise Refusal(f"{source} cannot be fetched ({complaint})")
    os.rename(draft, folder)


def _is_loaded_by_user(context: InstallContext, plugin: str) -> bool:
    loads = re.compile(rf"@(plugin|tpm_plugins)\s.*tmux-{plugin}(?![\w-])|\brun.*\b{plugin}\.tmux")
    for path in tmux_config.files(context):
        theirs = text_block.outside(context.read(path), NAME)
        if any(loads.search(line.partition(" # ")[0]) for line in tmux_config.commands(theirs)):
            return True
    return False


def _clone(context: InstallContext, plugin: str) -> str:
    """The folder of the user's own clone of the plugin, or nothing."""
    folders = (f"{folder}/tmux-{plugin}" for folder in tmux_config.plugin_folders(context))
    return next((folder for folder in folders if os.path.exists(f"{folder}/{plugin}.tmux")), "")


def _our_clone(plugin: str) -> str:
    return paths.shared("plugins", f"tmux-{plugin}")


def _portable(path: str) -> str:
    """A word for the shell, inside tmux's double quotes. `~` keeps dotfiles portable."""
    below_home = path.removeprefix(paths.home(""))
    word = shlex.quote(path) if below_home == path else "~/" + shlex.quote(below_home)
    return escaped(re.sub(r'["$\\]', r"\\\g<0>", word))
