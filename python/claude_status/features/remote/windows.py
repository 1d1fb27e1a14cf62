"""The local windows that show other machines' panes: one per host and tmux server.

A jump restarts the window's ssh. The new ssh lands on the agent's pane, wherever the user has since
gone in the other tmux, and counts there as a visit.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from claude_status.core.board import Row
from claude_status.system import ssh
from claude_status.tmux.environment import with_environment
from claude_status.tmux.launcher import pausing_on_error
from claude_status.tmux.server import Server
from claude_status.tracker.interface import Tracking

_IDENTITY = "#{pane_id} #{pane_pid}"


class Windows:
    def __init__(self, tracker: Tracking) -> None:
        self.tracker, self._storage = tracker, tracker.storage("remote")
        # By server and host: the local pane, that pane's pid, and the id of the row that it shows.
        self._opened: dict[str, dict[str, tuple[str, str, str]]] = {
            key: {host: (pane, pid, id) for host, (pane, pid, id) in opened.items()}
            for key, opened in self._storage.get({}).items()
            if key in tracker.servers
        }
        self._opening: set[tuple[str, str]] = set()

    def open(self, server: Server, session_id: str, row: Row, then: Callable[[str], None]) -> None:
        host, argv = row.host or "", ssh.attach(row)

        def start(env: dict[str, str]) -> None:
            # tmux would hand the new pane the PATH of the asking client, which is the tracker's.
            command = ["env", f"PATH={env.get('PATH', '')}", *pausing_on_error(argv)]
            if pane := self._pane(server, host):
                identify = ["display-message", "-p", "-t", pane, _IDENTITY]
                server.send([["respawn-pane", "-k", "-t", pane, *command], identify], started)
            else:
                where = ["-t", f"{session_id}:", "-n", host]
                server.send([["new-window", "-dPF", _IDENTITY, *where, *command]], started)

        def started(ok: bool, output: str) -> None:
            self._opening.discard((server.key, host))
            if ok:
                pane, pid = output.split()
                self._opened.setdefault(server.key, {})[host] = pane, pid, row.id
                self._storage.set(self._opened)
                server.refresh(partial(then, pane))

        if (server.key, host) not in self._opening:
            self._opening.add((server.key, host))
            server.refresh(partial(with_environment, server, start))

    def shown(self, server: Server) -> dict[str, Row]:
        return {
            pane: row
            for host, (pane, _, id) in self._opened.get(server.key, {}).items()
            for row in self.tracker.remote.get(host, ())
            if row.id == id and self._pane(server, host)
        }

    def _pane(self, server: Server, host: str) -> str:
        """The host's pane, but only while it runs our ssh: the next jump kills what runs there."""
        id, pid, _ = self._opened.get(server.key, {}).get(host, ("", "", ""))
        pane = server.snapshot.panes.get(id)
        return id if pane and str(pane.pid) == pid else ""
