"""Gemini CLI: hooks, its title and its chat log.

Only the title tells of an approval, a denial or an interrupt, and only the log of a failure.
`AfterModel` is left out, because it would start a process for every chunk of every answer.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import Environment, Events, Json, Resume, Role, describe_tool, text
from claude_status.adapters.common import FILE_NAME, brief, hook_groups, written_before
from claude_status.adapters.integration import GROUPED_HOOKS, Integration, JsonMembers, Site
from claude_status.adapters.titles import ASKS, BUSY, RESTS, SKEW, Titled
from claude_status.core import events as ev

HOOKS = {
    **dict.fromkeys(("SessionStart", "SessionEnd", "BeforeAgent", "AfterAgent"), ""),
    **dict.fromkeys(("Notification", "PreCompress", "BeforeModel", "AfterTool"), ""),
    "BeforeTool": "ask_user|invoke_agent",
}
_LOOKS = {"◇": RESTS, "✦": BUSY, "⏲": BUSY, "✋": ASKS}
_DIALOGS = {"ask_user": "question", "exit_plan_mode": "plan"}
_NO_TEXT = "[no response text]"


@dataclass
class Gemini(Titled):
    name: ClassVar[str] = "gemini"
    label: ClassVar[str] = "Gemini CLI"
    programs: ClassVar[tuple[str, ...]] = ("gemini",)
    packages: ClassVar[tuple[str, ...]] = ("@google/gemini-cli/",)
    config_variables: ClassVar[tuple[str, ...]] = ("GEMINI_CLI_HOME",)
    log_markers: ClassVar[tuple[bytes, ...]] = (b'"error"', b'"info"', b'"gemini"')
    resume: ClassVar[Resume | None] = Resume(
        ("gemini", "--resume"),
        flags=("-m", "--model", "--approval-mode", "--include-directories", "-e", "--extensions"),
        switches=("-y", "--yolo", "-s", "--sandbox", "--screen-reader"),
    )

    calls: int = 0  # to the model since PreCompress, which comes before each but a retry
    delegated: bool = False  # a subagent runs, and its calls have no PreCompress
    replied: bool = False  # the log has the answer to the last call
    question: str = ""
    last_words: str = ""

    @classmethod
    def role(cls, env: Environment, argv: Sequence[str]) -> Role:
        headless = {"-p", "--prompt", "--acp", "--experimental-acp"}
        return Role.HEADLESS if headless & {word.split("=")[0] for word in argv} else Role.OWNER

    @classmethod
    def integration(cls, site: Site) -> Integration:
        home = (site.env.get("GEMINI_CLI_HOME") or site.env["HOME"]) + "/.gemini"
        groups = hook_groups(site, cls.name, HOOKS, name=FILE_NAME, timeout=5000)
        items: dict[tuple[str, ...], Json] = {("hooks", e): group for e, group in groups.items()}
        settings = JsonMembers(f"{home}/settings.json", items, {}, GROUPED_HOOKS, comments=True)
        steps = ["Restart any open Gemini CLI. It runs hooks only in folders that you trust."]
        return Integration(home, [settings], steps)

    def hears_interrupts(self) -> bool:
        return self.lively or self.logged

    def watched_pids(self) -> Sequence[int]:
        return [int(task) for task in self.facts.tasks]

    def read_title(self, title: str) -> str:
        return _LOOKS.get(title[:1], "")

    def on_hook(self, event: str, payload: Json) -> Events:
        self.session_id = text(payload, "session_id") or self.session_id
        self.cwd = text(payload, "cwd") or self.cwd
        self.log_path = text(payload, "transcript_path") or self.log_path
        if event == "SessionEnd" and payload.get("reason") != "clear":
            yield ev.Exited()  # `exit` is also the reason when its terminal is killed
        elif event in ("SessionStart", "SessionEnd"):
            # The start's hook runs beside a first prompt given on the command line.
            if payload.get("source") != "startup":
                yield ev.Reset()
        elif event == "BeforeAgent":
            self.cancel("stop")
            self.calls, self.delegated = 0, False
            yield from self.begin(ev.TurnStarted())
            yield ev.CompactionEnded()
        elif event == "AfterAgent" and self.facts.outcome.reason != "failed":
            self.last_words = brief(text(payload, "prompt_response"))
            if self.logged and not self.replied:
                self.after(SKEW, "stop")  # the log is about to show an answer or an error
            else:
                yield from self.on_timer("stop")
        elif event == "PreCompress" and payload.get("trigger") == "manual":
            self.after(120, "compressed")  # in case the log never says so
            yield from self.begin(ev.CompactionStarted())
        elif event == "PreCompress":
            self.calls, self.delegated = 0, False
            yield ev.Recovered()
        elif event == "BeforeModel":
            yield from self._model_called()
        elif event in ("BeforeTool", "Notification", "AfterTool"):
            self.calls = 0
            yield ev.Recovered()
            yield from self._tool(event, payload)

    def _model_called(self) -> Events:
        # No retry comes this soon: it is the same hook, installed twice.
        if "called" not in self.timers:
            self.calls += 1
        self.after(SKEW, "called")
        self.replied = False
        if self.calls > 1 and self.facts.working and not self.delegated:
            yield ev.Retrying("The model request failed")

    def _tool(self, event: str, payload: Json) -> Events:
        tool, arguments = text(payload, "tool_name"), payload.get("tool_input")
        if event == "BeforeTool":
            self.delegated |= tool == "invoke_agent"
            self.question = brief(describe_tool(tool, arguments)) if tool == "ask_user" else ""
        elif event == "AfterTool":
            if not self.lively:
                yield ev.DialogClosed()
            moved = r"moved to background \(PID: (\d{1,9})\)"
            if found := re.search(moved, text(payload, "tool_response", "returnDisplay")):
                yield ev.TaskStarted(found[1])
        elif payload.get("notification_type") == "ToolPermission":
            reason = _DIALOGS.get(text(payload, "details", "type"), "permission")
            about = (text(payload, "details", key) for key in ("command", "filePath", "title"))
            detail = self.question if reason == "question" else next(filter(None, about), "")
            yield from self.open(ev.DialogOpened("tool", reason, detail))

    def ending(self) -> Events:
        # /compress runs under a title at rest.
        if self.facts.working and "stop" not in self.timers:
            yield from super().ending()

    def on_log(self, entry: Json) -> Events:
        kind, content = entry.get("type"), text(entry, "content")
        if written_before(entry, self.started_at):
            return
        if kind == "gemini" and "toolCalls" not in entry:
            self.replied = True
            yield ev.Recovered()
            if "stop" in self.timers:
                yield from self.on_timer("stop")
        elif kind == "error" and (self.facts.compacting or content.startswith("[API Error")):
            self.cancel("stop")
            yield ev.TurnFailed(content)
        elif kind == "info" and content == "Request cancelled.":
            self.cancel("stop")
            yield ev.Interrupted()
        elif kind == "info":
            yield ev.CompactionEnded()

    def on_pid_gone(self, pid: int) -> Events:
        yield ev.TaskEnded(str(pid))

    def on_timer(self, name: str) -> Events:
        if name == "stop":
            self.cancel("stop")
            if self.last_words != _NO_TEXT:
                yield ev.TurnEnded(self.last_words)
            else:
                yield ev.TurnEnded() if self.replied else ev.TurnFailed("The model gave no answer")
        elif name == "compressed":
            yield ev.CompactionEnded()
        else:
            yield from super().on_timer(name)


ADAPTER = Gemini
