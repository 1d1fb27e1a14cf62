"""What the tracker has saved about the user's agents, which `uninstall` deletes."""

from __future__ import annotations

import glob
import json
import os
from contextlib import suppress

from claude_status.core.errors import UserError
from claude_status.system import paths
from claude_status.tmux.gateway import Tmux

# With their drafts, and the copies that were set aside.
_PATTERNS = ("history.json*", "state.json*", "resume/*.json*", "inbox/*", "web-secret.json*")


def files() -> list[str]:
    return _files_in(paths.state())


def other_hosts() -> list[str]:
    """The folders of other host names that hold such files. A home can be shared."""
    own = paths.state().rstrip("/")
    folders = glob.glob(glob.escape(os.path.dirname(own)) + "/*")
    return sorted(folder for folder in folders if folder != own and _files_in(folder))


def delete() -> None:
    for path in files():
        with suppress(FileNotFoundError):
            os.unlink(path)


def servers() -> list[Tmux]:
    """Those that the last tracker knew. Their hooks would start another."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        with open(paths.state("state.json"), "rb") as stream:
            saved = json.load(stream)["storage"]["servers"].values()
        found = (Tmux.from_variable(name, os.path.dirname(binary)) for name, binary, *_ in saved)
        return [tmux for tmux in found if tmux and _is_there(tmux)]
    return []


def _is_there(tmux: Tmux) -> bool:
    try:
        return bool(tmux.run(["display-message", "-p", "#{pid}"], check=False))
    except UserError:  # it is stopped, which its caller will find and report
        return True


def _files_in(folder: str) -> list[str]:
    return [path for each in _PATTERNS for path in glob.glob(f"{glob.escape(folder)}/{each}")]
