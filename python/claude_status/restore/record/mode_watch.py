"""Reads an agent's mode off its screen, since no hook follows a Shift-Tab.

The screen is read for as long as somebody types in the pane. A terminal's access time tells of keys
without a call to tmux.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from claude_status.restore import modes
from claude_status.system.loop import Paced
from claude_status.tmux.captures import MAX_PANES, Captures
from claude_status.tmux.server import Server
from claude_status.tracker.interface import AgentView, Tracking

_PAUSE, _PAUSE_WITHOUT_KEYS = 0.4, 2.0
_TYPING = 10.0  # Linux moves a terminal's access time only once in 8 s


class ModeWatch:
    def __init__(self, tracker: Tracking, changed: Callable[[str], None]) -> None:
        self._tracker, self._changed = tracker, changed
        self._storage = tracker.storage("shown_modes")
        stored = self._storage.get({})
        self._shown = {id: list(names) for id, names in stored.items() if id in tracker.agents}
        self._ttys: dict[str, str] = {}  # of the agents that are watched
        self._never_read: set[str] = set()
        self._captures = Captures()
        self._polls = Paced(tracker.loop, self._poll, delay=_PAUSE)
        tracker.beat.every(_PAUSE_WITHOUT_KEYS, self._look_for_keys)

    def shown(self, id: str) -> list[str]:
        return self._shown.get(id, [])

    def watch(self, agent: AgentView, tty: str) -> None:
        mode_groups = agent.spec.resume.mode_groups if agent.spec.resume else ()
        if agent.id not in self._ttys and any(mode.sign for group in mode_groups for mode in group):
            self._ttys[agent.id] = tty
            self._never_read.add(agent.id)
            self._polls.ask(0)

    def forget(self, id: str) -> None:
        self._ttys.pop(id, None)
        self._never_read.discard(id)
        if self._shown.pop(id, None):
            self._storage.set(self._shown)

    def _look_for_keys(self) -> None:
        if not self._polls.is_due:
            self._poll()

    def _poll(self) -> None:
        due: dict[Server, list[AgentView]] = {}
        for id, tty in list(self._ttys.items()):
            agent = self._tracker.agents[id]
            server = self._tracker.servers.get(agent.server)
            if not server or agent.pane not in server.snapshot.panes:
                del self._ttys[id]
            elif id in self._never_read or _is_typed_at(tty):
                due.setdefault(server, []).append(agent)
        if due:
            self._polls.ask(0)
        for server, agents in due.items():
            for agent in agents[:MAX_PANES]:  # one call reads no more, so these go last next time
                self._ttys[agent.id] = self._ttys.pop(agent.id)
            panes = [agent.pane for agent in agents]
            self._captures.read(server, panes, partial(self._read, agents))

    def _read(self, agents: list[AgentView], screens: dict[str, str]) -> None:
        for agent in agents:
            screen = screens.get(agent.pane)
            if screen and agent.id in self._ttys and agent.spec.resume and not agent.facts.exited:
                self._never_read.discard(agent.id)
                shown = modes.on_screen(agent.spec.resume, screen, self.shown(agent.id))
                if shown != self.shown(agent.id):
                    self._shown[agent.id] = shown
                    self._storage.set(self._shown)
                    self._changed(agent.id)


def _is_typed_at(tty: str) -> bool:
    with suppress(OSError):
        return time.time() - os.stat(tty).st_atime < _TYPING
    return False
