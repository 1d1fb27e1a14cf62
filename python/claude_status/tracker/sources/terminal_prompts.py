"""Tells an agent that one of its commands waits for a person.

A prompt counts once two looks in a row have found it, and its command did nothing between them.
It stands until two looks in a row miss it: typing wakes its process, and a program that leaves
puts an old screen and title back.
A look that finds none holds until a process of the agent begins, ends or runs.
"""

from __future__ import annotations

from collections.abc import Iterator

from claude_status.core.events import TerminalPrompt
from claude_status.system.processes import prompts
from claude_status.system.processes.census import Member, Program
from claude_status.system.processes.prompts import Prompt
from claude_status.system.processes.table import Usage
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources.commands import Commands, programs
from claude_status.tracker.tracker import Tracker

_IDLE_CPU = 0.05  # seconds between two looks. An editor's timers use less
_SHORT = 0.5  # seconds; most commands are over by then, and are never read
_SAME_SECOND = 1.0  # macOS gives a process's start in whole seconds


class PromptWatch:
    """For one turn of one agent, which began at `began_at` on the monotonic clock."""

    def __init__(self, tracker: Tracker, commands: Commands, agent: Agent, began_at: float) -> None:
        self._tracker, self._commands, self._agent = tracker, commands, agent
        self._began_at = began_at - _SAME_SECOND
        self._suspects: dict[Prompt, Usage] = {}
        self._standing: Prompt | None = None
        self._was_missed = False
        self._changed_at: float | None = None  # of the processes, if the last look settled them
        self._stamps: dict[int, object] = {}  # by pid, of those that could come to ask

    @property
    def is_alert(self) -> bool:
        """Whether the next look should come soon."""
        return bool(self._suspects or self._agent.facts.terminal_prompt)

    def look(self) -> None:
        agent = self._agent
        changed_at = self._commands.changed_at(agent)
        if changed_at == self._changed_at and not self.is_alert and not self._has_stirred():
            return
        self._changed_at, self._stamps = changed_at, {}
        before, self._suspects = self._suspects, dict(self._find())
        if self._standing not in self._suspects:
            if agent.facts.terminal_prompt and not self._was_missed:
                self._was_missed = True
                return
            confirmed = (p for p, now in self._suspects.items() if _is_idle(before.get(p), now))
            self._standing = next(confirmed, None)
        self._was_missed = False
        if (detail := _detail(self._standing)) != agent.facts.terminal_prompt:
            self._tracker.apply(agent.id, "its command", TerminalPrompt(detail))

    def _has_stirred(self) -> bool:
        if not self._stamps:
            return False
        stamp_of = self._tracker.processes.run_stamp
        has_run = any(was is None or stamp_of(pid) != was for pid, was in self._stamps.items())
        return has_run or bool(self._commands.askers(self._began_at))

    def _note_stamps(self, members: list[Member]) -> None:
        """A parent with no terminal only waits for its children."""
        parents = {member.parent for member in members}
        for member in members:
            if program := member.program:
                has_terminal = program.process.tty or (program.files and program.files.terminals)
                if has_terminal or member.pid not in parents:
                    self._stamps[member.pid] = member.stamp
                if has_terminal and self._tracker.processes.has_threads(member.pid):
                    self._changed_at = None  # a stamp knows only the first thread

    def _find(self) -> Iterator[tuple[Prompt, Usage]]:
        table = self._tracker.processes
        for command in self._commands.of(self._agent, if_sure=True):
            members = [member for member in command if member.started_at >= self._began_at]
            if members and self._tracker.loop.monotonic() - members[0].started_at < _SHORT:
                self._changed_at = None
                continue
            if not (running := programs(members)):
                continue
            self._note_stamps(members)
            for prompt in self._prompts_of(members, running):
                usages = [table.usage(each.pid) for each in members if not prompt.is_secret]
                yield prompt, Usage(sum(u.cpu for u in usages), sum(u.moved for u in usages))

    def _prompts_of(self, members: list[Member], running: list[Program]) -> Iterator[Prompt]:
        agent, table = self._agent, self._tracker.processes
        for asker in self._commands.askers(members[0].started_at):
            if asker not in running:
                yield from prompts.on_behalf_of(table, running, asker, self._own_terminals())
        for prompt in prompts.among(table, running):
            if _was_given(running[0], self._own_terminals()):
                return
            if prompt.terminal in self._own_terminals():
                yield prompt
            elif agent.facts.working or agent.reader.subagent_logs:
                started_at = next(each.started_at for each in members if each.pid == prompt.pid)
                if prompt.is_secret or started_at >= self._commands.awaited_since(agent):
                    yield prompt

    def _own_terminals(self) -> set[int]:
        """Those on which the user sees the agent."""
        agent, table = self._agent, self._tracker.processes
        server, process = self._tracker.servers.get(agent.server), table.find(agent.pid)
        pane = server.snapshot.panes.get(agent.pane) if server else None
        return {table.device(pane.tty) if pane else 0, process.tty if process else 0} - {0}


def _was_given(command: Program, terminals: set[int]) -> bool:
    """An agent hands over its terminal when the user asks for that, as to edit a prompt."""
    files, terminal = command.files, command.process.tty
    has_it = files is None or (files.output_terminal == terminal and files.inherits_input)
    return terminal in terminals and has_it


def _is_idle(before: Usage | None, now: Usage) -> bool:
    return before is not None and now.cpu - before.cpu < _IDLE_CPU and now.moved == before.moved


def _detail(prompt: Prompt | None) -> str:
    if prompt is None:
        return ""
    return f"{prompt.program} waits for {'a password' if prompt.is_secret else 'input'}".lstrip()
