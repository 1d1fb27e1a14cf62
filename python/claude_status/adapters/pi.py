"""Pi: its extension events, forwarded by an extension.

`agent_end` is not the end: a retry or a compaction may follow. From 0.80.4 `agent_settled` says
that nothing will; before that only a pause does. Pi has no dialogs of its own, only extensions'.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import Adapter, Events, Json, Resume, text
from claude_status.adapters.common import FILE_NAME, brief, shim
from claude_status.adapters.integration import Integration, OwnFile, Site
from claude_status.core import events as ev

SETTLE = 0.2
LONGEST_BACKOFF = 10.0  # by default it waits 2, 4 and 8 s


@dataclass
class Pi(Adapter):
    name: ClassVar[str] = "pi"
    label: ClassVar[str] = "Pi"
    programs: ClassVar[tuple[str, ...]] = ("pi",)
    packages: ClassVar[tuple[str, ...]] = (
        *("@earendil-works/pi-coding-agent/dist/", "@mariozechner/pi-coding-agent/dist/"),
    )
    config_variables: ClassVar[tuple[str, ...]] = ("PI_CODING_AGENT_DIR",)
    resume: ClassVar[Resume | None] = Resume(
        ("pi", "--session"),
        flags=("--provider", "--model", "--thinking", "--session-dir", "-e", "--extension"),
        switches=("--offline",),
    )

    stop_reason: str = ""  # of a run that has ended but not settled
    last_words: str = ""  # or its error

    @classmethod
    def config_folder(cls, site: Site) -> str:
        return site.folder("PI_CODING_AGENT_DIR", ".pi/agent")

    @classmethod
    def integration(cls, site: Site) -> Integration:
        home = cls.config_folder(site)
        file = OwnFile(
            f"{home}/extensions/{FILE_NAME}-{cls.name}.ts", shim(site, cls.name, "pi.js")
        )
        return Integration(home, [file], [f"Restart any open {cls.label}."])

    def on_hook(self, event: str, payload: Json) -> Events:
        session = text(payload, "session_id")
        if session and self.session_id not in ("", session):
            self.stop_reason = ""
            yield ev.Reset()
        self.session_id = session or self.session_id
        self.cwd = text(payload, "cwd") or self.cwd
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

    def _run_ended(self, payload: Json) -> Events:
        self.stop_reason = text(payload, "stopReason") or "stop"
        self.last_words = brief(text(payload, "errorMessage") or text(payload, "text"))
        self.after(LONGEST_BACKOFF if self.stop_reason == "error" else SETTLE, "settle")
        if self.stop_reason == "error":
            yield ev.Retrying(self.last_words)

    def settle(self) -> Events:
        reason, self.stop_reason = self.stop_reason, ""
        if reason == "error":
            yield ev.TurnFailed(self.last_words)
        elif reason:
            yield ev.Interrupted() if reason == "aborted" else ev.TurnEnded(self.last_words)

    def _prompt(self, event: str, payload: Json) -> Events:
        # A custom one outside a turn is a panel that the user opened.
        if event == "ui_prompt_end":
            yield ev.DialogClosed("ui")
        elif any(dialog.key == "ui" for dialog in self.facts.dialogs):
            return  # a current Pi reports it again, with less detail
        elif self.facts.working or payload.get("kind") != "custom":
            reason = "permission" if payload.get("kind") == "confirm" else "question"
            detail = f"{text(payload, 'title')} {text(payload, 'message')}"
            yield ev.DialogOpened("ui", reason, detail, owner="extension")

    def compaction(self, event: str, payload: Json) -> Events:
        if event == "session_before_compact":
            self.cancel("settle")
            self.after(300, "compacted")  # not every version tells of one that failed
            yield ev.Recovered()
            yield ev.CompactionStarted()
        elif event in ("session_compact", "session_compact_failed") and self.facts.compacting:
            self.after(SETTLE, "settle")
            if event == "session_compact" or self.facts.working:
                yield ev.CompactionEnded()
            elif payload.get("aborted"):
                yield ev.Interrupted()
            else:
                yield ev.TurnFailed(text(payload, "errorMessage") or "Compaction failed")

    def on_timer(self, name: str) -> Events:
        if name == "settle":
            yield from self.settle()
        elif name == "compacted":
            yield from self.compaction("session_compact_failed", {"aborted": True})


ADAPTER = Pi
