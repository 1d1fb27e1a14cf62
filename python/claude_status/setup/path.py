"""Puts `claude-status` on PATH, in the start-up files of bash, zsh and fish."""

from __future__ import annotations

import os
import shutil
from contextlib import suppress

from claude_status.agents.integration import InstallContext, Integration, TextBlock
from claude_status.setup.editors import text_block
from claude_status.system import paths
from claude_status.system.invocation import is_on_path

NAME = "path"
# A folder with a single link. scripts/ cannot go on PATH, since it has names such as `test`.
_FOLDER = "$HOME/.local/share/claude-status/bin"
# It goes first, ahead of any older command of that name.
# In a file with CRLF line ends, the closing comment keeps the CR out of the command.
_SH = f'case :$PATH: in *:"{_FOLDER}":*) ;; *) export PATH="{_FOLDER}:$PATH" ;; esac # once'
_FISH = f'contains "{_FOLDER}" $PATH; or set -gx PATH "{_FOLDER}" $PATH # once'


def integration(context: InstallContext) -> Integration:
    home, config = context.env["HOME"], context.folder("XDG_CONFIG_HOME", ".config")
    # A login bash, as on a Mac or in tmux, reads only the first of these that exists.
    logins = [f"{home}/{name}" for name in (".bash_profile", ".bash_login", ".profile")]
    files = {
        "bash": [f"{home}/.bashrc", next(filter(os.path.exists, logins), logins[-1])],
        "zsh": [f"{context.env.get('ZDOTDIR') or home}/.zshrc"],
        "fish": [f"{config}/fish/conf.d/claude-status.fish"],
    }
    own_shell = os.path.basename(context.env.get("SHELL", ""))
    shells = [shell for shell in files if shell == own_shell or shutil.which(shell)] or ["bash"]
    wanted = [path for shell in shells for path in files[shell]]
    known = [*logins, *(path for listed in files.values() for path in listed)]
    wanted += [path for path in known if text_block.is_in(context.read(path), NAME)]
    edits = [
        TextBlock(path, _FISH if path.endswith(".fish") else _SH, name=NAME)
        for path in dict.fromkeys(wanted)
    ]
    return Integration("", edits, ["New shells have `claude-status` on PATH."])


def start_up_files(context: InstallContext) -> list[str]:
    """Where users keep their aliases, functions and variables."""
    home, config = context.env["HOME"], context.folder("XDG_CONFIG_HOME", ".config")
    zsh = context.env.get("ZDOTDIR") or home
    names = (".bashrc", ".bash_aliases", ".bash_profile", ".profile", ".aliases")
    return [
        *(f"{home}/{name}" for name in names),
        *(f"{zsh}/{name}" for name in (".zshrc", ".zshenv", ".zprofile")),
        f"{config}/fish/config.fish",
    ]


def is_useful() -> bool:
    return not is_on_path()


def make_link() -> None:
    os.makedirs(paths.shared("bin"), exist_ok=True)
    with suppress(FileExistsError):
        os.symlink("../current/scripts/claude-status", paths.shared("bin", "claude-status"))


def remove_link() -> None:
    shutil.rmtree(paths.shared("bin"), ignore_errors=True)
