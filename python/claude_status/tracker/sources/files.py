"""Hands each reader its agent's status file and log."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from weakref import WeakSet

from claude_status.agents.payloads import Json, text
from claude_status.agents.reader import Events
from claude_status.agents.spec import Role, Spec
from claude_status.system.followed_files import LogTail
from claude_status.system.loop import Callback
from claude_status.system.processes import ProcessTable
from claude_status.system.watcher import Watcher
from claude_status.tracker.admission import Admission
from claude_status.tracker.agent import Agent
from claude_status.tracker.tracker import Tracker

_LOOK_BACK = 256 * 1024  # bytes


class Files:
    def __init__(self, tracker: Tracker, admission: Admission, read_hooks: Callback) -> None:
        self.tracker, self.admission, self._read_hooks = tracker, admission, read_hooks
        self.watcher = Watcher[Agent](tracker.loop, self.read)
        self._followed: dict[
            Agent, tuple[str, ...]
        ] = {}  # each agent's logs when it was last followed
        self._unread: set[Agent] = set()  # new, or with a status file caught half-written
        self._sharing: WeakSet[Agent] = WeakSet()  # another agent has written their status files
        tracker.on_change.append(self._follow)

    def are_polled(self) -> bool:
        return not self.watcher.pushes

    def read_due(self) -> None:
        due, self._unread = self._unread | self.watcher.due(), set()
        self.read(due)

    def read_all(self) -> None:
        """Catches any change that the watcher missed, and stops watching for agents that left."""
        agents = list(self.tracker.agents.values())
        self._followed = {agent: _logs(agent) for agent in agents}
        self.watcher.follow_only({agent: _paths(agent) for agent in agents})
        self.read(agents)

    def read_status(self, agent: Agent, until: float | None = None) -> None:
        """With `until`, a hook's time, the file counts only if it was written before that hook."""
        path, now = _paths(agent)[0], self.tracker.loop.time()
        own_path = "" if path and self._shares(agent, path) else path  # which counts as missing
        news = agent.status_file.poll(own_path, now, until) if path else None
        if agent.status_file.is_torn:
            self._unread.add(agent)
        if news:
            content, written_at = news
            if not is_about(agent.spec, content, agent.pid, self.tracker.processes):
                content = None
            if until is None:
                written_at += 1e-6  # file times are coarse: on a tie, the file follows the hook
            read = partial(agent.reader.on_status, content, written_at)
            label = f"status file {(content or {}).get('status', 'missing')}"
            self.tracker.feed(agent, label, read, until or now)

    def read_log(self, agent: Agent) -> None:
        is_new = agent.log.path != agent.reader.log_path
        entries = agent.log.poll(agent.reader.log_path, agent.spec.log_markers)
        agent.has_log = entries is not None
        if is_new and agent.log.offset and not agent.reader.tokens:
            self.tracker.feed(agent, "log", partial(_measure_past, agent))
        for entry in entries or ():
            self.tracker.feed(agent, "log", partial(agent.reader.on_log, entry))
        paths = dict(agent.reader.subagent_logs)
        known = agent.subagent_tails  # a new log is read whole: its subagent may have ended
        agent.subagent_tails = {id: known.get(id) or LogTail(paths[id]) for id in paths}
        for id, tail in agent.subagent_tails.items():
            for entry in tail.poll(paths[id], agent.spec.log_markers) or ():
                self.tracker.feed(agent, "log", partial(agent.reader.on_subagent_log, id, entry))

    def _shares(self, agent: Agent, path: str) -> bool:
        """Agents in two sandboxes can have one pid, and then each changes the other's file."""
        if agent.own_pid and agent not in self._sharing:
            for other in self.tracker.agents.values():
                is_twin = (other.own_pid or other.pid) == agent.own_pid and other.pid != agent.pid
                is_rival = is_twin and _paths(other)[0] == path
                if is_rival and self.tracker.processes.is_alive(other.pid, other.started):
                    self._sharing |= {agent, other}
                    self._unread.add(other)
        return agent in self._sharing

    def _follow(self, agent: Agent) -> None:
        if self._followed.get(agent) != _logs(agent):
            self._followed[agent] = _logs(agent)
            self._unread.add(agent)
            self.watcher.follow(agent, _paths(agent))

    def read(self, agents: Collection[Agent]) -> None:
        if agents:
            self._read_hooks()  # a hook that came before the change must be heard before it
            for agent in agents:
                if self.tracker.agents.get(agent.id) is agent:
                    self.read_status(agent)
                    self.read_log(agent)
            self.admission.pair_hosted()


def _measure_past(agent: Agent) -> Events:
    """A conversation that is resumed, or that we find late, has its size at the end of its log."""
    past = LogTail(agent.log.path, max(0, agent.log.offset - _LOOK_BACK))
    for entry in past.poll(past.path, agent.spec.log_markers) or ():
        agent.reader.measure(entry)
    return ()


def _logs(agent: Agent) -> tuple[str, ...]:
    return agent.reader.log_path, *agent.reader.subagent_logs.values()


def _paths(agent: Agent) -> tuple[str, ...]:
    """The agent's status file, then its logs. A path is empty if there is no such file."""
    folder = "" if agent.role is Role.RELAYED else agent.spec.status_folder(agent.env)
    return folder and f"{folder}/{agent.own_pid or agent.pid}.json", *_logs(agent)


def is_about(spec: Spec, content: Json | None, pid: int, processes: ProcessTable) -> bool:
    """A status file is named after a pid, which another sandbox or machine can have too."""
    domain, start = text(content, spec.domain_member), text(content, spec.start_member)
    if start.isdecimal() and not domain and processes.inside(pid)[1]:
        process = processes.find(pid)
        return process is None or process.started.rpartition(":")[2] == start
    return processes.is_in_domain(pid, domain)
