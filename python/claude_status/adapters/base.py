"""What every adapter has in common.

An instance follows one agent. It turns that agent's signals into events and keeps the facts
that result. Like the state machine it does no I/O: it names the files that it wants, and the
tracker reads them. Its dataclass fields are saved as JSON, so they survive the tracker.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any, ClassVar, NamedTuple

from claude_status.adapters.integration import Integration, Site
from claude_status.core.events import Event
from claude_status.core.machine import Facts, step

Json = dict[str, Any]
Events = Iterable[Event]
Environment = Mapping[str, str]

_INTERPRETERS = ("node", "bun", "python", "deno")
_CLOCK_JUMP = 5.0


class Role(Enum):
    """How the process that ran a hook relates to the pane in its environment."""

    OWNER = "owner"
    HEADLESS = "headless"  # has the pane only while no other agent does
    HOSTED = "hosted"  # runs in a server, so the pane in its environment means nothing


class Resume(NamedTuple):
    """How to bring a conversation back: `command`, the session id, then the kept flags."""

    command: tuple[str, ...]
    flags: tuple[str, ...] = ()  # launch flags that take a value and make sense on a resume
    switches: tuple[str, ...] = ()  # the same, with no value


@dataclass
class Adapter:
    name: ClassVar[str] = "script"
    label: ClassVar[str] = "script"
    programs: ClassVar[tuple[str, ...]] = ()  # command names, the usual one first
    helpers: ClassVar[tuple[str, ...]] = ()  # those of them that run hooks for their parent
    packages: ClassVar[tuple[str, ...]] = ()  # parts of a script's path that prove it is this agent
    config_variables: ClassVar[tuple[str, ...]] = ()  # copied from the agent's environment
    pid_variable: ClassVar[str] = ""  # names the agent's pid to its hooks
    reads_title: ClassVar[bool] = False
    sets_title: ClassVar[bool] = False  # though we do not read it
    log_markers: ClassVar[tuple[bytes, ...]] = ()  # if any, other log lines are not parsed
    says_goodbye: ClassVar[bool] = True  # it has a hook for its own end
    resume: ClassVar[Resume | None] = None

    facts: Facts = field(default_factory=Facts)
    pid: int = 0
    env: dict[str, str] = field(default_factory=dict)  # HOME and the config variables
    session_id: str = ""
    cwd: str = ""
    log_path: str = ""  # a JSON-lines file whose new lines go to on_log
    shows: str = ""  # the start of the id of the hosted session that this process displays
    hooked: bool = False  # a hook has been heard
    logged: bool = False  # the log has been found
    now: float = 0.0  # when the signal in hand happened
    timers: dict[str, float] = field(default_factory=dict)

    # What an agent is

    @classmethod
    def recognises(cls, argv: Sequence[str]) -> bool:
        """Whether a process is this agent. A shell script of the same name is not."""
        words = list(argv[:1])
        if words and os.path.basename(words[0]).lower().startswith(_INTERPRETERS):
            words += [word for word in argv[1:] if not word.startswith("-")][:1]
        return any(
            os.path.basename(word) in cls.programs or any(part in word for part in cls.packages)
            for word in words
        )

    @classmethod
    def claims(cls, env: Environment, payload: Json) -> bool:
        """Whether a hook installed for another agent was really run by this one."""
        return False

    @classmethod
    def role(cls, env: Environment, argv: Sequence[str]) -> Role:
        return Role.OWNER

    @classmethod
    def session_of(cls, payload: Json) -> str:
        return text(payload, "session_id")

    @classmethod
    def pid_folder(cls, env: Environment) -> str:
        """A folder in which each running agent keeps a JSON file named after its pid."""
        return ""

    @classmethod
    def integration(cls, site: Site) -> Integration:
        """What `setup` does for this agent."""
        raise NotImplementedError

    # What it wants watched

    def status_path(self) -> str:
        """A JSON file whose every version goes to on_status."""
        return ""

    def hears_interrupts(self) -> bool:
        """If not, a running agent whose screen stands still counts as interrupted."""
        return True

    def needs_title(self) -> bool:
        """Whether a change of state could come from the title alone, and so must be polled."""
        return self.reads_title and (
            not self.hooked or self.facts.working or bool(self.facts.dialogs)
        )

    def needs_screen(self) -> bool:
        return False

    def watched_pids(self) -> Sequence[int]:
        """Processes whose ends go to on_pid_gone."""
        return ()

    # Signals. Each event is applied as it is yielded, so self.facts is always current.

    def on_hook(self, event: str, payload: Json) -> Events:
        """The payload may be empty, or cut short after its first members."""
        return ()

    def on_title(self, title: str) -> Events:
        return ()

    def on_status(self, content: Json | None, written_at: float) -> Events:
        """The content is None once the file is gone."""
        return ()

    def on_log(self, entry: Json) -> Events:
        return ()

    def on_screen(self, screen: str) -> Events:
        return ()

    def on_pid_gone(self, pid: int) -> Events:
        return ()

    def on_timer(self, name: str) -> Events:
        return ()

    def after(self, seconds: float, name: str) -> None:
        self.timers[name] = self.now + seconds

    def cancel(self, name: str) -> None:
        self.timers.pop(name, None)

    # Driving

    def feed(self, now: float, source: str, *signal: Any) -> list[Event]:
        """Hand a signal to on_<source>, and return the events that changed something."""
        self._set_clock(now)
        self.hooked |= source == "hook"
        return self.apply(getattr(self, f"on_{source}")(*signal))

    def expire(self, now: float) -> list[Event]:
        """Run the timers that are due."""
        self._set_clock(now)
        changes = []
        for name in sorted(self.timers, key=self.timers.__getitem__):
            if name in self.timers and self.timers[name] <= now:
                del self.timers[name]
                changes += self.feed(now, "timer", name)
        return changes

    def apply(self, events: Events) -> list[Event]:
        changes = []
        for event in events:
            before, self.facts = self.facts, step(self.facts, event)
            if self.facts != before:
                changes.append(event)
        return changes

    def _set_clock(self, now: float) -> None:
        if now < self.now - _CLOCK_JUMP:
            self.timers = {name: due + now - self.now for name, due in self.timers.items()}
        self.now = now

    def to_json(self) -> Json:
        return {**vars(self), "facts": self.facts.to_json()}

    @classmethod
    def from_json(cls, stored: Json) -> Adapter:
        """Fields that another version added or dropped are no obstacle."""
        known = {f.name: stored[f.name] for f in fields(cls) if f.name in stored}
        return cls(**{**known, "facts": Facts.from_json(stored["facts"])})


def dig(value: Any, *keys: str) -> Any:
    """A nested member of a payload, or None: agents change their payloads without notice."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: Any, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def objects(value: Any, *keys: str) -> list[Json]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def describe_tool(tool: str, arguments: Any) -> str:
    """What a tool call wants, for a person: the question, the command or the file."""
    for question in objects(arguments, "questions"):
        return text(question, "question")
    for key in ("question", "command", "plan"):
        if text(arguments, key):
            return text(arguments, key)
    targets = (text(arguments, key) for key in ("file_path", "path", "url", "query", "pattern"))
    return f"{tool} {next(filter(None, targets), '')}".strip()
