"""Puts the tracker together, keeps its rhythm, and decides when it leaves."""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from claude_status import paths
from claude_status.errors import UserError
from claude_status.files import write_private
from claude_status.options import Settings
from claude_status.outputs.badges import Painter
from claude_status.outputs.iterm import ItermTabs
from claude_status.outputs.notifier import Notifier
from claude_status.outputs.zellij import ZellijTabs
from claude_status.remote.hosts import Hosts
from claude_status.resume.recorder import Recorder
from claude_status.tracker.control import Connection, Control
from claude_status.tracker.discovery import Discovery
from claude_status.tracker.hub import Tracker
from claude_status.tracker.inbox import Inbox, Message
from claude_status.tracker.launch import WAKE_FD
from claude_status.tracker.log import contained
from claude_status.tracker.navigation import Navigation
from claude_status.tracker.placement import Placement
from claude_status.tracker.requests import Requests
from claude_status.tracker.screens import Screens
from claude_status.tracker.senses import Senses
from claude_status.tracker.store import Store
from claude_status.version import version_of

BEAT = 0.2  # all polling happens on one beat, so the process wakes as seldom as it can
_LINGER = 2.0  # with nothing to watch
_MAX_UNSAVED = 200  # events, well short of the inbox's slots


class Leaving(NamedTuple):
    idle: bool = False
    successor: str = ""  # the plugin folder that takes over
    uninstalling: bool = False


class Service:
    def __init__(self, lock: int) -> None:
        self.lock = lock
        self.leaving: Leaving | None = None
        self.version = version_of()
        self.tracker = tracker = Tracker()
        self.inbox = Inbox("inbox", WAKE_FD)
        self.store = Store(tracker, self.inbox)
        placement = Placement(tracker)
        self.discovery = Discovery(tracker, placement)
        self.senses = Senses(tracker, self.inbox, placement, self._intercept)
        self.screens = Screens(self.senses)
        self.navigation = Navigation(tracker)
        self.requests = Requests(tracker, self.navigation, self.store.save)
        self._roots: dict[str, float] = {}  # plugin folders heard from, and when each was checked
        self._beats = 0
        self._needed_at = time.monotonic()

        self.store.load()
        self.recorder = Recorder(tracker, self.requests, self.senses)
        tracker.outputs = [
            self.recorder,
            control := Control(tracker, self._answer),
            Hosts(tracker, self.navigation, control),
            ItermTabs(tracker),
            zellij := ZellijTabs(tracker),
            Notifier(tracker, self.navigation, zellij, self.store.save),
        ]
        self.senses.read_inbox()  # the last words of agents whose server has gone
        self.store.drop_orphans()

    def run(self) -> Leaving:
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: self._leave(Leaving()))
        self.tracker.loop.watch(WAKE_FD, self._wake)
        self.tracker.loop.later(0, self._wake)
        self.tracker.loop.later(0, self._beat)
        while self.leaving is None:
            self.tracker.loop.turn()
        for output in self.tracker.outputs:
            with contained():
                output.close(uninstalling=self.leaving.uninstalling)
        if self.leaving.uninstalling:
            self.tracker.agents.clear()
            self.tracker.servers.clear()
        self.tracker.unsaved = True
        self.store.save()
        return self.leaving

    def _wake(self) -> None:
        self.senses.read_inbox()
        if len(self.inbox.handled) > _MAX_UNSAVED:
            self.store.save()

    def _beat(self) -> None:
        # Every second beat is left out while all fast signals are pushed to us.
        step = 1 if self.senses.polls_files() or self.screens.polls_titles() else 2
        self.tracker.loop.later(BEAT * step, self._beat)
        beat, self._beats = self._beats, self._beats + step
        tasks: tuple[tuple[int, Callable[[], object]], ...] = (
            (6, self.senses.check_processes),
            (1, self.senses.read_due_files),
            (75, self.senses.read_all_files),
            (1, lambda: self.screens.read_titles(idle_too=beat % 3 == 0)),
            (2, self.discovery.check_pid_folders),
            (2, self.store.save),
            (5, self.screens.read_screens),
            (5, self._sweep_servers),
            (5, self._check_self),
            (25, self._refresh),
        )
        for every, task in tasks:
            if -beat % every < step:  # it is due before the next beat
                with contained():
                    task()

    def _sweep_servers(self) -> None:
        """Catches what no hook tells: renames, hookless agents, a theme that uses `setw`."""
        for server in self.tracker.servers.values():
            pause = min(20.0, max(1.5, len(server.snapshot.panes) / 3))  # a look costs per pane
            if time.monotonic() - server.looked_at > pause:
                server.look()

    def _refresh(self) -> None:
        self._wake()
        self.inbox.sweep()
        self.tracker.changed()  # colours fade, and reminders come due

    def _check_self(self) -> None:
        tracker = self.tracker
        settings = Settings()
        if settings.given != tracker.settings.given:
            tracker.settings = settings
            for server in tracker.servers.values():
                server.rewire()
            tracker.changed()
        watched = any(not agent.adapter.facts.exited for agent in tracker.agents.values())
        if watched or tracker.servers or any(output.is_busy() for output in tracker.outputs):
            self._needed_at = time.monotonic()
        if not self._is_the_tracker():
            self._leave(Leaving())
        elif not os.path.exists(paths.HOOK):
            others = [root for root in self._roots if version_of(root)]
            if others:
                self._leave(Leaving(successor=max(others, key=version_of)))
            else:
                self._clear_badges()
                self._leave(Leaving())
        elif time.monotonic() - self._needed_at > _LINGER:
            self._leave(Leaving(idle=True))

    def _clear_badges(self) -> None:
        """With the plugin deleted, nobody would ever correct them."""
        for server in self.tracker.servers.values():
            with suppress(UserError):
                server.tmux.run(*Painter().changes(server.snapshot, server.settings, {}, [], 0))

    def _is_the_tracker(self) -> bool:
        """Not once our folder is deleted or the host renamed: hooks would start another."""
        try:
            mine = os.path.samestat(os.fstat(self.lock), os.stat(paths.state("tracker.pid")))
            return mine and os.path.samestat(os.fstat(WAKE_FD), os.stat("wake"))
        except OSError:
            return False

    def _intercept(self, message: Message) -> bool:
        self._consider(message.root)
        if message.agent == "tmux":
            self.recorder.hear(message)
            self.requests.from_tmux(message)
        return message.agent == "tmux"

    def _answer(self, connection: Connection) -> None:
        self._consider(connection.request.get("root", ""))
        if connection.request["op"] == "quit":
            connection.send({"servers": [s.tmux.variable for s in self.tracker.servers.values()]})
            self.leaving = Leaving(uninstalling=True)
        elif self.leaving is None:  # or else the command asks our successor
            self._wake()
            self.senses.read_all_files()
            self.requests.answer(connection)

    def _consider(self, root: str) -> None:
        """Hand over to a newer copy of the plugin, which may be our own folder, updated."""
        if root and time.monotonic() - self._roots.get(root, -60.0) > 2:
            self._roots[root] = time.monotonic()
            if _is_newer(root, self.version):
                self._leave(Leaving(successor=root))

    def _leave(self, leaving: Leaving) -> None:
        self.leaving = self.leaving or leaving


def _is_newer(root: str, version: tuple[int, ...]) -> bool:
    runnable = os.access(os.path.join(root, "scripts", "claude-status"), os.X_OK)
    return runnable and version_of(root) > version


def serve(lock: int) -> Leaving:
    """An older copy's hook can win the lock during a handover, so the link names the successor."""
    linked = os.path.realpath(paths.current())
    if _is_newer(linked, version_of()):
        return Leaving(successor=linked)
    with suppress(OSError):
        paths.link_current()
    with suppress(OSError):
        write_private("python", sys.executable + "\n")
    leaving = Service(lock).run()
    if leaving.successor:
        with suppress(OSError):
            paths.link_current(os.path.realpath(leaving.successor))
    return leaving
