"""The shell plugin's verbs, which come through bin/claude-status.

A verb never pins a state over an agent. The first case that applies decides what a verb does:

1. From a hook of Claude Code, it counts as that hook, and the status file can correct it.
2. In a pane whose agent has hooks or a status file, it is ignored.
3. In a pane whose agent has neither, it is an event of that agent.
4. Anywhere else, it changes the pane's `script` row, until an agent takes the pane.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from claude_status.agents.payloads import dig, text
from claude_status.core import events as ev
from claude_status.core.machine import Facts
from claude_status.core.reasons import Reason
from claude_status.system.processes import Process
from claude_status.tmux.server import Server
from claude_status.tracker.agent import Agent
from claude_status.tracker.inbox import Message
from claude_status.tracker.tracker import Tracker

_OLDER_NAMES = {"clear": "prompt", "done": "stop", "unset": "end"}
_SUBAGENT = "subagent:verb"


class Verbs:
    def __init__(self, tracker: Tracker) -> None:
        self.tracker = tracker
        self._schedules: dict[str, list[str]] = {}  # what will wake each agent, by its id
        tracker.on_snapshot.append(self._drop_outlived)

    def translate(self, message: Message) -> Message | None:
        """The agent's hook that a message stands for; None for a verb that is dealt with here."""
        if message.agent != "verb":
            return message
        env = message.env
        server = self.tracker.server_for(env.get("TMUX", ""), env.get("PATH", ""))
        owner = self._owner(server, env.get("TMUX_PANE", "")) if server else None
        is_claude = "CLAUDE_PID" in env or (owner is not None and owner.spec.name == "claude")
        if is_claude and text(message.payload, "transcript_path"):
            return message._replace(agent="claude", event=_claudes_event(message))
        if server:
            processes = self.tracker.processes
            is_foreign = message.namespace not in ("", processes.namespace)
            callers = [] if is_foreign else processes.lineage(message.parent)
            server.refresh(partial(self._in_pane, server, message, callers))
        return None

    def _in_pane(self, server: Server, message: Message, callers: list[Process]) -> None:
        pane = server.snapshot.panes.get(message.env.get("TMUX_PANE", ""))
        if pane is None:
            return
        agent = self._owner(server, pane.id)
        if agent and (agent.has_hooks or agent.status_file.is_readable):
            return
        if agent is None:
            agent = self.tracker.script_in(server, pane.id)
            if agent is None:
                return
            for caller in callers:
                if caller.pid == caller.foreground:  # the program that has the pane
                    agent.pid, agent.started = caller.pid, caller.started
        verb = _OLDER_NAMES.get(message.event, message.event)
        events = list(_events(verb, agent.facts))
        if verb in ("stop", "start", "end", "loop-arm", "cron-add", "cron-del"):
            events.append(self._schedule(agent, verb, message))
        for event in events:
            self.tracker.apply(agent.id, f"verb {message.event}", event)

    def _schedule(self, agent: Agent, verb: str, message: Message) -> ev.Scheduled:
        pending = self._schedules.pop(agent.id, [])
        if verb in ("start", "end"):
            pending = []
        elif verb == "cron-add":
            pending.append("cron")
        elif verb == "cron-del" and "cron" in pending:
            pending.remove("cron")
        elif verb == "loop-arm":
            pending = [each for each in pending if each != "wakeup"]
            if dig(message.payload, "tool_input", "stop") is not True:
                pending.append("wakeup")
        if pending:
            self._schedules[agent.id] = pending
        return ev.Scheduled(bool(pending))

    def _owner(self, server: Server, pane: str) -> Agent | None:
        agents = self.tracker.agents_in(server, pane)
        return next((a for a in agents if not a.is_script and not a.facts.suspended), None)

    def _drop_outlived(self, server: Server) -> None:
        """A verb's row goes when an agent takes its pane, or when its program dies in mid-turn."""
        for script in self.tracker.agents_of(server):
            if script.is_script and script.facts.outcome.reason is not Reason.SET:
                is_busy = script.facts.working and script.pid
                died = is_busy and not self.tracker.processes.is_alive(script.pid, script.started)
                if died or self._owner(server, script.pane):
                    self.tracker.remove(script.id)
        for id in self._schedules.keys() - self.tracker.agents.keys():
            del self._schedules[id]


def _claudes_event(message: Message) -> str:
    event, tool = text(message.payload, "hook_event_name"), text(message.payload, "tool_name")
    if event == "PreToolUse" and tool in ("AskUserQuestion", "ExitPlanMode"):
        return "PermissionRequest"  # this hook follows, but the shell plugin does not install it
    return event


def _events(verb: str, facts: Facts) -> Iterator[ev.Event]:
    subagents = [task for task in facts.tasks if task.startswith(_SUBAGENT)]
    if verb in ("prompt", "ask", "plan", "stop", "failed") or (verb == "busy" and facts.dialogs):
        yield ev.TurnStarted()  # each of these replaces whatever was shown
    if verb == "ask":
        yield ev.DialogOpened("verb", Reason.QUESTION)
    elif verb == "plan":
        yield ev.DialogOpened("verb", Reason.PLAN)
    elif verb == "stop":
        yield ev.TurnEnded()
    elif verb == "failed":
        yield ev.TurnFailed()
    elif verb == "agent-start":
        yield ev.TaskStarted(f"{_SUBAGENT}{len(subagents) + 1}")
    elif verb == "agent-stop":
        yield ev.TaskEnded(f"{_SUBAGENT}{len(subagents)}")
    elif verb in ("start", "end"):
        yield ev.Background()
        yield ev.Reset()
