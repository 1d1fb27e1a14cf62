"""Hands each adapter the signals that need no tmux: hooks, files, timers and process ends."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import partial

from claude_status.core import events as ev
from claude_status.tracker import processes
from claude_status.tracker.agent import Agent
from claude_status.tracker.hub import Tracker
from claude_status.tracker.inbox import Inbox, Message
from claude_status.tracker.log import contained
from claude_status.tracker.placement import Placement
from claude_status.tracker.watcher import Watcher


class Senses:
    def __init__(
        self,
        tracker: Tracker,
        inbox: Inbox,
        placement: Placement,
        intercept: Callable[[Message], bool],
    ) -> None:
        """`intercept` sees each message first, and returns True for one that is no agent's."""
        self.tracker, self.inbox, self.placement = tracker, inbox, placement
        self._intercept = intercept
        self._alarms: dict[str, float] = {}
        self._watcher = Watcher(tracker.loop, self._read_files)
        self._unread: set[Agent] = set()  # new, or with a status file caught half-written
        tracker.on_add.append(self._follow)

    def _follow(self, agent: Agent) -> None:
        self._unread.add(agent)
        self._watcher.follow(agent)

    def read_inbox(self) -> None:
        heard = {}
        for message in self.inbox.read():
            self.tracker.unsaved = True
            with contained():
                agent = None if self._intercept(message) else self.placement.sender(message)
                if agent:
                    self._hear(agent, message)
                    heard[agent.id] = agent
        for agent in heard.values():
            self._read_status(agent)
            self.set_alarm(agent)
        if heard:
            self.placement.pair_hosted()

    def _hear(self, agent: Agent, message: Message) -> None:
        adapter = agent.adapter
        self.tracker.heard += 1
        self._read_status(agent, until=message.time)
        self.tracker.signal(
            agent, f"hook {message.event}", message.time, "hook", message.event, message.payload
        )
        adapter.session_id = adapter.session_id or adapter.session_of(message.payload)
        agent.screen_changed_at = time.monotonic()
        if adapter.log_path != agent.log.path:
            self._read_log(agent)

    # Files and timers

    def polls_files(self) -> bool:
        return not self._watcher.pushes

    def read_due_files(self) -> None:
        due, self._unread = self._unread | self._watcher.due(), set()
        self._read_files(due)

    def read_all_files(self) -> None:
        """The net under the watcher, which also lets go of agents that have left."""
        self._watcher.follow_only(self.tracker.agents.values())
        self._read_files(set(self.tracker.agents.values()))

    def _read_files(self, agents: set[Agent]) -> None:
        if agents:
            self.read_inbox()  # a hook that came before the change must be heard before it
            for agent in agents:
                if self.tracker.agents.get(agent.id) is agent:
                    self._read_status(agent)
                    self._read_log(agent)
                    self.set_alarm(agent)
            self.placement.pair_hosted()

    def _read_status(self, agent: Agent, until: float | None = None) -> None:
        path = agent.adapter.status_path()
        news = agent.status_file.poll(path, until) if path else None
        if agent.status_file.is_torn:
            self._unread.add(agent)
        if news:
            content, written_at = news
            # File times are coarse. On a tie with a hook, what we read after it came after it.
            written_at += 1e-6 if until is None else 0
            label = f"status file {(content or {}).get('status', 'missing')}"
            at = self.tracker.clock() if until is None else until
            self.tracker.signal(agent, label, at, "status", content, written_at)

    def _read_log(self, agent: Agent) -> None:
        adapter = agent.adapter
        if adapter.log_path != agent.log.path:
            self._follow(agent)
        entries = agent.log.poll(adapter.log_path, adapter.log_markers)
        adapter.logged = entries is not None
        for entry in entries or ():
            self.tracker.signal(agent, "log", self.tracker.clock(), "log", entry)

    def set_alarm(self, agent: Agent) -> None:
        if agent.adapter.timers:
            wait = max(0, min(agent.adapter.timers.values()) - self.tracker.clock())
            due = time.monotonic() + wait
            # A timer that is further off may yet move, and the process check comes back to it.
            if wait < 2 and due < self._alarms.get(agent.id, due + 1) - 0.001:
                self._alarms[agent.id] = due
                self.tracker.loop.later(wait, partial(self._ring, agent))

    def _ring(self, agent: Agent) -> None:
        self._alarms.pop(agent.id, None)
        if agent.id in self.tracker.agents:
            self._read_status(agent)
            now = self.tracker.clock()
            if changes := agent.adapter.expire(now):
                self.tracker.record(agent, "timer", now, changes)
            self.set_alarm(agent)

    # Processes

    def check_processes(self) -> None:
        tracker = self.tracker
        dead = []
        for agent in tracker.agents.values():
            process = processes.find(agent.pid)
            if process and process.started == agent.started:
                if process.stopped != agent.adapter.facts.suspended:
                    tracker.apply(
                        agent, "process stopped or continued", ev.Suspended(process.stopped)
                    )
                self.set_alarm(agent)
                for pid in list(agent.adapter.watched_pids()):
                    if processes.find(pid) is None:
                        tracker.signal(agent, "process ended", tracker.clock(), "pid_gone", pid)
            elif not agent.is_script:
                dead.append(agent)
        if dead:
            self.read_inbox()  # for its goodbye
        for server in list(tracker.servers.values()):
            process = processes.find(server.tmux.pid)
            if process is None or process.started != server.started:
                tracker.drop_server(server)
        for agent in dead:
            tracker.remove(agent)
        if dead:
            self.placement.pair_hosted()
