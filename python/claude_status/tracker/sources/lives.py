"""Notices that an agent or a tmux server has died, and that an agent has been stopped."""

from __future__ import annotations

from functools import partial

from claude_status.core import events as ev
from claude_status.tracker.admission import Admission
from claude_status.tracker.sources.hooks import Hooks
from claude_status.tracker.tracker import Tracker


class Lives:
    def __init__(self, tracker: Tracker, admission: Admission, hooks: Hooks) -> None:
        self.tracker, self.admission, self.hooks = tracker, admission, hooks

    def check(self) -> None:
        tracker, processes = self.tracker, self.tracker.processes
        dead = []
        for agent in list(tracker.agents.values()):
            process = processes.find(agent.pid)
            if process is None or process.started != agent.started:
                dead += [] if agent.is_script else [agent]
                continue
            if process.stopped != agent.facts.suspended:
                label = "process stopped or continued"
                tracker.apply(agent.id, label, ev.Suspended(process.stopped))
        if dead:
            self.hooks.read()  # the agent may have reported its exit just before
        for server in list(tracker.servers.values()):
            if not processes.is_alive(server.tmux.pid, server.started):
                tracker.drop_server(server)
        for agent in dead:
            if not processes.is_alive(agent.pid, agent.started):  # a hook may have named a new host
                tracker.remove(agent.id)
        if dead:
            self.admission.pair_hosted()

    def check_quickly(self) -> None:
        """Catches most exits of agents and of their background work, at a fraction of the cost."""
        tracker, processes = self.tracker, self.tracker.processes
        pids = {agent.pid for agent in tracker.agents.values() if agent.pid}
        if not all(map(processes.may_exist, pids)):
            self.check()
        for agent in list(tracker.agents.values()):
            for pid in list(agent.reader.watched_pids()):
                ours = agent.pid_here(pid, processes)
                # Work that ends with its agent has not finished.
                if processes.find(ours) is None and processes.is_alive(agent.pid, agent.started):
                    tracker.feed(agent, "process ended", partial(agent.reader.on_pid_gone, pid))
