"""Keeps the prompts that `send --queue` leaves, and says when the next may be typed.

- An agent's first prompt is due when the agent is at rest. `answering/delivery.py` then types it.
- That worker moves it to SENDING before the first key, and nothing at SENDING is typed again.
- A failure, an interrupt, another conversation or an exit fails every prompt that waits.
  So does an earlier prompt that failed. A failed prompt is only ever withdrawn.
- The failed prompts of an agent that has gone get a row of their own.

Each text is a file, so that neither our memory nor each save of the state carries it.
"""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from claude_status.core import events as ev
from claude_status.core.asks import Receipt, prompt_digest
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.follow_ups import FAILED, MAX_FOLLOW_UPS, OPEN, FollowUp, Stage
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.core.text import one_line
from claude_status.core.transitions import Transition
from claude_status.restore.restart.queue import Restarts
from claude_status.system import paths
from claude_status.system.files import write_private
from claude_status.system.invocation import quoted
from claude_status.system.processes import processes
from claude_status.system.stored import known_members
from claude_status.tracker.interface import AgentView, Feature, Tracking

_GONE = "undelivered:"  # starts the id of a row that stands for an agent that has gone
_MAX_SENT = 50  # entries that are kept, with no text, for the commands that wait for them
_WORKER_TIME, _WORKER_PAUSE, _WORKER_TRIES = 600.0, 1.0, 5
_INTERRUPTED = "the turn was interrupted"
_OTHER_CONVERSATION = "the agent has left that conversation"


class Entry(NamedTuple):
    id: str
    agent: str  # the id of the row that it is on
    stage: Stage = Stage.WAITING
    note: str = ""  # at SENDING: why it must not go back to waiting
    session_id: str = ""  # empty until the conversation has one
    server: str = ""
    pane: str = ""
    pid: int = 0  # of the process that reads the pane's keys
    is_command: bool = False  # such as /clear, after which the user expects another conversation
    queued_at: float = 0.0
    last_receipt: int = 0  # the agent's, when the sending began


class FollowUps(Feature):
    def __init__(self, tracker: Tracking, restarts: Restarts) -> None:
        super().__init__(tracker)
        self._restarts, self._storage = restarts, tracker.storage("follow-ups")
        self._entries: dict[str, Entry] = {}  # by id, oldest first
        self._by_agent: dict[str, list[Entry]] = {}  # the same, without those that were sent
        self._departed: dict[str, AgentView] = {}
        self._working_for: set[str] = set()  # the entries for which our worker runs
        self._crashes: dict[str, int] = {}  # of each entry's workers
        files: list[str] = []
        with suppress(OSError):
            files = sorted(os.listdir(paths.state("follow-ups")))
        for stored in self._storage.get([]):
            entry = Entry(**{**known_members(Entry, stored), "stage": Stage(stored["stage"])})
            if entry.id in files:
                self._entries[entry.id] = entry
            elif entry.stage in (Stage.SENDING, Stage.SENT):  # a text is deleted before the save
                self._entries[entry.id] = entry._replace(stage=Stage.SENT)
        for id in files:
            self._entries.setdefault(id, Entry(id, "", Stage.UNCONFIRMED, "we lost track of it"))
        self._changed(*{entry.agent for entry in self._entries.values()})
        self._changed(*(id for id in tracker.agents if id.startswith(_GONE)))

    # Requests

    def add(self, agent: AgentView, text: str, is_command: bool) -> str:
        """Returns the new prompt's id."""
        ending = (
            agent.status if agent.facts.working or agent.facts.compacting else agent.facts.outcome
        )
        if ending.state is State.ERROR and ending.reason is not Reason.RETRYING:
            raise UserError("its last turn failed; send the prompt without queueing it")
        if ending.reason is Reason.INTERRUPTED:
            raise UserError("its last turn was interrupted; send the prompt without queueing it")
        if self._restarts.conversation_of(agent.id):
            raise UserError("it is being restarted")
        if len(self._of(agent.id, *OPEN, *FAILED)) >= MAX_FOLLOW_UPS:
            raise UserError(f"an agent holds at most {MAX_FOLLOW_UPS} prompts; withdraw some")
        now = self.tracker.loop.time()
        id = f"{now:017.6f}-{os.urandom(3).hex()}"
        try:
            os.makedirs(paths.state("follow-ups"), mode=0o700, exist_ok=True)
            write_private(paths.state("follow-ups", id), text)
        except OSError as error:
            raise UserError(f"it cannot be saved: {error.strerror}") from None
        reader = self.tracker.viewer_of(agent.id) or agent
        place = agent.reader.session_id, agent.server, agent.pane, reader.pid
        self._put(Entry(id, agent.id, Stage.WAITING, "", *place, is_command, now))
        return id

    def of(self, agents: Sequence[str]) -> list[FollowUp]:
        return [self.find(entry.id)[1] for id in agents for entry in self._of(id, *OPEN, *FAILED)]

    def left_in(self, server: str, pane: str) -> list[str]:
        """The rows that hold the prompts of agents which were in this pane."""
        here = (e for e in self._entries.values() if (e.server, e.pane) == (server, pane))
        return list(dict.fromkeys(e.agent for e in here if e.agent.startswith(_GONE)))

    def find(self, id: str) -> tuple[str, FollowUp]:
        """The id of its row, and the prompt."""
        entry = self._entries.get(id) or Entry(id, "", Stage.WITHDRAWN)
        return entry.agent, FollowUp(id, _text(id) if entry.agent else "", entry.stage, entry.note)

    def withdraw(self, agents: Sequence[str], id: str = "") -> list[FollowUp]:
        """Returns what was asked for. A prompt that is being sent stays."""
        found = [each for each in self.of(agents) if id in ("", each.id)]
        for each in found:
            if each.stage is not Stage.SENDING:
                _delete(each.id)
                self._changed(self._entries.pop(each.id).agent)
        return found

    def move(self, id: str, before: Stage, after: Stage, note: str) -> None:
        """Only if the stage is still `before`, so a withdrawal and a delivery cannot cross."""
        self._review()
        entry = self._entries.get(id)
        if entry is None or entry.stage is not before:
            return
        if after is Stage.SENDING:
            if self._is_due(entry):
                receipts = self.tracker.agents[entry.agent].receipts
                last = max((each.serial for each in receipts), default=0)
                self._put(entry._replace(stage=after, note="", last_receipt=last))
        elif before is Stage.SENDING and after is Stage.WAITING and entry.note:
            self._put(entry._replace(stage=Stage.UNDELIVERED))
        else:
            self._put(entry._replace(stage=after, note=note))
            if after in FAILED:
                self._fail(entry.agent, "an earlier prompt did not arrive")

    def is_due(self, id: str) -> bool:
        return id in self._entries and self._is_due(self._entries[id])

    # What happens to the agents

    def on_transition(self, agent: AgentView, transition: Transition) -> None:
        if agent.id.startswith(_GONE) and transition.was_caused_by(ev.Dismissed):
            self.tracker.loop.later(0, partial(self.withdraw, [agent.id]))
        if not (entries := self._of(agent.id, *OPEN)):
            return
        has_stood_still = agent.facts.is_still and transition.after.reason is Reason.INTERRUPTED
        # Some agents begin their conversation only with its first prompt.
        is_first = agent.reader.session_id and not entries[0].session_id
        is_expected = is_first or entries[0].stage is Stage.SENDING
        if transition.was_caused_by(ev.TurnFailed):
            self._fail(agent.id, "the turn failed")
        elif transition.was_caused_by(ev.Interrupted) or has_stood_still:
            self._fail(agent.id, _INTERRUPTED)
        elif transition.was_caused_by(ev.Reset) and not is_expected:
            self._fail(agent.id, _OTHER_CONVERSATION)

    def on_departure(self, agent: AgentView, row: Row) -> None:
        if self._of(agent.id, *OPEN, *FAILED):
            self._departed[agent.id] = agent

    def on_agents(self, agents: Sequence[AgentView]) -> None:
        self._review()

    def on_rows(self) -> None:
        self._review()

    def on_clock_set_back(self, seconds: int) -> None:
        self._entries = {
            id: entry._replace(queued_at=entry.queued_at - seconds)
            for id, entry in self._entries.items()
        }
        self._changed()

    def close(self, *, uninstalling: bool) -> None:
        if uninstalling:
            for id in self._entries:
                _delete(id)
            self._storage.set(None)

    def _review(self) -> None:
        for id in list(self._by_agent):
            id = self._follow_conversation(id)
            self._check_receipts(id)
            if id not in self.tracker.local_rows():
                self._leave_row(id)
            for entry in self._of(id, *OPEN)[:1]:
                if entry.stage is Stage.SENDING or self._is_due(entry):
                    self._start_worker(entry.id)
                elif entry.note:
                    self._put(entry._replace(note=""))

    def _follow_conversation(self, id: str) -> str:
        """Returns the id of the row that the prompts are on: a first prompt can make a new row."""
        if not (entries := self._of(id, *OPEN)):
            return id
        first, agent = entries[0], self.tracker.agents.get(id)
        may_change = not first.session_id or (first.stage is Stage.SENDING and first.is_command)
        if not (agent and self._is_in_pane(agent, first)):
            heirs = (a for a in self.tracker.agents.values() if self._is_in_pane(a, first))
            agent = next(heirs, None)
        if agent is None:
            self._fail(id, "the agent has exited")
        elif agent.reader.interrupted_at > first.queued_at:
            self._fail(id, _INTERRUPTED)
        elif (agent.id, agent.reader.session_id) != (id, first.session_id):
            if not may_change:
                self._fail(id, _OTHER_CONVERSATION)
                return id
            for entry in entries:
                self._put(entry._replace(agent=agent.id, session_id=agent.reader.session_id))
            self._changed(id)
            return agent.id
        return id

    def _is_in_pane(self, agent: AgentView, entry: Entry) -> bool:
        """Whether the agent has the entry's pane, through the same process or a child of it."""
        is_there = (agent.server, agent.pane) == (entry.server, entry.pane) and not agent.is_script
        if not (is_there and agent.id in self.tracker.local_rows()):
            return False
        pid = (self.tracker.viewer_of(agent.id) or agent).pid
        return pid == entry.pid or any(each.pid == entry.pid for each in processes.lineage(pid))

    def _check_receipts(self, id: str) -> None:
        """We hear the agent take a prompt even if its worker has been killed."""
        agent = self.tracker.agents.get(id)
        for entry in self._of(id, Stage.SENDING, Stage.UNCONFIRMED):
            new = (r for r in (agent.receipts if agent else ()) if r.serial > entry.last_receipt)
            digests = [each.subject for each in new if each.receipt is Receipt.PROMPT]
            if digests and prompt_digest(_text(entry.id)) in digests:
                self._put(entry._replace(stage=Stage.SENT, note=""))

    def _leave_row(self, id: str) -> None:
        if failed := self._of(id, *FAILED):
            dead = self._departed.get(id) or self.tracker.agents.get(id)
            row_id, detail = _GONE + id.removeprefix(_GONE), self.find(failed[-1].id)[1].words
            event = ev.Unread(Reason.UNDELIVERED, detail, failed=True)
            if row_id in self.tracker.agents or self.tracker.stand_in(row_id, dead, "", event):
                for entry in failed:
                    self._put(entry._replace(agent=row_id))
                self._changed(id)

    def _is_due(self, entry: Entry) -> bool:
        row = self.tracker.local_rows().get(entry.agent)
        if row is None or row.is_mid_turn or row.reason is Reason.SUSPENDED:
            return False
        return entry.stage is Stage.WAITING and self._of(entry.agent, *OPEN)[0] is entry

    def _fail(self, agent: str, why: str) -> None:
        for entry in self._of(agent, *OPEN):
            stage = Stage.UNDELIVERED if entry.stage is Stage.WAITING else entry.stage
            self._put(entry._replace(stage=stage, note=why))

    # The worker

    def _start_worker(self, id: str) -> None:
        if id not in self._working_for:
            self._working_for.add(id)
            argv = [*paths.PYTHON, paths.MAIN, "--deliver", id]
            self.tracker.loop.run(argv, partial(self._worker_ended, id), timeout=_WORKER_TIME)

    def _worker_ended(self, id: str, status: int | None, output: str) -> None:
        def allow_another() -> None:
            self._working_for.discard(id)
            self._review()

        crashes = self._crashes.pop(id, 0) + 1
        if status != 0 and crashes < _WORKER_TRIES:
            self._crashes[id] = crashes
        elif status != 0:
            why = f"our worker keeps failing; run {quoted('doctor')}"
            self.move(id, Stage.WAITING, Stage.UNDELIVERED, why)
            self.move(id, Stage.SENDING, Stage.UNCONFIRMED, why)
        self.tracker.loop.later(_WORKER_PAUSE, allow_another)

    # The entries

    def _of(self, agent: str, *stages: Stage) -> list[Entry]:
        return [entry for entry in self._by_agent.get(agent, ()) if entry.stage in stages]

    def _put(self, entry: Entry) -> None:
        if self._entries.get(entry.id) != entry:
            self._entries[entry.id] = entry
            if entry.stage is Stage.SENT:
                _delete(entry.id)
                sent = [each for each in self._entries.values() if each.stage is Stage.SENT]
                for old in sent[:-_MAX_SENT]:
                    del self._entries[old.id]
            self._changed(entry.agent)

    def _changed(self, *agents: str) -> None:
        self._storage.set([entry._asdict() for entry in self._entries.values()] or None)
        self._by_agent = {}
        for entry in self._entries.values():
            if entry.stage is not Stage.SENT:
                self._by_agent.setdefault(entry.agent, []).append(entry)
        for id in agents:
            failed = [one_line(_text(entry.id, 1000), 120) for entry in self._of(id, *FAILED)]
            count = len(self._of(id, *OPEN))
            self.tracker.show_on_row(id, follow_ups=count, undelivered=failed or None)
            if not (failed or count):
                self._departed.pop(id, None)
                if id.startswith(_GONE):
                    self.tracker.remove(id)


def _text(id: str, length: int = -1) -> str:
    path = paths.state("follow-ups", id)
    with suppress(OSError), open(path, encoding="utf-8", errors="replace") as stream:
        return stream.read(length)
    return ""


def _delete(id: str) -> None:
    with suppress(FileNotFoundError):
        os.unlink(paths.state("follow-ups", id))
