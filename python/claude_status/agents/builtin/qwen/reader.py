"""Qwen Code: its title says whether it works, asks or rests, and hooks say how a turn ended.

`UserPromptSubmit` also runs after each round of tool calls, but nothing else tells of a prompt in
time: the title is not polled at rest, and the chat log can be seconds behind. That log tells of
background work, and of the turns that start without a prompt.
"""

from __future__ import annotations

import re
from collections.abc import Sequence

from claude_status.agents import call_asks, witness
from claude_status.agents.payloads import (
    brief,
    count,
    describe_tool,
    dig,
    logged_at,
    objects,
    text,
    written_before,
)
from claude_status.agents.reader import Events, Json
from claude_status.agents.titles import ASKS, BUSY, RESTS, SILENT, SKEW, TitleReader
from claude_status.core import events as ev
from claude_status.core.fields import field
from claude_status.core.machine import MAX_ITEMS
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.screen.rules import Match, Sign

_SIGNS = {"◐\ufe0e": BUSY, "✳\ufe0e": ASKS}  # Claude Code's title starts with a plain ✳
_DIALOG_TOOLS = {"ask_user_question": Reason.QUESTION, "exit_plan_mode": Reason.PLAN}
_SHELL_STARTED = re.compile(r"Background shell started\.\nid: (\w+)\npid: (\d{1,9})\b")
_AGENT_STARTED = re.compile(r"Background agent launched.*\ntask_id: (\S+)")
_TASK_ENDED = re.compile(r"<task-id>([^<]+)</task-id>")
_FINISHED, _FAILED = "finished", "failed"
_TITLE_LAG = 1.5  # an idle agent's title is read less often, so it can turn busy after its Stop
_LATE_ESCAPE = 3.0  # after its Stop, Esc can still cancel the turn for a moment


class QwenReader(TitleReader):
    stop: str = ""  # how the turn is said to end, kept until the title comes to rest
    stop_words: str = ""
    stop_heard_at: float = 0.0
    cleared_at: float = 0.0
    stopped_at: float = 0.0  # this and the next are on Qwen's own clock
    prompted_at: float = 0.0
    request_tool: str = ""  # of the request for approval that the title is about to show
    request_detail: str = ""
    requested_at: float = 0.0
    shells: dict[str, int] = field(default_factory=dict)  # pids, by task

    def watched_pids(self) -> Sequence[int]:
        return list(self.shells.values())  # no notice tells of a shell that the user stops

    def needs_screen(self) -> bool:
        """For an Esc that neither a hook nor the title tells of."""
        may_escape = self.facts.compacting or self.now < self.stop_heard_at + _LATE_ESCAPE
        return may_escape or super().needs_screen()

    def awaits_screen(self) -> bool:
        return self.facts.working and not self.title_works

    def read_hook(self, event: str, payload: Json) -> Events:
        if event == "PermissionRequest":
            self._note_request(payload)
        if payload.get("agent_id"):
            return
        if event == "SessionEnd":
            if payload.get("reason") != "clear":
                yield ev.Exited()  # Qwen says `prompt_input_exit` after a hangup too
            return
        is_another = self.session_id not in ("", self.spec.session_of(payload))
        self.follow_session(payload)
        self.report_modes(text(payload, "permission_mode").replace("_", "-"))
        if event in ("Stop", "PostCompact"):  # the second has no numbers
            self.tokens, self.window = (
                count(payload, "input_tokens"),
                count(payload, "context_limit"),
            )
        if event == "SessionStart" and is_another:
            self.stop, self.shells, self.cleared_at = "", {}, self.now
            yield from (ev.Reset(), ev.Background(), ev.Scheduled(False))
        elif event == "UserPromptSubmit" and payload.get("submitted_prompt"):
            self.stop, self.prompted_at = "", logged_at(payload)
            self.after(_TITLE_LAG, "prompt")
            yield ev.CompactionEnded()  # in case a compaction was cancelled
            yield from self.begin(ev.Working())
        elif event == "Stop":
            tasks = objects(payload, "background_tasks")  # only its agents
            agents = [text(task, "id") for task in tasks if task.get("status") == "running"]
            yield ev.Background((*self.shells, *agents))
            yield ev.Scheduled(bool(objects(payload, "crons")))
            yield from self._stop(payload, _FINISHED, text(payload, "last_assistant_message"))
        elif event == "StopFailure":
            yield from self._stop(payload, _FAILED, text(payload, "error_details"))
        elif event == "PreCompact":
            self.prompted_at = logged_at(payload)  # the last compaction's end may yet be logged
            yield from self.begin(self.start_compaction())
        elif event == "PostCompact" and payload.get("trigger") == "manual":
            yield from self._stop(payload, _FINISHED)
        elif event == "PostCompact":
            yield ev.CompactionEnded()

    def _note_request(self, payload: Json) -> None:
        """Of several requests that come at once, Qwen shows the first."""
        if self.now > self.requested_at + SKEW:
            self.request_tool = text(payload, "tool_name")
            self.request_detail = brief(describe_tool(self.request_tool, payload.get("tool_input")))
        self.requested_at = self.now
        owner, tool = text(payload, "agent_id"), text(payload, "tool_name")
        call_asks.note_call(self, owner, tool, payload.get("tool_input"))

    def _stop(self, signal: Json, how: str, words: str = "") -> Events:
        if written_before(signal, self.prompted_at):
            return
        self.stop, self.stop_words = how, brief(words)
        self.stop_heard_at, self.stopped_at = self.now, logged_at(signal)
        if self.title_says not in (BUSY, ASKS):
            yield ev.Working()  # the whole turn may have gone unseen
            yield self._outcome()

    def _outcome(self) -> ev.Event:
        if self.stop == _FAILED:
            return ev.TurnFailed(self.stop_words)
        return ev.TurnEnded(self.stop_words) if self.stop else ev.Interrupted()

    def ending(self) -> Events:
        if not self.agent.has_hooks:
            yield from super().ending()
        else:
            yield self._outcome()
            self.stop = ""

    def on_log(self, entry: Json) -> Events:
        for part in objects(entry, "message", "parts"):
            yield from self._follow_tasks(part, entry.get("subtype") == "notification")
            if (call := part.get("functionCall")) and not written_before(entry, self.prompted_at):
                self.tool_called(text(call, "id"), text(call, "name"), dig(call, "args"))
            self.call_ended(text(part, "functionResponse", "id"))
        results = objects(entry, "systemPayload", "outputHistoryItems")
        is_compressed = any(dig(each, "compression", "isPending") is False for each in results)
        if is_compressed and not self.stop and self.facts.outcome.state is not State.DONE:
            yield from self._stop(entry, _FINISHED)  # a /compress that saves nothing has no hook
        is_prompt = entry.get("type") == "user" and entry.get("subtype") != "mid_turn_user_message"
        if is_prompt and not written_before(entry, self.stopped_at):
            self.stop, self.prompted_at = "", max(self.prompted_at, logged_at(entry))
            if not self.title_works:
                yield from self.begin(ev.Working())
            elif not self.facts.working:
                self.defer_title(_TITLE_LAG)  # so that the title is polled

    def _follow_tasks(self, part: Json, is_notice: bool) -> Events:
        output = text(part, "functionResponse", "response", "output")
        if (shell := _SHELL_STARTED.match(output)) and len(self.shells) < MAX_ITEMS:
            self.shells[shell[1]] = int(shell[2])
            yield ev.TaskStarted(shell[1])
        elif agent := _AGENT_STARTED.match(output):
            yield ev.TaskStarted(agent[1])
        for task in _TASK_ENDED.findall(text(part, "text")) if is_notice else ():
            self._end_task(task)

    def _end_task(self, task: str) -> None:
        self.shells.pop(task, None)
        self.end_subagent(task)  # a shell's end starts a turn too

    def on_timer(self, name: str) -> Events:
        if name != "prompt":
            yield from super().on_timer(name)
        elif self.title_works and self.title_says == RESTS and self.facts.working:
            yield from self.ending()  # the whole turn fell between two looks at the title

    def on_pid_gone(self, pid: int) -> Events:
        for task in [task for task in self.shells if self.shells[task] == pid]:
            self._end_task(task)
        return ()

    def read_title(self, title: str) -> str:
        return _SIGNS.get(title[:2], RESTS if title else SILENT)

    def unnamed_dialog(self) -> tuple[Reason, str]:
        if not self.request_tool:
            return super().unnamed_dialog()
        return _DIALOG_TOOLS.get(self.request_tool, Reason.PERMISSION), self.request_detail

    def on_title(self, title: str) -> Events:
        before = self.title_says
        yield from super().on_title(title)
        if self.title_says == before:
            return
        if self.title_says == BUSY and self.now > self.stop_heard_at + _TITLE_LAG:
            self.stop = ""
        if self.title_says != RESTS or self.stop:
            yield from self.follow_title()
        elif self.agent.has_hooks:
            self.defer_title(SKEW / 2)  # StopFailure may be on its way. A later one still counts

    def follow_title(self) -> Events:
        if self.title_says == BUSY and self.title_at < self.cleared_at + _TITLE_LAG:
            return  # /clear makes the title busy, and a prompt has its hook
        if self.title_says in (BUSY, ASKS) and not self.facts.exited:
            yield ev.Working()
        if self.title_says == ASKS:
            yield ev.DialogClosed(witness.KEY)
        yield from super().follow_title()

    def on_sign(self, match: Match | None) -> Events:
        if self.title_works or witness.is_starting(self.facts):
            yield from super().on_sign(match)
        elif match and match.rule.sign is Sign.AT_REST and self.facts.working:
            yield from self.ending()  # only a hook makes it a finished turn
        else:
            yield from self.close_answered(match)
            yield from witness.tell_all(self.facts, match)
        if match and match.rule.sign is Sign.INTERRUPTED and not self.facts.working:
            yield ev.Interrupted()
