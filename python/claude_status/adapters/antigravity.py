"""Antigravity CLI, from its docs and other projects' reports: this has not been run.

`PreToolUse` is left out, because no answer to it is neutral on every version. No hook tells of
a dialog, an interrupt or an exit, so the screen does.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import Adapter, Events, Json, Resume, text
from claude_status.adapters.integration import Integration, JsonMembers, Site
from claude_status.core import events as ev

REPLIES = {"PreInvocation": "{}", "Stop": '{"decision": "stop"}'}  # each hook must print one
_SCHEMA = {"type": "object", "properties": {"tmux-claude-status": {"type": "object"}}}


@dataclass
class Antigravity(Adapter):
    name: ClassVar[str] = "antigravity"
    label: ClassVar[str] = "Antigravity CLI"
    says_goodbye: ClassVar[bool] = False
    programs: ClassVar[tuple[str, ...]] = ("agy",)
    resume: ClassVar[Resume | None] = Resume(("agy", "--conversation"))

    @classmethod
    def session_of(cls, payload: Json) -> str:
        return text(payload, "conversationId")

    @classmethod
    def integration(cls, site: Site) -> Integration:
        home = f"{site.env['HOME']}/.gemini"
        group = {
            event: [
                {"type": "command", "command": site.command(cls.name, event, reply), "timeout": 5}
            ]
            for event, reply in REPLIES.items()
        }
        hooks = JsonMembers(
            f"{home}/config/hooks.json", {}, {("tmux-claude-status",): group}, _SCHEMA
        )
        return Integration(
            f"{home}/antigravity-cli", [hooks], ["Restart any open Antigravity CLI."]
        )

    def hears_interrupts(self) -> bool:
        return False

    def needs_screen(self) -> bool:
        return self.facts.working and not self.facts.stalled

    def on_hook(self, event: str, payload: Json) -> Events:
        transcript, session = text(payload, "transcriptPath"), self.session_of(payload)
        if transcript and "/antigravity-cli/" not in transcript:
            return  # the desktop app and the IDE read the same hooks
        busy = (self.facts.working and not self.facts.stalled) or self.facts.tasks
        if session not in ("", self.session_id) and self.session_id and busy:
            # A subagent has a conversation of its own.
            if event == "Stop" and not self.facts.working and payload.get("fullyIdle") is not False:
                yield ev.Background()
            return
        self.session_id = session or self.session_id
        if event == "PreInvocation":
            yield ev.TurnStarted()
        elif event == "Stop":
            yield ev.Background(("work",) if payload.get("fullyIdle") is False else ())
            error = text(payload, "error")
            yield ev.TurnFailed(error) if error else ev.TurnEnded()

    def on_screen(self, screen: str) -> Events:
        _, asks, rest = screen.rpartition("Requesting permission for:")
        wanted, proceeds, _ = rest.partition("Do you want to proceed?")
        yield ev.DialogOpened("screen", detail=wanted) if asks and proceeds else ev.DialogClosed()


ADAPTER = Antigravity
