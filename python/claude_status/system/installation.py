"""Remembers the Python and the libraries that a package manager installed with us.

Only the package's own `claude-status` knows them: by its first line, a wrapper or PYTHONPATH. Hooks
and tmux start us through scripts/claude-status instead, which reads the same note.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import suppress

from claude_status.system import paths
from claude_status.system.files import write_private


def note() -> None:
    """One line each: our folder, the Python, and the folders that hold its libraries."""
    is_entry_point = os.path.dirname(sys.argv[0]) == os.path.dirname(sys.executable)
    if not paths.IS_PACKAGED and not is_entry_point:  # an editable install has only the latter
        return
    # PYTHONPATH may be that of whatever project the user is in, so it must not win later.
    folders = sorted(_with_libraries(sys.path), key=_python_path().__contains__)
    lines = [paths.ROOT, sys.executable, *folders]
    with suppress(OSError):
        # Under sudo, root must not leave its own files in the user's home.
        if lines != _read() and os.stat(paths.home()).st_uid == os.geteuid():
            os.makedirs(os.path.dirname(_location()), mode=0o700, exist_ok=True)
            write_private(_location(), "".join(f"{line}\n" for line in lines))
            # Homebrew and Nix put each version in a folder of its own, and delete the last.
            if os.path.islink(paths.current()) and not os.path.exists(paths.current()):
                paths.link_current()


def library_folders() -> list[str]:
    """Where our libraries may be, apart from Python's own places. `python -I` sees neither kind."""
    noted = _read()
    is_ours = noted[:2] == [paths.ROOT, sys.executable]
    return [*(noted[2:] if is_ours else ()), *_with_libraries(_python_path())]


def _location() -> str:
    return paths.shared("libraries", "installed")


def _read() -> list[str]:
    with suppress(OSError), open(_location(), encoding="utf-8", errors="surrogateescape") as stream:
        return stream.read().split("\n")[:-1]
    return []


def _python_path() -> list[str]:
    return list(map(os.path.normpath, os.environ.get("PYTHONPATH", "").split(os.pathsep)))


def _with_libraries(folders: Iterable[str]) -> list[str]:
    """Leaves out the working folder and other source code, which could shadow a module."""
    found = []
    for folder in filter(os.path.isabs, folders):
        with suppress(OSError):
            if any(name.endswith((".dist-info", ".egg-info")) for name in os.listdir(folder)):
                found.append(folder)
    return found
