"""Facts about processes, from the best source that this machine has: /proc, sysctl or `ps`."""

from __future__ import annotations

import os

from claude_status.system.processes import linux
from claude_status.system.processes.table import Process, ProcessTable

__all__ = ["Process", "ProcessTable", "processes"]


def _best_table() -> ProcessTable:
    if os.path.isdir("/proc/self/fd"):
        return linux.ProcFiles()
    # Imported here, because Linux has no use for ctypes or subprocess.
    from claude_status.system.processes import darwin, ps

    return darwin.connect() or ps.Listing()


processes = _best_table()
