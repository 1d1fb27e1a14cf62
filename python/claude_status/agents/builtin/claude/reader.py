"""Reads Claude Code's hooks, status file, transcript and screen.

Hooks say what happened, but none fires for an approval or an interrupt (listing `Interrupt`
silences a whole plugin on 2.1.220), and `Stop` fires even if another hook then blocks the stop.
The status file says what is true, but lags the hooks and cannot tell one ending from another.
So the file overrules a hook only when it was written after it. The transcript tells of tool calls,
and names the endings that no hook does. The screen stands in for the file when there is none, or
when subagents or teammates keep it at `busy`. Any one of the four is enough for a fair answer.

The first three each have a file of their own, and turn.py has what all four share.
activity.py tells which tool call runs, and usage.py how full the context is.
"""

from __future__ import annotations

from claude_status.agents.builtin.claude import (
    activity,
    hooks,
    screen,
    status_file,
    transcript,
    usage,
)
from claude_status.agents.builtin.claude.turn import (
    LOOK,
    SETTLE,
    SUBAGENT,
    Cron,
    Phase,
    Turn,
    digest_of,
)
from claude_status.agents.reader import UNNAMED, Events, Json, task_timers
from claude_status.agents.witness import DIALOGS
from claude_status.core import events as ev
from claude_status.core.controls import Controls
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.screen.rules import Match, Sign

_OVER = (Sign.AT_REST, Sign.INTERRUPTED)
_SILENT_TURNS_TO_WARN = 3


class ClaudeReader(Turn):
    def needs_screen(self) -> bool:
        if dialogs := self.facts.dialogs:
            return not self.status or len(dialogs) > 1 or dialogs[0].key == UNNAMED
        if self.is_looking() or self.phase == Phase.ASIDE:
            return True
        if self.is_active():
            return self._file_misses_esc()
        return self._may_miss_turn() or any(cron["is_wakeup"] for cron in self.crons)

    def awaits_screen(self) -> bool:
        return self.is_looking() or self.phase == Phase.ASIDE or super().awaits_screen()

    def controls(self) -> Controls:
        """2.1.220 loses the pastes before a newline key, and can run the rest in a shell."""
        return self.spec.controls._replace(takes_newline_key=self.is_current_version())

    def signal_warnings(self) -> list[str]:
        turns = {"status file": self.turns_without_status, "transcript": self.turns_without_log}
        return [
            f"its {signal} has told us nothing of its last {count} turns"
            for signal, count in turns.items()
            if count >= _SILENT_TURNS_TO_WARN
        ]

    def read_hook(self, event: str, payload: Json) -> Events:
        yield from hooks.read(self, event, payload)
        yield from status_file.follow(self)
        activity.forget_ended(self)

    def on_status(self, content: Json | None, written_at: float) -> Events:
        yield from status_file.read(self, content, written_at)
        activity.forget_ended(self)

    def on_log(self, entry: Json) -> Events:
        self.measure(entry)
        yield from transcript.read(self, entry)
        if not entry.get("isSidechain"):
            activity.read(self, ev.MAIN, entry)
        activity.forget_ended(self)

    def measure(self, entry: Json) -> None:
        usage.measure(self, entry)

    def on_window(self, size: int, model: str) -> Events:
        usage.note_window(self, size, model)
        return ()

    def on_subagent_log(self, owner: str, entry: Json) -> Events:
        activity.read(self, owner, entry)
        return ()

    def on_screen(self, shown: str) -> Events:
        notice = "Pending wakeup cancelled" in shown  # by Esc at the prompt
        if notice and not self.shows_cancel_notice:
            yield from self.cancel_wakeups()
        self.shows_cancel_notice = notice
        draft = screen.new_draft(shown)
        self.shows_prompt_taken_back = bool(draft) and digest_of(draft) == self.prompt_digest
        # Dialogs show in turn, and the file stays at `waiting` from the first to the last.
        # Their hooks race, so a dialog that is listed before the shown dialog moves to the back.
        dialogs = self.facts.dialogs
        yield from dialogs[: screen.which_dialog(shown, [d.detail for d in dialogs])]

    def on_sign(self, match: Match | None) -> Events:
        yield from super().on_sign(match)
        if match is None:
            return
        sign, dialogs = match.rule.sign, self.facts.dialogs
        if match.rule in screen.ASIDES:
            yield from self._aside_shown(match)
            return
        if match.rule is screen.COMMAND and not self.is_active():
            self.runs_command = self.status == "busy"
            return
        if sign is Sign.RUNNING and self.is_looking():
            self.cancel(LOOK)
            yield from status_file.follow(self)
        if match.rule is screen.HALT and self.status == "waiting" and not dialogs:
            yield ev.DialogOpened(UNNAMED, Reason.QUESTION, match.detail)  # a subagent's
        if sign in DIALOGS:
            for dialog in dialogs:
                if dialog.key == UNNAMED and dialog.reason is not Reason.DIALOG:
                    yield ev.DialogOpened(UNNAMED, DIALOGS[sign], match.detail, dialog.owner)
            return
        if sign is Sign.RETRYING and self.facts.working:
            yield ev.Retrying(match.detail)  # Claude names the cause only from the third attempt on
        elif match.rule is screen.TYPING:
            yield ev.Recovered()
            if self.shows_prompt_taken_back:  # by Esc before any output, which leaves no other mark
                sign = Sign.INTERRUPTED
        if not self.status and sign is not Sign.OWN_MENU:
            self.leave(Phase.AT_DIALOG)
            yield ev.DialogClosed()
        yield from self._turn_shown(Sign.AT_REST if match.rule is screen.WAITING else sign)
        activity.forget_ended(self)

    def _aside_shown(self, match: Match) -> Events:
        """A side question in a turn changes nothing. Its answer is no part of the conversation."""
        if match.rule in (screen.ASIDE_RUNS, screen.ASIDE_RETRIES):
            if not self.is_active() and self.waiting_for == "dialog open":
                self.phase = Phase.ASIDE
                yield ev.Working()
            if self.phase == Phase.ASIDE:
                yield ev.Retrying(match.detail) if match.detail else ev.Recovered()
        elif self.phase == Phase.ASIDE:
            yield from self.end(ev.TurnFailed(match.detail)) if match.detail else self.finish()

    def _turn_shown(self, sign: Sign) -> Events:
        if sign in (Sign.RUNNING, Sign.RETRYING) and self._may_miss_turn():
            if self.facts.outcome.state is State.DONE:  # Claude may only be in its Stop hooks
                self.phase = Phase.STOPPING
            yield ev.Working()
        elif sign in _OVER and self.is_active() and self._file_misses_esc():
            has_answered = self.phase == Phase.STOPPING or not self.agent.has_hooks
            yield from self.finish() if has_answered else self.end(ev.Interrupted())

    def on_timer(self, name: str) -> Events:
        if name == "stop" and self.phase == Phase.STOPPING:
            # Each timer makes the tracker reread the file, which turns as the Stop hooks return.
            waited = self.now - self.stop_at
            if waited < SETTLE * 2:
                self.after(max(0.001, waited / 8), "stop")
        elif name == "stale" and self.file_misses_stop():
            yield from self.finish()
        elif name == "overdue" and not self.facts.working:
            yield from self.schedule([])
        else:
            yield from super().on_timer(name)
        yield from status_file.follow(self)
        activity.forget_ended(self)

    @staticmethod
    def upgrade_version_1(saved: Json) -> Json:
        phases = {"stop_at": "stopping", "summarised": "summary", "at_dialog": "at_dialog"}
        prompt_id, prompt_digest = saved.get("prompt") or ("", "")
        return {
            "phase": next((phases[flag] for flag in phases if saved.get(flag)), "plain"),
            "prompt_id": prompt_id,
            "prompt_digest": prompt_digest,
            "has_queued_prompt": saved.get("queued", False),
            "shows_cancel_notice": saved.get("cancel_notice", True),
            "crons": [
                Cron(due=due, is_wakeup=bool(wakes)) for due, wakes in saved.get("crons", ())
            ],
            "timers": task_timers(saved["timers"], SUBAGENT),
        }

    def _may_miss_turn(self) -> bool:
        """A queued prompt starts its turn with no hook, and a file at `busy` may not change."""
        has_failed = self.facts.outcome.state is State.ERROR
        return self.status == "busy" and not (self.is_active() or has_failed or self.shown_session)

    def _file_misses_esc(self) -> bool:
        return not self.status or self.has_subagents()
