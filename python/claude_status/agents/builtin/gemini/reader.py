"""Gemini CLI: hooks, its title, its chat log and its screen.

Only the title tells of an approval, a denial or an interrupt, only the log of a failure or a
background shell, and only the screen of a retry. An ordinary tool call runs no hook.
"""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from claude_status.agents import asking
from claude_status.agents.builtin.gemini.screen import QUIET
from claude_status.agents.payloads import (
    brief,
    count,
    describe_tool,
    first_text,
    objects,
    text,
    written_before,
)
from claude_status.agents.reader import UNNAMED, Events, Json
from claude_status.agents.titles import ASKS, BUSY, RESTS, SILENT, SKEW, TitleReader
from claude_status.core import events as ev
from claude_status.core.asks import Ask, Choice, Option
from claude_status.core.fields import replace
from claude_status.core.reasons import Reason
from claude_status.screen.rules import Match

_SIGNS = {"◇": RESTS, "✦": BUSY, "⏲": BUSY, "✋": ASKS}
_DIALOGS = {"ask_user": Reason.QUESTION, "exit_plan_mode": Reason.PLAN}
_ATTACHED = "\n--- Content from referenced files ---"
_PLAN_CHOICES = (  # a low pane shows only some of them
    Choice("Yes, automatically accept edits"),
    Choice("Yes, manually accept edits"),
    Choice("Type your feedback...", takes_text=True, approves=False),
)
_NO_TEXT = "[no response text]"
_AFTER_SUMMARY = "Got it. Thanks for the additional context!"  # Gemini makes this answer up
_MOVED = r"Command moved to background \(PID: (\d{1,9})\)"
_SLOWEST_DRAWING = 6.0  # on a busy machine, a dialog and its title follow their hook by seconds
_USUAL_DRAWING = 1.5
_TOOL_RUNS = "│ [⊶⊷] "
_COMPRESSES_AT = 524_288  # tokens: by default, half of the context window


class GeminiReader(TitleReader):
    context_is_full: bool = False  # so Gemini compresses before its next request
    replied: bool = False  # the log has the answer to the last call
    awaits_log: bool = False  # the turn has ended, and the log is about to say how
    compresses_by_hand: bool = False  # the latest compression came from /compress
    question: str = ""
    shell_is_quiet: bool = False  # so the title may ask for action though no dialog shows

    @staticmethod
    def upgrade_version_1(saved: Json) -> Json:
        return {"awaits_log": "stop" in saved["timers"]}

    def hears_interrupts(self) -> bool:
        return self.title_works or self.agent.has_log

    def needs_screen(self) -> bool:
        if self.title_says == ASKS and not self._has_named_dialog():
            return True
        return (bool(self.facts.dialogs) and self.title_says == BUSY) or super().needs_screen()

    def _has_named_dialog(self) -> bool:
        return any(dialog.key != UNNAMED for dialog in self.facts.dialogs)

    def watched_pids(self) -> Sequence[int]:
        return [int(task) for task in self.facts.tasks]

    def read_title(self, title: str) -> str:
        return _SIGNS.get(title[:1], SILENT)

    def read_hook(self, event: str, payload: Json) -> Events:
        self.follow_session(payload)
        if event == "SessionEnd" and payload.get("reason") != "clear":
            yield ev.Exited()  # `exit` is also the reason when its terminal is killed
        elif event in ("SessionStart", "SessionEnd"):
            # The start's hook runs beside a first prompt given on the command line.
            if payload.get("source") != "startup":
                self.context_is_full, self.title = False, ""
                yield ev.Reset()
        elif event == "BeforeAgent":
            self.confirm_prompt(text(payload, "prompt").partition(_ATTACHED)[0])
            self.awaits_log = self.replied = False
            yield from self.begin(ev.TurnStarted())
            yield ev.CompactionEnded()
            self._expect_request()
        elif event == "AfterAgent" and self.facts.outcome.reason != "failed":
            if not self.replied:  # the hook has all words of the turn, some of them twice
                self.last_words = brief(text(payload, "prompt_response"))
            if self.agent.has_log and not self.replied:
                self.awaits_log = True
                self.after(SKEW, "stop")
            else:
                yield from self._stop()
        elif event == "PreCompress" and payload.get("trigger") == "manual":
            self.compresses_by_hand = True
            yield from self.begin(self.start_compaction())
        elif event == "Notification" and payload.get("notification_type") == "ToolPermission":
            details = payload.get("details")
            reason = _DIALOGS.get(text(details, "type"), Reason.PERMISSION)
            detail = self.question if reason is Reason.QUESTION else _subject(details)
            yield ev.Recovered()
            yield from self.open(ev.DialogOpened("tool", reason, detail))
            ask = _ask_of(details)
            self.note_ask("call", ev.MAIN, ask and ask._replace(is_every_one_noted=True))
            self.after(_SLOWEST_DRAWING, "answered")

    def on_screen(self, screen: str) -> Events:
        """An approval can be so quick that we never see its dialog in the title."""
        is_overdue = self.title_says == BUSY and self.now > self.opened_at + _USUAL_DRAWING
        if is_overdue and re.search(_TOOL_RUNS, screen):
            yield ev.DialogClosed("tool")

    def on_sign(self, match: Match | None) -> Events:
        yield from super().on_sign(match)
        yield from self._follow_quiet_shell(match)

    def on_sole_sign(self, match: Match | None) -> Events:
        yield from super().on_sole_sign(match)
        yield from self._follow_quiet_shell(match)

    def _follow_quiet_shell(self, match: Match | None) -> Events:
        """Gemini takes any command that has printed, and then is silent, to wait for input.

        Its screen says so after 5 s, and its title asks for action after 30 s.
        """
        was_quiet, self.shell_is_quiet = self.shell_is_quiet, bool(match and match.rule is QUIET)
        if self.shell_is_quiet:
            yield ev.DialogClosed(UNNAMED)
        elif was_quiet and self.title_says == ASKS:
            self.defer_title(SKEW * 2)  # the title goes back with the screen, unless a dialog came

    def title_now_says(self, says: str) -> Events:
        if says == ASKS and not (self.title_at or self.agent.has_hooks):
            self.shell_is_quiet = True  # we have come in mid-turn, so the screen must say
        return super().title_now_says(says)

    def follow_title(self) -> Events:
        # A dialog about a call has its hook, even where we cannot make out the screen.
        if self.title_says == ASKS and (self.shell_is_quiet or self.running_calls):
            return ()
        return super().follow_title()

    def ending(self) -> Events:
        # /compress runs under a title at rest.
        if self.facts.working and not self.awaits_log:
            yield from super().ending()

    def measure(self, entry: Json) -> None:
        if entry.get("type") == "gemini":
            is_compressed = any(
                part.get("text") == _AFTER_SUMMARY for part in objects(entry, "content")
            )
            self.tokens = 0 if is_compressed else count(entry, "tokens", "total") or self.tokens

    def on_log(self, entry: Json) -> Events:
        self.measure(entry)
        kind, content = entry.get("type"), text(entry, "content")
        self.title = brief(text(entry, "$set", "summary")) or self.title
        is_interrupt = kind == "info" and content == "Request cancelled."
        if written_before(entry, self.started_at):
            if is_interrupt:
                self.note_late_interrupt(entry)
            return
        if kind == "user":  # a request goes out
            self.replied = False
            self.cancel("request")
            if self.facts.working:
                yield ev.CompactionEnded()
        elif kind == "gemini" and "toolCalls" in entry:
            self.said = content
            yield from self._tool_calls(objects(entry, "toolCalls"))
        elif kind == "gemini":
            self.context_is_full = count(entry, "tokens", "input") >= _COMPRESSES_AT
            self.replied, self.last_words, self.said = True, brief(content), content
            yield ev.Recovered()
            if self.awaits_log:
                yield from self._stop()
        elif kind == "error" and content.startswith("Already compressing"):
            return  # Gemini refuses a second /compress, and the first goes on
        elif kind == "error" and (self.facts.compacting or content.startswith("[API Error")):
            self.awaits_log = False
            yield ev.TurnFailed(_message_of(content))
        elif is_interrupt:
            self.awaits_log = False
            goes_on = self.facts.compacting and self.facts.working and self.compresses_by_hand
            yield ev.Interrupted()
            if goes_on:  # Esc ends the turn, but not a /compress that runs beside it
                yield ev.CompactionStarted()
        elif kind == "info":
            yield ev.CompactionEnded()

    def _tool_calls(self, calls: list[Json]) -> Events:
        """An answer's calls are logged when they are made, and again when they have ended."""
        self.replied = False
        # Calls are logged as ended only when all have, so the one that takes long must come last.
        for call in sorted(calls, key=lambda call: call.get("name") == "run_shell_command"):
            if call.get("status") in ("success", "error", "cancelled"):
                self.call_ended(text(call, "id"))
            else:
                self.tool_called(text(call, "id"), text(call, "name"), call.get("args"))
            if call.get("name") == "ask_user" and call.get("status") == "scheduled":
                self.question = brief(describe_tool("ask_user", call.get("args")))
                self.note_ask("form", ev.MAIN, _form_of(call.get("args")))
                for dialog in self.facts.dialogs:  # its hook may have come first
                    if dialog.reason is Reason.QUESTION:
                        yield replace(dialog, detail=self.question)
            elif call.get("name") == "exit_plan_mode" and call.get("status") == "scheduled":
                self.note_ask("form", ev.MAIN, self._plan(text(call, "args", "plan_filename")))
            elif call.get("name") == "update_topic":
                self.title = brief(text(call, "args", "title")) or self.title
            if moved := re.match(_MOVED, text(call, "resultDisplay")):
                yield ev.TaskStarted(moved[1])
        if all(call.get("status") in ("success", "error") for call in calls):
            self.question = self.said = ""
            self.forget_asks("form", ev.MAIN)
            if not all(written_before(call, self.opened_at) for call in calls):
                self.forget_asks("call", ev.MAIN)
                yield ev.DialogClosed()
            self._expect_request()

    def _plan(self, name: str) -> Ask:
        """Gemini keeps plans beside its folder of logs, unless the user has moved them."""
        project = posixpath.dirname(posixpath.dirname(self.log_path))
        file = f"{project}/{self.session_id}/plans/{posixpath.basename(name)}"
        return Ask("Carry out the plan?", choices=_PLAN_CHOICES, plan_file=file)

    def _expect_request(self) -> None:
        """Nothing announces an automatic compression, but it holds up the next request."""
        if self.context_is_full:
            self.after(SKEW, "request")

    def on_pid_gone(self, pid: int) -> Events:
        yield ev.TaskEnded(str(pid))

    def _stop(self) -> Events:
        self.awaits_log = False
        if self.last_words == _NO_TEXT:
            yield ev.TurnFailed("The model gave no answer")
        else:
            yield ev.TurnEnded(self.last_words)

    def on_timer(self, name: str) -> Events:
        if name == "stop" and self.awaits_log:
            yield from self._stop()
        elif name == "request" and self.facts.working:
            self.compresses_by_hand = False
            yield self.start_compaction()
        else:
            yield from super().on_timer(name)


def _ask_of(details: object) -> Ask | None:
    """None for other kinds of confirmation, of which the screen says more than the hook."""
    kind, file = text(details, "type"), text(details, "filePath")
    if kind == "exec" and text(details, "command"):
        return Ask("Run a command", asking.command(text(details, "command")))
    if kind == "edit" and text(details, "fileDiff"):
        return Ask(f"Edit {file}", [asking.patch(text(details, "fileDiff"))], file=file)
    return None


def _form_of(arguments: object) -> Ask:
    yes_or_no = [Option("Yes"), Option("No")]
    pairs = zip(objects(arguments, "questions"), asking.questions(arguments))
    return Ask(
        questions=[
            question._replace(options=yes_or_no) if asked.get("type") == "yesno" else question
            for asked, question in pairs
        ]
    )


def _subject(details: object) -> str:
    """What a confirmation is about."""
    if path := text(details, "filePath"):
        return f"Edit {path}"
    if server := text(details, "serverName"):
        return f"{text(details, 'toolName')} from {server}"
    return first_text(details, "command", "prompt", "title")


def _message_of(error: str) -> str:
    """Gemini wraps a server's error, which can be JSON in a string in JSON."""
    messages = re.findall(r'"message\\*": ?\\*"([^"\\{][^"\\]*)', error)
    return messages[-1] if messages else re.sub(r"(?s)^\[API Error: (.*)\].*", r"\1", error)
