"""Codex CLI: hooks, its title and its rollout log.

By default one shared server runs every conversation's hooks, with the environment of the pane
that started it. Such a conversation is hosted, and finds its pane by the thread id in the title.
No hook tells of an approval, a failed turn, a plan prompt or a turn that a goal starts.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from claude_status.adapters.base import Environment, Events, Json, Resume, Role, describe_tool, text
from claude_status.adapters.common import brief, hook_groups, written_before
from claude_status.adapters.integration import (
    GROUPED_HOOKS,
    Integration,
    JsonMembers,
    Site,
    TomlList,
)
from claude_status.adapters.titles import ASKS, BUSY, RESTS, SKEW, SPINNER, Titled
from claude_status.core import events as ev

_QUESTION = "request_user_input"
HOOKS = {
    **dict.fromkeys(("SessionStart", "SessionEnd", "UserPromptSubmit", "Stop", "Interrupt"), ""),
    **dict.fromkeys(("PermissionRequest", "PostToolUse", "PostModelRequest", "SubagentStop"), ""),
    **dict.fromkeys(("PreCompact", "PostCompact"), ""),
    "PreToolUse": _QUESTION,
}
_THREAD = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{5,12})(?:\.\.\.)?")
_AGENT = "subagent:"


@dataclass
class Codex(Titled):
    name: ClassVar[str] = "codex"
    label: ClassVar[str] = "Codex"
    programs: ClassVar[tuple[str, ...]] = ("codex",)
    packages: ClassVar[tuple[str, ...]] = (
        "@openai/codex/bin/codex",
        "/codex-aarch64",
        "/codex-x86",
    )
    config_variables: ClassVar[tuple[str, ...]] = ("CODEX_HOME",)
    titled_dialogs: ClassVar[tuple[str, ...]] = ("permission", "question")
    log_markers: ClassVar[tuple[bytes, ...]] = (
        *(b'"task_started"', b'"task_complete"', b'"turn_aborted"', b'"Plan"'),
    )
    resume: ClassVar[Resume | None] = Resume(
        ("codex", "resume"),
        flags=(
            *("-m", "--model", "-p", "--profile", "-s", "--sandbox", "-a", "--ask-for-approval"),
            *("--add-dir", "--local-provider", "--enable", "--disable"),
        ),
        switches=(
            *("--no-daemon", "--oss", "--search", "--no-alt-screen", "--approve-for-me"),
            *("--yolo", "--dangerously-bypass-approvals-and-sandbox"),
        ),
    )

    named: bool = False  # the title has a thread's name, so there has been a prompt
    ended_at: float = 0.0
    stopped: bool = False  # Stop was heard, and the log has yet to say how the turn ended
    goal: bool = False  # a goal began this turn, and may begin another
    last_words: str = ""
    plan: str = ""
    plan_shown: bool = False

    @classmethod
    def role(cls, env: Environment, argv: Sequence[str]) -> Role:
        if {"app-server", "mcp-server", "exec-server"} & {*argv}:
            return Role.HOSTED
        return Role.HEADLESS if {"exec", "e", "review"} & {*argv} else Role.OWNER

    @classmethod
    def integration(cls, site: Site) -> Integration:
        home = site.folder("CODEX_HOME", ".codex")
        groups = hook_groups(site, cls.name, HOOKS, timeout=3)  # more draws a warning
        items: dict[tuple[str, ...], Json] = {("hooks", e): group for e, group in groups.items()}
        title = TomlList(
            f"{home}/config.toml",
            ("tui", "terminal_title"),
            items=("activity", "run-state", "thread-id"),
            default=("activity", "thread-name", "project-name"),
        )
        steps = [
            'Start Codex and trust our hooks at "Hooks need review": until then they do not run.',
            "Restart any open Codex, so that its title names its conversation.",
        ]
        hooks = JsonMembers(f"{home}/hooks.json", items, {}, GROUPED_HOOKS)
        return Integration(home, [hooks, title], steps)

    def hears_interrupts(self) -> bool:
        return True

    def needs_title(self) -> bool:
        return super().needs_title() or (not self.logged and self.look == BUSY)

    def needs_screen(self) -> bool:
        return any(dialog.reason == "plan" for dialog in self.facts.dialogs)

    def on_hook(self, event: str, payload: Json) -> Events:
        owner, session = text(payload, "agent_id"), text(payload, "session_id")
        if event == "SessionEnd":
            if session in ("", self.session_id) or not self.session_id:  # else one left by /clear
                yield ev.Exited()
            return
        if not owner:
            self.shows = ""  # this process runs its own conversation
            self.session_id = session or self.session_id
            self.cwd = text(payload, "cwd") or self.cwd
            self.log_path = text(payload, "transcript_path") or self.log_path
        yield from self._dialogs(event, payload, owner)
        yield from self._subagent(event, payload, owner) if owner else self._main(event, payload)

    def _dialogs(self, event: str, payload: Json, owner: str) -> Events:
        tool, arguments = text(payload, "tool_name"), payload.get("tool_input")
        # A request has no call id, so it is matched to its result by what it asks for.
        key = f"{tool}:{zlib.crc32(ascii(text(arguments, 'command')).encode())}"
        if event == "PermissionRequest" or (event, tool) == ("PreToolUse", _QUESTION):
            reason = "question" if tool == _QUESTION else "permission"
            if not owner:
                yield ev.Working()
            yield from self.open(
                ev.DialogOpened(key, reason, describe_tool(tool, arguments), owner)
            )
        elif event == "PostToolUse":
            yield ev.DialogClosed(key, owner)

    def _subagent(self, event: str, payload: Json, owner: str) -> Events:
        task, status = _AGENT + owner, payload.get("status")
        self.cancel(task)
        if event in ("SubagentStop", "Interrupt") or status == "cancelled":
            yield from self.on_timer(task)
        elif event in ("UserPromptSubmit", "PostModelRequest"):
            yield ev.TaskStarted(task)
            if status == "failed":
                self.after(30, task)  # a turn that fails has no stop; a retry cancels this

    def _main(self, event: str, payload: Json) -> Events:
        if event == "SessionStart" and payload.get("source") != "compact":
            yield ev.Reset()
        elif event == "UserPromptSubmit":
            yield from self._start(ev.TurnStarted())
        elif event == "PostModelRequest" and payload.get("status") == "failed":
            if self.facts.working or self.now > self.ended_at + SKEW:
                yield ev.Retrying(text(payload, "error"))
        elif event == "PostModelRequest" and payload.get("status") == "completed":
            yield ev.Recovered()
        elif event == "Stop":
            self.stopped, self.last_words = True, brief(text(payload, "last_assistant_message"))
            if self.logged and self.facts.working:
                self.after(SKEW * 2, "stop")
            elif self.facts.working or self.now > self.ended_at + SKEW:
                yield from self.ending()
        elif event == "Interrupt":
            yield from self._end(ev.Interrupted())
        elif event == "PreCompact":
            if payload.get("trigger") == "auto":
                yield ev.Working()  # it can come ahead of its turn's prompt
            yield from self.begin(ev.CompactionStarted())
        elif event == "PostCompact":
            if payload.get("trigger") == "manual":
                yield from self._end(ev.TurnEnded())
            yield ev.CompactionEnded()

    def _start(self, event: ev.Event) -> Events:
        self.stopped, self.last_words, self.plan = False, "", ""
        self.cancel("stop")
        yield from self.begin(event)
        yield ev.Scheduled(False)

    def _end(self, event: ev.Event) -> Events:
        self.stopped, self.ended_at = False, self.now
        self.cancel("stop")
        yield event

    def ending(self) -> Events:
        if self.facts.retry is not None and not self.stopped:
            yield from self._end(ev.TurnFailed(self.facts.retry))
        elif self.stopped or (self.named and not self.hooked):
            if self.goal:
                self.after(SKEW * 2, "goal")
                yield ev.Scheduled(True)
            yield from self._end(ev.TurnEnded(self.last_words))
            if self.plan:
                self.plan_shown = False
                yield ev.DialogOpened("plan", "plan", self.plan)
        else:
            yield from self._end(ev.Interrupted())

    def on_log(self, entry: Json) -> Events:
        kind = text(entry, "payload", "type") if entry.get("type") == "event_msg" else ""
        if kind == "task_started":
            self.goal = text(entry, "payload", "turn_attribution", "turn_trigger") == "goal"
            if self.goal and not self.facts.working:
                yield from self._start(ev.Working())
                self.started_at -= SKEW  # it began before we read of it
        elif written_before(entry, self.started_at):
            return
        elif kind == "item_completed" and text(entry, "payload", "item", "type") == "Plan":
            self.plan = brief(text(entry, "payload", "item", "text")) or "A plan"
        elif kind == "turn_aborted":
            yield from self._end(ev.Interrupted())
        elif kind == "task_complete":
            if error := text(entry, "payload", "error", "message"):
                yield from self._end(ev.TurnFailed(error))
            elif self.facts.working or (self.plan and not self.facts.dialogs):
                self.stopped = True
                self.last_words = brief(text(entry, "payload", "last_agent_message"))
                yield from self.ending()

    def read_title(self, title: str) -> str:
        parts = re.sub(f"{SPINNER} ?", "", title).split(" | ")
        self.named = len(parts) > 1
        if re.search(r"(^|\| )\[ [!.] \] Action Required", title):
            return ASKS
        if "Starting" in parts or not title:
            return ""  # it spins while MCP servers start
        return BUSY if re.search(SPINNER, title) else RESTS

    def on_title(self, title: str) -> Events:
        parts = re.sub(f" ?{SPINNER} ?", "", title).split(" | ")
        threads = [found[1] for found in map(_THREAD.fullmatch, parts) if found]
        if threads and not self.hooked:
            if self.shows and not threads[-1].startswith(self.shows):
                yield ev.Reset()
            self.shows = threads[-1]
        elif threads and self.session_id and not self.session_id.startswith(threads[-1]):
            if not self.facts.working and not self.facts.tasks:  # else it shows a subagent
                yield ev.Reset()
            return
        yield from super().on_title(title)
        if self.look == BUSY:
            self.after(SKEW * 3, "unwatched")
            late = self.now > max(self.ended_at, self.look_at) + SKEW
            if late and not (self.logged or self.facts.working or self.facts.compacting):
                yield from self._start(ev.Working())  # a goal's turn has no prompt

    def follow_title(self) -> Events:
        # The spinner also flashes at launch, so on_title waits for one that goes on.
        return () if self.look == BUSY else super().follow_title()

    def on_screen(self, screen: str) -> Events:
        """Only the screen tells that the plan prompt was dismissed."""
        shown = "Implement this plan?" in screen
        if self.plan_shown and not shown and self.needs_screen():
            self.plan = ""
            yield ev.Interrupted()
        self.plan_shown = shown

    def on_timer(self, name: str) -> Events:
        if name == "stop" and self.stopped and self.look != BUSY:
            yield from self.ending()
        elif name == "unwatched" and self.look == BUSY:
            self.look = ""  # a spinner that stands still: no pane shows this conversation now
            if self.stopped:
                yield from self.ending()
        elif name == "goal":
            yield ev.Scheduled(False)
        elif name.startswith(_AGENT):
            yield ev.DialogClosed(owner=name[len(_AGENT) :])
            yield ev.TaskEnded(name)
        else:
            yield from super().on_timer(name)


ADAPTER = Codex
