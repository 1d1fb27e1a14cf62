"""Leaves a file by which a hook in a sandbox finds the tracker that follows its tmux server.

Such a hook may have another host name, and so another state folder, and cannot see our processes.
"""

from __future__ import annotations

from contextlib import suppress

from claude_status.system import paths
from claude_status.system.files import write_private
from claude_status.system.processes import processes
from claude_status.tracker.interface import Feature


class Signpost(Feature):
    _written: set[str] | None = None

    def on_rows(self) -> None:
        servers = self.tracker.servers
        if processes.namespace and set(servers) != self._written:
            start = f"{processes.boot} {processes.namespace}"
            lines = (f"{start} {s.tmux.socket},{s.tmux.pid}\n" for s in servers.values())
            with suppress(OSError):
                write_private(paths.state("servers.txt"), "".join(lines))
                self._written = set(servers)
