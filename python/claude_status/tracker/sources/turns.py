"""Looks for what no agent reports of its turn: a command that waits for a person, and a stall.

Its timer exists only while some agent is in a turn, and a look reads only what has changed.
"""

from __future__ import annotations

from functools import cache, partial

from claude_status.agents.spec import Role
from claude_status.core.states import State
from claude_status.system.log import contained
from claude_status.tmux.captures import MAX_PANES, Captures
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources.commands import Commands
from claude_status.tracker.sources.stalls import StallWatch
from claude_status.tracker.sources.terminal_prompts import PromptWatch
from claude_status.tracker.tracker import Tracker

_PAUSE = 2.0
_ALERT_PAUSE = 1.0  # to confirm a prompt, or to see it end
_NAP = 5.0  # a look that comes this late follows a sleep of the machine, or a stop of the tracker


class _Turn:
    def __init__(self, tracker: Tracker, commands: Commands, agent: Agent) -> None:
        # A turn that we inherited, or that no hook told of, may have begun at any time.
        is_new = agent.has_hooks and agent.news_at and not agent.facts.terminal_prompt
        lag = tracker.loop.time() - agent.now  # of the signal that began it
        began_at = tracker.loop.monotonic() - lag if is_new else float("-inf")
        self.prompts = PromptWatch(tracker, commands, agent, began_at)
        self.stall = StallWatch(tracker, commands, agent, began_at)
        # A new tracker reads each file afresh, which is no progress.
        self.news = None if agent.facts.lacks_progress else _news_of(agent)


class Turns:
    def __init__(self, tracker: Tracker) -> None:
        self._tracker, self._commands, self._captures = tracker, Commands(tracker), Captures()
        self._turns: dict[Agent, _Turn] = {}
        self._asked_at: float | None = None  # by the wall clock, while the timer runs
        tracker.on_change.append(self._follow)

    def _follow(self, agent: Agent) -> None:
        if not (self._tracker.processes.tells_usage and _is_at_work(agent)):
            if not agent.facts.working:  # a dialog only holds the turn up
                self._turns.pop(agent, None)
            return
        if agent not in self._turns:
            self._turns[agent] = _Turn(self._tracker, self._commands, agent)
        self._look_soon()

    def _look_soon(self, pause: float = _PAUSE) -> None:
        if self._asked_at is None:
            self._asked_at = self._tracker.loop.time()
            self._tracker.loop.later(pause, self._look)

    def _look(self) -> None:
        tracker, asked_at = self._tracker, self._asked_at or 0.0
        self._turns = {a: turn for a, turn in self._turns.items() if tracker.agents.get(a.id) is a}
        turns = {agent: turn for agent, turn in self._turns.items() if _is_at_work(agent)}
        if tracker.loop.time() - asked_at > _PAUSE + _NAP:  # the agent has had no time to go on
            self._commands.forget()
            for turn in turns.values():
                turn.stall.start_over()
        due: dict[str, list[Agent]] = {}  # by server
        for agent, turn in turns.items():
            with contained():
                if self._look_at(agent, turn):
                    due.setdefault(agent.server if agent.pane else "", []).append(agent)
        self._asked_at = None
        if turns:
            is_alert = any(turn.prompts.is_alert for turn in turns.values())
            self._look_soon(_ALERT_PAUSE if is_alert else _PAUSE)
        for key, agents in due.items():
            if server := tracker.servers.get(key):
                agents = agents[:MAX_PANES]
                panes = [agent.pane for agent in agents]
                self._captures.read(server, panes, partial(self._sample, agents))
            else:
                self._sample(agents, {})

    def _look_at(self, agent: Agent, turn: _Turn) -> bool:
        """Returns whether a sample of its progress is due."""
        turn.prompts.look()  # in a turn that keeps logging too: another call may be the one to wait
        limit, news = self._limit(agent), _news_of(agent)
        is_quiet, turn.news = turn.news in (None, news), news
        if is_quiet and limit and agent.status.state is State.RUNNING:
            return turn.stall.is_due(limit)
        turn.stall.start_over()
        turn.stall.note_progress()
        turn.news = _news_of(agent)
        return False

    def _sample(self, agents: list[Agent], screens: dict[str, str]) -> None:
        traffic = cache(self._tracker.processes.traffic)
        for agent in agents:
            turn = self._turns.get(agent)
            if turn and turn.news == _news_of(agent) and (agent.pane in screens or not agent.pane):
                turn.stall.sample(self._limit(agent), screens.get(agent.pane), traffic)
                turn.news = _news_of(agent)  # our own word of a stall is no progress

    def _limit(self, agent: Agent) -> float:
        server = self._tracker.servers.get(agent.server)
        return float((server or self._tracker).settings["@claude_stall_minutes"]) * 60


def _is_at_work(agent: Agent) -> bool:
    """Of an agent behind ssh we see no process, so its silent compiler would pass for a stall."""
    facts = agent.facts
    if agent.role is Role.RELAYED or agent.is_script or agent.is_viewer or facts.suspended:
        return False
    has_subagents = bool(facts.tasks and agent.reader.subagent_logs)
    return bool(facts.terminal_prompt) or ((facts.working or has_subagents) and not facts.dialogs)


def _news_of(agent: Agent) -> tuple[float, int]:
    """Changes with each hook, status file and line of a log."""
    logs = agent.log, *agent.subagent_tails.values()
    return agent.news_at, sum(log.offset for log in logs)
