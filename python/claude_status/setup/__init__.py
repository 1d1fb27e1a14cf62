"""Carries out the edits that agents' specs describe, and takes them back.

The editors (own_file, json_members, toml_list, text_block) are pure. Each has `install`, `remove`
and `snippet`, from text to text. `remove` also gets the text from before our first edit, or None
if that is unknown. Libraries are imported where they are used, so `doctor` can do without them.
"""

from typing import NamedTuple


class Retirement(NamedTuple):
    """What to switch off of the shell plugin in one file. Its editor is shell_plugin."""

    path: str
    lines: tuple[str, ...] = ()  # of tmux's config
    plugins: tuple[str, ...] = ()  # in Claude's settings
    commands: tuple[str, ...] = ()  # of hooks there


class Refusal(Exception):
    """Why a file has to stay as it is. The message follows the file's name."""
