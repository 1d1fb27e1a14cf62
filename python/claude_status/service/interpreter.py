"""Notes which Python works, so that scripts/claude-status need not search for one."""

from __future__ import annotations

import os
import sys
from contextlib import suppress

from claude_status.system import paths
from claude_status.system.files import write_private


def note_python() -> None:
    """The second line is a standard library file: a quick sign that Python is still whole."""
    with suppress(OSError):
        write_private(paths.state("python"), f"{_lasting_python()}\n{os.__file__}\n")


def _lasting_python() -> str:
    """A project's venv comes and goes, so we take the Python that it was made from."""
    venv = os.path.dirname(os.path.dirname(sys.executable))
    if not os.path.exists(os.path.join(venv, "pyvenv.cfg")):
        return sys.executable
    if paths.ROOT.startswith(os.path.realpath(venv) + os.sep):
        return sys.executable  # we were installed into this venv, with our libraries
    base = os.path.join(sys.base_prefix, "bin", "python{}.{}".format(*sys.version_info))
    return base if os.access(base, os.X_OK) else os.path.realpath(sys.executable)
