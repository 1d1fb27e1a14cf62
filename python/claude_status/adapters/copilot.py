"""GitHub Copilot CLI: hooks, its session log and, for background work, its title.

Only the log tells of an approval, an interrupt, a failed turn or the end of a compaction.
`permissionRequest` is left out: it also fires for tools that a rule allows.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import (
    Adapter,
    Environment,
    Events,
    Json,
    Resume,
    Role,
    dig,
    text,
)
from claude_status.adapters.common import FILE_NAME, brief, folder, json_text, written_before
from claude_status.adapters.integration import Integration, OwnFile, Site
from claude_status.core import events as ev

_DIALOG_TOOLS = {"ask_user": "question", "exit_plan_mode": "plan"}
HOOKS = {
    **dict.fromkeys(("userPromptSubmitted", "agentStop", "sessionEnd", "notification"), ""),
    **dict.fromkeys(("postToolUse", "errorOccurred", "preCompact"), ""),
    "preToolUse": "|".join(_DIALOG_TOOLS),
}
_SCHEMA = {"type": "object", "required": ["version", "hooks"]}
_SHELL_ID = re.compile(r"shellId: ([\w-]+)")
_WAITING = "waiting"  # stands for whatever the title says is in the background


@dataclass
class Copilot(Adapter):
    name: ClassVar[str] = "copilot"
    label: ClassVar[str] = "Copilot CLI"
    programs: ClassVar[tuple[str, ...]] = ("copilot",)
    packages: ClassVar[tuple[str, ...]] = ("@github/copilot/",)
    config_variables: ClassVar[tuple[str, ...]] = ("COPILOT_HOME",)
    reads_title: ClassVar[bool] = True
    log_markers: ClassVar[tuple[bytes, ...]] = (
        *(b'"abort"', b'"session.error"', b'"session.compaction_complete"'),
        *(b'"permission.completed"', b'"human_response.recorded"', b'"assistant.message"'),
    )
    resume: ClassVar[Resume | None] = Resume(
        ("copilot", "--resume"),
        flags=("--model", "--reasoning-effort", "--agent", "--add-dir", "--plugin-dir"),
        switches=("--allow-all-tools", "--allow-all-paths", "--allow-all", "--yolo"),
    )

    prompt_at: float = 0.0
    opened_at: float = 0.0
    failures: int = 0  # in a row
    failed_at: float = 0.0
    last_words: str = ""
    waits: bool | None = None  # what the title says of background work, if it is Copilot's

    @classmethod
    def role(cls, env: Environment, argv: Sequence[str]) -> Role:
        headless = {"-p", "--prompt", "--acp"}
        return Role.HEADLESS if headless & {word.split("=")[0] for word in argv} else Role.OWNER

    @classmethod
    def session_of(cls, payload: Json) -> str:
        return "" if "parentAgentId" in payload else text(payload, "sessionId")

    @classmethod
    def integration(cls, site: Site) -> Integration:
        home = site.folder("COPILOT_HOME", ".copilot")
        hooks = {
            event: [
                {"type": "command", "bash": site.command(cls.name, event), "timeoutSec": 5}
                | ({"matcher": matcher} if matcher else {})
            ]
            for event, matcher in HOOKS.items()
        }
        content = json_text({"version": 1, "hooks": hooks})
        file = OwnFile(f"{home}/hooks/{FILE_NAME}.json", content, _SCHEMA)
        return Integration(home, [file], ["Restart any open Copilot CLI."])

    def hears_interrupts(self) -> bool:
        return self.logged

    def needs_title(self) -> bool:
        return "title" in self.timers or (bool(self.facts.tasks) and not self.facts.working)

    def on_hook(self, event: str, payload: Json) -> Events:
        owner = text(payload, "agentId") if "parentAgentId" in payload else ev.MAIN
        if event in ("userPromptSubmitted", "preCompact") or not self.session_id:
            self._follow_session(payload)
        yield from self._dialogs(event, payload, owner)
        if owner:
            return
        if event == "userPromptSubmitted":
            self.prompt_at, self.failures, self.last_words = self.now, 0, ""
            typed = not text(payload, "prompt").startswith("<system_notification>")
            yield ev.TurnStarted() if typed else ev.Working()
        elif event == "agentStop":
            self.after(1.5, "title")
            yield ev.TurnEnded(self.last_words)
        elif event == "postToolUse":
            yield from self._answered()
            result = text(payload, "toolResult", "textResultForLlm")
            if result.startswith("<command started in") and (shell := _SHELL_ID.search(result)):
                yield ev.TaskStarted(shell[1])
        elif event == "notification" and payload.get("notification_type") == "shell_completed":
            if shell := _SHELL_ID.search(text(payload, "message")):
                yield ev.TaskEnded(shell[1])
        elif event == "errorOccurred" and payload.get("errorContext") == "model_call":
            yield from self._call_failed(text(payload, "error", "message"))
        elif event == "preCompact":
            self.after(300, "compacted")  # in case the log never says so
            yield ev.CompactionStarted()
        elif event == "sessionEnd" and self.session_of(payload) in ("", self.session_id):
            # /clear says the same as /exit, so only the end of the process settles it.
            yield ev.Exited()  # 1.0.102 says `user_exit` after a hangup too

    def _follow_session(self, payload: Json) -> None:
        if re.fullmatch(r"[\w-]+", session := self.session_of(payload)):
            self.session_id, self.cwd = session, text(payload, "cwd") or self.cwd
            home = folder(self.env, "COPILOT_HOME", ".copilot")
            self.log_path = f"{home}/session-state/{session}/events.jsonl"

    def _dialogs(self, event: str, payload: Json, owner: str) -> Events:
        tool, notice = text(payload, "toolName"), payload.get("notification_type")
        if event == "preToolUse" and tool in _DIALOG_TOOLS:
            about = (text(payload, "toolArgs", key) for key in ("message", "question", "summary"))
            reason, detail = _DIALOG_TOOLS[tool], next(filter(None, about), "")
        elif notice == "permission_prompt":
            reason, detail = "permission", text(payload, "message")
        elif notice == "elicitation_dialog" and not self.facts.dialogs:
            reason, detail = "question", text(payload, "message")
        else:
            if event == "postToolUse" and tool in _DIALOG_TOOLS:
                yield ev.DialogClosed(_DIALOG_TOOLS[tool])
            elif event == "postToolUse" and not self.logged:
                yield ev.DialogClosed("permission")
            elif event == "agentStop":
                yield ev.DialogClosed(owner=owner)
            return
        # `notification` is asynchronous, so when it arrives says little of when it happened.
        sent_at = payload.get("timestamp")
        recent = isinstance(sent_at, (int, float)) and abs(sent_at / 1000 - self.now) < 60
        self.opened_at = payload["timestamp"] / 1000 if recent else self.now
        yield from self._answered()
        yield ev.DialogOpened(reason, reason, detail, owner)

    def _call_failed(self, message: str) -> Events:
        """Nothing marks the retry that works, but the waits double from half a second."""
        # No retry comes this soon: it is the same hook, installed twice.
        self.failures += self.now > self.failed_at + 0.2
        self.failed_at = self.now
        self.cancel("recovered")
        if not re.search(r"(?i)429|rate.?limit", message):  # then the server sets the wait
            self.after(2.0 ** min(self.failures - 1, 6), "recovered")
        if self.facts.working:
            yield ev.Retrying(message)

    def _answered(self) -> Events:
        self.failures = 0
        yield ev.Recovered()

    def on_log(self, entry: Json) -> Events:
        kind, subagent = entry.get("type"), entry.get("agentId")
        if written_before(entry, self.prompt_at):
            return
        if kind in ("permission.completed", "human_response.recorded"):
            if not written_before(entry, self.opened_at):
                yield ev.DialogClosed("permission" if kind == "permission.completed" else None)
        elif subagent:
            return
        elif kind == "abort":
            self.after(1.5, "title")
            yield ev.DialogClosed()
            yield ev.Interrupted()
        elif kind == "session.error":
            yield ev.TurnFailed(text(entry, "data", "message"))
        elif kind == "session.compaction_complete":
            if dig(entry, "data", "success") is False and not self.facts.working:
                yield ev.Interrupted()
            yield ev.CompactionEnded()
        elif kind == "assistant.message":
            yield from self._answered()
            self.last_words = brief(text(entry, "data", "content"))
            if self.facts.outcome.reason == "finished" and not self.facts.seen:
                yield ev.TurnEnded(self.last_words)  # the log is written after the hook has run

    def on_title(self, title: str) -> Events:
        ours = title.endswith("GitHub Copilot")
        self.waits = " - Waiting for background " in title if ours else None
        if self.waits or "title" not in self.timers:
            yield from self.on_timer("title")

    def on_timer(self, name: str) -> Events:
        if name == "title" and self.waits is not None and not self.facts.working:
            yield ev.TaskStarted(_WAITING) if self.waits else ev.Background()
        elif name == "recovered" and self.logged:  # or else the turn may have died unheard
            yield ev.Recovered()
        elif name == "compacted":
            yield ev.CompactionEnded()


ADAPTER = Copilot
