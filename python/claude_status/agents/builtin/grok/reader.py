"""Grok CLI: hooks, its title for approvals and retries, and its log for what a tool call wants.

Grok also runs Claude's hooks, so any event may come twice.
"""

from __future__ import annotations

import posixpath
import re
from typing import ClassVar

from claude_status.agents import call_asks
from claude_status.agents.payloads import brief, describe_tool, dig, objects, text
from claude_status.agents.reader import UNNAMED, Events, Json
from claude_status.agents.titles import ASKS, BUSY, RESTS, SILENT, TitleReader
from claude_status.core import events as ev
from claude_status.core.asks import Ask
from claude_status.core.reasons import Reason
from claude_status.screen.parts import SPINNER
from claude_status.screen.rules import Match, Sign

DIALOG_TOOLS = {"ask_user_question": Reason.QUESTION, "exit_plan_mode": Reason.PLAN}
_BLINK = 0.9  # without the focus, "Action Required" comes and goes every half second
_LOG_LAG = 0.25  # by then we have read of the call that a notice is about
_ACTIVITY = re.compile(f"(⚠ Action Required - )?(?:{SPINNER} - (.*?) - )?")
_RETRYING = re.compile(r"Retrying \(\d+")


class GrokReader(TitleReader):
    dialogs_in_title: ClassVar[set[Reason]] = {Reason.PERMISSION}

    prompt_id: str = ""
    last_call: str = ""  # what the last tool call wants
    activity: str = ""  # from the title
    blinking: bool = False  # "Action Required" has gone, and may come back
    screen_shows_turn: bool = False  # in place of the open dialog, and no hook has come since
    notice: str = ""  # of a permission dialog, which we are about to open
    title_is_strange: bool = False  # the title was not in Grok's form at the end of the last turn

    @staticmethod
    def upgrade_version_1(saved: Json) -> Json:
        return {"blinking": "blink" in saved["timers"]}

    def hears_interrupts(self) -> bool:
        return True

    def needs_screen(self) -> bool:
        """The screen tells an answer from a blink."""
        return self.title_says == ASKS or super().needs_screen()

    def signal_warnings(self) -> list[str]:
        return ["its title is in a form that we do not know"] if self.title_is_strange else []

    def read_hook(self, event: str, payload: Json) -> Events:
        self.screen_shows_turn = False
        yield from self._dialogs(event, payload)
        if payload.get("subagentType"):
            return
        session, prompt = self.spec.session_of(payload), text(payload, "promptId")
        if event in ("SessionStart", "UserPromptSubmit") or not self.session_id:
            if session and self.session_id not in ("", session):
                yield ev.Reset()
            self.follow_session(payload)
        if session not in ("", self.session_id):
            return  # the hook is from a conversation that has been replaced
        if event == "UserPromptSubmit":
            self.prompt_id, self.last_call = prompt, ""
            if words := text(payload, "prompt"):
                self.confirm_prompt(words)
            yield from self.begin(ev.TurnStarted())
        elif event == "Stop" and payload.get("reason") in ("end_turn", None):
            self.title_is_strange = self.title_says == SILENT and bool(self.title_at)
            tasks = objects(payload, "backgroundTasks")
            yield ev.Background(tuple(text(t, "id") for t in tasks if t.get("status") == "running"))
            yield ev.Scheduled(bool(objects(payload, "sessionCrons")))
            yield ev.TurnEnded(text(payload, "lastAssistantMessage"))
        elif event == "StopFailure":
            yield ev.TurnFailed(text(payload, "errorDetails") or text(payload, "error"))
        elif event == "StopCancelled":  # this hook can arrive after the next prompt
            if prompt == self.prompt_id or not prompt or not self.prompt_id:
                self.cancel("permission")
                yield ev.Interrupted()
        elif event == "PreCompact":
            yield from self.begin(ev.CompactionStarted())
        elif event == "PostCompact":
            yield ev.CompactionEnded()
        elif event == "SessionEnd":
            yield ev.Exited()

    def _dialogs(self, event: str, payload: Json) -> Events:
        tool, notice = text(payload, "toolName"), payload.get("notificationType")
        if event == "PreToolUse":
            yield from self._called(tool, payload.get("toolInput"))
        elif event == "PostToolUse" and tool in DIALOG_TOOLS:
            yield ev.DialogClosed(DIALOG_TOOLS[tool].value)
        elif notice == "permission_prompt" and text(payload, "message").startswith("Plan"):
            yield from self.open(ev.DialogOpened("plan", Reason.PLAN, text(payload, "message")))
        elif notice == "elicitation_dialog":
            detail = self.last_call or text(payload, "message")
            yield from self.open(ev.DialogOpened("question", Reason.QUESTION, detail))
        elif notice == "permission_prompt":
            self.notice = brief(text(payload, "message"))
            if payload.get("subagentType"):  # a subagent's calls are in another log
                self.last_call = ""
                self.asks.clear()
            self.after(_LOG_LAG, "permission")

    def _called(self, tool: str, arguments: object) -> Events:
        self.last_call = brief(describe_tool(tool, arguments))
        if not self.title_works and self.now > self.opened_at + 1:
            yield ev.DialogClosed("permission")

    def on_log(self, entry: Json) -> Events:
        update = dig(entry, "params", "update")
        call, tool = text(update, "toolCallId") or UNNAMED, text(update, "title")
        if text(update, "sessionUpdate") == "tool_call":
            yield from self._called(tool, update.get("rawInput"))
            self.tool_called(call, tool, update.get("rawInput"))
            self.note_ask(call, ev.MAIN, self._ask_of(tool, update.get("rawInput")))
        elif text(update, "status") in ("completed", "failed"):
            self.call_ended(call)
            self.forget_asks(call, ev.MAIN)

    def _ask_of(self, tool: str, arguments: object) -> Ask | None:
        if tool != "exit_plan_mode":
            return call_asks.of_call(tool, arguments)
        plan_file = posixpath.join(posixpath.dirname(self.log_path), "plan.md")
        return Ask("Carry out the plan?", plan_file=plan_file)

    def read_title(self, title: str) -> str:
        found = _ACTIVITY.match(title)
        self.activity = (found and found[2]) or ""
        if not found or not (title == "grok" or title.endswith(" - grok")):
            return SILENT
        if found[1] or self.activity.startswith(("Running: Ask:", "Running: Plan: Exit")):
            return ASKS
        return BUSY if re.match(SPINNER, title) else RESTS

    def unnamed_dialog(self) -> tuple[Reason, str]:
        doing = self.activity.removeprefix("Running: ")
        if doing.startswith("Ask:"):
            return Reason.QUESTION, doing.removeprefix("Ask:")
        return Reason.PLAN if doing.startswith("Plan: Exit") else Reason.PERMISSION, doing

    def on_title(self, title: str) -> Events:
        if self.title_says == ASKS and self.read_title(title) == BUSY:
            if not self.blinking:
                self.blinking = True
                self.after(_BLINK, "blink")
            if self.screen_shows_turn:
                yield from self._stop_blinking()
            return
        self.blinking = False
        yield from super().on_title(title)
        if _RETRYING.search(self.activity) and self.facts.working:
            yield ev.Retrying(self.activity)
        elif self.activity:
            yield ev.Recovered()

    def on_sign(self, match: Match | None) -> Events:
        is_turn = match is not None and match.rule.sign is Sign.RUNNING
        self.screen_shows_turn = is_turn and bool(self.facts.dialogs)
        if self.screen_shows_turn:
            yield from self._stop_blinking()
        # The title tells of a retry in full, where a narrow screen cuts it short.
        if not _RETRYING.search(self.activity):
            yield from super().on_sign(match)

    def _stop_blinking(self) -> Events:
        if self.blinking:
            self.blinking = self.screen_shows_turn = False
            yield from self.title_now_says(BUSY)

    def on_timer(self, name: str) -> Events:
        if name == "permission":
            detail = self.last_call or self.notice
            return self.open(ev.DialogOpened("permission", Reason.PERMISSION, detail))
        if name == "blink":
            return self._stop_blinking()
        return super().on_timer(name)
