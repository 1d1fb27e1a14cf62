"""Where signals come from, and how often each source is asked."""

from __future__ import annotations

from collections.abc import Callable

from claude_status.agents import user_files
from claude_status.system.alarm import best_alarm
from claude_status.system.beat import BEAT
from claude_status.tracker.admission import Admission
from claude_status.tracker.inbox import Message
from claude_status.tracker.sources.discovery import Discovery
from claude_status.tracker.sources.files import Files
from claude_status.tracker.sources.hooks import Hooks
from claude_status.tracker.sources.lives import Lives
from claude_status.tracker.sources.relays import Relays
from claude_status.tracker.sources.rest import AlarmMaker, Rest
from claude_status.tracker.sources.screens import Screens
from claude_status.tracker.sources.timers import Timers
from claude_status.tracker.sources.titles import Titles
from claude_status.tracker.sources.turns import Turns
from claude_status.tracker.sources.user_agents import follow_user_files
from claude_status.tracker.tracker import Tracker

_CROWD = 25  # agents


class Sources:
    """`intercept` sees each message first, and returns True if the message is not from an agent."""

    def __init__(
        self,
        tracker: Tracker,
        intercept: Callable[[Message], bool],
        make_alarm: AlarmMaker = best_alarm,
    ) -> None:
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
        Turns(tracker)

        polled = (files, titles, screens, relays)
        tracker.beat.is_hurried = lambda: any(source.are_polled() for source in polled)
        tracker.beat.is_crowded = lambda: len(tracker.agents) > _CROWD
        self.rest = Rest(tracker, make_alarm)
        self.rest.paths += [files.watcher.paths, discovery.status_folders]
        self.rest.paths.append(lambda: user_files().paths())
        every = tracker.beat.every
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
        every(1, self.rest.sweep_servers)
        every(1, self.rest.renew_alarm)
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

    def close(self) -> None:
        self.files.watcher.close()
        self.rest.alarm.close()
