"""Claude Code: hooks, its status file and its transcript.

Hooks say what happened, but none fires for an approval or an interrupt (listing `Interrupt`
silences a whole plugin on 2.1.220), and `Stop` fires even if another hook then blocks the stop.
The status file says what is true, but lags the hooks and cannot tell one ending from another.
So the file overrules a hook only when it was written after it, and the transcript names the
endings that no hook does. Any one of the three is enough for a fair answer.
"""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from claude_status.adapters.base import (
    Adapter,
    Environment,
    Events,
    Json,
    Resume,
    Role,
    describe_tool,
    dig,
    objects,
    text,
)
from claude_status.adapters.common import brief, folder, logged_at
from claude_status.adapters.integration import GROUPED_HOOKS, Integration, JsonMembers, Site
from claude_status.core import events as ev

# Claude does not wait for these, so they can arrive late.
ASYNC_HOOKS = ("PreToolUse", "PostToolBatch")
HOOKS = (
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "StopFailure", "Notification"),
    *("PermissionRequest", "PostToolUse", "PostToolUseFailure", "Elicitation", "ElicitationResult"),
    *("SubagentStart", "SubagentStop", "PreCompact", "PostCompact", *ASYNC_HOOKS),
)
SETTLE = 0.25  # the file passes through other values between two turns, for about 30 ms
_FAILURE_LAG = 0.08  # StopFailure can follow the file
_DIALOG_TOOLS = {"AskUserQuestion": "question", "ExitPlanMode": "plan"}
_TURNING_POINTS = (
    *("SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "StopFailure", "Interrupt"),
    *("PreCompact", "PostCompact"),
)
_UNNAMED = "unnamed"  # the key of a dialog that no hook has described
_AGENT = "subagent:"


@dataclass
class Claude(Adapter):
    name: ClassVar[str] = "claude"
    label: ClassVar[str] = "Claude Code"
    programs: ClassVar[tuple[str, ...]] = ("claude", "claude.exe")
    packages: ClassVar[tuple[str, ...]] = ("@anthropic-ai/claude-code/cli", "/claude/versions/")
    config_variables: ClassVar[tuple[str, ...]] = ("CLAUDE_CONFIG_DIR",)
    sets_title: ClassVar[bool] = True
    pid_variable: ClassVar[str] = "CLAUDE_PID"
    log_markers: ClassVar[tuple[bytes, ...]] = (
        *(b"[Request interrupted", b'"turn_duration"', b'"isApiErrorMessage"'),
        *(b'"queue-operation"', b'"end_turn"', b"Stop hook feedback"),
    )
    resume: ClassVar[Resume | None] = Resume(
        ("claude", "--resume"),
        flags=(
            *("--model", "--fallback-model", "--effort", "--agent", "--permission-mode"),
            *("--add-dir", "--plugin-dir"),
        ),
        switches=("--dangerously-skip-permissions", "--verbose", "--chrome", "--ide"),
    )

    status: str = ""  # busy, waiting, shell or idle; empty without a usable file
    waiting_for: str = ""
    status_at: float = 0.0
    status_read_at: float = 0.0
    hook_at: float = 0.0  # of the last hook that the file would follow
    prompt_at: float = 0.0
    stop_at: float = 0.0  # of a Stop that the file has yet to confirm
    last_words: str = ""
    prompt: list[str] = field(default_factory=list)  # the latest one's id and digest
    queued: bool = False  # a prompt waits for this turn to end
    at_dialog: bool = False  # the turn has not gone on since its last dialog
    summarised: bool = False  # a compaction got its answer, but has not said that it worked
    # For each: when it is spent (0 if never), and whether it is a wakeup, which Esc cancels.
    crons: list[list[float]] = field(default_factory=list)
    cancel_notice: bool = True
    finished_tools: list[str] = field(default_factory=list)

    @classmethod
    def role(cls, env: Environment, argv: Sequence[str]) -> Role:
        if env.get("CLAUDE_CODE_ENTRYPOINT", "").startswith("sdk") or {"-p", "--print"} & {*argv}:
            return Role.HEADLESS
        if env.get("CLAUDE_CODE_SESSION_ATTENDED") != "0":
            return Role.OWNER
        return Role.HEADLESS if env.get("TMUX_PANE") else Role.HOSTED

    @classmethod
    def pid_folder(cls, env: Environment) -> str:
        return _config(env) + "/sessions"

    @classmethod
    def integration(cls, site: Site) -> Integration:
        settings = _config(site.env) + "/settings.json"
        enabled = re.search(r'"tmux-claude-status@[^"]*"\s*:\s*true', site.read(settings))
        items: dict[tuple[str, ...], Json] = {
            ("hooks", event): hook_group(event, site.command(cls.name, event)) for event in HOOKS
        }
        return Integration(
            _config(site.env),
            [JsonMembers(settings, items, {}, GROUPED_HOOKS)],
            provided_by="the Claude Code plugin" if enabled else "",
        )

    def status_path(self) -> str:
        return f"{self.pid_folder(self.env)}/{self.pid}.json"

    def hears_interrupts(self) -> bool:
        return bool(self.status) or self.logged

    def needs_screen(self) -> bool:
        return any(wakeup for _, wakeup in self.crons) and not self.facts.working

    def on_hook(self, event: str, payload: Json) -> Events:
        owner = text(payload, "agent_id")
        if not owner:
            self.session_id = text(payload, "session_id") or self.session_id
            self.cwd = text(payload, "cwd") or self.cwd
            self.log_path = text(payload, "transcript_path") or self.log_path
        yield from self._dialogs(event, payload, owner)
        if event == "SubagentStart":
            yield ev.TaskStarted(_AGENT + owner)
        elif event == "SubagentStop" and not self._is_task(owner):
            self.summarised = self.facts.compacting
        elif event in ("SubagentStop", "StopFailure") and owner:
            self.after(1.0, _AGENT + owner)  # its end starts a turn: show no `done` in between
        elif not owner:
            yield from self._main_agent(event, payload)
        yield from self._follow_status()

    def _dialogs(self, event: str, payload: Json, owner: str) -> Events:
        tool = text(payload, "tool_name")
        notice = text(payload, "notification_type")
        if event == "PermissionRequest":
            detail = describe_tool(tool, payload.get("tool_input"))
            reason = _DIALOG_TOOLS.get(tool, "permission")
            yield from self._open(ev.DialogOpened(_call_key(payload), reason, detail, owner))
        elif event == "Elicitation":
            key = "mcp:" + text(payload, "mcp_server_name")
            yield from self._open(ev.DialogOpened(key, "question", text(payload, "message"), owner))
        elif event == "ElicitationResult":
            yield ev.DialogClosed("mcp:" + text(payload, "mcp_server_name"), owner)
            yield ev.DialogClosed(_UNNAMED)
        elif event in ("PostToolUse", "PostToolUseFailure", "PermissionDenied"):
            self.finished_tools = [*self.finished_tools[-15:], text(payload, "tool_use_id")]
            yield ev.DialogClosed(_call_key(payload), owner)
            if not self.status:
                yield ev.DialogClosed(_UNNAMED, owner)
        elif event == "PostToolBatch":
            yield from self._close_batch(objects(payload, "tool_calls"), owner)
        elif event in ("SubagentStop", "StopFailure") and owner:
            yield ev.DialogClosed(owner=owner)
        elif notice in ("permission_prompt", "elicitation_dialog") and not self.facts.dialogs:
            reason = "permission" if notice == "permission_prompt" else "question"
            yield from self._open(ev.DialogOpened(_UNNAMED, reason, text(payload, "message")))

    def _open(self, dialog: ev.DialogOpened) -> Events:
        self.hook_at = self.now
        yield ev.DialogClosed(_UNNAMED)
        if not dialog.owner:
            self.stop_at, self.at_dialog = 0.0, True
            yield ev.Working()
        yield dialog

    def _close_batch(self, calls: list[Json], owner: str) -> Events:
        """Every call is settled, but a late batch must not close the next one's dialog."""
        if not owner:
            self.queued = False  # it joins this turn
        if any(text(call, "tool_use_id") not in self.finished_tools for call in calls) or not calls:
            yield ev.DialogClosed(owner=owner)

    def _main_agent(self, event: str, payload: Json) -> Events:
        if event in _TURNING_POINTS:
            self.hook_at = self.now
        if event == "UserPromptSubmit":
            # A queued prompt carries the id of the turn that it waits behind.
            prompt = [text(payload, "prompt_id"), _digest(text(payload, "prompt"))]
            same_turn = prompt[0] and prompt[:1] == self.prompt[:1] and prompt != self.prompt
            # A finished background task is also a prompt, and can come while a dialog is open.
            typed = not text(payload, "prompt").startswith("<task-notification>")
            self.queued = self.queued or bool(self.facts.working and same_turn and typed)
            self.prompt = prompt
            yield from self._schedule([c for c in self.crons if not 0 < c[0] < self.now + 5])
            self.prompt_at = self.now
            self.stop_at = 0.0
            self.last_words = ""
            yield ev.TurnStarted() if typed else ev.Working()
        elif event in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
            call = text(payload, "tool_use_id")
            late = event == "PreToolUse" and call and call in self.finished_tools
            if not late and (event == "PreToolUse" or self.facts.outcome.reason != "interrupted"):
                self.stop_at = 0.0
                yield ev.CompactionEnded()
                yield ev.Working()
            if event == "PostToolUse":
                yield from self._left_behind(text(payload, "tool_name"), payload)
        elif event == "Stop":
            yield from self._stop(payload)
        elif event == "StopFailure":
            detail = text(payload, "last_assistant_message") or text(payload, "error_details")
            yield from self._end(ev.TurnFailed(detail or text(payload, "error")))
        elif event == "Interrupt":
            yield from self._end(ev.Interrupted())
        elif event == "PreCompact":
            self.summarised = False
            yield ev.CompactionStarted()
        elif event == "PostCompact" or (event, payload.get("source")) == (
            "SessionStart",
            "compact",
        ):
            if payload.get("trigger") == "manual" and self.facts.working:
                yield from self._end(ev.TurnEnded())
            yield ev.CompactionEnded()
        elif event == "SessionEnd" and payload.get("reason") not in ("clear", "resume"):
            reason = text(payload, "reason")  # `other` is a signal
            yield ev.Exited(reason != "other" if reason else None)
        elif event in ("SessionStart", "SessionEnd"):
            yield from self._end(ev.Reset())
        elif payload.get("notification_type") == "idle_prompt" and self.facts.working:
            yield from self._end(
                ev.TurnEnded(self.last_words) if self.stop_at else ev.Interrupted()
            )

    def _left_behind(self, tool: str, payload: Json) -> Events:
        """Stop lists these again, but an interrupted turn has no Stop."""
        if tool == "CronCreate":
            yield from self._schedule([*self.crons, [0, False]])
        elif tool == "CronDelete":
            yield from self._schedule(sorted(self.crons, key=lambda cron: cron[1])[1:])
        elif dig(payload, "tool_input", "run_in_background") and tool == "Bash":
            yield ev.TaskStarted("shell:")

    def _stop(self, payload: Json) -> Events:
        self.last_words = brief(text(payload, "last_assistant_message"))
        running = [t for t in objects(payload, "background_tasks") if not _is_over(t)]
        yield ev.Background(tuple(f"{text(t, 'type')}:{text(t, 'id')}" for t in running))
        yield from self._schedule([_cron(cron) for cron in objects(payload, "session_crons")])
        yield ev.DialogClosed(owner=ev.MAIN)
        if self.status == "busy" and not self._has_subagents():
            self.stop_at = self.now
            yield ev.Working()
            yield from self.on_timer("stop")
        elif self.queued and not self.hears_interrupts():
            self.queued = False  # its turn starts now, and with hooks alone nothing else says so
        else:
            yield from self._end(ev.TurnEnded(self.last_words))

    def _schedule(self, crons: list[list[float]]) -> Events:
        self.crons = crons[:50]
        self.cancel_notice = True  # one that is still on screen is about an earlier wakeup
        self.cancel("overdue")
        if crons and all(spent for spent, _ in crons):
            self.after(max(spent for spent, _ in crons) + 120 - self.now, "overdue")
        yield ev.Scheduled(bool(crons))

    def _cancel_wakeups(self) -> Events:
        return self._schedule([cron for cron in self.crons if not cron[1]])

    def _end(self, event: ev.Event) -> Events:
        self.stop_at = 0.0
        self.queued = False
        self.summarised = False
        # Esc in a turn cancels a wakeup. Esc at a dialog does not.
        if isinstance(event, ev.Interrupted) and self.facts.working and not self.at_dialog:
            yield from self._cancel_wakeups()
        self.at_dialog = False
        yield event

    def on_status(self, content: Json | None, written_at: float) -> Events:
        first = not self.status
        status = text(content, "status")
        self.status = status if status in ("busy", "waiting", "shell", "idle") else ""
        self.waiting_for = text(content, "waitingFor")
        self.status_at, self.status_read_at = written_at, self.now
        self.hook_at = min(self.hook_at, self.now)  # in case the clock was set back
        self.shows = text(content, "parkedJobId")
        session = text(content, "sessionId")
        if session and not self.hooked and session != self.session_id:
            if self.session_id:
                yield from self._end(ev.Reset())
            self.session_id, self.cwd = session, text(content, "cwd") or self.cwd
            project = re.sub(r"[^a-zA-Z0-9]", "-", self.cwd)
            self.log_path = f"{_config(self.env)}/projects/{project}/{session}.jsonl"
        starting = first and self.facts.outcome.reason == "fresh" and not dig(content, "promptedAt")
        if starting and self.waiting_for == "dialog open":
            yield ev.DialogOpened(_UNNAMED, "dialog", "A dialog holds up the start")
        if self.stop_at and not self.status:
            yield from self._end(ev.TurnEnded(self.last_words))
        yield from self._follow_status()

    def _follow_status(self) -> Events:
        if not self.status or self.status_at <= self.hook_at or self.facts.exited:
            return
        wait = self.status_read_at + SETTLE - self.now
        if wait > 0.001:
            self.after(wait, "settled")
        settled = wait <= 0.001
        if self.status != "waiting":
            yield ev.DialogClosed()
        if self.status == "busy":
            self.at_dialog = False
            explained = self.facts.compacting or self._has_subagents()
            if not self.facts.working and not explained and (settled or not self.hooked):
                self.prompt_at = self.status_at
                self.last_words = ""
                yield ev.Working()
        elif self.waiting_for == "dialog open" and self.status == "waiting":
            # The user's own, such as /model: it says nothing of the turn.
            if self.stop_at:
                yield from self._end(ev.TurnEnded(self.last_words))
        elif self.status == "waiting":
            if not self.facts.dialogs and (settled or not self.hooked):
                reason = "permission" if "permission" in self.waiting_for else "question"
                yield ev.DialogOpened(_UNNAMED, reason)
        else:
            yield from self._at_rest(settled)

    def _at_rest(self, settled: bool) -> Events:
        active = self.facts.working or self.facts.compacting
        if not settled and (self.queued or not self.hooked or (self.facts.tasks and not active)):
            return  # another turn may be about to start, or the transcript to name the ending
        yield ev.Background(("shell:",) if self.status == "shell" else ())
        if not active:
            return
        if self.stop_at or not self.hooked:
            yield from self._end(ev.TurnEnded(self.last_words))
        elif self.facts.compacting and self.summarised:
            yield from self._end(ev.TurnFailed("Compaction failed"))
        elif (wait := self.status_read_at + _FAILURE_LAG - self.now) > 0.001:
            self.after(wait, "settled")
        else:
            yield from self._end(ev.Interrupted())

    def on_log(self, entry: Json) -> Events:
        written_at = logged_at(entry) or self.now
        if entry.get("isSidechain") or written_at < self.prompt_at:
            return
        said = text(entry, "message", "content") or "".join(
            text(block, "text") for block in objects(entry, "message", "content")
        )
        if entry.get("type") == "user" and said.startswith("[Request interrupted"):
            yield from self._end_by_log(ev.Interrupted())
        elif entry.get("isMeta") and said.startswith("Stop hook feedback"):
            if written_at >= self.hook_at:  # or it is about an earlier Stop
                self.stop_at = 0.0
                yield ev.Working()
        elif entry.get("isApiErrorMessage"):
            # With hooks, StopFailure says so; some of these lines are followed by a recovery.
            if not self.hooked:
                yield from self._end_by_log(ev.TurnFailed(said))
        elif dig(entry, "message", "stop_reason") == "end_turn":
            self.last_words = self.last_words if self.hooked else brief(said)
        elif entry.get("operation") == "dequeue" and self.hooked and self.status in ("", "busy"):
            if written_at + SETTLE >= self.hook_at:
                self.prompt_at = written_at + 0.05  # the ended turn's last lines follow this one
                yield ev.Working()
        elif entry.get("subtype") == "turn_duration":
            yield from self._turn_logged(entry)

    def _turn_logged(self, entry: Json) -> Events:
        """A turn ran to its end. This is news only if its Stop hook was never heard."""
        if not self.hooked and entry.get("pendingBackgroundAgentCount"):
            yield ev.Background((_AGENT,))
            yield from self._end_by_log(ev.TurnEnded(self.last_words))
        elif not self.hooked and self._has_subagents():
            yield ev.Background()
        elif self.stop_at and not self.queued and self.status_at <= self.hook_at:
            self.after(SETTLE * 4, "stale")

    def _end_by_log(self, event: ev.Event) -> Events:
        """The transcript lags, so the file still has the last word on what happened since."""
        yield from self._end(event)
        self.status_read_at = self.now
        self.after(SETTLE, "settled")

    def on_screen(self, screen: str) -> Events:
        """Esc at the prompt cancels a wakeup, and only the screen says so."""
        notice = "Pending wakeup cancelled" in screen
        if notice and not self.cancel_notice:
            yield from self._cancel_wakeups()
        self.cancel_notice = notice

    def on_timer(self, name: str) -> Events:
        if name == "stop" and self.stop_at:
            # Each timer makes the tracker reread the file, which turns as the Stop hooks return.
            waited = self.now - self.stop_at
            if waited < SETTLE * 2:
                self.after(max(0.001, waited / 8), "stop")
        elif name == "stale" and self.stop_at and self.status_at <= self.hook_at:
            yield from self._end(ev.TurnEnded(self.last_words))
        elif name == "overdue" and not self.facts.working:
            yield from self._schedule([])
        elif name.startswith(_AGENT):
            yield ev.TaskEnded(name)
        yield from self._follow_status()

    def _is_task(self, agent_id: str) -> bool:
        return _AGENT + agent_id in self.facts.tasks

    def _has_subagents(self) -> bool:
        """Anything but a shell or monitor keeps the file at `busy`."""
        return any(not task.startswith(("shell:", "monitor:")) for task in self.facts.tasks)


def hook_group(event: str, command: str) -> Json:
    waits = {"async": True} if event in ASYNC_HOOKS else {}
    return {"hooks": [{"type": "command", "command": command, "timeout": 5, **waits}]}


def _config(env: Environment) -> str:
    return folder(env, "CLAUDE_CONFIG_DIR", ".claude")


def _call_key(payload: Json) -> str:
    """A request has no call id, so it is matched to its result by what it asks for."""
    tool, arguments = text(payload, "tool_name"), payload.get("tool_input")
    if tool in _DIALOG_TOOLS:  # the answer is merged into the input
        return tool
    target = text(arguments, "command") or text(arguments, "file_path")
    return f"{tool}:{_digest(target or arguments)}"


def _digest(value: object) -> str:
    return str(zlib.crc32(json.dumps(value, sort_keys=True).encode()))


def _cron(cron: Json) -> list[float]:
    due = cron.get("next_fire_at")
    once = isinstance(due, (int, float)) and 0 < due < 1e14 and not cron.get("recurring")
    return [cron["next_fire_at"] / 1000 if once else 0, bool(cron.get("loop"))]


def _is_over(task: Json) -> bool:
    return task.get("status") in ("completed", "failed", "killed", "stopped")


ADAPTER = Claude
