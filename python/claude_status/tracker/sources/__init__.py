"""Where signals come from, and how often each source is asked."""

from __future__ import annotations

from collections.abc import Callable

from claude_status.system.beat import BEAT, Beat
from claude_status.tracker.admission import Admission
from claude_status.tracker.inbox import Message
from claude_status.tracker.sources.discovery import Discovery
from claude_status.tracker.sources.files import Files
from claude_status.tracker.sources.hooks import Hooks
from claude_status.tracker.sources.lives import Lives
from claude_status.tracker.sources.relays import Relays
from claude_status.tracker.sources.screens import Screens
from claude_status.tracker.sources.timers import Timers
from claude_status.tracker.sources.titles import Titles
from claude_status.tracker.sources.user_agents import follow_user_files
from claude_status.tracker.tracker import Tracker

_CROWD = 25  # agents


class Sources:
    """`intercept` sees each message first, and returns True if the message is not from an agent."""

    def __init__(self, tracker: Tracker, intercept: Callable[[Message], bool]) -> None:
        self.tracker = tracker
        self.admission = admission = Admission(tracker)
        relays = Relays(tracker)
        self._discovery = discovery = Discovery(tracker, admission, relays)
        self.files = files = Files(tracker, admission, lambda: self.hooks.read())
        self.hooks = hooks = Hooks(tracker, admission, files, intercept)
        self.lives = Lives(tracker, admission, hooks)
        titles = Titles(tracker, admission, hooks)
        screens = Screens(tracker, hooks)
        timers = Timers(tracker, files)

        polled = (files, titles, screens, relays)
        self.beat = Beat(
            tracker.loop,
            is_hurried=lambda: any(source.are_polled() for source in polled),
            is_crowded=lambda: len(tracker.agents) > _CROWD,
        )
        every = self.beat.every
        every(1.2, self.lives.check, is_costly=True)
        every(BEAT, self.lives.check_quickly)
        every(1.2, timers.set_all)
        every(BEAT, files.read_due)
        every(15, files.read_all)
        every(0.6, titles.read_idle_too)
        every(BEAT, titles.read)
        every(0.4, discovery.check_status_folders)
        every(0.4, tracker.save)
        every(0.8, screens.read, is_costly=True)
        every(BEAT, screens.read_sole_signals)
        every(0.8, relays.read)
        every(BEAT, relays.read_agents)
        every(0.8, discovery.check_terminals)
        every(1, self._sweep_servers)
        every(1.2, self.read_user_files)
        every(5, hooks.sweep)
        every(5, tracker.redraw)  # colours fade, and reminders come due

    def start(self) -> None:
        """Call once the features exist: they must hear of agents whose server ended meanwhile."""
        latest = max((agent.now for agent in self.tracker.agents.values()), default=0.0)
        if (lost := int(latest - self.tracker.loop.time())) > 0:  # while no tracker ran
            self.tracker.set_clock_back(lost)
        self.hooks.read()  # the last hooks of agents that ended while no tracker ran
        for agent in list(self.tracker.agents.values()):
            if agent.server and agent.server not in self.tracker.servers:
                self.tracker.leave_pane(agent)

    def read_user_files(self) -> None:
        follow_user_files(self.tracker, self._discovery)

    def catch_up(self) -> None:
        self.read_user_files()
        self.hooks.read()
        self.files.read_all()

    def _sweep_servers(self) -> None:
        """Catches what no hook tells: renames, hookless agents, a theme that uses `setw`."""
        for server in self.tracker.servers.values():
            pause = min(20.0, max(1.5, len(server.snapshot.panes) / 3))  # it costs for each pane
            if self.tracker.loop.monotonic() - server.refreshed_at > pause:
                server.refresh()
