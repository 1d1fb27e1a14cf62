"""Hands each event in the inbox to the reader of the agent that sent it."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from claude_status.system.log import contained
from claude_status.tmux.gateway import parse_variable
from claude_status.tracker.admission import Admission, sender_pid
from claude_status.tracker.agent import Agent
from claude_status.tracker.inbox import Message
from claude_status.tracker.sources.files import Files
from claude_status.tracker.sources.verbs import Verbs
from claude_status.tracker.sources.waiters import Waiters
from claude_status.tracker.tracker import Tracker

_MAX_UNSAVED = 200  # events, well short of the inbox's slots


class Hooks:
    def __init__(
        self,
        tracker: Tracker,
        admission: Admission,
        files: Files,
        intercept: Callable[[Message], bool],
    ) -> None:
        self.tracker, self.admission, self.files = tracker, admission, files
        self.heard = tracker.storage(
            "heard"
        )  # a count, by which a load test sees that none was lost
        self.postponed: list[Message] = []  # until we know the processes that sent them
        self._intercept = intercept
        self._verbs = Verbs(tracker)
        self._waiters = Waiters(tracker)
        self._is_listing = False

    def read(self) -> None:
        tracker = self.tracker
        messages, self.postponed = [*self.postponed, *tracker.inbox.read()], []
        senders: list[Agent] = []
        if messages:
            tracker.beat.stay_awake()  # they leave the inbox on the beat
        for message in messages:
            if self._sender_is_too_new(message):
                self.postponed.append(message)
                continue
            tracker.inbox.note_handled(message)
            with contained():
                hook = None if self._intercept(message) else self._verbs.translate(message)
                if hook and (agent := self.admission.sender(hook)):
                    self._hear(agent, hook)
                    senders.append(agent)
        if senders:
            self.heard.set(self.heard.get(0) + len(senders))
            for agent in dict.fromkeys(senders):
                self.files.read_status(agent)
            self.admission.pair_hosted()
        if len(tracker.inbox.handled) > _MAX_UNSAVED:
            tracker.save()
        if self.postponed and not self._is_listing:
            self._is_listing = True
            tracker.processes.refresh(self._read_postponed)

    def sweep(self) -> None:
        self.read()
        self.tracker.inbox.sweep()

    def _hear(self, agent: Agent, message: Message) -> None:
        reader, event, payload = agent.reader, message.event, message.payload
        self.files.read_status(agent, until=message.time)
        agent.has_hooks, agent.waiter = True, message.pid if message.waits else 0
        self._waiters.note(agent)
        read = partial(reader.on_hook, event, payload)
        self.tracker.feed(agent, f"hook {event}", read, message.time)
        agent.waiter = 0
        reader.session_id = reader.session_id or agent.spec.session_of(payload)
        if not agent.facts.exited:  # at an exit, the title can be the next conversation's
            agent.title_check.hear(payload, reader.session_id, reader.title)
        self.tracker.touch(agent)
        if reader.log_path != agent.log.path:
            self.files.read_log(agent)

    def _sender_is_too_new(self, message: Message) -> bool:
        """With `ps` as the source, a sender can be newer than the last list of processes."""
        processes = self.tracker.processes
        if processes.is_fresh(message.time):
            return False
        if message.agent == "tmux":
            server = parse_variable(message.env.get("TMUX", ""))
            return bool(server and processes.find(server[1]) is None)
        pid = sender_pid(message)
        return all(agent.pid != pid for agent in self.tracker.agents.values())

    def _read_postponed(self) -> None:
        self._is_listing = False
        self.read()
