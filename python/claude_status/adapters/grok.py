"""Grok CLI: hooks, and its title for approvals and retries.

Grok also runs Claude's hooks, so any event may come twice, and so may some that we did not ask for.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import (
    Environment,
    Events,
    Json,
    Resume,
    Role,
    describe_tool,
    objects,
    text,
)
from claude_status.adapters.common import FILE_NAME, brief, hook_groups, json_text
from claude_status.adapters.integration import GROUPED_HOOKS, Integration, OwnFile, Site
from claude_status.adapters.titles import ASKS, BUSY, RESTS, SPINNER, Titled
from claude_status.core import events as ev

_DIALOG_TOOLS = {"ask_user_question": "question", "exit_plan_mode": "plan"}
HOOKS = {
    **dict.fromkeys(("SessionStart", "SessionEnd", "UserPromptSubmit", "Notification"), ""),
    **dict.fromkeys(("Stop", "StopFailure", "StopCancelled", "PreCompact", "PostCompact"), ""),
    "PreToolUse": "",  # a permission's notice does not say what it is for
    "PostToolUse": "|".join(_DIALOG_TOOLS),
}
BLINK = 0.9  # without the focus, "Action Required" comes and goes every half second
_ACTIVITY = re.compile(f"(⚠ Action Required - )?(?:{SPINNER} - (.*?) - )?")


@dataclass
class Grok(Titled):
    name: ClassVar[str] = "grok"
    label: ClassVar[str] = "Grok"
    programs: ClassVar[tuple[str, ...]] = ("grok", "grok-native")
    packages: ClassVar[tuple[str, ...]] = ("@xai-official/grok/bin/", "/.grok/bin/grok")
    config_variables: ClassVar[tuple[str, ...]] = ("GROK_HOME",)
    titled_dialogs: ClassVar[tuple[str, ...]] = ("permission",)
    resume: ClassVar[Resume | None] = Resume(
        ("grok", "--resume"),
        flags=("-m", "--model", "--reasoning-effort", "--agent", "--permission-mode", "--sandbox"),
        switches=("--always-approve", "--no-alt-screen", "--minimal", "--fullscreen"),
    )

    prompt_id: str = ""
    wanted: str = ""  # by the last tool call
    activity: str = ""  # from the title

    @classmethod
    def claims(cls, env: Environment, payload: Json) -> bool:
        return bool(env.get("GROK_HOOK_EVENT")) or {"hookEventName", "workspaceRoot"} <= {*payload}

    @classmethod
    def role(cls, env: Environment, argv: Sequence[str]) -> Role:
        if "leader" in argv[1:3]:
            return Role.HOSTED
        headless = {"-p", "--single", "--prompt-file", "--prompt-json", "agent"}
        return Role.HEADLESS if headless & {word.split("=")[0] for word in argv} else Role.OWNER

    @classmethod
    def session_of(cls, payload: Json) -> str:
        return "" if payload.get("subagentType") else text(payload, "sessionId")

    @classmethod
    def integration(cls, site: Site) -> Integration:
        home = site.folder("GROK_HOME", ".grok")
        groups = hook_groups(site, cls.name, HOOKS, timeout=5)
        content = json_text({"hooks": {event: [group] for event, group in groups.items()}})
        file = OwnFile(f"{home}/hooks/{FILE_NAME}.json", content, GROUPED_HOOKS)
        return Integration(home, [file], ["Restart any open Grok."])

    def hears_interrupts(self) -> bool:
        return True

    def on_hook(self, event: str, payload: Json) -> Events:
        yield from self._dialogs(event, payload)
        if payload.get("subagentType"):
            return
        session, prompt = self.session_of(payload), text(payload, "promptId")
        if event in ("SessionStart", "UserPromptSubmit") or not self.session_id:
            if session and self.session_id not in ("", session):
                yield ev.Reset()
            self.session_id = session or self.session_id
            self.cwd = text(payload, "cwd") or self.cwd
        if session not in ("", self.session_id):
            return  # the conversation that this one replaced
        if event == "UserPromptSubmit":
            self.prompt_id = prompt
            yield from self.begin(ev.TurnStarted())
        elif event == "Stop" and payload.get("reason") in ("end_turn", None):
            tasks = objects(payload, "backgroundTasks")
            yield ev.Background(tuple(text(t, "id") for t in tasks if t.get("status") == "running"))
            yield ev.Scheduled(bool(objects(payload, "sessionCrons")))
            yield ev.TurnEnded(text(payload, "lastAssistantMessage"))
        elif event == "StopFailure":
            yield ev.TurnFailed(text(payload, "errorDetails") or text(payload, "error"))
        elif event == "StopCancelled" and (
            prompt == self.prompt_id or not prompt or not self.prompt_id
        ):
            yield ev.Interrupted()  # it can arrive after the next prompt
        elif event == "PreCompact":
            yield from self.begin(ev.CompactionStarted())
        elif event == "PostCompact":
            yield ev.CompactionEnded()
        elif event == "SessionEnd":
            yield ev.Exited()

    def _dialogs(self, event: str, payload: Json) -> Events:
        tool, notice = text(payload, "toolName"), payload.get("notificationType")
        if event == "PreToolUse":
            self.wanted = brief(describe_tool(tool, payload.get("toolInput")))
            if not self.lively and self.now > self.opened_at + 1:
                yield ev.DialogClosed("permission")
        elif event == "PostToolUse" and tool in _DIALOG_TOOLS:
            yield ev.DialogClosed(_DIALOG_TOOLS[tool])
        elif notice == "permission_prompt" and text(payload, "message").startswith("Plan"):
            yield from self.open(ev.DialogOpened("plan", "plan", text(payload, "message")))
        elif notice in ("permission_prompt", "elicitation_dialog"):
            reason = "permission" if notice == "permission_prompt" else "question"
            detail = self.wanted or text(payload, "message")
            yield from self.open(ev.DialogOpened(reason, reason, detail))

    def read_title(self, title: str) -> str:
        found = _ACTIVITY.match(title)
        self.activity = (found and found[2]) or ""
        if not found or not (title == "grok" or title.endswith(" - grok")):
            return ""
        if found[1] or self.activity.startswith(("Running: Ask:", "Running: Plan: Exit")):
            return ASKS
        return BUSY if re.match(SPINNER, title) else RESTS

    def unnamed_dialog(self) -> tuple[str, str]:
        doing = self.activity.removeprefix("Running: ")
        if doing.startswith("Ask:"):
            return "question", doing.removeprefix("Ask:")
        return "plan" if doing.startswith("Plan: Exit") else "permission", doing

    def on_title(self, title: str) -> Events:
        if self.look == ASKS and self.read_title(title) == BUSY:
            if "blink" not in self.timers:
                self.after(BLINK, "blink")
            return
        self.cancel("blink")
        yield from super().on_title(title)
        if re.search(r"Retrying \(\d+", self.activity) and self.facts.working:
            yield ev.Retrying(self.activity)
        elif self.activity:
            yield ev.Recovered()

    def on_timer(self, name: str) -> Events:
        return self.change_look(BUSY) if name == "blink" else super().on_timer(name)


ADAPTER = Grok
