"""Where our files are. Only HOME and the host's name count, as in `scripts/hook`."""

from __future__ import annotations

import os
import sys

_PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))
_IN_WHEEL = os.path.join(_PACKAGE, "plugin")
IS_PACKAGED = os.path.isdir(_IN_WHEEL)
# The folder that holds scripts/ and plugin.json.
ROOT = _IN_WHEEL if IS_PACKAGED else os.path.dirname(os.path.dirname(_PACKAGE))
# Where a wheel was installed: the folder that holds its bin/ and lib/. Empty for a clone.
PREFIX = _PACKAGE.rpartition("/lib")[0] if IS_PACKAGED else ""
HOOK = os.path.join(ROOT, "scripts", "hook")
COMMAND = os.path.join(ROOT, "scripts", "claude-status")
# Runs this copy with this Python, and with the flags that scripts/claude-status gives it.
PYTHON = (sys.executable, "-IS", "-X", "utf8")
MAIN = os.path.join(_PACKAGE, "__main__.py")


def home(*parts: str) -> str:
    return os.path.join(os.path.expanduser("~"), *parts)


def state(*parts: str) -> str:
    """A file of this host's tracker."""
    # Only Linux gives the hook the host's name for free. A Mac's changes with its network.
    host = os.uname().nodename if os.path.exists("/proc/sys/kernel/hostname") else "local"
    return home(".local", "state", "claude-status", host, *parts)


def shared(*parts: str) -> str:
    return home(".local", "share", "claude-status", *parts)


def current(*parts: str) -> str:
    """A path through the link to the plugin in use, which survives updates."""
    return shared("current", *parts)


def config_file() -> str:
    return home(".config", "claude-status", "config")


def link_current(root: str = ROOT) -> None:
    if os.path.realpath(current()) != root:
        os.makedirs(shared(), exist_ok=True)
        draft = shared(f"current.{os.getpid()}")
        os.symlink(root, draft)
        os.replace(draft, current())
