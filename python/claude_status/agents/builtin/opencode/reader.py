"""OpenCode: its event bus, forwarded by a plugin. The plugin for OpenCode 2 uses the same words.

One process can have several conversations at work, and their subagents. The conversation that last
became busy is the turn, and the others are background work. A dialog of any conversation counts.
"""

from __future__ import annotations

import re

from claude_status.agents import limits
from claude_status.agents.builtin.opencode import asks
from claude_status.agents.payloads import brief, count, objects, text
from claude_status.agents.reader import TASK_TIMER, Events, Json, Reader, ask_key, task_timers
from claude_status.core import events as ev
from claude_status.core.asks import Receipt
from claude_status.core.machine import MAX_ITEMS
from claude_status.core.reasons import Reason

_ABORTED = "MessageAbortedError"
_PLAN_HEADERS = ("Build Agent", "Implement")  # the second is Kilo's


class OpenCodeReader(Reader):
    refused: bool = False  # idle, if it comes next, is the user's doing
    failure: str = ""  # the same for an error: OpenCode goes on after some
    in_session: bool = False  # the title names a conversation

    @staticmethod
    def upgrade_version_1(saved: Json) -> Json:
        return {"timers": task_timers(saved["timers"], "")}

    def needs_title(self) -> bool:
        return self.facts.working  # a /new that is noticed only after the turn would clear `done`

    def read_hook(self, event: str, payload: Json) -> Events:
        session, status = text(payload, "session"), text(payload, "status")
        if "saved_agent" in payload:  # OpenCode 2 keeps the mode with the conversation
            self.report_modes("saved plan" if payload["saved_agent"] == "plan" else "saved")
        self._follow_calls(session, payload)
        if event == "dispose":
            yield ev.Exited()
        elif event == "session.shown":
            yield from self._shown(session, payload)
        elif event in ("permission.asked", "question.asked"):
            yield _dialog(event, payload)
            read = asks.form if event == "question.asked" else asks.permission
            self.note_ask(text(payload, "id"), session, read(payload))
            self.said = text(payload, "said")
        elif event == "said":
            self.said = text(payload, "said")
        elif event == "reply.posted":
            receipt = Receipt.DECIDED if payload.get("taken") else Receipt.SETTLED
            self.receipts.append((receipt, ask_key(text(payload, "id"), session)))
        elif event in ("permission.replied", "question.replied", "question.rejected"):
            yield ev.DialogClosed(text(payload, "id") or None, session or None)
            if session == self.session_id:
                self.refused = event == "question.rejected" or payload.get("reply") == "reject"
        elif status == "idle":
            yield ev.DialogClosed(owner=session)
            yield from self._idle(session, payload)
        elif status:
            yield from self._busy(session, payload)
        elif session == self.session_id or (
            session == self.spec.session_of(payload) and not self.facts.working
        ):
            yield from self._progress(event, payload)
        self._take_context(session, payload)

    def _take_context(self, session: str, signal: Json) -> None:
        if session == self.session_id and "context" in signal:
            self.tokens = count(signal, "context", "used")
            self.window = count(signal, "context", "size")

    def _follow_calls(self, session: str, payload: Json) -> None:
        """The plugin keeps a log of tool calls for each session, while that session works."""
        if text(payload, "calls") and len(self.subagent_logs) < MAX_ITEMS:
            self.subagent_logs[session] = payload["calls"]
        elif payload.get("status") == "idle":
            self.subagent_logs.pop(session, None)
            self.end_calls_of(session)

    def on_subagent_log(self, owner: str, entry: Json) -> Events:
        self._take_context(owner, entry)
        call = f"{owner}/{text(entry, 'id')}"
        if tool := text(entry, "tool"):
            self.tool_called(call, tool, entry.get("input"))
        else:
            self.call_ended(call)
        return ()

    def _shown(self, session: str, payload: Json) -> Events:
        """The user has turned to a conversation. While another is at work, that stays the turn."""
        if session != self.session_id and not (self.facts.working or session in self.facts.tasks):
            if self.session_id and not self.facts.dialogs:
                yield ev.Reset()
            self.follow_session(payload)

    def _busy(self, session: str, payload: Json) -> Events:
        if session != self.session_id:
            if session != self.spec.session_of(payload) or session in self.facts.tasks:
                self.cancel(TASK_TIMER + session)
                yield ev.TaskStarted(session)
                return
            if self.facts.working and self.session_id:  # with none, the screen has begun this turn
                yield ev.TaskStarted(self.session_id)
            self.follow_session(payload)
            self.tokens = 0
            yield ev.TurnStarted()
        self.refused, self.failure = False, ""
        retries = payload.get("status") in ("retry", "offline")
        yield ev.Retrying(text(payload, "message")) if retries else ev.Working()
        next_try = count(payload, "next") / 1000
        if next_try > self.now + limits.SHORTEST_WAIT and limits.is_named_in(
            text(payload, "message")
        ):
            yield ev.Limited(round(next_try))
        for task in self.facts.tasks:
            if TASK_TIMER + task in self.agent.timers:  # the task's end started this turn
                yield ev.TaskEnded(task)

    def _idle(self, session: str, payload: Json) -> Events:
        if session != self.session_id:
            if self.facts.working:
                yield ev.TaskEnded(session)
            elif session in self.facts.tasks:
                self.end_subagent(session)
        elif self.facts.working and self.failure:
            yield ev.TurnFailed(self.failure)
        elif self.facts.working:
            # Esc sends no error between two requests. The turn is then cut short of its answer.
            stopped = self.refused or self.facts.retry is not None or payload.get("cut")
            words = brief(text(payload, "text"))
            yield ev.Interrupted() if stopped else ev.TurnEnded(words)

    def _progress(self, event: str, payload: Json) -> Events:
        if event == "session.error" and payload.get("name") == _ABORTED:
            self.refused = True
        elif event == "session.error":
            self.failure = brief(text(payload, "message") or text(payload, "name") or "Failed")
            if not self.facts.working:
                yield ev.TurnFailed(self.failure)
        elif event == "experimental.session.compacting":
            yield ev.CompactionStarted()
        elif event == "session.compacted":
            yield ev.CompactionEnded()
        elif event == "message.part.updated":
            yield ev.Recovered()

    def on_title(self, title: str) -> Events:
        """Only the title tells of /new."""
        found = re.fullmatch(self.spec.name_in_title, title)
        if found and not found[1] and self.in_session and not self.facts.working:
            self.session_id = ""
            yield ev.Reset() if not self.facts.dialogs else ev.Seen()
        self.in_session = bool(found and found[1])


def _dialog(event: str, payload: Json) -> ev.DialogOpened:
    patterns = payload.get("patterns")
    targets = " ".join(map(str, patterns)) if isinstance(patterns, list) else ""
    reason = Reason.PERMISSION
    detail = text(payload, "command") or f"{text(payload, 'permission')} {targets}"
    if event == "question.asked":
        first = next(iter(objects(payload, "questions")), {})
        reason = Reason.PLAN if first.get("header") in _PLAN_HEADERS else Reason.QUESTION
        detail = text(first, "question")
    return ev.DialogOpened(text(payload, "id"), reason, detail, text(payload, "session"))
