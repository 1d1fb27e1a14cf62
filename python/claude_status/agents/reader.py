"""A reader turns one agent's signals into events.

A reader does no I/O, and changes no fact: it names a log, and the tracker reads that log.
The tracker applies each event as it is yielded, so `self.facts` is always current. A reader's
fields are saved as JSON, and survive the tracker. An enum comes back as its value, so
compare it with `==`. A field named `…_at` is a time, and moves if the clock is set back.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterable, Sequence
from typing import Protocol

from claude_status.agents import witness
from claude_status.agents.payloads import Environment as Environment
from claude_status.agents.payloads import Json as Json
from claude_status.agents.payloads import describe_call, logged_at, text, written_before
from claude_status.agents.spec import Role, Spec
from claude_status.core import events as ev
from claude_status.core import typed_json
from claude_status.core.asks import Ask, Receipt, prompt_digest
from claude_status.core.controls import Controls
from claude_status.core.fields import Fields, field
from claude_status.core.machine import MAX_ITEMS, Facts
from claude_status.core.reasons import Reason
from claude_status.core.text import one_line
from claude_status.screen.rules import Match

Events = Iterable[ev.Event]

UNNAMED = "unnamed"  # the key of a dialog that no hook has described
TASK_TIMER = "task:"
_NEXT_TURN_LAG = 1.0  # from a subagent's end to the turn that it starts
_LONGEST_COMPACTION = 300.0
_SHORTEST_RETRY = 0.4
_MAX_ACTIVITY = 120  # characters


def ask_key(key: str, owner: str) -> str:
    return f"{owner}/{key}"


def task_timers(timers: dict[str, float], prefix: str) -> dict[str, float]:
    """Release 1.0.0 named the timer that ends a task after the task alone."""
    return {TASK_TIMER + t if t.startswith(prefix) else t: due for t, due in timers.items()}


class Context(Protocol):
    """What a reader may know. The tracker's agent is its context."""

    spec: Spec
    role: Role
    pane: str  # empty if the agent has no pane
    facts: Facts
    now: float  # when the signal in hand happened
    env: Environment  # HOME, and the spec's config variables
    has_hooks: bool  # a hook has been heard
    has_log: bool  # the log has been found
    timers: dict[str, float]  # when each timer is due
    waiter: int  # the pid of the hook in hand, if it waits for an answer


class Reader(Fields):
    session_id: str = ""  # of a resumed agent, the tracker may set it before any signal
    cwd: str = ""
    title: str = ""  # the agent's own name for the conversation
    log_path: str = ""  # a JSON-lines file whose new lines go to on_log
    subagent_logs: dict[str, str] = field(default_factory=dict)  # more such files, by subagent
    shown_session: str = ""  # the start of the id of the hosted session that this process shows
    job: str = ""  # of a hosted session: what a viewer calls it, if that is not its id
    job_session: str = ""  # the session that the job runs now, which is another after /clear
    job_names: list[str] = field(default_factory=list)  # digests, as a name can be a prompt
    is_watched: bool = False  # some viewer has the job open
    modes: list[str] = field(default_factory=list)  # as last reported, one for each group
    first_modes: list[str] = field(default_factory=list)  # as first reported
    told_flags: list[list[str]] | None = None  # kept and missing flags, if argv is overwritten
    last_words: str = ""  # an excerpt of the latest message, for the end of the turn
    interrupted_at: float = 0.0  # of an interrupt that made no event, as the next turn had begun
    title_rule: str = ""  # the spec's title rule that matches now
    title_works: bool = False  # the title has shown a turn, so we can go by it
    last_turn: int | None = None  # a checksum of the last `turn` that a screen rule found
    asks: dict[str, Json] = field(default_factory=dict)  # each an Ask, by its key
    # By the agent's id for each tool call that runs: the call in a few words, and when it began.
    running_calls: dict[str, tuple[str, float]] = field(default_factory=dict)
    tokens: int = 0  # in the main agent's context; 0 if unknown
    window: int = 0  # how many would fit; 0 unless the agent has told us
    measured_at: float = 0.0  # when a signal other than the log last told of either

    def __init__(self, context: Context, /, **saved: object) -> None:
        super().__init__(**saved)
        self.agent = context
        # These two are never stored.
        self.said = ""  # the last words of the turn that runs
        self.receipts: list[tuple[Receipt, str]] = []  # until the tracker takes them

    @property
    def spec(self) -> Spec:
        return self.agent.spec

    @property
    def facts(self) -> Facts:
        return self.agent.facts

    @property
    def now(self) -> float:
        return self.agent.now

    # What the tracker should poll

    @property
    def title_tells_turns(self) -> bool:
        """tmux or the agent's settings can keep the title still. Then the screen must tell."""
        return self.title_works or not self.spec.screen

    def hears_prompts(self) -> bool:
        """Whether the agent's hooks tell that a turn has started."""
        return self.agent.has_hooks

    def hears_interrupts(self) -> bool:
        """If not, a running agent whose screen stands still counts as interrupted."""
        return True

    def tells_of_dialogs(self) -> bool:
        """If not, a still screen may also be a dialog, and waits for the user until it is seen."""
        return True

    def needs_title(self) -> bool:
        """Whether the title alone could change the state now, and so must be polled."""
        return not self.agent.has_hooks or self.facts.working or bool(self.facts.dialogs)

    def needs_screen(self) -> bool:
        return False

    def awaits_screen(self) -> bool:
        """Whether only the screen will tell the next state, and so must be read often."""
        return bool(self.facts.dialogs) and self.needs_screen()

    def watched_pids(self) -> Sequence[int]:
        """Processes whose ends go to on_pid_gone."""
        return ()

    def controls(self) -> Controls:
        return self.spec.controls

    def signal_warnings(self) -> list[str]:
        """For `doctor`: signals that arrive, but that the reader cannot make sense of."""
        return []

    # Signals

    def on_hook(self, event: str, payload: Json) -> Events:
        """Other events can come from another agent's hooks, or from an earlier release's."""
        return self.read_hook(event, payload) if event in self.spec.events else ()

    def read_hook(self, event: str, payload: Json) -> Events:
        """The payload may be empty, or cut short after its first members."""
        return ()

    def on_title(self, title: str) -> Events:
        return ()

    def take_name_from(self, pane_title: str) -> None:
        if self.spec.name_in_title and (found := re.fullmatch(self.spec.name_in_title, pane_title)):
            self.title = found[1] or ""

    def on_status(self, content: Json | None, written_at: float) -> Events:
        """The content is None once the file is gone."""
        return ()

    def on_log(self, entry: Json) -> Events:
        return ()

    def measure(self, entry: Json) -> None:
        """Takes `tokens` and `window` from an entry of the log, which may be an old one."""

    def on_window(self, size: int, model: str) -> Events:
        """What the agent has told our status line."""
        return ()

    def on_subagent_log(self, owner: str, entry: Json) -> Events:
        return ()

    def on_screen(self, screen: str) -> Events:
        return ()

    def on_sign(self, match: Match | None) -> Events:
        """What the spec's rules make of the screen. None if no rule matches."""
        return witness.fill_gaps(self.facts, match)

    def on_sole_sign(self, match: Match | None) -> Events:
        """Takes the place of on_sign when nothing but the screen tells of the agent's turns."""
        if match:
            before = self.last_turn
            words = "".join([match.rule.name, *match.turn.split()]).encode(errors="replace")
            self.last_turn = zlib.crc32(words) if match.turn else before or 0
            if before not in (None, self.last_turn) and not self.facts.working:
                yield ev.TurnStarted()
        yield from witness.tell_all(self.facts, match)

    def on_pid_gone(self, pid: int) -> Events:
        return ()

    def on_timer(self, name: str) -> Events:
        if name.startswith(TASK_TIMER):
            yield ev.TaskEnded(name.removeprefix(TASK_TIMER))
        elif name == "compaction":
            yield ev.CompactionEnded()

    # For subclasses

    @staticmethod
    def upgrade_version_1(saved: Json) -> Json:
        """The members to replace in what release 1.0.0 saved. See upgrades.py."""
        return {}

    def after(self, seconds: float, name: str) -> None:
        self.agent.timers[name] = self.now + seconds

    def cancel(self, name: str) -> None:
        self.agent.timers.pop(name, None)

    def follow_session(self, payload: Json) -> None:
        """Takes whichever of the session id, the folder and the log's path a payload has."""
        self.session_id = self.spec.session_of(payload) or self.session_id
        self.cwd = text(payload, "cwd") or self.cwd
        if self.spec.log_member:
            self.log_path = text(payload, self.spec.log_member) or self.log_path

    def report_modes(self, *names: str) -> None:
        if all(names):
            self.modes = [name[:40] for name in names]
            self.first_modes = self.first_modes or self.modes

    def note_ask(self, key: str, owner: str, ask: Ask | None) -> None:
        """Keeps an ask until the dialog of that key and owner closes, or the agent is at rest."""
        self.forget_asks(key, owner)
        if ask:
            ask = ask._replace(key=ask_key(key, owner), asked_at=self.now)
            self.asks[ask.key] = typed_json.dump(ask._replace(waiter=self.agent.waiter))
            self.asks = dict([*self.asks.items()][-MAX_ITEMS:])

    def forget_asks(self, key: str | None, owner: str) -> None:
        """With no key, forgets all of that owner's asks."""
        for each in [*self.asks]:
            if each == ask_key(key, owner) if key else each.startswith(ask_key("", owner)):
                del self.asks[each]

    def call_began(self, id: str, words: str) -> None:
        """The latest call that still runs is the row's activity. A turn's end forgets them all."""
        self.running_calls.setdefault(id, (one_line(words, _MAX_ACTIVITY), round(self.now, 3)))
        if len(self.running_calls) > MAX_ITEMS:
            self.call_ended(next(iter(self.running_calls)))

    def tool_called(self, id: str, tool: str, arguments: object) -> None:
        """For a log that lags: a call that we read of after its turn's end is over."""
        if self.facts.working:
            self.call_began(id, describe_call(tool, arguments))

    def call_ended(self, id: str) -> None:
        self.running_calls.pop(id, None)

    def end_calls_of(self, owner: str) -> None:
        """For a reader whose ids of calls start with their owner and a slash."""
        for id in [id for id in self.running_calls if id.startswith(f"{owner}/")]:
            self.call_ended(id)

    def model_changed(self, entry: Json) -> None:
        """The new model's window may be of another size."""
        if not written_before(entry, self.measured_at):
            self.window = 0

    def confirm_prompt(self, prompt: str) -> None:
        self.receipts.append((Receipt.PROMPT, prompt_digest(prompt)))

    # Rules that hold for every agent

    def end_subagent(self, task: str) -> None:
        """Ends the task only once the parent's next turn is due, so that no `done` flashes."""
        self.after(_NEXT_TURN_LAG, TASK_TIMER + task)

    def add_late_words(self, message: str) -> Events:
        """For last words that can follow the turn's end, and even the user's look at that end."""
        was_seen = self.facts.seen
        if self.facts.outcome.reason in (Reason.FINISHED, Reason.ASKS):
            yield ev.TurnEnded(message)
            if was_seen:
                yield ev.Seen()

    def note_late_interrupt(self, entry: Json) -> None:
        """After Esc, a prompt in the agent's own queue starts before the log tells of the Esc."""
        self.interrupted_at = logged_at(entry)

    def start_compaction(self) -> ev.Event:
        """For a compaction that may never report its end."""
        self.after(_LONGEST_COMPACTION, "compaction")
        return ev.CompactionStarted()

    def repeats_hook_of(self, moment: float) -> bool:
        """No retry comes this soon after the last request: it is the same hook, installed twice."""
        return self.now <= moment + _SHORTEST_RETRY
