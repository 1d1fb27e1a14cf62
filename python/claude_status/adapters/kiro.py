"""Kiro CLI, from its docs and other projects' reports: this has not been run.

No hook tells of a dialog, an error, an interrupt or a compaction. Only the V3 engine has hooks
that apply to every agent.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import Adapter, Events, Json, Resume, text
from claude_status.adapters.common import FILE_NAME, json_text
from claude_status.adapters.integration import Integration, OwnFile, Site
from claude_status.core import events as ev

HOOKS = ("UserPromptSubmit", "Stop")
_SCHEMA = {"type": "object", "required": ["version", "hooks"]}


@dataclass
class Kiro(Adapter):
    name: ClassVar[str] = "kiro"
    label: ClassVar[str] = "Kiro CLI"
    says_goodbye: ClassVar[bool] = False
    programs: ClassVar[tuple[str, ...]] = ("kiro-cli", "kiro-cli-chat")
    config_variables: ClassVar[tuple[str, ...]] = ("KIRO_HOME",)
    resume: ClassVar[Resume | None] = Resume(("kiro-cli", "chat", "--resume-id"))

    @classmethod
    def integration(cls, site: Site) -> Integration:
        home = site.folder("KIRO_HOME", ".kiro")
        hooks = [
            {
                "name": f"{FILE_NAME}-{event}",
                "trigger": event,
                "action": {"type": "command", "command": site.command(cls.name, event)},
                "timeout": 5,
            }
            for event in HOOKS
        ]
        content = json_text({"version": "v1", "hooks": hooks})
        step = (
            "These hooks need Kiro's V3 engine (`--v3`, or version 3). For the 2.x engine, copy "
            f"their commands to `userPromptSubmit` and `stop` in each file of {home}/agents."
        )
        return Integration(
            home, [OwnFile(f"{home}/hooks/{FILE_NAME}.json", content, _SCHEMA)], [step]
        )

    def hears_interrupts(self) -> bool:
        return False

    def on_hook(self, event: str, payload: Json) -> Events:
        self.session_id = self.session_of(payload) or self.session_id
        self.cwd = text(payload, "cwd") or self.cwd
        if event == "UserPromptSubmit":
            yield ev.TurnStarted()
        elif event == "Stop":
            yield ev.TurnEnded(text(payload, "assistant_response"))


ADAPTER = Kiro
