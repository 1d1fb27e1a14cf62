"""OpenCode: its event bus, forwarded by a plugin. The plugin for OpenCode 2 uses the same words.

One process can have several conversations at work, and their subagents. The one that last became
busy is the turn; the others are its background work, and a dialog of any of them counts.
"""

from __future__ import annotations

import re
from dataclasses import dataclass

from claude_status.agents.builtin.opencode import asks as opencode_asks
from claude_status.agents.builtin.opencode import screen as opencode_screen
from claude_status.agents.payloads import brief, objects, text
from claude_status.agents.reader import TASK_TIMER, Events, Json, Reader, ask_key
from claude_status.agents.recipes import Shim
from claude_status.agents.resuming import ANY_PROVIDER, Mode, Resume
from claude_status.agents.spec import Manual, Role, RoleRule, Spec
from claude_status.core import events as ev
from claude_status.core.asks import Receipt
from claude_status.core.reasons import Reason

_ABORTED = "MessageAbortedError"
_PLAN_HEADERS = ("Build Agent", "Implement")  # the second is Kilo's

_AGENT = r"^ *┃ +[\w-]+( [\w-]+)*?"  # its name, in the prompt box's last line
CUSTOM = Mode("custom", None, sign=_AGENT + " +· ", is_any_other=True)
APPROVALS = (  # the command palette switches them
    Mode("asks", "", sign=_AGENT + "(?<! auto) +· "),
    Mode("auto", "--auto", sign=_AGENT + " +auto +· ", raises=True),
)
RESUME = Resume(
    ("opencode", "--session"),
    kept=(
        "-m --model WORD",
        "--agent WORD",
        "--pure",
        "--mini",
        "--no-replay",
        "--replay-limit WORD",
        "--standalone",
    ),
    widening=("--auto",),
    dropped=(
        "-s --session WORD",
        "-c --continue",
        "--fork",
        "--prompt WORD",
        "--print-logs",
        "--log-level WORD",
        "--port WORD",
        "--hostname WORD",
        "--mdns",
        "--mdns-domain WORD",
        "--cors WORD...",
    ),
    private=("--server WORD",),
    bypasses=("--auto",),
    mode_groups=(
        (
            CUSTOM,
            Mode("saved plan", None, is_saved=True),
            Mode("plan", "--agent plan", sign=r"^ *┃ +Plan( auto)? · "),
            Mode("saved", None, is_saved=True),
            Mode("build", "--agent build", sign=r"^ *┃ +Build( auto)? · ", raises=True),
        ),
        APPROVALS,
    ),
    variables=(
        *ANY_PROVIDER,
        "OPENCODE_PERMISSION",
        "OPENCODE_*_CONTENT",
        "OPENCODE_DISABLE_PROJECT_CONFIG",
        "OPENCODE_CONFIG_PROJECT_DISABLE",
    ),
)


@dataclass
class OpenCodeReader(Reader):
    refused: bool = False  # idle, if it comes next, is the user's doing
    failure: str = ""  # the same for an error: OpenCode goes on after some
    last_words: str = ""  # from the first release's plugin; today's sends them with "idle"
    in_session: bool = False  # the title names one

    def title_tells_turns(self) -> bool:
        return False

    def needs_title(self) -> bool:
        return self.facts.working  # a /new that is noticed only after the turn would clear `done`

    def on_hook(self, event: str, payload: Json) -> Events:
        session, status = text(payload, "session"), text(payload, "status")
        if "saved_agent" in payload:  # OpenCode 2 keeps it with the conversation
            self.report_modes("saved plan" if payload["saved_agent"] == "plan" else "saved")
        if event == "dispose":
            yield ev.Exited()
        elif event == "session.shown":
            yield from self._shown(session, payload)
        elif event in ("permission.asked", "question.asked"):
            yield _dialog(event, payload)
            read = opencode_asks.form if event == "question.asked" else opencode_asks.permission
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
            yield ev.TurnStarted()
        if not self.facts.working:
            self.last_words = ""
        self.refused, self.failure = False, ""
        retries = payload.get("status") in ("retry", "offline")
        yield ev.Retrying(text(payload, "message")) if retries else ev.Working()
        for task in self.facts.tasks:
            if TASK_TIMER + task in self.agent.timers:  # it has ended, and this is its turn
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
            words = brief(text(payload, "text")) or self.last_words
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
            if not self.facts.compacting:
                self.last_words = brief(text(payload, "text")) or self.last_words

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


SPEC = Spec(
    name="opencode",
    label="OpenCode",
    reader=OpenCodeReader,
    programs=("opencode", "opencode.exe", ".opencode", "opencode2"),
    roles=(
        RoleRule(Role.HOSTED, subcommands=("serve", "web", "acp")),
        RoleRule(Role.HEADLESS, subcommands=("run",)),
    ),
    session_member="root",
    reads_title=True,
    screen=opencode_screen.RULES,
    layout=opencode_screen.LAYOUT,
    controls=opencode_screen.CONTROLS,
    name_in_title=r"OpenCode|OC \| (.+)",
    config_variables=("OPENCODE_CONFIG_DIR", "OPENCODE_CONFIG", "XDG_CONFIG_HOME", "XDG_DATA_HOME"),
    folders=("{OPENCODE_CONFIG_DIR}", "{XDG_CONFIG_HOME}/opencode", "{HOME}/.config/opencode"),
    install=(
        Shim("{folder}/plugins/claude-status.js", "opencode.js"),
        Shim("{folder}/plugins/claude-status/tui.js", "opencode2.js"),
    ),
    steps=(
        "Restart any open OpenCode. With any plugin present, version 1 next waits for npm to "
        "install @opencode-ai/plugin; offline, that holds its start up for about 70 s.",
    ),
    resume=RESUME,
    manual=Manual(
        version="1.19.5, 2.2.5",
        shows="question plan failed retrying compacting interrupt",
        notes={"plan": "✓ version 1", "shells": "✓ subagents; in version 2, commands too"},
        without_hooks="Turns, dialogs and failures, from its screen",
        left_to_you="Version 1: be online at its next start, or it waits about 70 s for npm",
    ),
)
