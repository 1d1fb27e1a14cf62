"""What we know of Claude Code's turn, and the steps that several of its signals share.

The facts say whether a turn runs. The `Phase` says what a signal that is yet to come would mean:

    Phase      Begins with                      Meanwhile                   Ends with
    AT_DIALOG  a dialog of the main agent       Esc keeps a wakeup          the file at `busy`
    STOPPING   Stop, with the file at `busy`    the file at rest is `done`  a prompt, a tool call,
                                                                            or a blocked stop
    SUMMARY    a compaction's summary is made   the file at rest: it failed the next compaction
    ASIDE      /btw's panel answering, at rest  the panel closing is an Esc the answer
    PLAIN      the end of any other             the file at rest is an Esc

The end of a turn ends every phase. A new phase replaces the last, but SUMMARY never STOPPING.
"""

from __future__ import annotations

import json
import posixpath
import re
import zlib
from enum import Enum
from typing import TypedDict

from claude_status.agents.payloads import text
from claude_status.agents.reader import UNNAMED, Events, Reader
from claude_status.agents.spec import Role
from claude_status.core import events as ev
from claude_status.core.fields import field
from claude_status.core.reasons import Reason

SETTLE = 0.25  # the file passes through other values between two turns, for about 30 ms
DIALOG_TOOLS = {"AskUserQuestion": Reason.QUESTION, "ExitPlanMode": Reason.PLAN}
SUBAGENT = "subagent:"
TEAMMATE = "teammate:"
LOOK = "look"  # the timer until which the screen may tell what has made the file leave its rest


class Phase(str, Enum):
    PLAIN = "plain"
    AT_DIALOG = "at_dialog"
    STOPPING = "stopping"
    SUMMARY = "summary"
    ASIDE = "aside"


class Cron(TypedDict):
    due: float  # when it fires for the last time; 0 if it recurs, or we do not know
    is_wakeup: bool  # Esc cancels wakeups


class Turn(Reader):
    phase: Phase = Phase.PLAIN
    stop_at: float = 0.0  # when STOPPING began

    # The status file
    status: str = ""  # busy, waiting, shell or idle; empty without a usable file
    waiting_for: str = ""
    version: str = ""
    status_at: float = 0.0  # when the file was written
    status_stamp: str = ""  # the file's own time for the status, which a rename does not change
    status_read_at: float = 0.0
    hook_at: float = 0.0  # of the last hook that the file would follow
    prompted_at: float = 0.0  # the file's time for the last request to the model; not in 2.1.220
    runs_command: bool = False  # the file is at `busy` for a command such as /context

    # The turn
    prompt_at: float = 0.0  # earlier lines of the transcript are about another turn
    ended_at: float = 0.0
    prompt_id: str = ""
    prompt_digest: str = ""
    has_queued_prompt: bool = False  # a prompt waits for this turn to end
    calls: dict[str, str] = field(default_factory=dict)  # the key of each running call, by id
    open_calls: dict[str, str] = field(default_factory=dict)  # see activity.py
    asked_at: float = 0.0  # when the last dialog opened

    window_model: str = ""  # the model that `window` is about
    has_team: bool = False  # even an idle teammate keeps the file at `busy`
    turns_without_status: int = 0
    turns_without_log: int = 0
    crons: list[Cron] = field(default_factory=list)
    shows_cancel_notice: bool = True
    shows_prompt_taken_back: bool = False

    def hears_interrupts(self) -> bool:
        return bool(self.status) or self.agent.has_log

    def go_on(self) -> Events:
        self.leave(Phase.STOPPING)
        self.leave(Phase.ASIDE)
        yield ev.CompactionEnded()
        yield ev.Recovered()
        yield ev.Working()

    def leave(self, phase: Phase) -> None:
        if self.phase == phase:
            self.phase = Phase.PLAIN

    def finish(self) -> Events:
        return self.end(ev.TurnEnded(self.last_words))

    def end(self, event: ev.Event) -> Events:
        keeps_wakeups = self.phase in (Phase.AT_DIALOG, Phase.ASIDE)
        self.phase, self.has_queued_prompt, self.ended_at = Phase.PLAIN, False, self.now
        if isinstance(event, ev.Interrupted) and self.facts.working and not keeps_wakeups:
            yield from self.cancel_wakeups()
        if self.agent.role is Role.TEAMMATE:  # the team's lead tells the user how the turn ended
            yield ev.TurnEnded(event.detail) if isinstance(event, ev.TurnFailed) else event
            yield ev.Seen()
        else:
            yield event

    def schedule(self, crons: list[Cron]) -> Events:
        self.crons = crons[:50]
        self.shows_cancel_notice = True  # a notice still on screen is about an earlier wakeup
        self.cancel("overdue")
        if crons and all(cron["due"] for cron in crons):
            self.after(max(cron["due"] for cron in crons) + 120 - self.now, "overdue")
        yield ev.Scheduled(bool(crons))

    def cancel_wakeups(self) -> Events:
        return self.schedule([cron for cron in self.crons if not cron["is_wakeup"]])

    def call_goes_on(self, key: str, owner: str) -> Events:
        yield ev.DialogClosed(key, owner)
        if not self.status:
            yield ev.DialogClosed(UNNAMED, owner)

    def is_current_version(self) -> bool:
        return [int(number) for number in re.findall("[0-9]+", self.version)] >= [2, 1, 358]

    def is_looking(self) -> bool:
        return LOOK in self.agent.timers and not self.is_active()

    def is_active(self) -> bool:
        return self.facts.working or self.facts.compacting

    def has_subagents(self) -> bool:
        """Anything but a shell or monitor keeps the file at `busy`."""
        tasks = self.facts.tasks
        return self.has_team or any(not task.startswith(("shell:", "monitor:")) for task in tasks)

    def file_misses_stop(self) -> bool:
        is_stopping = self.phase == Phase.STOPPING and not self.facts.compacting
        return is_stopping and self.status_at <= self.hook_at


def call_key(tool: str, arguments: object, folder: str) -> str:
    """A request has no call id, so it is matched to its result by what it asks for."""
    if tool in DIALOG_TOOLS:  # the answer is merged into the input
        return tool
    # A hook has a file's whole path, where the transcript has what the model wrote.
    file = text(arguments, "file_path")
    target = text(arguments, "command") or (
        file and posixpath.normpath(posixpath.join(folder, file))
    )
    return f"{tool}:{digest_of(target or arguments)}"


def digest_of(value: object) -> str:
    return str(zlib.crc32(json.dumps(value, sort_keys=True).encode()))
