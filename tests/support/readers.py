"""A reader with a clock and facts, and no tracker around it."""

from datetime import datetime, timezone
from pathlib import Path

from claude_status import agents
from claude_status.agents import specs
from claude_status.agents.integration import InstallContext
from claude_status.agents.spec import Role
from claude_status.agents.table_reader import reader_class
from claude_status.core import machine


def _read_shim(path):
    return Path(path).read_text(encoding="utf-8") if path.startswith(agents.__path__[0]) else ""


CONTEXT = InstallContext({"HOME": "/home/user"}, "/home/user/hook", _read_shim)


class Agent:
    """The context of a reader. Each signal returns the state that results."""

    def __init__(self, spec, has_log=False):
        self.spec = specs()[spec] if isinstance(spec, str) else spec
        self.facts, self.now, self.env, self.timers = machine.Facts(), 1_000_000.0, CONTEXT.env, {}
        self.role, self.has_hooks, self.has_log, self.waiter = Role.OWNER, False, has_log, 0
        self.reader = reader_class(self.spec)(self)

    @property
    def status(self):
        return machine.status(self.facts)

    def apply(self, events):
        for event in events:
            self.facts = machine.step(self.facts, event)

    def wait(self, seconds):
        until = self.now + seconds
        while self.timers and min(self.timers.values()) <= until:
            name = min(self.timers, key=self.timers.get)
            self.now = self.timers.pop(name)
            self.apply(self.reader.on_timer(name))
        self.now = until
        return self.status.state

    def feed(self, source, *signal):
        self.wait(0.01)
        self.has_hooks |= source == "hook"
        self.apply(getattr(self.reader, f"on_{source}")(*signal))
        return self.status.state

    def hook(self, event, **payload):
        return self.feed("hook", event, payload)

    def title(self, title):
        return self.feed("title", title)

    def status_file(self, status):
        return self.feed("status", {"status": status}, self.now + 0.01)

    def codex_log(self, type, **payload):
        return self.feed("log", {"type": "event_msg", "payload": {"type": type, **payload}})

    def stamp(self, ago):
        return datetime.fromtimestamp(self.now - ago, timezone.utc).isoformat("T", "milliseconds")
