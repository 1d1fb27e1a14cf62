"""One agent as the tracker knows it: its adapter, its process, its place and its evidence."""

from __future__ import annotations

import json
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

from claude_status.adapters import adapters
from claude_status.adapters.base import Adapter, Role
from claude_status.core import machine
from claude_status.core.events import Event
from claude_status.core.states import WAITING, State
from claude_status.core.text import one_line
from claude_status.tracker.probes import JsonFile, LogTail

MAX_EVIDENCE = 16
_SAVED = ("id", "started", "server", "pane", "terminal", "since", "parked", "offered", "title")


@dataclass(eq=False)
class Agent:
    id: str
    adapter: Adapter
    role: Role = Role.OWNER
    started: str = ""  # its process's start, which tells a reused pid
    server: str = ""  # a key of Tracker.servers
    pane: str = ""
    terminal: dict[str, str] = field(default_factory=dict)  # hints for Zellij and iTerm2
    since: float = 0.0
    parked: bool = False
    offered: bool = False  # `next` has been to this turn, which background work keeps from `done`
    lent: bool = False  # its pane shows a hosted session, which stands in for it
    title: str | None = None
    evidence: deque[tuple[float, str, str, str]] = field(
        default_factory=lambda: deque(maxlen=MAX_EVIDENCE)
    )
    status_file: JsonFile = field(default_factory=JsonFile)
    log: LogTail = field(default_factory=LogTail)
    added_at: float = field(default_factory=time.monotonic)
    encoded: str = ""
    screen: int = 0  # a hash
    screen_read_at: float = 0.0
    screen_changed_at: float = 0.0

    def __post_init__(self) -> None:
        self.status = machine.status(self.adapter.facts)

    @property
    def pid(self) -> int:
        return self.adapter.pid

    @property
    def is_script(self) -> bool:
        """Whether this is a state that `claude-status set` put on a pane."""
        return type(self.adapter) is Adapter

    @property
    def queued(self) -> bool:
        """Whether `next` would come here."""
        if self.status.state is State.SHELLS:
            finished = self.adapter.facts.outcome.state is State.DONE
            return finished and not self.offered and not self.parked
        return self.status.state in WAITING and not self.parked

    def signals(self) -> list[str]:
        """What its state is read from."""
        heard = {
            "set": self.is_script,
            "process": not self.is_script,
            "hooks": self.adapter.hooked,
            "status file": self.status_file.is_readable,
            "log": self.adapter.logged,
            "title": self.adapter.reads_title and bool(self.title),
        }
        return [name for name, is_heard in heard.items() if is_heard]

    def note(self, at: float, signal: str, changes: list[Event]) -> None:
        """Record a signal and what came of it. No payload is kept."""
        before, self.status = self.status, machine.status(self.adapter.facts)
        # A second dialog is a new wait, though the state is the same.
        another = before.state is State.QUESTION and before.detail not in ("", self.status.detail)
        if self.status.state is not before.state or another:
            self.since, self.parked = at, False
        if self.adapter.facts.working:
            self.offered = False
        names = ", ".join(type(event).__name__ for event in changes)
        entry = (round(at, 3), one_line(signal, 40), names, str(self.status.state))
        if self.evidence and self.evidence[-1][1:] == entry[1:]:
            self.evidence.pop()
        self.evidence.append(entry)

    def saved(self) -> str:
        """As JSON. Only the agents that changed are encoded again."""
        self.encoded = self.encoded or json.dumps(self._to_json())
        return self.encoded

    def _to_json(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _SAVED},
            "kind": self.adapter.name,
            "adapter": self.adapter.to_json(),
            "role": self.role.value,
            "evidence": list(self.evidence),
            "log": [self.log.path, self.log.offset],
        }

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Agent:
        kind = Adapter if stored["kind"] == Adapter.name else adapters()[stored["kind"]]
        return cls(
            **{name: stored[name] for name in _SAVED},
            adapter=kind.from_json(stored["adapter"]),
            role=Role(stored["role"]),
            evidence=deque(map(tuple, stored["evidence"]), MAX_EVIDENCE),
            log=LogTail(*stored["log"]),
        )
