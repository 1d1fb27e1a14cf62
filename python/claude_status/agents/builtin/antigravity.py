"""Antigravity CLI, from its docs and other projects' reports: this has not been run.

`PreToolUse` is left out, because no answer to it is neutral on every version. No hook tells of
a dialog, an interrupt or an exit, so the screen does.
"""

from __future__ import annotations

from claude_status.agents.builtin._providers import GOOGLE
from claude_status.agents.hooks import Hooks
from claude_status.agents.payloads import text
from claude_status.agents.reader import Events, Json, Reader
from claude_status.agents.recipes import NamedHooks
from claude_status.agents.resuming import Resume
from claude_status.agents.spec import Manual, Spec
from claude_status.core import events as ev
from claude_status.screen.parts import footer
from claude_status.screen.rules import ScreenRule, Sign


class AntigravityReader(Reader):
    def hears_interrupts(self) -> bool:
        return False

    def tells_of_dialogs(self) -> bool:
        return False  # our one rule knows only its permissions

    def read_hook(self, event: str, payload: Json) -> Events:
        transcript, session = text(payload, "transcriptPath"), self.spec.session_of(payload)
        if transcript and "/antigravity-cli/" not in transcript:
            return  # the desktop app and the IDE read the same hooks
        busy = (self.facts.working and not self.facts.is_still) or self.facts.tasks
        if session not in ("", self.session_id) and self.session_id and busy:
            # A subagent has a conversation of its own.
            if event == "Stop" and not self.facts.working and payload.get("fullyIdle") is not False:
                yield ev.Background()
            return
        self.session_id = session or self.session_id
        if event == "PreInvocation":
            yield ev.TurnStarted()
        elif event == "Stop":
            yield ev.Background(("work",) if payload.get("fullyIdle") is False else ())
            error = text(payload, "error")
            yield ev.TurnFailed(error) if error else ev.TurnEnded()


_PERMISSION = ScreenRule(
    "permission",
    Sign.PERMISSION,
    rf"Requesting permission for: (?P<detail>(?s:.{{0,600}}?)) Do you want to proceed\?"
    rf"(?:\n(?:> )?\d\. .*)*{footer(8)}",
    identifies=False,  # no rule knows its other screens
)
_NO_DIALOG = ScreenRule("no dialog", Sign.INTERRUPTED, r"\Z", identifies=False)
_ENTRY = {"type": "command", "command": "{command}", "timeout": 5}

SPEC = Spec(
    name="antigravity",
    label="Antigravity CLI",
    reader=AntigravityReader,
    programs=("agy",),
    hooks=(Hooks("PreInvocation", reply="{}"), Hooks("Stop", reply='{"decision": "stop"}')),
    session_member="conversationId",
    says_goodbye=False,
    screen=(_PERMISSION, _NO_DIALOG),
    folders=("{HOME}/.gemini/antigravity-cli",),
    install=(NamedHooks("{HOME}/.gemini/config/hooks.json", _ENTRY, "tmux-claude-status"),),
    resume=Resume(
        ("agy", "--conversation"),
        dropped=("--conversation WORD",),
        variables=("GEMINI_API_KEY", *GOOGLE),
    ),
    manual=Manual(shows="question failed shells"),
)
