"""GitHub Copilot CLI: hooks, its session log, its screen and, for background work, its title.

Only the log tells of an approval, an interrupt, a failed turn or the end of a compaction.
`permissionRequest` is left out: it also fires for tools that a rule allows.
In autopilot Copilot prompts itself after each turn, until `task_complete` or a limit that only the
screen tells of. Esc before any output puts the prompt back in the box, and takes the turn out of
the log again, often before we have read its `abort`.
"""

from __future__ import annotations

import re

from claude_status.agents import witness
from claude_status.agents.builtin.copilot import asks, screen
from claude_status.agents.payloads import brief, count, dig, first_text, text, written_before
from claude_status.agents.reader import Events, Json, Reader
from claude_status.core import events as ev
from claude_status.core.reasons import Reason
from claude_status.screen.rules import Match, Sign

DIALOG_TOOLS = {"ask_user": Reason.QUESTION, "exit_plan_mode": Reason.PLAN}
_SHELL_ID = re.compile(r"shellId: ([\w-]+)")
# In plan mode, Copilot puts instructions of its own before a prompt.
_PLAN_PREFACE = re.compile(r"\A\[\[PLAN\]\] (?:.*?My request: )?", re.DOTALL)
_AUTOPILOT_PAUSE = 5.0  # seconds within which autopilot sends its next prompt
_REDRAW = 2.0  # seconds after which a screen at rest is not merely slow to show a turn
_BARE_TITLE = "GitHub Copilot"  # before a conversation has a name
_WAITING = "waiting"  # stands for whatever the title says is in the background


class CopilotReader(Reader):
    prompt_at: float = 0.0
    opened_at: float = 0.0
    failures: int = 0  # in a row
    failed_at: float = 0.0
    title_shows_tasks: bool | None = None  # None if the title is not Copilot's
    title_deferred: bool = False  # a turn has just ended, and the title may not have caught up
    title_has_name: bool = False
    left_session: str = ""  # the one that /clear has ended
    autopilot: bool = False
    task_complete: bool = False  # so autopilot stops with this turn
    between_turns: bool = False  # of autopilot
    screen_shows_retry: bool = False

    @staticmethod
    def upgrade_version_1(saved: Json) -> Json:
        return {"title_shows_tasks": saved.get("waits")}

    def hears_interrupts(self) -> bool:
        return self.agent.has_log

    def needs_title(self) -> bool:
        return self.title_deferred or (bool(self.facts.tasks) and not self.facts.working)

    def needs_screen(self) -> bool:
        return bool(self.facts.dialogs) and not self.agent.has_log

    def awaits_screen(self) -> bool:
        return self.between_turns or super().awaits_screen()

    def signal_warnings(self) -> list[str]:
        is_lost = self.facts.outcome.reason is Reason.FINISHED and self.agent.has_hooks
        return ["its session log cannot be found"] if is_lost and not self.agent.has_log else []

    def read_hook(self, event: str, payload: Json) -> Events:
        if event == "sessionEnd" and self.spec.session_of(payload) == self.left_session != "":
            return  # the title has told of it
        owner = text(payload, "agentId") if "parentAgentId" in payload else ev.MAIN
        if event in ("userPromptSubmitted", "preCompact") or not self.session_id:
            self._find_log(payload)
        yield from self._dialogs(event, payload, owner)
        if owner:
            return
        if event == "userPromptSubmitted":
            self.confirm_prompt(_PLAN_PREFACE.sub("", text(payload, "prompt")))
            self.prompt_at, self.failures, self.left_session = self.now, 0, ""
            self.cancel("taken back")
            self.last_words = self.last_words if self.between_turns else ""
            self.between_turns = self.task_complete = False
            typed = not text(payload, "prompt").startswith("<system_notification>")
            yield ev.TurnStarted() if typed else ev.Working()
        elif event == "agentStop":
            if self.autopilot and self.facts.working and not self.task_complete:
                self.between_turns = True
                self.after(_AUTOPILOT_PAUSE, "autopilot")
            else:
                yield from self._end_turn()
        elif event == "postToolUse" and payload.get("toolName") == "task_complete":
            self.task_complete = True
            self.last_words = brief(text(payload, "toolArgs", "summary"))
        elif event == "notification" and payload.get("notification_type") == "shell_completed":
            if shell := _SHELL_ID.search(text(payload, "message")):
                yield ev.TaskEnded(shell[1])
        elif event == "errorOccurred" and payload.get("errorContext") == "model_call":
            yield from self._call_failed(text(payload, "error", "message"))
        elif event == "preCompact":
            yield self.start_compaction()
        elif event == "sessionEnd" and self.spec.session_of(payload) in ("", self.session_id):
            # /clear says the same as /exit, so the title or the end of the process settles it.
            yield ev.Exited()  # 1.0.102 says `user_exit` after a hangup too

    def _end_turn(self) -> Events:
        self.between_turns = False
        self._defer_title()
        yield ev.TurnEnded(self.last_words)

    def _interrupt(self) -> Events:
        self.between_turns = False
        self._defer_title()
        yield ev.DialogClosed()
        yield ev.Interrupted()

    def _find_log(self, payload: Json) -> None:
        if re.fullmatch(r"[\w-]+", self.spec.session_of(payload)):
            if self.spec.session_of(payload) != self.session_id:
                self.tokens = 0
            self.follow_session(payload)
            folder = self.spec.folder(self.agent.env)
            self.log_path = f"{folder}/session-state/{self.session_id}/events.jsonl"

    def _defer_title(self) -> None:
        self.title_deferred = True
        self.after(1.5, "title")

    def _dialogs(self, event: str, payload: Json, owner: str) -> Events:
        tool, notice = text(payload, "toolName"), payload.get("notification_type")
        if event == "preToolUse" and tool in DIALOG_TOOLS:
            reason = DIALOG_TOOLS[tool]
            detail = first_text(payload.get("toolArgs"), "message", "question", "summary")
            self.note_ask(reason.value, owner, asks.of_tool(tool, payload.get("toolArgs")))
        elif notice == "permission_prompt":
            reason, detail = Reason.PERMISSION, text(payload, "message")
        elif notice == "elicitation_dialog" and not self.facts.dialogs:
            reason, detail = Reason.QUESTION, text(payload, "message")
        else:
            if event == "postToolUse" and tool in DIALOG_TOOLS:
                yield ev.DialogClosed(DIALOG_TOOLS[tool].value)
            elif event == "agentStop":
                yield ev.DialogClosed(owner=owner)
            return
        # `notification` is asynchronous, so when it arrives says little of when it happened.
        sent_at = payload.get("timestamp")
        recent = isinstance(sent_at, (int, float)) and abs(sent_at / 1000 - self.now) < 60
        self.opened_at = payload["timestamp"] / 1000 if recent else self.now
        yield from self._answered()
        yield ev.DialogOpened(reason.value, reason, detail, owner)

    def _call_failed(self, message: str) -> Events:
        """Nothing marks the retry that works, but the waits double from half a second."""
        if not self.repeats_hook_of(self.failed_at):
            self.failures += 1
        self.failed_at = self.now
        self.cancel("recovered")
        if not re.search(r"(?i)429|rate.?limit", message):  # then the server sets the wait
            self.after(2.0 ** min(self.failures - 1, 6), "recovered")
        if self.facts.working:
            yield ev.Retrying(message)

    def _answered(self) -> Events:
        self.failures = 0
        yield ev.Recovered()

    def measure(self, entry: Json) -> None:
        kind, data = entry.get("type"), entry.get("data")
        if entry.get("agentId"):
            return
        if kind == "session.usage_record":
            is_own = text(data, "usage", "interactionType") in ("conversation-agent", "")
            if is_own and (tokens := count(data, "usage", "inputTokens")):
                self.tokens, self.window = tokens, count(data, "usage", "maxPromptTokens")
        elif kind == "session.compaction_complete" and dig(data, "success"):
            self.tokens = count(data, "postCompactionTokens")
        elif kind == "session.model_change" and dig(data, "newModel") != dig(data, "previousModel"):
            self.model_changed(entry)

    def on_log(self, entry: Json) -> Events:
        self.measure(entry)
        kind, subagent = entry.get("type"), entry.get("agentId")
        if kind == "session.permissions_changed" and not subagent:
            self.report_modes(text(entry, "data", "allowAllPermissionMode"))
        elif kind == "session.mode_changed" and not subagent:
            self.autopilot = text(entry, "data", "newMode") == "autopilot"
        elif kind == "user.message" and not subagent:
            self.autopilot = text(entry, "data", "agentMode") == "autopilot"
        if written_before(entry, self.prompt_at):
            if kind == "abort" and not subagent:
                self.note_late_interrupt(entry)
            return
        request, call = text(entry, "data", "requestId"), text(entry, "data", "toolCallId")
        if kind == "tool.execution_start":
            self.tool_called(call, text(entry, "data", "toolName"), dig(entry, "data", "arguments"))
        elif kind == "tool.execution_complete":
            self.call_ended(call)
        if kind == "permission.requested" and request:
            ask = asks.permission(dig(entry, "data", "permissionRequest"))
            ask = ask._replace(is_subagents=bool(subagent), is_every_one_noted=True)
            self.note_ask(request, ev.MAIN, ask)
        elif kind in ("permission.completed", "human_response.recorded"):
            self.forget_asks(request or "none", ev.MAIN)
            if not written_before(entry, self.opened_at):
                yield ev.DialogClosed("permission" if kind == "permission.completed" else None)
        elif subagent:
            return
        elif kind == "tool.execution_complete":
            result = text(entry, "data", "result", "content")
            if result.startswith("<command started in") and (shell := _SHELL_ID.search(result)):
                yield ev.TaskStarted(shell[1])
        elif kind == "abort":
            yield from self._interrupt()
        elif kind == "session.error":
            yield ev.TurnFailed(text(entry, "data", "message"))
        elif kind == "session.compaction_complete":
            if dig(entry, "data", "success") is False and not self.facts.working:
                yield ev.Interrupted()
            yield ev.CompactionEnded()
        elif kind == "assistant.message":
            yield from self._answered()
            self.said = text(entry, "data", "content")
            self.last_words = brief(self.said) or self.last_words
            yield from self.add_late_words(self.last_words)  # the log is written after the hook

    def on_title(self, title: str) -> Events:
        is_copilots = title.endswith(_BARE_TITLE)
        if title == _BARE_TITLE and self.title_has_name and not self.facts.working:
            # After /clear. In a resumed conversation that has had no prompt, it runs no hook.
            self.left_session, self.session_id, self.log_path = self.session_id, "", ""
            self.tokens = 0
            yield ev.Reset()
        self.title_has_name = is_copilots and title != _BARE_TITLE
        self.title_shows_tasks = " - Waiting for background " in title if is_copilots else None
        if self.title_shows_tasks or not self.title_deferred:
            yield from self._follow_title()

    def _follow_title(self) -> Events:
        if self.title_shows_tasks is None or self.facts.working:
            return
        if not self.title_shows_tasks:
            yield ev.Background()
        elif not self.facts.tasks:  # a shell that we know tells of its own end, and sooner
            yield ev.TaskStarted(_WAITING)

    def on_sole_sign(self, match: Match | None) -> Events:
        """While Copilot waits for background work, its screen looks as in a turn."""
        if not (self.title_shows_tasks and match and match.rule.sign is Sign.RUNNING):
            yield from super().on_sole_sign(match)
        elif self.facts.working:
            yield ev.TaskStarted(_WAITING)
            yield ev.TurnEnded()

    def on_sign(self, match: Match | None) -> Events:
        sign = match and match.rule.sign
        self.cancel("taken back")
        if match and match.rule is screen.DRAFT_AT_REST and self.facts.working:
            self.after(_REDRAW, "taken back")
        if self.between_turns and sign is Sign.AT_REST:
            yield from self._end_turn()
        elif sign in (Sign.RETRYING, Sign.RUNNING):
            # A notice of a retry stays up until the answer shows, so it only confirms the hook.
            if self.screen_shows_retry and sign is Sign.RUNNING:
                yield from self._answered()
            self.screen_shows_retry = sign is Sign.RETRYING
            yield ev.DialogClosed(witness.KEY)
            if not self.agent.has_log:
                yield ev.DialogClosed("permission")
        else:
            yield from witness.fill_gaps(self.facts, match)

    def on_timer(self, name: str) -> Events:
        if name == "title":
            self.title_deferred = False
            yield from self._follow_title()
        elif name == "autopilot" and self.between_turns:
            yield from self._end_turn()
        elif name == "taken back" and self.facts.working:
            yield from self._interrupt()
        elif name == "recovered" and self.agent.has_log:  # or else the turn may have died unheard
            yield ev.Recovered()
        else:
            yield from super().on_timer(name)
