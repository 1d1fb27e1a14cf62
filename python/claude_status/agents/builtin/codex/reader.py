"""Reads Codex's signals. No hook runs for an ordinary tool call.

| What happened | What tells |
|---|---|
| A prompt, an interrupt, a compaction, a request for approval | Hooks |
| A dialog shows, or is answered | The title |
| Tool calls, how a turn ended, a turn with no prompt, a subagent's failure | Logs |
| A retry, a plan prompt that is dismissed | The screen |

Hooks and logs each have a file of their own, and turn.py has what all signals share.
"""

from __future__ import annotations

import re

from claude_status.agents import witness
from claude_status.agents.builtin.codex import hooks, rollout
from claude_status.agents.builtin.codex.turn import QUESTION_TOOL as QUESTION_TOOL
from claude_status.agents.builtin.codex.turn import SUBAGENT, Turn
from claude_status.agents.reader import Events, Json, task_timers
from claude_status.agents.titles import ASKS, BUSY, RESTS, SILENT, SKEW
from claude_status.core import events as ev
from claude_status.core.reasons import Reason
from claude_status.screen.parts import SPINNER
from claude_status.screen.rules import Match, Sign

LOG_MARKERS = (
    b'"task_started"',
    b'"task_complete"',
    b'"turn_aborted"',
    b'"token_count"',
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


class CodexReader(Turn):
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
        dialogs = [
            d for d in facts.get("dialogs", ()) if SUBAGENT + d.get("owner", "") not in timers
        ]
        return {"facts": {**facts, "dialogs": dialogs}, "timers": task_timers(timers, SUBAGENT)}

    def read_hook(self, event: str, payload: Json) -> Events:
        return hooks.read(self, event, payload)

    def on_log(self, entry: Json) -> Events:
        self.measure(entry)
        return rollout.read(self, entry)

    def measure(self, entry: Json) -> None:
        rollout.measure(self, entry)

    def on_subagent_log(self, owner: str, entry: Json) -> Events:
        return rollout.read_subagents(self, owner, entry)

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
            yield from self.take_requests()
        elif self.title_says == BUSY:
            self.after(SKEW * 3, "unwatched")
            keeps_spinning = self.now > max(self.ended_at, self.title_at) + SKEW
            is_active = self.facts.working or self.facts.compacting
            if keeps_spinning and not is_active and not self.agent.has_log:
                yield from self.start(ev.Working())  # a goal's turn has no prompt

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
            for dialog in self.take_requests():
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
                yield from self.take_requests()
        elif name == "request":
            yield from self.open_unconfirmed()
        elif name == "goal":
            yield ev.Scheduled(False)
        else:
            yield from super().on_timer(name)
