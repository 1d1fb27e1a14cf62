"""OpenCode: its event bus, forwarded by a plugin.

One process can have several conversations at work, and their subagents. The one that last became
busy is the turn; the others are its background work, and a dialog of any of them counts.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import (
    Adapter,
    Environment,
    Events,
    Json,
    Resume,
    Role,
    objects,
    text,
)
from claude_status.adapters.common import FILE_NAME, brief, shim
from claude_status.adapters.integration import Integration, OwnFile, Site
from claude_status.core import events as ev

_ABORTED = "MessageAbortedError"


@dataclass
class OpenCode(Adapter):
    name: ClassVar[str] = "opencode"
    label: ClassVar[str] = "OpenCode"
    programs: ClassVar[tuple[str, ...]] = ("opencode", "opencode.exe", ".opencode")
    config_variables: ClassVar[tuple[str, ...]] = (
        *("OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    )
    reads_title: ClassVar[bool] = True
    resume: ClassVar[Resume | None] = Resume(
        ("opencode", "--session"), flags=("-m", "--model", "--agent"), switches=("--auto", "--mini")
    )

    refused: bool = False  # idle, if it comes next, is the user's doing
    failure: str = ""  # the same for an error: OpenCode goes on after some
    last_words: str = ""
    in_session: bool = False  # the title names one

    @classmethod
    def role(cls, env: Environment, argv: Sequence[str]) -> Role:
        if {"serve", "web", "acp"} & {*argv}:
            return Role.HOSTED
        return Role.HEADLESS if "run" in argv else Role.OWNER

    @classmethod
    def session_of(cls, payload: Json) -> str:
        return text(payload, "root")

    @classmethod
    def integration(cls, site: Site) -> Integration:
        home = site.folder("XDG_CONFIG_HOME", ".config") + "/opencode"
        home = site.env.get("OPENCODE_CONFIG_DIR") or home
        plugin = OwnFile(f"{home}/plugins/{FILE_NAME}.js", shim(site, cls.name, "opencode.js"))
        step = (
            "Restart any open OpenCode. With any plugin present, its next start waits for npm to "
            "install @opencode-ai/plugin; offline, that holds it up for about 70 s."
        )
        return Integration(home, [plugin], [step])

    def needs_title(self) -> bool:
        return False

    def on_hook(self, event: str, payload: Json) -> Events:
        session, status = text(payload, "session"), text(payload, "status")
        if event == "dispose":
            yield ev.Exited()
        elif event in ("permission.asked", "question.asked"):
            yield _dialog(event, payload)
        elif event in ("permission.replied", "question.replied", "question.rejected"):
            yield ev.DialogClosed(text(payload, "id") or None, session or None)
            if session == self.session_id:
                self.refused = event == "question.rejected" or payload.get("reply") == "reject"
        elif status == "idle":
            yield ev.DialogClosed(owner=session)
            yield from self._idle(session)
        elif status:
            yield from self._busy(session, payload)
        elif session == self.session_id or (
            session == self.session_of(payload) and not self.facts.working
        ):
            yield from self._progress(event, payload)

    def _busy(self, session: str, payload: Json) -> Events:
        if session != self.session_id:
            if session != self.session_of(payload) or session in self.facts.tasks:
                self.cancel(session)
                yield ev.TaskStarted(session)
                return
            if self.facts.working:
                yield ev.TaskStarted(self.session_id)
            self.session_id, self.cwd = session, text(payload, "cwd") or self.cwd
            yield ev.TurnStarted()
        if not self.facts.working:
            self.last_words = ""
        self.refused, self.failure = False, ""
        retries = payload.get("status") == "retry"
        yield ev.Retrying(text(payload, "message")) if retries else ev.Working()

    def _idle(self, session: str) -> Events:
        if session != self.session_id:
            if session in self.facts.tasks:
                self.after(0.5, session)  # its end starts a turn: show no `done` in between
        elif self.facts.working and self.failure:
            yield ev.TurnFailed(self.failure)
        elif self.facts.working:
            # Esc in the wait before a retry sends no error.
            stopped = self.refused or self.facts.retry is not None
            yield ev.Interrupted() if stopped else ev.TurnEnded(self.last_words)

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
            if not self.facts.compacting:
                self.last_words = brief(text(payload, "text")) or self.last_words

    def on_title(self, title: str) -> Events:
        """Only the title tells of /new."""
        if title == "OpenCode" and self.in_session and not self.facts.working:
            self.session_id = ""
            yield ev.Reset() if not self.facts.dialogs else ev.Seen()
        self.in_session = title.startswith("OC | ")

    def on_timer(self, name: str) -> Events:
        yield ev.TaskEnded(name)


def _dialog(event: str, payload: Json) -> ev.DialogOpened:
    patterns = payload.get("patterns")
    targets = " ".join(map(str, patterns)) if isinstance(patterns, list) else ""
    reason = "permission"
    detail = text(payload, "command") or f"{text(payload, 'permission')} {targets}"
    if event == "question.asked":
        first = next(iter(objects(payload, "questions")), {})
        reason = "plan" if first.get("header") == "Build Agent" else "question"
        detail = text(first, "question")
    return ev.DialogOpened(text(payload, "id"), reason, detail, text(payload, "session"))


ADAPTER = OpenCode
