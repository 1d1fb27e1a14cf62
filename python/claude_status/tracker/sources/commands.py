"""Finds the commands that agents run. A command is a child of an agent, with its descendants."""

from __future__ import annotations

import os
from collections.abc import Iterable

from claude_status.agents.spec import Role
from claude_status.system.processes import prompts
from claude_status.system.processes.census import Census, Member, Program
from claude_status.tracker.agent import Agent
from claude_status.tracker.tracker import Tracker

_FRESH = 0.5  # seconds for which one census serves all agents
_OUTDATED = 60.0  # after which a pid may have passed to another process
_LOG_LAG = 1.0  # by which an agent may log a call after it has started the command
_STARTING = 3.0  # in which a daemon's helper opens its terminal


class Commands:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self.forget()

    def forget(self) -> None:
        self._census = Census(self._tracker.processes, self._tracker.loop.monotonic)
        self._unexamined: list[Member] = []
        self._askers: list[Member] = []
        self._examined_at = float("-inf")

    def of(self, agent: Agent, *, if_sure: bool) -> list[list[Member]]:
        """A shared server has the commands of all its sessions, and some name no session."""
        self._update()
        roots = [root for root in self._census.children(agent.pid) if root.pid != os.getpid()]
        if roots and agent.role is Role.HOSTED:
            others = [
                a for a in self._tracker.agents.values() if a.pid == agent.pid and a is not agent
            ]
            roots = [root for root in roots if _is_of(root, agent, others, if_sure)]
        return [list(self._census.family(root)) for root in roots]

    def changed_at(self, agent: Agent) -> float:
        """When a process of the agent last began or ended."""
        self._update()
        member = self._census.members.get(agent.pid)
        return member.changed_at if member else 0.0

    def awaited_since(self, agent: Agent) -> float:
        """Monotonic. The agent has gone on from any older command: it runs in the background."""
        loop = self._tracker.loop
        if calls := agent.reader.running_calls:
            moment = min(began_at for _, began_at in calls.values()) - _LOG_LAG
        else:  # not every log tells that a call begins, but each tells of its result
            moment = _written_at(agent.log.path)
        return loop.monotonic() - (loop.time() - moment)

    def askers(self, since: float) -> list[Program]:
        """The processes that began after `since`, and may ask on a daemon's behalf."""
        if self._examined_at != self._census.updated_at:
            self._examine()
        return programs(each for each in self._askers if each.started_at >= since)

    def _examine(self) -> None:
        unexamined, self._unexamined = self._unexamined, []
        self._examined_at = self._census.updated_at
        for member in unexamined:
            if member.program and prompts.may_ask_for_a_daemon(member.program):
                self._askers.append(member)
            elif member.program and self._census.updated_at - member.started_at < _STARTING:
                self._unexamined.append(member)

    def _update(self) -> None:
        age = self._tracker.loop.monotonic() - self._census.updated_at
        if age > _OUTDATED:
            self.forget()
        if age > _FRESH:
            new, living = self._census.update(), self._census.members
            self._unexamined = [m for m in (*self._unexamined, *new) if living.get(m.pid) is m]
            self._askers = [m for m in self._askers if living.get(m.pid) is m]


def programs(members: Iterable[Member]) -> list[Program]:
    return [program for member in members if (program := member.program)]


def _is_of(root: Member, agent: Agent, others: list[Agent], if_sure: bool) -> bool:
    def is_named(session: Agent) -> bool:
        ids = session.reader.session_id, *session.reader.subagent_logs
        return not root.variables.isdisjoint(ids)

    if is_named(agent):
        return True
    return not any(is_named(other) or (if_sure and other.facts.working) for other in others)


def _written_at(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except (OSError, ValueError):
        return 0.0
