"""Keeps a link to each host in @claude_hosts, and puts the hosts' rows on the board."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import partial

from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.core.text import one_line
from claude_status.features.remote.link import Environment, Link
from claude_status.features.remote.windows import Windows
from claude_status.system import ssh
from claude_status.system.log import log
from claude_status.system.stored import Json
from claude_status.tmux.environment import with_environment
from claude_status.tmux.server import Server
from claude_status.tracker.interface import Feature, Tracking

MAX_HOSTS = 32
_MARK_SECONDS = 20.0


class Hosts(Feature):
    def __init__(self, tracker: Tracking, has_local_watcher: Callable[[], bool]) -> None:
        super().__init__(tracker)
        self._has_local_watcher = has_local_watcher
        self._links: dict[str, Link] = {}
        self._windows = Windows(tracker)
        self._names: list[str] = []
        self._offered: dict[str, float] = {}  # by row: the `shells` turn that a jump has visited
        self._parked_after: dict[str, str] = {}  # by row
        tracker.send_board_soon()

    def on_board(self, board: list[Row]) -> None:
        names = self._wanted()
        if names != self._names:
            self._names, linked = names, names[:MAX_HOSTS]
            for host in self._links.keys() - linked:
                self._links.pop(host).close()
            for host in set(linked) - self._links.keys():
                environment = partial(self._with_environment, host)
                self._links[host] = Link(self.tracker.loop, host, environment, self._publish)
            self._publish()

    def close(self, *, uninstalling: bool) -> None:
        for link in self._links.values():
            link.close()

    def report(self) -> list[Json]:
        """The `hosts` of docs/list.schema.json."""
        details = {host: link.detail for host, link in self._links.items()}
        return [
            {
                "host": one_line(host),
                "reachable": host in self.tracker.remote,
                "detail": details.get(host, f"only {MAX_HOSTS} hosts are followed"),
            }
            for host in self._names[: MAX_HOSTS + 1]
        ]

    def shown(self, server: Server) -> dict[str, Row]:
        """Other machines' rows, by the local pane that was opened on each."""
        return self._windows.shown(server)

    def open(self, server: Server, session_id: str, row: Row, then: Callable[[str], None]) -> None:
        """Opens another machine's pane, and calls back with the local pane that shows it."""
        self._windows.open(server, session_id, row, then)
        if row.state is State.SHELLS:
            ids = {other.id for other in self.tracker.board()}
            self._offered = {id: since for id, since in self._offered.items() if id in ids}
            self._offered[row.id] = row.since
            self._publish()

    def mark(self, row: Row, command: str, text: str = "") -> None:
        """Runs a command such as `park` on the row's machine. The result comes in a board."""
        host, request = row.host or "", b""
        if command in ("park", "unread"):
            argv = ssh.mark(row, command)
        else:  # by id, as there may be no pane, and on stdin, where no shell reads the text
            call = {"call": command, "id": row.id.removeprefix(f"{host}/"), "text": text}
            argv, request = ssh.serve(host), json.dumps(call).encode() + b"\n"

        def ended(status: int | None, output: str) -> None:
            if status != 0 or '{"error"' in output:
                log(f"`{command}` failed on {row.host}")

        def run(env: Environment) -> None:
            self.tracker.loop.run(argv, ended, timeout=_MARK_SECONDS, stdin=request, env=env)

        self._with_environment(host, run)
        if command == "unread" and row.id in self._offered:
            del self._offered[row.id]
            self._publish()

    def park_after(self, id: str, other: str | None) -> None:
        """Shows a row as parked, on this machine alone. None ends that."""
        if other:
            self._parked_after[id] = other
        else:
            self._parked_after.pop(id, None)
        self._publish()

    def _wanted(self) -> list[str]:
        tracker = self.tracker
        settings = [server.settings for server in tracker.servers.values()]
        # If only other machines are watching, two trackers would keep each other alive for ever.
        if not settings and (tracker.agents or self._has_local_watcher()):
            settings = [tracker.settings]
        return list(dict.fromkeys(name for s in settings for name in s["@claude_hosts"].split()))

    def _with_environment(self, host: str, then: Callable[[Environment], None]) -> None:
        server = next(iter(servers_following(self.tracker, host)), None)
        with_environment(server, lambda env: then({**env, **ssh.NO_PROMPT}))

    def _publish(self) -> None:
        rows = {
            host: [self._as_shown(row) for row in link.rows]
            for host, link in self._links.items()
            if link.rows is not None
        }
        self.tracker.show_remote(rows)
        self.tracker.send_board_soon()  # the report may have changed, though no row has

    def _as_shown(self, row: Row) -> Row:
        if other := self._parked_after.get(row.id):
            return row._replace(parked=True, queued=False, parked_after=other)
        offered = row.state is State.SHELLS and self._offered.get(row.id) == row.since
        return row._replace(queued=False) if offered else row


def servers_following(tracker: Tracking, host: str) -> list[Server]:
    return [s for s in tracker.servers.values() if host in s.settings["@claude_hosts"].split()]
