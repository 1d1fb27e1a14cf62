"""What we know of Codex's turn, and the steps that several of its signals share."""

from __future__ import annotations

import zlib
from typing import ClassVar

from claude_status.agents.reader import Events
from claude_status.agents.titles import BUSY, SKEW, TitleReader
from claude_status.core import events as ev
from claude_status.core.asks import Ask, Part, Style
from claude_status.core.fields import field
from claude_status.core.reasons import Reason
from claude_status.core.text import Excerpt

QUESTION_TOOL = "request_user_input"
ASKED = "asked:"
SUBAGENT = "subagent:"  # a kind of task


class Turn(TitleReader):
    dialogs_in_title: ClassVar[set[Reason]] = {Reason.PERMISSION, Reason.QUESTION}

    title_has_name: bool = False  # of a thread, so there has been a prompt
    ended_at: float = 0.0
    stopped: bool = False  # Stop was heard, and the log has yet to say how the turn ended
    goal: bool = False  # a goal began this turn, and may begin another
    plan: str = ""
    requests: list[list[str]] = field(default_factory=list)  # key, detail and owner; not yet shown
    tool_returned: bool = False  # since the last request, which must then have been settled
    last_command: str = ""  # the task of the last command that ended
    # By task, the commands that have outlived their calls, each as it was in `running_calls`.
    commands: dict[str, tuple[str, float]] = field(default_factory=dict)
    subagent_turns: dict[str, str] = field(default_factory=dict)
    log_missed_end: bool = False  # of the last turn
    limit_ends: int = 0  # when the usage limits that are spent will all have reset

    # Requests

    def open_unconfirmed(self, is_question: bool = False) -> Events:
        """Opens the requests' dialogs when no title is going to confirm them."""
        if self.title_says != BUSY and (is_question or "reviews" not in self.modes):
            for dialog in self.take_requests():
                yield from self.open(dialog)

    def take_requests(self) -> list[ev.DialogOpened]:
        requests, self.requests = self.requests, []
        return [
            ev.DialogOpened(
                key,
                Reason.QUESTION if key.startswith(QUESTION_TOOL) else Reason.PERMISSION,
                detail,
                owner,
            )
            for key, detail, owner in requests
        ]

    def forget_requests(self, owner: str) -> Events:
        self.requests = [request for request in self.requests if request[2] != owner]
        self.forget_asks(None, owner)
        yield ev.DialogClosed(owner=owner)

    def subagent_ended(self, owner: str) -> Events:
        self.subagent_logs.pop(owner, None)
        self.subagent_turns.pop(owner, None)
        self.end_calls_of(owner)
        yield from self.forget_requests(owner)
        yield ev.TaskEnded(SUBAGENT + owner)

    # Turns

    def start(self, event: ev.Event) -> Events:
        self.stopped, self.last_words, self.plan = False, "", ""
        self.cancel("stop")
        yield from self.begin(event)
        yield ev.Scheduled(False)

    def end(self, event: ev.Event) -> Events:
        self.stopped, self.ended_at = False, self.now
        self.cancel("stop")
        self.requests = [request for request in self.requests if request[2] != ev.MAIN]
        self.forget_asks(None, ev.MAIN)
        yield event

    def ending(self) -> Events:
        if self.facts.retry is not None and not self.stopped:
            yield from self.end(ev.TurnFailed(self.facts.retry))
        elif self.stopped or (self.title_has_name and not self.agent.has_hooks):
            if self.goal:
                self.after(SKEW * 2, "goal")
                yield ev.Scheduled(True)
            yield from self.end(ev.TurnEnded(self.last_words))
            if self.plan:
                yield ev.DialogOpened("plan", Reason.PLAN, self.plan)
                if isinstance(self.plan, Excerpt):  # after a restart we have only a part of it
                    ask = Ask("Carry out the plan?", [Part(Style.PLAN, self.plan.whole)])
                    self.note_ask("plan", ev.MAIN, ask)
        else:
            yield from self.end(ev.Interrupted())


def dialog_key(tool: str, command: str) -> str:
    """A request has no call id, so it is matched to its result by what it asks for."""
    return f"{tool}:{zlib.crc32(ascii(command).encode())}"
