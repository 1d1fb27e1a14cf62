"""Pi: its extension events, forwarded by an extension, and its log for tool calls.

`agent_end` is not the end: a retry or a compaction may follow. From 0.80.4 `agent_settled` says
that nothing will; before that only a pause does. Pi has no dialogs of its own, only extensions'.
"""

from __future__ import annotations

import os
from typing import ClassVar

from claude_status.agents import flags
from claude_status.agents.payloads import brief, count, objects, text, written_before
from claude_status.agents.reader import Events, Json
from claude_status.agents.titles import TitleReader
from claude_status.core import events as ev
from claude_status.core.reasons import Reason

LOG_MARKERS = (b'"toolCall"', b'"toolResult"', b'"model_change"')
_SETTLE = 0.2
_LONGEST_BACKOFF = 10.0  # by default it waits 2, 4 and 8 s


class PiReader(TitleReader):
    """Oh My Pi extends this. Only that fork has a title to read."""

    dialogs_in_title: ClassVar[set[Reason]] = set()  # the extension tells of each answer

    stop_reason: str = ""  # of a run that has ended but not settled

    def hears_interrupts(self) -> bool:
        return True

    def read_hook(self, event: str, payload: Json) -> Events:
        session = text(payload, "session_id")
        if session and self.session_id not in ("", session):
            self.stop_reason = ""
            yield ev.Reset()
        self.follow_session(payload)
        if "context" in payload:
            self.tokens, self.measured_at = count(payload, "context", "tokens"), self.now
            self.window = count(payload, "context", "contextWindow")
        if self.spec.resume and isinstance(arguments := payload.get("arguments"), list):
            reading = flags.read(self.spec.resume, [*map(str, arguments)], os.path.isabs)
            self.told_flags = [reading.flags, reading.missing]
        if event in ("before_agent_start", "agent_start"):
            self.stop_reason = ""
            yield ev.Recovered() if event == "before_agent_start" else ev.Working()
            if event == "agent_start":
                yield ev.CompactionEnded()
        elif event == "after_provider_response" and payload.get("status") == 200:
            yield ev.Recovered()
        elif event == "agent_end":
            yield from self._run_ended(payload)
        elif event == "agent_settled":
            self.stop_reason = "aborted" if payload.get("aborted") else self.stop_reason
            yield from self.settle()
        elif event == "session_shutdown" and payload.get("reason") in ("quit", None):
            yield ev.Exited()
        elif event in ("ui_prompt_start", "ui_prompt_end"):
            yield from self._prompt(event, payload)
        else:
            yield from self.compaction(event, payload)

    def on_log(self, entry: Json) -> Events:
        if entry.get("type") == "model_change":
            self.model_changed(entry)
        elif not written_before(entry, self.measured_at):
            self.tokens = count(entry, "message", "usage", "totalTokens") or self.tokens
        self.call_ended(text(entry, "message", "toolCallId"))
        for part in objects(entry, "message", "content"):
            if part.get("type") == "toolCall":
                self.tool_called(text(part, "id"), text(part, "name"), part.get("arguments"))
        return ()

    def _run_ended(self, payload: Json) -> Events:
        self.stop_reason = text(payload, "stopReason") or "stop"
        self.last_words = brief(text(payload, "errorMessage") or text(payload, "text"))
        self.after(_LONGEST_BACKOFF if self.stop_reason == "error" else _SETTLE, "settle")
        if self.stop_reason == "error":
            yield ev.Retrying(self.last_words)

    def settle(self) -> Events:
        reason, self.stop_reason = self.stop_reason, ""
        if reason == "error":
            yield ev.TurnFailed(self.last_words)
        elif reason:
            yield ev.Interrupted() if reason == "aborted" else ev.TurnEnded(self.last_words)

    def _prompt(self, event: str, payload: Json) -> Events:
        # A custom prompt outside a turn is a panel that the user opened.
        if event == "ui_prompt_end":
            yield ev.DialogClosed("ui")
        elif any(dialog.key == "ui" for dialog in self.facts.dialogs):
            return  # a current Pi reports the dialog again, with less detail
        elif self.facts.working or payload.get("kind") != "custom":
            reason = Reason.PERMISSION if payload.get("kind") == "confirm" else Reason.QUESTION
            detail = f"{text(payload, 'title')} {text(payload, 'message')}"
            yield ev.DialogOpened("ui", reason, detail, owner="extension")

    def compaction(self, event: str, payload: Json) -> Events:
        if event == "session_before_compact":
            self.cancel("settle")
            yield ev.Recovered()
            yield self.start_compaction()
        elif event in ("session_compact", "session_compact_failed") and self.facts.compacting:
            self.after(_SETTLE, "settle")
            if event == "session_compact" or self.facts.working:
                yield ev.CompactionEnded()
            elif payload.get("aborted"):
                yield ev.Interrupted()
            else:
                yield ev.TurnFailed(text(payload, "errorMessage") or "Compaction failed")

    def on_timer(self, name: str) -> Events:
        if name == "settle":
            yield from self.settle()
        elif name == "compaction":  # not every version tells of a compaction that failed
            yield from self.compaction("session_compact_failed", {"aborted": True})
        else:
            yield from super().on_timer(name)
