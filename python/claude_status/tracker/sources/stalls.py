"""Tells an agent that its turn has made no progress for `@claude_stall_minutes`.

Any hook or line of a log is progress, and costs nothing to notice. Only a turn that has none is
sampled, ten times within the limit:

| Progress                  | Seen in                                              |
|---------------------------|------------------------------------------------------|
| The answer streams        | The screen, and on Linux the agent's own connections |
| Its command prints        | The screen, and the bytes that the command writes    |
| Its command computes      | CPU time                                             |
| Its command moves data    | Those bytes, and on Linux the command's connections  |

A dev server or a tool's server keeps busy while its agent hangs. So of a process that the agent
does not wait for, only heavy use of the CPU counts.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping

from claude_status.core.events import Progress
from claude_status.screen import motion
from claude_status.system.processes.census import Member
from claude_status.system.processes.table import OpenFiles, Usage
from claude_status.tracker.agent import Agent
from claude_status.tracker.sources.commands import Commands
from claude_status.tracker.tracker import Tracker

Traffic = Mapping[int, tuple[int, int]]

_SAMPLES = 10
_LONGEST_PAUSE = 30.0
_FIRST_PAUSE = 10.0  # at most, before the sample that the others are compared with
_STALLED_PAUSE = 4.0  # at most, so that a stall soon clears
_SOME_CPU, _HEAVY_CPU = 0.02, 0.2  # shares of a core
_CPU_ROUNDING = 0.02  # seconds
_SPINNER_BYTES = 4000  # in a second; output to a terminal below this must show on the screen
# While a model thinks, a few bytes are all that comes. A tool's server sends such heartbeats too
# (Codex 0.177's, every 15 s), but its connection has not carried a whole conversation.
_MODEL_REQUEST, _HEARTBEATS = 8000, 256  # bytes
_ONE_WAY = 4  # a keep-alive or a report of usage gets about as many bytes as it sends


class StallWatch:
    """For one turn of one agent, which began at `began_at`. All times are monotonic."""

    def __init__(self, tracker: Tracker, commands: Commands, agent: Agent, began_at: float) -> None:
        self._tracker, self._commands, self._agent = tracker, commands, agent
        self._began_at = began_at
        self._screens: deque[int] = deque(maxlen=4 * _SAMPLES)  # an animation comes round again
        self._usages: dict[int, Usage] = {}
        self._traffic: Traffic = {}
        self.start_over()

    def start_over(self) -> None:
        self._progress_at = self._sampled_at = self._tracker.loop.monotonic()
        self._has_sample = False
        self._screens.clear()

    def note_progress(self) -> None:
        self._progress_at = self._tracker.loop.monotonic()
        self._tell(is_made=True)

    def is_due(self, limit: float) -> bool:
        pause = min(limit / _SAMPLES, _LONGEST_PAUSE if self._has_sample else _FIRST_PAUSE)
        if self._agent.facts.lacks_progress:
            due = self._sampled_at + min(pause, _STALLED_PAUSE)
        else:
            due = min(self._sampled_at + pause, self._progress_at + limit)
        return self._tracker.loop.monotonic() >= due

    def sample(self, limit: float, screen: str | None, traffic: Callable[[], Traffic]) -> None:
        """`screen` is None for an agent that has no pane."""
        now = self._tracker.loop.monotonic()
        has_moved = self._has_new_output(screen) | self._has_worked(now - self._sampled_at, traffic)
        if not self._has_sample:
            self._progress_at = now
        elif has_moved:
            self.note_progress()
        elif now - self._progress_at >= limit:
            self._tell(is_made=False)
        self._sampled_at, self._has_sample = now, True

    def _tell(self, *, is_made: bool) -> None:
        if self._agent.facts.lacks_progress == is_made:
            label = "progress" if is_made else "no progress"
            self._tracker.apply(self._agent.id, label, Progress(is_made))

    def _has_new_output(self, screen: str | None) -> bool:
        if screen is None or (digest := motion.digest(screen)) in self._screens:
            return False
        self._screens.append(digest)
        return len(self._screens) > 1

    def _has_worked(self, seconds: float, traffic: Callable[[], Traffic]) -> bool:
        agent, table = self._agent, self._tracker.processes
        members = [each for command in self._commands.of(agent, if_sure=False) for each in command]
        awaited, connections = self._awaited(members), set[int]()
        before, self._usages = self._usages, {each.pid: table.usage(each.pid) for each in members}
        has_worked = False
        for member in members:
            was, now = before.get(member.pid, Usage(0.0, 0)), self._usages[member.pid]
            share = _SOME_CPU if member in awaited else _HEAVY_CPU
            has_worked |= now.cpu - was.cpu > share * seconds + _CPU_ROUNDING
            if member in awaited and member.program:
                files = member.program.files or OpenFiles()
                is_shown = bool(files.output_terminal and agent.pane)
                has_worked |= now.moved - was.moved > _SPINNER_BYTES * seconds * is_shown
                connections |= files.connections
        process = table.find(agent.pid)
        own = (process and table.open_files(process)) or OpenFiles()
        return has_worked | self._has_transferred(own.connections, connections, traffic)

    def _awaited(self, members: list[Member]) -> set[Member]:
        """The call's own processes. A call with none may wait for any that the agent has."""
        since = max(self._commands.awaited_since(self._agent), self._began_at)
        if own := {each for each in members if each.started_at >= since}:
            return own
        if self._agent.reader.running_calls:
            return set(members)
        return {each for each in members if each.started_at >= self._began_at}

    def _has_transferred(
        self, agents: frozenset[int], commands: set[int], traffic: Callable[[], Traffic]
    ) -> bool:
        """A command may upload too. The agent's own uploads are mostly reports of usage."""
        totals = traffic() if agents or commands else {}
        before = self._traffic
        self._traffic = {id: totals[id] for id in agents | commands if id in totals}
        for id, total in self._traffic.items():
            received, sent = (now - was for now, was in zip(total, before.get(id, (0, 0))))
            if id in commands and max(received, sent) > _ONE_WAY * min(received, sent):
                return True
            # Of a new connection, the handshake alone would look like a download.
            is_answer = id in before and (total[1] > _MODEL_REQUEST or received > _HEARTBEATS)
            if is_answer and received > _ONE_WAY * sent:
                return True
        return False
