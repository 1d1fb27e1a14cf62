"""Finds the records that this machine wrote under another host name.

Each name has its own folder, because other machines may share the home and keep their own records.
"""

from __future__ import annotations

import glob
import os
from collections.abc import Iterator
from contextlib import suppress

from claude_status.restore.record.record_file import Record, files, machine
from claude_status.system import paths
from claude_status.system.locks import is_locked
from claude_status.system.processes import processes


def others() -> Iterator[tuple[str, Record]]:
    """Each record of another host name whose tracker does not run, with that name."""
    own = paths.state().rstrip("/")
    for folder in glob.glob(glob.escape(os.path.dirname(own)) + "/*/resume"):
        host = os.path.dirname(folder)
        with suppress(OSError):
            if host != own and not is_locked(f"{host}/tracker.pid"):
                for path in files(".json", folder):
                    with suppress(OSError, ValueError):
                        yield os.path.basename(host), Record.read(path)


def is_ours(found: Record) -> bool:
    """Without machine ids to compare, only a record from since the last boot is known for ours."""
    if found.machine and machine():
        return found.machine == machine()
    me = processes.find(os.getpid())
    boots = {_boot(entry.started) for entry in found.entries.values()}
    return me is not None and _boot(me.started) in boots


def _boot(started: str) -> str:
    """On Linux, the only system that tells hosts apart, a process's start names its boot."""
    return started.partition(":")[0]
