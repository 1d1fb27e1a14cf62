"""One agent: its process, its place, and its facts."""

from __future__ import annotations

import itertools
import time
from collections import deque
from collections.abc import Mapping
from typing import Any

from claude_status.agents import specs, witness
from claude_status.agents.reader import Events, Reader
from claude_status.agents.spec import SCRIPT, Role, Spec
from claude_status.agents.table_reader import reader_class
from claude_status.agents.title_check import TitleCheck
from claude_status.core import events as ev
from claude_status.core import machine
from claude_status.core.asks import Receipt
from claude_status.core.board import ContextUse
from claude_status.core.events import DialogOpened, Event
from claude_status.core.fields import Fields, asdict, field, replace
from claude_status.core.machine import Facts, Status
from claude_status.core.reasons import Reason
from claude_status.core.states import WAITING, State
from claude_status.core.text import one_line, whole
from claude_status.screen.sight import Note
from claude_status.system.followed_files import JsonFile, LogTail
from claude_status.system.processes import ProcessTable
from claude_status.system.stored import Json, known_members
from claude_status.system.terminals import Terminal
from claude_status.tracker.limit_times import reset_in

MAX_EVIDENCE = 16
_CLOCK_JUMP = 5.0
_MAX_RECEIPTS = 16
_serials = itertools.count(time.time_ns() // 1000)
# The fields that are saved just as they are.
_PLAIN = (
    "id", "pid", "started", "server", "pane", "env", "hints",
    "since", "parked", "offered", "title", "has_hooks", "has_log", "now", "timers",
    "namespace", "own_pid", "given_name", "stands_for", "is_listed",
)  # fmt: skip


class Agent(Fields):
    id: str
    spec: Spec
    role: Role = Role.OWNER
    pid: int = 0
    started: str = ""  # its process's start, which tells a reused pid
    env: Mapping[str, str] = field(default_factory=dict)  # HOME and its config variables
    namespace: str = ""  # of its pids, if it has one of its own
    own_pid: int = 0  # its pid there

    server: str = ""  # a key of Tracker.servers
    pane: str = ""
    hints: Mapping[str, str] = field(default_factory=dict)  # variables that describe its terminal
    terminal: Terminal | None = None  # outside tmux. Kept, since an alert may follow its death
    is_viewer: bool = False  # the process shows a hosted session, which has the row
    is_listed: bool = False  # a hosted session that its pane lists, but does not have open
    added_at: float = 0.0  # monotonic, when it got its place

    facts: Facts = field(default_factory=Facts)
    since: float = 0.0  # when its state began
    parked: bool = False
    stands_for: str = ""  # the kind of agent that died, if this is the row that it left
    given_name: str = ""  # by `rename`
    message: str = ""  # the whole of its last message. It is never stored
    receipts: deque[Note] = field(default_factory=lambda: deque(maxlen=_MAX_RECEIPTS))
    # From features, which store them.
    row_members: dict[str, Any] = field(default_factory=lambda: {"follow_ups": 0})
    offered: bool = False  # `next` has been to this wait, which no visit can clear

    now: float = 0.0  # when the signal in hand happened
    timers: dict[str, float] = field(default_factory=dict)  # its reader's
    waiter: int = 0  # the pid of the hook in hand, if it waits for an answer
    has_hooks: bool = False
    has_log: bool = False
    news_at: float = 0.0  # monotonic: its last hook or status file, or any change of its facts
    screen_rule: str = ""  # the rule that last matched
    signal_warnings: dict[str, str] = field(default_factory=dict)  # for `doctor`, by signal
    title: str | None = None  # of its pane
    status_file: JsonFile = field(default_factory=JsonFile)
    log: LogTail = field(default_factory=LogTail)
    subagent_tails: dict[str, LogTail] = field(default_factory=dict)
    # What `explain` prints, and nothing else reads: time, signal, events and state.
    evidence: deque[tuple[float, str, str, str]] = field(
        default_factory=lambda: deque(maxlen=MAX_EVIDENCE)
    )

    def __post_init__(self) -> None:
        self.reader = Reader(self) if self.role is Role.RELAYED else reader_class(self.spec)(self)
        self.title_check = TitleCheck(self.spec.names_after_prompt)

    @property
    def safe_title(self) -> str:
        """The agent's own name for the conversation, unless that may be only a prompt."""
        return "" if self.title_check.is_private(self.reader.title) else self.reader.title

    @property
    def status(self) -> Status:
        return machine.status(self.facts)

    @property
    def activity(self) -> tuple[str, float] | tuple[None, None]:
        """The tool call that the agent works on, and when that call began."""
        calls = self.reader.running_calls
        if calls and self.status.state is State.RUNNING:
            words, began_at = next(reversed(calls.values()))
            return words, max(began_at, round(self.since, 3))  # a dialog may have held the call up
        return None, None

    @property
    def context(self) -> ContextUse | None:
        used, size = self.reader.tokens, self.reader.window
        return {"used": used, "size": size or None} if used else None

    @property
    def resets_at(self) -> float | None:
        is_at_work = self.status.state in (State.RUNNING, State.COMPACTING)
        return None if is_at_work else self.facts.resets_at

    @property
    def is_script(self) -> bool:
        return self.spec is SCRIPT

    @property
    def has_title(self) -> bool:
        return self.spec.reads_title and self.role is not Role.RELAYED

    @property
    def has_only_screen(self) -> bool:
        title_tells = self.has_title and self.reader.title_tells_turns
        return not (self.reader.hears_prompts() or title_tells or self.status_file.is_readable)

    @property
    def is_on_board(self) -> bool:
        if self.facts.outcome.reason is Reason.DIED:
            return True
        if self.facts.exited or self.is_viewer:
            return False
        has_no_place = self.is_script or (self.role is Role.HOSTED and not self.pane)
        return not (has_no_place and self.status.state is State.IDLE)

    @property
    def queued(self) -> bool:
        """Whether `next` would come here."""
        if self.status.reason in (Reason.DIED, Reason.STALLED):
            return not self.offered and not self.parked
        if self.status.state is State.SHELLS:
            finished = self.facts.outcome.state is State.DONE
            return finished and not self.offered and not self.parked
        return self.status.state in WAITING and not self.parked

    def pid_here(self, pid: int, processes: ProcessTable) -> int:
        """Our number for a pid that the agent has reported, which may be from its sandbox."""
        return processes.translate(self.namespace, pid) if self.namespace else pid

    def signals(self) -> list[str]:
        """The signals that the agent's state is read from."""
        heard = {
            "set": self.is_script,
            "process": not self.is_script and self.role is not Role.RELAYED,
            "hooks": self.has_hooks,
            "status file": self.status_file.is_readable,
            "log": self.has_log,
            "title": self.has_title and bool(self.title),
            "screen": bool(self.screen_rule),
        }
        return [name for name, is_heard in heard.items() if is_heard]

    def rules(self) -> list[str]:
        """The rules that last matched, as a user's file names them."""
        names = {"title": self.reader.title_rule, "screen": self.screen_rule}
        return [f"[{kind} {name}]" for kind, name in names.items() if name]

    def set_clock(self, now: float) -> None:
        """If the machine's clock was set back, the timers go with it."""
        if now < self.now - _CLOCK_JUMP:
            self.timers = {name: due + now - self.now for name, due in self.timers.items()}
        self.now = now

    def set_clock_back(self, seconds: int) -> None:
        self.since = round(self.since, 3) - seconds  # as on its row, by which a wait is known
        self.now = self.now and self.now - seconds
        self.timers = {name: due - seconds for name, due in self.timers.items()}
        calls = self.reader.running_calls
        calls.update({id: (words, at - seconds) for id, (words, at) in calls.items()})
        for name, moment in vars(self.reader).items():
            if name.endswith("_at") and isinstance(moment, float) and moment:
                setattr(self.reader, name, moment - seconds)

    def apply(self, events: Events, changes: list[Event]) -> None:
        """Adds each event that changed the facts to `changes`, even if the reader then raises."""
        reader, dialogs = self.reader, self.facts.dialogs
        for event in events:
            before, self.facts = self.facts, machine.step(self.facts, event)
            if self.facts != before:
                changes.append(event)
                self._look_for_reset(event)
            if self.facts.working and not before.working:
                reader.receipts.append((Receipt.TURN, ""))
                self.message = reader.said = ""
            if before.working and not self.facts.working:
                reader.running_calls.clear()
            if isinstance(event, (ev.Reset, ev.Exited)):
                reader.tokens = 0
            if isinstance(event, ev.TurnEnded):
                self.message = whole(event.message)
            elif isinstance(event, (ev.TurnStarted, ev.Reset)):
                self.message = reader.said = ""
        self._forget_asks_since(dialogs)
        while reader.receipts:
            self.receipts.append(Note(next(_serials), *reader.receipts.pop(0)))

    def _look_for_reset(self, event: Event) -> None:
        """The words of a failure may say when a limit resets. A reader's own time is better."""
        if isinstance(event, DialogOpened):
            is_refusal = (event.key, event.reason) == (witness.KEY, Reason.QUESTION)
            words = event.detail if is_refusal else ""
        else:
            words = event.detail if isinstance(event, (ev.TurnFailed, ev.Retrying)) else ""
        if words and (self.facts.resets_at or 0) <= self.now:
            resets_at = reset_in(words, self.now, self.role is not Role.RELAYED)
            if resets_at:
                self.facts = machine.step(self.facts, ev.Limited(round(resets_at)))

    def _forget_asks_since(self, dialogs: tuple[DialogOpened, ...]) -> None:
        """An ask can hold private text, so no ask outlasts its dialog."""
        facts = self.facts
        if not (facts.dialogs or facts.working or facts.tasks):
            self.reader.asks.clear()
        for key, owner in _names(dialogs) - _names(facts.dialogs):
            self.reader.forget_asks(key, owner)

    def note_change_from(self, before: Status) -> None:
        after = self.status
        # A second dialog is a new wait, though the state is the same.
        is_next_dialog = before.state is State.QUESTION and before.detail not in ("", after.detail)
        if after.state is not before.state or is_next_dialog:
            self.since, self.parked = self.now, False
        if self.facts.working:
            self.offered = False

    def note_evidence(self, signal: str, changes: list[Event]) -> None:
        """No payload is kept."""
        names = ", ".join(type(event).__name__ for event in changes)
        entry = (round(self.now, 3), one_line(signal, 40), names, str(self.status.state))
        if self.evidence and self.evidence[-1][1:] == entry[1:]:
            self.evidence.pop()
        self.evidence.append(entry)

    def to_json(self) -> Json:
        may_hold_prompt = any(
            map(self.title_check.is_private, (self.title or "", self.reader.title))
        )
        return {
            **{name: getattr(self, name) for name in _PLAIN},
            "title": None if may_hold_prompt else self.title,
            "kind": self.spec.name,
            "role": self.role.value,
            "terminal": self.terminal,
            "facts": {**vars(self.facts), "dialogs": [vars(each) for each in self.facts.dialogs]},
            "reader": {**asdict(self.reader), "title": self.safe_title},
            "title_check": self.title_check.to_json(self.reader.title),
            "evidence": list(self.evidence),
            "log": [self.log.path, self.log.offset],
        }

    @classmethod
    def from_json(cls, stored: Json) -> Agent:
        """A member that another release added is left out, and a missing member has its default."""
        spec = SCRIPT if stored["kind"] == SCRIPT.name else specs()[stored["kind"]]
        agent = cls(
            **{name: stored[name] for name in _PLAIN if name in stored},
            spec=spec,
            role=Role(stored.get("role", Role.OWNER)),
            terminal=Terminal(*stored["terminal"][:3]) if stored.get("terminal") else None,
            facts=_facts_from_json(stored.get("facts", {})),
            evidence=deque(map(tuple, stored.get("evidence", ())), MAX_EVIDENCE),
            log=LogTail(*stored.get("log", [])[:2]),
        )
        kind = type(agent.reader)
        agent.reader = kind(agent, **known_members(kind, stored.get("reader", {})))
        if "title_check" in stored:
            agent.title_check = TitleCheck(**known_members(TitleCheck, stored["title_check"]))
        return agent


def _names(dialogs: tuple[DialogOpened, ...]) -> set[tuple[str, str]]:
    return {(dialog.key, dialog.owner) for dialog in dialogs}


def _facts_from_json(stored: Json) -> Facts:
    facts = Facts(**known_members(Facts, stored))
    state, reason, detail, *_ = facts.outcome
    dialogs = [DialogOpened(**known_members(DialogOpened, d)) for d in stored.get("dialogs", ())]
    return replace(
        facts,
        dialogs=tuple(replace(dialog, reason=Reason(dialog.reason)) for dialog in dialogs),
        tasks=tuple(facts.tasks),
        outcome=Status(State(state), Reason(reason), detail),
    )
