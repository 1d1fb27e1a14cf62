"""Reads Codex's signals. No hook runs for an ordinary tool call.

| What happened | What tells |
|---|---|
| A prompt, an interrupt, a compaction, a request for approval | Hooks |
| A dialog shows, or is answered | The title |
| Tool calls, how a turn ended, a turn with no prompt, a subagent's failure | Logs |
| A retry, a plan prompt that is dismissed | The screen |
"""

from __future__ import annotations

import json
import re
import zlib
from dataclasses import dataclass, field
from typing import ClassVar

from claude_status.agents import asking, witness
from claude_status.agents.builtin.codex import calls
from claude_status.agents.payloads import (
    brief,
    describe_tool,
    dig,
    logged_at,
    objects,
    text,
    written_before,
)
from claude_status.agents.reader import Events, Json, task_timers
from claude_status.agents.spec import Role
from claude_status.agents.titles import ASKS, BUSY, RESTS, SILENT, SKEW, TitleReader
from claude_status.core import events as ev
from claude_status.core.asks import Ask, Part, Style
from claude_status.core.machine import MAX_ITEMS
from claude_status.core.reasons import Reason
from claude_status.core.text import Excerpt
from claude_status.screen.parts import SPINNER
from claude_status.screen.rules import Match, Sign

QUESTION_TOOL = "request_user_input"
LOG_MARKERS = (
    b'"task_started"',
    b'"task_complete"',
    b'"turn_aborted"',
    b'"Plan"',
    b'"AgentMessage"',
    b'"thread_settings_applied"',
    b'"CommandExecution"',
    b'"function_call',
    b'"custom_tool_call',
    b'_call_output"',
)
_THREAD = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{5,12})(?:\.\.\.)?")
_NO_NAME = re.compile(
    rf"Starting|Ready|Working|Thinking|Waiting|\[ . \] Action Required|{_THREAD.pattern}"
)
_ASKED = "asked:"
_AGENT, _COMMAND = "subagent:", "command:"  # the kinds of task


@dataclass
class CodexReader(TitleReader):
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

    def hears_interrupts(self) -> bool:
        return True

    def needs_title(self) -> bool:
        may_start_turn = not self.agent.has_log and self.title_says == BUSY
        return super().needs_title() or may_start_turn or bool(self.requests)

    def needs_screen(self) -> bool:
        return self._shows_plan() or super().needs_screen()

    def _shows_plan(self) -> bool:
        return any(dialog.reason is Reason.PLAN for dialog in self.facts.dialogs)

    def signal_warnings(self) -> list[str]:
        return ["its log did not say how its last turn ended"] if self.log_missed_end else []

    @staticmethod
    def upgrade_version_1(saved: Json) -> Json:
        """A subagent's timer ended its task, and closed its dialogs too."""
        facts, timers = saved.get("facts", {}), saved["timers"]
        dialogs = [d for d in facts.get("dialogs", ()) if _AGENT + d.get("owner", "") not in timers]
        return {"facts": {**facts, "dialogs": dialogs}, "timers": task_timers(timers, _AGENT)}

    # Hooks

    def read_hook(self, event: str, payload: Json) -> Events:
        owner, session = text(payload, "agent_id"), text(payload, "session_id")
        tool = text(payload, "tool_name")
        if event == "SessionEnd":
            # The server closes a conversation a minute after its viewer, or as another resumes it.
            if self.agent.role is Role.HOSTED and self.agent.pane:
                return
            if session in ("", self.session_id) or not self.session_id:  # else /clear has left it
                yield ev.Exited()
            return
        if not owner:
            self.shown_session = ""  # this process runs its own conversation
            self.follow_session(payload)
            # The log that tells of a change is known only from the first prompt on.
            if payload.get("permission_mode") == "default" and not self.modes:
                self.report_modes("asks")
        if event == "PermissionRequest" or (event, tool) == ("PreToolUse", QUESTION_TOOL):
            yield from self._request(tool, payload, owner)
        elif not owner:
            yield from self._main(event, payload)
        elif event in ("SubagentStop", "Interrupt"):
            yield from self._end_subagent(owner)
        elif event == "UserPromptSubmit":
            self.subagent_logs[owner] = text(payload, "transcript_path")
            self.subagent_turns[owner] = text(payload, "turn_id")
            yield ev.TaskStarted(_AGENT + owner)
            if len(self.subagent_logs) > MAX_ITEMS:
                yield from self._end_subagent(next(iter(self.subagent_logs)))

    def _request(self, tool: str, payload: Json, owner: str) -> Events:
        """The automatic reviewer or a user's hook may decide a request, so the title confirms."""
        if self.tool_returned:
            yield from self._forget_requests(owner)
        if not owner:
            yield ev.Working()
        arguments = payload.get("tool_input")
        command, detail = text(arguments, "command"), describe_tool(tool, arguments)
        if tool == "apply_patch":
            detail = calls.describe_patch(command)
        key = _dialog_key(tool, command)
        # Not under the dialog's key: the title can close that dialog before it has been shown.
        ask = _ask_of(tool, arguments, detail)._replace(is_every_one_noted=True)
        self.note_ask(_ASKED + key, owner, ask)
        self.requests = [*self.requests, [key, brief(detail), owner]][-MAX_ITEMS:]
        self.tool_returned, self.opened_at = False, self.now
        has_title = self.title_works or self.agent.role is Role.HOSTED
        if tool != QUESTION_TOOL and has_title and self.now < self.started_at + SKEW * 2:
            self.after(SKEW, "request")  # we may have yet to see the title of this turn
        else:
            yield from self._open_unconfirmed(tool == QUESTION_TOOL)

    def _open_unconfirmed(self, is_question: bool = False) -> Events:
        """Opens the requests' dialogs when no title is going to confirm them."""
        if self.title_says != BUSY and (is_question or "reviews" not in self.modes):
            for dialog in self._take_requests():
                yield from self.open(dialog)

    def _take_requests(self) -> list[ev.DialogOpened]:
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

    def _forget_requests(self, owner: str) -> Events:
        self.requests = [request for request in self.requests if request[2] != owner]
        self.forget_asks(None, owner)
        yield ev.DialogClosed(owner=owner)

    def _end_subagent(self, owner: str) -> Events:
        self.subagent_logs.pop(owner, None)
        self.subagent_turns.pop(owner, None)
        self.end_calls_of(owner)
        yield from self._forget_requests(owner)
        yield ev.TaskEnded(_AGENT + owner)

    def _main(self, event: str, payload: Json) -> Events:
        if event == "SessionStart" and payload.get("source") != "compact":
            yield ev.Reset()
            yield ev.Background(tuple(t for t in self.facts.tasks if t.startswith(_AGENT)))
            # This hook comes with the first turn, whose start is logged before we know the log.
            self.goal = True  # unless a prompt follows
            yield from self._start(ev.Working())
        elif event == "UserPromptSubmit":
            self.goal = False
            self.confirm_prompt(text(payload, "prompt"))
            yield from self._start(ev.TurnStarted())
        elif event == "Stop":
            self.stopped, self.last_words = True, brief(text(payload, "last_assistant_message"))
            if self.agent.has_log and self.facts.working:
                self.after(SKEW * 2, "stop")
            elif self.facts.working or self.now > self.ended_at + SKEW:
                yield from self.ending()
        elif event == "Interrupt":
            yield from self._end(ev.Interrupted())
        elif event == "PreCompact":
            if payload.get("trigger") == "auto":
                yield ev.Working()  # PreCompact can come ahead of its turn's prompt
            yield from self.begin(ev.CompactionStarted())
        elif event == "PostCompact":
            if payload.get("trigger") == "manual":
                yield from self._end(ev.TurnEnded())
            yield ev.CompactionEnded()

    # Turns

    def _start(self, event: ev.Event) -> Events:
        self.stopped, self.last_words, self.plan = False, "", ""
        self.cancel("stop")
        yield from self.begin(event)
        yield ev.Scheduled(False)

    def _end(self, event: ev.Event) -> Events:
        self.stopped, self.ended_at = False, self.now
        self.cancel("stop")
        self.requests = [request for request in self.requests if request[2] != ev.MAIN]
        self.forget_asks(None, ev.MAIN)
        yield event

    def ending(self) -> Events:
        if self.facts.retry is not None and not self.stopped:
            yield from self._end(ev.TurnFailed(self.facts.retry))
        elif self.stopped or (self.title_has_name and not self.agent.has_hooks):
            if self.goal:
                self.after(SKEW * 2, "goal")
                yield ev.Scheduled(True)
            yield from self._end(ev.TurnEnded(self.last_words))
            if self.plan:
                yield ev.DialogOpened("plan", Reason.PLAN, self.plan)
                if isinstance(self.plan, Excerpt):  # after a restart we have only a part of it
                    ask = Ask("Carry out the plan?", [Part(Style.PLAN, self.plan.whole)])
                    self.note_ask("plan", ev.MAIN, ask)
        else:
            yield from self._end(ev.Interrupted())

    # Logs

    def on_log(self, entry: Json) -> Events:
        kind = text(entry, "payload", "type")
        yield from self._follow_tools(ev.MAIN, entry)
        if kind == "thread_settings_applied":
            self.report_modes(*_modes(dig(entry, "payload", "thread_settings")))
        elif kind == "task_started":
            self.goal = text(entry, "payload", "turn_attribution", "turn_trigger") == "goal"
            if not self.facts.working and not written_before(entry, self.started_at):
                yield from self._start(ev.Working())
                self.started_at = logged_at(entry) or self.now - SKEW
        elif written_before(entry, self.started_at):
            return
        elif kind == "item_completed" and text(entry, "payload", "item", "type") == "Plan":
            self.plan = brief(text(entry, "payload", "item", "text")) or "A plan"
        elif kind == "item_completed" and text(entry, "payload", "item", "type") == "AgentMessage":
            blocks = objects(entry, "payload", "item", "content")
            self.said = "".join(text(block, "text") for block in blocks)
        elif kind == "turn_aborted":
            yield from self._end(ev.Interrupted())
        elif kind == "task_complete":
            self.log_missed_end = False
            if error := text(entry, "payload", "error", "message"):
                yield from self._end(ev.TurnFailed(_message_of(error)))
            elif self.facts.working or (self.plan and not self.facts.dialogs):
                self.stopped = True
                self.last_words = brief(text(entry, "payload", "last_agent_message"))
                yield from self.ending()

    def on_subagent_log(self, owner: str, entry: Json) -> Events:
        yield from self._follow_tools(owner, entry)
        has_ended = text(entry, "payload", "type") in ("task_complete", "turn_aborted")
        if has_ended and text(entry, "payload", "turn_id") == self.subagent_turns.get(owner):
            yield from self._end_subagent(owner)  # a subagent that fails runs no hook

    def _follow_tools(self, owner: str, entry: Json) -> Events:
        item = dig(entry, "payload", "item")
        self._follow_activity(owner, entry)
        is_news = not written_before(entry, self.opened_at)
        if text(item, "type") == "CommandExecution":
            self.last_command = _COMMAND + text(item, "process_id")
            self.commands.pop(self.last_command, None)
            yield ev.TaskEnded(self.last_command)
            if is_news and isinstance(words := item.get("command"), list) and words:
                self.forget_asks(_ASKED + _dialog_key("Bash", words[-1]), owner)
                yield ev.DialogClosed(_dialog_key("Bash", words[-1]), owner)
        elif text(entry, "payload", "type").endswith("_call_output"):
            process = calls.process_left_by(entry["payload"])
            if process and not owner and _COMMAND + process != self.last_command:
                yield ev.TaskStarted(_COMMAND + process)
            self.tool_returned |= is_news
            self.said = self.said if owner else ""
            if is_news and self.title_says == SILENT:
                yield from self._forget_requests(owner)

    def _follow_activity(self, owner: str, entry: Json) -> None:
        kind, call = text(entry, "payload", "type"), entry.get("payload", {})
        id = f"{owner}/{text(call, 'call_id')}"
        if kind.endswith("_call_output"):
            process = calls.process_left_by(call)
            if process and not owner and id in self.running_calls:
                self.commands = {t: c for t, c in self.commands.items() if t in self.facts.tasks}
                self.commands[_COMMAND + process] = self.running_calls[id]
            self.call_ended(id)
        elif kind in ("function_call", "custom_tool_call") and self.facts.working:
            self.call_began(id, calls.describe(call))
            if command := self.commands.get(_COMMAND + calls.process_awaited_by(call)):
                self.running_calls[id] = command

    # The title and the screen

    def read_title(self, title: str) -> str:
        parts = [part.strip() for part in re.sub(SPINNER, "", title).split(" | ")]
        # What is left is the thread's name, if it has one yet, and then the project's.
        names = [part for part in parts if not _NO_NAME.fullmatch(part)]
        self.title_has_name = len(names) > 1
        if title:
            self.title = names[0] if self.title_has_name else ""
        if re.search(r"(^|\| )\[ [!.] \] Action Required", title):
            return ASKS
        if "Starting" in parts or not title:
            return SILENT  # the title spins while MCP servers start
        return BUSY if re.search(SPINNER, title) else RESTS

    def on_title(self, title: str) -> Events:
        parts = re.sub(f" ?{SPINNER} ?", "", title).split(" | ")
        threads = [found[1] for found in map(_THREAD.fullmatch, parts) if found]
        if threads and not self.agent.has_hooks:
            if self.shown_session and not threads[-1].startswith(self.shown_session):
                yield ev.Reset()
            self.shown_session = threads[-1]
        elif threads and self.session_id and not self.session_id.startswith(threads[-1]):
            if not self.facts.working and not self.facts.tasks:  # else the pane shows a subagent
                yield ev.Reset()
            return
        yield from super().on_title(title)
        if self.title_says == ASKS and not self.facts.dialogs:
            self.opened_at = 0.0  # the next title cannot be about an earlier dialog
            yield from self._take_requests()
        elif self.title_says == BUSY:
            self.after(SKEW * 3, "unwatched")
            keeps_spinning = self.now > max(self.ended_at, self.title_at) + SKEW
            is_active = self.facts.working or self.facts.compacting
            if keeps_spinning and not is_active and not self.agent.has_log:
                yield from self._start(ev.Working())  # a goal's turn has no prompt

    def follow_title(self) -> Events:
        # The spinner also flashes at launch, so on_title waits for a spinner that goes on.
        return () if self.title_says == BUSY else super().follow_title()

    def on_sign(self, match: Match | None) -> Events:
        sign = match and match.rule.sign
        yield from self.close_answered(match)
        if sign is Sign.AT_REST and self._shows_plan():  # the plan prompt was dismissed
            self.plan = ""
            yield ev.Interrupted()
        elif sign in (Sign.PERMISSION, Sign.QUESTION) and not self.facts.dialogs:
            for dialog in self._take_requests():
                yield from self.open(dialog)
        if sign is not Sign.PLAN:  # a plan follows the turn, whose end is about to be heard
            yield from witness.fill_gaps(self.facts, match)

    def on_timer(self, name: str) -> Events:
        if name == "stop" and self.stopped and self.title_says != BUSY:
            self.log_missed_end = True
            yield from self.ending()
        elif name == "unwatched" and self.title_says == BUSY:
            self.title_says = SILENT  # the spinner stands still: no pane shows this conversation
            if self.stopped:
                yield from self.ending()
            elif not self.tool_returned and "reviews" not in self.modes:
                yield from self._take_requests()
        elif name == "request":
            yield from self._open_unconfirmed()
        elif name == "goal":
            yield ev.Scheduled(False)
        else:
            yield from super().on_timer(name)


def _modes(settings: Json) -> tuple[str, str]:
    profile = text(settings, "active_permission_profile", "id")
    entries = objects(settings, "permission_profile", "file_system", "entries")
    if text(settings, "permission_profile", "type") == "disabled":
        sandbox = "full access"
    elif profile and not profile.startswith(":"):
        sandbox = "a named profile"
    else:
        sandbox = "workspace" if any(e.get("access") == "write" for e in entries) else "read-only"
    if text(settings, "approval_policy") == "never":
        return sandbox, "never asks"
    return sandbox, "asks" if text(settings, "approvals_reviewer") in ("user", "") else "reviews"


def _ask_of(tool: str, arguments: object, detail: str) -> Ask:
    command = text(arguments, "command")
    if not isinstance(arguments, dict):
        return Ask()  # the payload was too large
    if tool == QUESTION_TOOL:
        return Ask(questions=asking.questions(arguments))
    if tool == "apply_patch":
        file = next(iter(calls.PATCHED.findall(command)), "")
        lines = command.removeprefix("*** Begin Patch\n").rstrip().removesuffix("\n*** End Patch")
        return Ask(detail, [Part(Style.DIFF, lines)], file=file)
    if tool == "Bash":
        return Ask("Run a command", asking.command(command, text(arguments, "description")))
    return Ask(f"Use {tool}", asking.members(arguments))


def _dialog_key(tool: str, command: str) -> str:
    """A request has no call id, so it is matched to its result by what it asks for."""
    return f"{tool}:{zlib.crc32(ascii(command).encode())}"


def _message_of(error: str) -> str:
    """Codex passes on the body of a server's error as it came."""
    try:
        body = json.loads(error)
    except (ValueError, RecursionError):
        return error
    return text(body, "error", "message") or text(body, "detail") or error
