"""What the tracker has saved about the user's agents, which `uninstall` deletes."""

from __future__ import annotations

import glob
import json
import os
import shutil
from contextlib import suppress

from claude_status.core.errors import UserError
from claude_status.system import paths
from claude_status.tmux.gateway import Tmux

# The last `*` also takes a file's draft, and a damaged copy that was set aside.
_PATTERNS = ["history.json*", "state.json*", "resume/*.json*", "inbox/*", "web-secret.json*"]
_PATTERNS += ["follow-ups/*", "changes/*"]


def files(folder: str = "") -> list[str]:
    base = glob.escape(folder or paths.state())
    return [path for pattern in _PATTERNS for path in glob.glob(os.path.join(base, pattern))]


def other_hosts() -> list[str]:
    """The folders of other host names that hold such files. A home can be shared."""
    own = paths.state().rstrip("/")
    folders = glob.glob(glob.escape(os.path.dirname(own)) + "/*")
    return sorted(folder for folder in folders if folder != own and files(folder))


def delete() -> None:
    for path in files():
        with suppress(FileNotFoundError):
            (shutil.rmtree if os.path.isdir(path) else os.unlink)(path)


def servers() -> list[Tmux]:
    """The tmux servers that the last tracker knew. Their hooks would start a new tracker."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        with open(paths.state("state.json"), "rb") as stream:
            saved = json.load(stream)["storage"]["servers"].values()
        found = (Tmux.from_variable(name, os.path.dirname(binary)) for name, binary, *_ in saved)
        return [tmux for tmux in found if tmux and _is_there(tmux)]
    return []


def _is_there(tmux: Tmux) -> bool:
    try:
        return bool(tmux.run(["display-message", "-p", "#{pid}"], check=False))
    except UserError:  # the server is stopped, which unwiring will find and report
        return True
