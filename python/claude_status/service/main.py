"""Puts the tracker, its sources and the features together, and decides when the process leaves."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from claude_status import agents, protocol
from claude_status.service.control import Connection, Control
from claude_status.service.features import Features
from claude_status.service.recovery import find_recorded_agents
from claude_status.service.requests import Requests
from claude_status.service.tmux_events import TmuxEvents
from claude_status.system import paths
from claude_status.system.copies import Copies, Copy
from claude_status.system.files import write_private
from claude_status.system.log import contained
from claude_status.system.loop import Loop
from claude_status.system.processes import processes
from claude_status.tmux.options import Settings
from claude_status.tracker import placement
from claude_status.tracker.inbox import Inbox, Message
from claude_status.tracker.sources import Sources
from claude_status.tracker.store import Store
from claude_status.tracker.tracker import Tracker

_LINGER = 1.0  # seconds that the tracker stays with nothing to watch
_PS_DEADLINE = 5.0
_FULL_DISK_PAUSE = 5.0


class Leaving(NamedTuple):
    idle: bool = False
    successor: Copy | None = None
    uninstalling: bool = False


def hook_variables() -> str:
    """The line that tells scripts/hook which variables to pass on."""
    return " ".join(sorted({*agents.hook_variables(), *placement.VARIABLES})) + "\n"


def _own_files() -> list[str]:
    """What `_reload_settings` and `_consider_leaving` look at."""
    return [paths.config_file(), paths.HOOK, paths.state("tracker.pid"), paths.current("scripts")]


class Service:
    def __init__(self, lock: int, wake: int, copies: Copies) -> None:
        self.lock, self.copies = lock, copies
        self.leaving: Leaving | None = None
        self.loop = Loop()
        self._unneeded_since: float | None = None
        self._write_hook_variables()
        processes.never_block(self._run_in_background)

        self.tracker = Tracker(self.loop, processes, Inbox("inbox", wake), Store("state.json"))
        self.sources = Sources(self.tracker, self._intercept)
        self.control = Control(self.loop, self._answer)
        self.tracker.load()
        find_recorded_agents(self.sources.admission)  # before the recorder counts them as cut off
        self.features = Features(self.tracker, self._has_local_watcher)
        self.tmux_events = TmuxEvents(self.tracker, self.features)
        self.requests = Requests(self.sources, self.features, self.tmux_events.echoes, self._quit)

    def run(self, started: Callable[[], object]) -> Leaving:
        tracker, loop, sources = self.tracker, self.loop, self.sources
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._leave_on_signal)
        sources.start()
        loop.later(0, started)  # before the first save, which may be in a new format
        sources.rest.paths.append(_own_files)
        sources.rest.pids.append(self.features.web_keeper.pids)
        tracker.beat.every(1, self._reload_settings)
        tracker.beat.every(1, self._consider_leaving)
        loop.watch(tracker.inbox.wake_fd, sources.hooks.read)
        loop.later(0, tracker.beat.run)
        loop.turn()  # at least one turn, even if the inbox has already named a successor
        while self.leaving is None:
            loop.turn()

        tracker.publish()
        for feature in tracker.features:
            with contained():
                feature.close(uninstalling=self.leaving.uninstalling)
        self.control.close()
        sources.close()
        if self.leaving.uninstalling:
            tracker.forget_everything()
        tracker.save()
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, signal.SIG_DFL)
        return self.leaving

    def _write_hook_variables(self) -> None:
        try:
            write_private("hook-variables.txt", hook_variables())
        except OSError:
            self.loop.later(_FULL_DISK_PAUSE, self._write_hook_variables)

    def _run_in_background(
        self, argv: Sequence[str], env: Mapping[str, str], done: Callable[[str], None]
    ) -> None:
        self.loop.run(argv, lambda status, output: done(output), timeout=_PS_DEADLINE, env=env)

    def _has_local_watcher(self) -> bool:
        """Whether a command on this machine is connected. Other machines ask for `local` rows."""
        return any(not peer.message.get("local") for peer in self.control.connections)

    def _reload_settings(self) -> None:
        settings = Settings.load()
        if settings.given != self.tracker.settings.given:
            self.tracker.settings = settings
            for server in self.tracker.servers.values():
                server.rewire()
            self.tracker.redraw()

    # What arrives

    def _intercept(self, message: Message) -> bool:
        self._consider_copy(message.root, afresh=message.event == "load")
        if message.agent == "tmux":
            self.tmux_events.hear(message)
        elif message.agent:  # a nameless message is in a later format, for its own copy to read
            self.copies.note_agent_hook(message.root)
        return message.agent in ("tmux", "")

    def _answer(self, connection: Connection) -> None:
        self._consider_copy(connection.message.get("root", ""))
        # While we leave, a command must ask our successor. But no successor may follow a `quit`.
        if self.leaving is None or connection.message.get("op") == protocol.Quit.op:
            self.requests.answer(connection)

    # Leaving

    def _consider_copy(self, root: str, *, afresh: bool = False) -> None:
        """Hand over to a newer copy of the plugin, which may be our own folder, updated."""
        if successor := self.copies.successor_in(root, afresh=afresh):
            self._leave(Leaving(successor=successor))

    def _consider_leaving(self) -> None:
        now = self.loop.monotonic()
        if self._is_needed():
            self._unneeded_since = None
        else:
            self._unneeded_since = self._unneeded_since or now
            self.tracker.beat.stay_awake()
        if os.path.islink(paths.current()):  # `uninstall` removes it
            self.copies.repair_link()
        if not self._is_the_tracker():
            self._leave(Leaving())
        elif not os.path.exists(paths.HOOK):
            successor = self.copies.best_other()
            if successor is None:
                self.features.badges.clear()  # no tracker would ever correct the badges
            self._leave(Leaving(successor=successor))
        elif now - (self._unneeded_since or now) > _LINGER:
            self._unneeded_since = now
            # With our folder broken by an update, no tracker could start after us.
            if self.tracker.inbox.is_empty() and paths.ROOT not in self.copies.failures():
                self._leave(Leaving(idle=True))

    def _is_needed(self) -> bool:
        tracker = self.tracker
        has_agents = any(not (a.facts.exited or a.stands_for) for a in tracker.agents.values())
        is_busy = tracker.store.is_failing or any(feature.is_busy() for feature in tracker.features)
        return has_agents or is_busy or bool(tracker.servers or self.control.connections)

    def _is_the_tracker(self) -> bool:
        """False once the state folder is deleted or the host renamed: hooks start a new tracker."""
        try:
            mine = os.path.samestat(os.fstat(self.lock), os.stat(paths.state("tracker.pid")))
            return mine and os.path.samestat(os.fstat(self.tracker.inbox.wake_fd), os.stat("wake"))
        except OSError:
            return False

    def _leave_on_signal(self, *_: object) -> None:
        self._leave(Leaving())
        with suppress(OSError):  # Python goes back to waiting after a signal's handler
            os.write(self.tracker.inbox.wake_fd, b"\0")

    def _quit(self) -> None:
        self.leaving = Leaving(uninstalling=True)

    def _leave(self, leaving: Leaving) -> None:
        self.leaving = self.leaving or leaving
