"""Makes each Ghostty window run `attach`."""

from __future__ import annotations

import os
import re
import shutil

from claude_status.agents.integration import InstallContext, Integration, TextBlock
from claude_status.setup.editors import text_block

NAME = "ghostty"
_PROGRAM = "~/.local/share/claude-status/current/scripts/claude-status"
# A single command, since Ghostty on a Mac puts `exec` first. If we are gone, a login shell opens.
LINE = f"""/bin/sh -c 'test -x {_PROGRAM} && exec {_PROGRAM} attach; exec "${{SHELL:-sh}}" -l'"""


def integration(context: InstallContext) -> Integration:
    """The last `command` that Ghostty reads counts, so our line ends the last file it reads."""
    texts = {path: context.read(path) for path in _configs(context)}
    ours = [path for path, text in texts.items() if text_block.is_in(text, NAME)]
    in_use = [path for path, text in texts.items() if text]
    path = (ours or in_use or _configs(context)[:1])[-1]
    theirs = "\n".join(text_block.outside(text, NAME) for text in texts.values())
    notes = {
        "command": "Your own `command` stays in the file, but ours takes its place.",
        "initial-command": "The first window still runs your `initial-command`.",
        "config-file": "A `command` in a file that `config-file` names would win over ours.",
    }
    steps = [note for key, note in notes.items() if re.search(rf"(?m)^\s*{key}\s*= *\S", theirs)]
    edit = TextBlock(path, f"command = {LINE}", name=NAME)
    return Integration("", [edit], [*steps, "Reload Ghostty's config, and open a window."])


def is_useful(context: InstallContext) -> bool:
    places = ["/Applications/Ghostty.app", *map(os.path.dirname, _configs(context))]
    return bool(shutil.which("ghostty")) or any(map(os.path.isdir, places))


def _configs(context: InstallContext) -> list[str]:
    """The config files, in the order in which Ghostty reads them. Every version reads the first."""
    folders = (
        f"{context.folder('XDG_CONFIG_HOME', '.config')}/ghostty",
        f"{context.env['HOME']}/Library/Application Support/com.mitchellh.ghostty",
    )
    return [f"{folder}/{name}" for folder in folders for name in ("config", "config.ghostty")]
