"""Oh My Pi: Pi's extension events and some of its own, or without them its title."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import Environment, Events, Json, Resume, Role, describe_tool, text
from claude_status.adapters.common import brief
from claude_status.adapters.integration import Site
from claude_status.adapters.pi import Pi
from claude_status.adapters.titles import ASKS, BUSY, RESTS, Titled
from claude_status.core import events as ev

_JOB = "job"


@dataclass
class OhMyPi(Pi, Titled):
    name: ClassVar[str] = "omp"
    label: ClassVar[str] = "Oh My Pi"
    programs: ClassVar[tuple[str, ...]] = ("omp",)
    packages: ClassVar[tuple[str, ...]] = ("@oh-my-pi/pi-coding-agent/",)
    config_variables: ClassVar[tuple[str, ...]] = (
        *("PI_CODING_AGENT_DIR", "PI_CONFIG_DIR", "OMP_PROFILE"),
    )
    resume: ClassVar[Resume | None] = Resume(
        ("omp", "--resume"),
        flags=(
            *("--model", "--provider", "--thinking", "--profile", "--approval-mode", "--add-dir"),
            *("--session-dir", "-e", "--extension"),
        ),
        switches=("--auto-approve",),
    )

    wanted: str = ""  # by the last tool call
    continues: bool = False  # the run has ended, but a background job will start another
    ended_at: float = 0.0

    @classmethod
    def role(cls, env: Environment, argv: Sequence[str]) -> Role:
        return Role.HEADLESS if {"-p", "--print", "acp"} & {*argv} else Role.OWNER

    @classmethod
    def config_folder(cls, site: Site) -> str:
        root = f"{site.env['HOME']}/{site.env.get('PI_CONFIG_DIR') or '.omp'}"
        profile = site.env.get("OMP_PROFILE", site.env.get("PI_PROFILE", ""))
        if profile not in ("", "default"):
            return f"{root}/profiles/{profile}/agent"
        return site.env.get("PI_CODING_AGENT_DIR") or f"{root}/agent"

    def hears_interrupts(self) -> bool:
        return True

    def needs_title(self) -> bool:
        return super().needs_title() or bool(self.facts.tasks)

    def on_hook(self, event: str, payload: Json) -> Events:
        call, tool = text(payload, "toolCallId"), text(payload, "toolName")
        if not self.session_id:
            yield ev.DialogClosed()  # what the title showed until now
        yield from super().on_hook(event, payload)
        if event == "agent_start":
            yield from self.begin(ev.TaskEnded(_JOB))
        elif event == "agent_end":
            self.ended_at = self.now
            self.continues = payload.get("willContinue") is True
            if not self.continues:
                yield from self.settle()
        elif event == "auto_retry_start":
            yield ev.Retrying(text(payload, "errorMessage"))
        elif event == "tool_execution_start":
            self.wanted = brief(describe_tool(tool, payload.get("args")))
            yield ev.Recovered()
            if tool == "ask":
                yield ev.DialogOpened(call, "question", self.wanted)
        elif event == "tool_approval_requested":
            yield ev.DialogOpened(call, "permission", self.wanted or tool)
        elif event in ("tool_approval_resolved", "tool_execution_end"):
            yield ev.DialogClosed(call or None)

    def compaction(self, event: str, payload: Json) -> Events:
        # `session.compacting` also fires for a summary made in the background of a turn.
        manual = not self.facts.working and self.now > self.ended_at + 1
        if event == "auto_compaction_start" or (event == "session.compacting" and manual):
            event = "session_before_compact"
        elif event == "auto_compaction_end":
            event = "session_compact"
        return super().compaction(event, payload)

    def settle(self) -> Events:
        if self.continues and self.stop_reason == "error":
            return  # the retry is still to come
        if self.continues and self.stop_reason:
            yield ev.TaskStarted(_JOB)
        yield from super().settle()

    def read_title(self, title: str) -> str:
        found = re.match(r"π (\S)( |$)", title)
        if not found:
            return ""
        if found[1] == "!" and not self.hooked:  # it stays after an approval, until the tool ends
            return ASKS
        return RESTS if found[1] == ">" else BUSY

    def ending(self) -> Events:
        if self.facts.working:  # /compact runs under a title at rest
            yield from super().ending()

    def on_timer(self, name: str) -> Events:
        if name == "title" and self.look == RESTS:
            yield ev.TaskEnded(_JOB)  # it was cancelled, or it would have started a run
        yield from Pi.on_timer(self, name)
        yield from Titled.on_timer(self, name)


ADAPTER = OhMyPi
