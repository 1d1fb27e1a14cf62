"""Keeps a link to each host in @claude_hosts, and puts what they send on the board."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.core.text import one_line
from claude_status.outputs import Output
from claude_status.outputs.environment import with_environment
from claude_status.remote import ssh
from claude_status.remote.link import Environment, Link
from claude_status.remote.windows import Windows
from claude_status.tracker.control import Control
from claude_status.tracker.hub import Tracker
from claude_status.tracker.log import log
from claude_status.tracker.navigation import Navigation, Position

MAX_HOSTS = 32
_MARK_SECONDS = 20.0


class Hosts(Output):
    def __init__(self, tracker: Tracker, navigation: Navigation, control: Control) -> None:
        super().__init__(tracker)
        self.control = control
        self.links: dict[str, Link] = {}
        self.windows = Windows(tracker)
        self._names: list[str] = []
        self._offered: dict[str, float] = {}  # turns with background work that a jump has been to
        navigation.open_remote = self._open
        navigation.shown_remote = self.windows.shown
        navigation.mark_remote = self._mark
        tracker.changed()

    def update(self, board: list[Row]) -> None:
        names = self._wanted()
        if names != self._names:
            self._names, linked = names, names[:MAX_HOSTS]
            for host in self.links.keys() - linked:
                self.links.pop(host).close()
            for host in set(linked) - self.links.keys():
                environment = partial(self._with_environment, host)
                self.links[host] = Link(self.tracker.loop, host, environment, self._publish)
            self._publish()

    def close(self, *, uninstalling: bool) -> None:
        for link in self.links.values():
            link.close()

    def _wanted(self) -> list[str]:
        tracker = self.tracker
        settings = [server.settings for server in tracker.servers.values()]
        # If only other machines are watching, two trackers would keep each other alive for ever.
        watched = any(not peer.request.get("local") for peer in self.control.connections)
        if not settings and (tracker.agents or watched):
            settings = [tracker.settings]
        return list(dict.fromkeys(name for s in settings for name in s["@claude_hosts"].split()))

    def _with_environment(self, host: str, then: Callable[[Environment], None]) -> None:
        servers = self.tracker.servers.values()
        naming = (s for s in servers if host in s.settings["@claude_hosts"].split())
        with_environment(next(naming, None), lambda env: then({**env, **ssh.NO_PROMPT}))

    def _publish(self) -> None:
        tracker = self.tracker
        tracker.remote = {
            host: [self._as_shown(row) for row in link.rows]
            for host, link in self.links.items()
            if link.rows is not None
        }
        details = {host: link.detail for host, link in self.links.items()}
        hosts = [
            {
                "host": one_line(host),
                "reachable": host in tracker.remote,
                "detail": details.get(host, f"only {MAX_HOSTS} hosts are followed"),
            }
            for host in self._names[: MAX_HOSTS + 1]
        ]
        tracker.board_extras.pop("hosts", None)
        if hosts:
            tracker.board_extras["hosts"] = hosts
        tracker.changed()

    def _as_shown(self, row: Row) -> Row:
        offered = row.state is State.SHELLS and self._offered.get(row.id) == row.since
        return row._replace(queued=False) if offered else row

    def _open(self, here: Position, row: Row, then: Callable[[str], None]) -> None:
        self.windows.open(here, row, then)
        if row.state is State.SHELLS:
            ids = {other.id for other in self.tracker.board()}
            self._offered = {id: since for id, since in self._offered.items() if id in ids}
            self._offered[row.id] = row.since
            self._publish()

    def _mark(self, row: Row, command: str) -> None:
        """The agent's own tracker keeps the mark, and the result comes back with its board."""
        argv = ssh.mark(row, command)

        def ended(status: int | None, output: str) -> None:
            if status != 0:
                log(f"`{command}` failed on {row.host}")

        def run(env: Environment) -> None:
            self.tracker.loop.run(argv, ended, timeout=_MARK_SECONDS, env=env)

        self._with_environment(row.host or "", run)
        if command == "unread" and row.id in self._offered:
            del self._offered[row.id]
            self._publish()
