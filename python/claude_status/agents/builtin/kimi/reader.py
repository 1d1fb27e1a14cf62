"""Kimi Code: its session's log, which tells nearly all, and hooks that name the session.

Its other hooks are left out: a subagent's `Stop` looks just like the main agent's.
"""

from __future__ import annotations

import re

from claude_status.agents import call_asks, witness
from claude_status.agents.payloads import brief, count, describe_tool, dig, text
from claude_status.agents.reader import Events, Json, Reader
from claude_status.core import events as ev
from claude_status.core.asks import Ask
from claude_status.core.fields import field
from claude_status.core.machine import MAX_ITEMS
from claude_status.core.reasons import Reason
from claude_status.screen.rules import Match

_NAME = re.compile(r"[\w-]{1,100}")  # of a session or a subagent, each of which is a folder
_SUBAGENT_ENDS = ("subagent.completed", "subagent.failed", "subagent.cancelled")
_GOAL = "goal"
# A request's `display` has the call's arguments, some under other names, and hints for drawing.
_ARGUMENTS = {"before": "old_string", "after": "new_string"}
_HINTS = ("kind", "language", "operation")


class KimiReader(Reader):
    folder: str = ""  # with a folder for each of the session's agents
    log_speaks: bool = False  # until the log has an entry, the screen tells all
    ended_turn: int = -1  # turns are numbered
    wakers: list[str] = field(default_factory=list)  # scheduled prompts, and a goal
    spawned_at: dict[str, float] = field(default_factory=dict)  # by subagent, on the log's clock

    def needs_screen(self) -> bool:
        return not self.log_speaks

    def awaits_screen(self) -> bool:
        return self.facts.working and not self.log_speaks

    def signal_warnings(self) -> list[str]:
        has_had_turn = self.agent.has_hooks and self.facts.outcome.reason is Reason.FINISHED
        return (
            ["its session's log tells us nothing"] if has_had_turn and self.needs_screen() else []
        )

    def read_hook(self, event: str, payload: Json) -> Events:
        session = self.spec.session_of(payload)
        if event == "SessionEnd":
            if session in ("", self.session_id):  # else /clear has left that session
                yield ev.Exited()  # Kimi says `exit` after a hangup too
            return
        is_another = session != self.session_id and event == "SessionStart"
        if (is_another or not self.folder) and _NAME.fullmatch(session):
            yield from self._open_session(payload)
        if session == self.session_id:
            self.title = text(payload, "session_title")
            # The log can be seconds behind, but so can this hook, which nobody waits for.
            if event == "TurnStarted" and _number(payload, "turn_id") > self.ended_turn:
                yield ev.Working()

    def _open_session(self, payload: Json) -> Events:
        if self.session_id not in ("", self.spec.session_of(payload)):
            yield from (ev.Reset(), ev.Background(), ev.Scheduled(False))
        self.follow_session(payload)
        sessions = f"{self.spec.folder(self.agent.env)}/sessions/{workspace_key(self.cwd)}"
        self.folder = f"{sessions}/{self.session_id}/agents"
        self.log_path, self.log_speaks = f"{self.folder}/main/wire.jsonl", False
        self.ended_turn, self.wakers, self.subagent_logs, self.spawned_at = -1, [], {}, {}

    def measure(self, entry: Json) -> None:
        if text(entry, "type").startswith("token_counting."):
            self.tokens = count(entry, "tokens")

    def on_log(self, entry: Json) -> Events:
        self.measure(entry)
        kind, self.log_speaks = text(entry, "type"), True
        yield from self._follow_any_agent(entry)
        if kind == "turn.prompt":
            self.last_words = ""
            yield ev.Working()
            yield ev.TaskEnded(text(entry, "origin", "taskId"))
        elif kind == "turn.step.retrying":
            yield ev.Retrying(text(entry, "errorMessage"))
        elif kind == "interaction.request" or text(entry, "event", "type") == "content.part":
            self.last_words = brief(text(entry, "event", "part", "text"))
            yield ev.Recovered()
        elif text(entry, "event", "type") == "tool.call":
            call = entry["event"]
            self.tool_called(text(call, "toolCallId"), text(call, "name"), call.get("args"))
        elif text(entry, "event", "type") == "tool.result":
            self.call_ended(text(entry, "event", "toolCallId"))
        elif kind == "turn.ended":
            self.ended_turn = int(_number(entry, "turnId"))
            yield self._ending(entry)
        elif kind == "task.started":
            yield ev.TaskStarted(text(entry, "info", "taskId"))
        elif kind == "task.terminated":
            self.end_subagent(text(entry, "info", "taskId"))  # a shell's end starts a turn too
        elif kind == "full_compaction.begin":
            yield self.start_compaction()
        elif kind.startswith("full_compaction."):
            if kind.endswith("cancel") and self.facts.compacting and not self.facts.working:
                yield ev.Interrupted()
            yield ev.CompactionEnded()
        elif kind.startswith(("cron.", "goal.")):
            self._follow_wakers(kind, entry)
            yield ev.Scheduled(bool(self.wakers))

    def _ending(self, entry: Json) -> ev.Event:
        if entry.get("reason") == "failed":
            return ev.TurnFailed(text(entry, "error", "message"))
        if entry.get("reason") == "completed":
            return ev.TurnEnded(self.last_words)
        return ev.Interrupted()

    def _follow_wakers(self, kind: str, entry: Json) -> None:
        status, ids = text(entry, "status"), entry.get("ids")
        if kind == "cron.add":
            self.wakers = [*self.wakers, text(entry, "task", "id")][-MAX_ITEMS:]
        elif kind == "cron.delete" and isinstance(ids, list):
            self.wakers = [waker for waker in self.wakers if waker not in ids]
        elif kind in ("goal.create", "goal.clear") or status:
            self.wakers = [waker for waker in self.wakers if waker != _GOAL]
            if kind == "goal.create" or status == "active":
                self.wakers.append(_GOAL)

    def on_subagent_log(self, owner: str, entry: Json) -> Events:
        # A subagent that is resumed has its earlier dialogs in its log.
        is_news = owner in self.spawned_at and _number(entry, "time") >= self.spawned_at[owner]
        return self._follow_any_agent(entry) if is_news else ()

    def _follow_any_agent(self, entry: Json) -> Events:
        kind, subagent = entry.get("type"), text(entry, "subagentId")
        if kind == "interaction.request" and entry.get("kind") in ("approval", "question"):
            # Even the main agent's dialog can outlive the turn, since it may ask in the background.
            reason, detail = _describe(entry.get("request"))
            yield ev.DialogClosed(witness.KEY)
            yield ev.DialogOpened(text(entry, "id"), reason, detail, text(entry, "agentId"))
            self.note_ask(text(entry, "id"), text(entry, "agentId"), _ask_of(entry.get("request")))
        elif kind == "interaction.resolved":
            yield ev.DialogClosed(text(entry, "id"))
            yield ev.DialogClosed(witness.KEY)
        elif kind == "subagent.spawned" and _NAME.fullmatch(subagent):
            if len(self.subagent_logs) < MAX_ITEMS:
                self.subagent_logs[subagent] = f"{self.folder}/{subagent}/wire.jsonl"
                self.spawned_at[subagent] = _number(entry, "time")
        elif kind in _SUBAGENT_ENDS and subagent in self.subagent_logs:
            del self.subagent_logs[subagent]
            self.spawned_at.pop(subagent, None)
            yield ev.DialogClosed(owner=subagent)

    def on_sign(self, match: Match | None) -> Events:
        return super().on_sign(match) if self.log_speaks else witness.tell_all(self.facts, match)


def workspace_key(cwd: str) -> str:
    """The name that Kimi Code gives to its files about a folder."""
    import hashlib  # only for those who run Kimi: see core/digests.py

    path = cwd.rstrip("/")
    name = re.sub(r"[^a-z0-9._-]+", "-", path.rpartition("/")[2].lower()).strip("-")[:40].strip("-")
    digest = hashlib.sha256(path.encode(errors="replace")).hexdigest()[:12]
    return f"wd_{'workspace' if name in ('', '.', '..') else name}_{digest}"


def _number(entry: Json, member: str) -> float:
    value = entry.get(member)
    return value if isinstance(value, (int, float)) and abs(value) < 1e15 else 0


def _describe(request: object) -> tuple[Reason, str]:
    if dig(request, "questions"):
        return Reason.QUESTION, describe_tool("", request)
    if plan := text(request, "display", "plan"):
        return Reason.PLAN, plan
    return Reason.PERMISSION, text(request, "display", "command") or text(request, "action")


def _ask_of(request: object) -> Ask | None:
    display = dig(request, "display")
    if not isinstance(display, dict):
        return None
    arguments = {
        _ARGUMENTS.get(name, name): display[name] for name in display if name not in _HINTS
    }
    return call_asks.of_call(text(request, "toolName"), arguments)
