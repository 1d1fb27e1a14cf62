"""Lets the tracker rest: names all that a source could find, so that the kernel can wake us."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from weakref import WeakKeyDictionary

from claude_status.system.alarm import Alarm, Triggers
from claude_status.system.loop import Callback, Loop
from claude_status.tmux.server import Server
from claude_status.tracker.tracker import Tracker

AlarmMaker = Callable[[Loop, Callback], Alarm]
_SWEEP_PAUSE_AT_REST = 60.0  # at least. Only a change that no hook or terminal tells needs it


class Rest:
    def __init__(self, tracker: Tracker, make_alarm: AlarmMaker) -> None:
        self.tracker = tracker
        self.paths: list[Callable[[], Iterable[str]]] = []  # each names files that a poll reads
        self.pids: list[Callable[[], Iterable[int]]] = []  # and processes that a poll looks for
        self.alarm = make_alarm(tracker.loop, partial(tracker.beat.stay_awake, delay=0))
        self._watched: WeakKeyDictionary[Server, set[tuple[str, int]]] = WeakKeyDictionary()
        self._began_at = 0.0  # monotonic. One sweep follows, for the time of the user's last key
        self._output: set[str] = set()
        tracker.beat.set_alarm = self._set_alarm
        tracker.on_snapshot.append(self._wake_for_new_terminals)

    def sweep_servers(self) -> None:
        """Catches what no hook tells: keys, automatic names, a theme that uses `setw`."""
        for server in self.tracker.servers.values():
            pause = min(20.0, max(1.5, len(server.snapshot.panes) / 3))  # it costs for each pane
            if self.tracker.beat.is_resting and server.refreshed_at >= self._began_at:
                pause = max(_SWEEP_PAUSE_AT_REST, 10 * pause)
            if self.tracker.loop.monotonic() - server.refreshed_at > pause:
                server.refresh()

    def renew_alarm(self) -> None:
        """For a pane whose endless output has ended."""
        if self.tracker.beat.is_resting and self.tracker.awaited_output - self._output:
            self.tracker.beat.stay_awake(0)

    def _set_alarm(self) -> bool:
        tracker, processes = self.tracker, self.tracker.processes
        pids = {server.tmux.pid for server in tracker.servers.values()}
        pids.update(pid for named in self.pids for pid in named())
        keys = {agent.terminal.path for agent in tracker.agents.values() if agent.terminal}
        for server in tracker.servers.values():
            self._watched[server] = _terminals(server)
            keys.update(terminal for terminal, _ in self._watched[server])
            pids.update(pid for _, pid in self._watched[server])
        for agent in tracker.agents.values():
            pids.add(agent.pid)
            for pid in agent.reader.watched_pids():
                pids.add(agent.pid_here(pid, processes))
        output, tracker.awaited_output = tracker.awaited_output, set()
        live = {pid for pid in pids if processes.find(pid)}  # a zombie would ring at once
        paths = {path for named in self.paths for path in named() if path}
        self._began_at, self._output = tracker.loop.monotonic(), output
        return self.alarm.set(Triggers(live, paths, keys, output))

    def _wake_for_new_terminals(self, server: Server) -> None:
        """The alarm has to be set again."""
        if self.tracker.beat.is_resting and _terminals(server) != self._watched.get(server):
            self.tracker.beat.stay_awake()


def _terminals(server: Server) -> set[tuple[str, int]]:
    """The terminal and the process of each pane and client."""
    panes = {(pane.tty, pane.pid) for pane in server.snapshot.panes.values() if pane.tty}
    return panes | {(client.tty, client.pid) for client in server.snapshot.clients if client.tty}
