"""Mistral Vibe: its title, two hooks, and one look at its screen.

The title carries the state. `post_agent` tells a finished turn from the others, and without it
the screen does: no other signal tells an interrupt from a failure.
"""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import ClassVar

from claude_status.adapters.base import Environment, Events, Json, Resume, Role, describe_tool, text
from claude_status.adapters.common import FILE_NAME, brief
from claude_status.adapters.integration import Integration, Site, TextBlock
from claude_status.adapters.titles import ASKS, BUSY, RESTS, SKEW, Titled
from claude_status.core import events as ev

HOOKS = ("pre_tool", "post_agent")
_UNNAMED = "Vibe"
_HOOK = {"type": "object", "required": ["name", "type", "command"]}
_SCHEMA = {"type": "object", "properties": {"hooks": {"type": "array", "items": _HOOK}}}


@dataclass
class Vibe(Titled):
    name: ClassVar[str] = "vibe"
    label: ClassVar[str] = "Mistral Vibe"
    says_goodbye: ClassVar[bool] = False
    programs: ClassVar[tuple[str, ...]] = ("vibe", "vibe-rs", "vibe-app-server")
    helpers: ClassVar[tuple[str, ...]] = ("vibe-app-server",)
    config_variables: ClassVar[tuple[str, ...]] = ("VIBE_HOME",)
    resume: ClassVar[Resume | None] = Resume(
        ("vibe", "--resume"),
        flags=("--agent", "--add-dir"),
        switches=("--auto-approve", "--smart-approve", "--trust"),
    )

    wanted: str = ""  # by the last tool call
    asks: bool = False  # that call is a question
    ended_at: float = 0.0
    named: bool = False  # the title has the conversation's own name

    @classmethod
    def role(cls, env: Environment, argv: Sequence[str]) -> Role:
        headless = {"-p", "--prompt", "--prompt-file"}
        return Role.HEADLESS if headless & {word.split("=")[0] for word in argv} else Role.OWNER

    @classmethod
    def session_of(cls, payload: Json) -> str:
        return "" if payload.get("parent_session_id") else text(payload, "session_id")

    @classmethod
    def integration(cls, site: Site) -> Integration:
        home = site.folder("VIBE_HOME", ".vibe")
        tables = (
            f'[[hooks]]\nname = "{FILE_NAME}-{event}"\ntype = "{event}"\ntimeout = 5\n'
            f"command = {json.dumps(site.command(cls.name, event), ensure_ascii=False)}\n"
            for event in HOOKS
        )
        block = TextBlock(f"{home}/hooks.toml", "\n".join(tables), _SCHEMA)
        return Integration(home, [block], ["Restart any open Vibe."])

    def needs_title(self) -> bool:
        return True  # no hook tells of a prompt

    def hears_interrupts(self) -> bool:
        return self.lively and "unread" not in self.timers  # so the screen is read, seen or not

    def on_hook(self, event: str, payload: Json) -> Events:
        self.session_id = self.session_of(payload) or self.session_id
        if event == "pre_tool":
            tool = text(payload, "tool_name")
            self.asks = tool.endswith("ask_user_question")
            self.wanted = brief(describe_tool(tool, payload.get("tool_input")))
            if not self.lively:
                yield ev.Working()
        elif event == "post_agent" and not payload.get("parent_session_id"):
            self.cancel("unread")
            self.ended_at, self.wanted = self.now, ""
            self.after(SKEW * 2, "title")  # a queued prompt keeps the title busy
            yield ev.TurnEnded()

    def read_title(self, title: str) -> str:
        if title.startswith((">> ", "? ")):
            return BUSY if title[0] == ">" else ASKS
        return RESTS if title else ""

    def unnamed_dialog(self) -> tuple[str, str]:
        if not self.wanted:
            return super().unnamed_dialog()
        return "question" if self.asks else "permission", self.wanted

    def on_title(self, title: str) -> Events:
        if title == _UNNAMED and self.named:  # the only sign of /clear
            self.session_id = ""
            yield ev.Reset()
        self.named = title.removeprefix(">> ").removeprefix("? ") not in ("", _UNNAMED)
        self.named &= self.lively  # before that, it may be the shell's title
        yield from super().on_title(title)
        if self.look != RESTS:
            self.cancel("unread")
        if self.now > self.ended_at + SKEW:  # else it may be from before `post_agent`
            yield from self.follow_title()

    def follow_title(self) -> Events:
        if self.look == BUSY:
            yield ev.Working()
        else:
            yield from super().follow_title()

    def ending(self) -> Events:
        if "unread" not in self.timers:
            self.after(1.6, "unread")
        return ()

    def on_screen(self, screen: str) -> Events:
        if "unread" in self.timers:
            self.cancel("unread")
            # The turn's last lines are those between two rules, above the prompt box.
            last = "".join(re.split(r"(?m)^ *─{8,}.*$", screen)[-3:-2]).strip()
            lines = [line.strip() for line in reversed(last.splitlines())]
            notice = list(takewhile(lambda line: line.startswith(("⎢", "⎣")), lines))
            words = " ".join(line[1:] for line in reversed(notice)).strip()
            if words.startswith("Error"):
                yield ev.TurnFailed(words)
            else:
                yield ev.Interrupted() if "Interrupted" in words else ev.TurnEnded()

    def on_timer(self, name: str) -> Events:
        if name == "unread":
            yield ev.Interrupted()
        else:
            yield from super().on_timer(name)


ADAPTER = Vibe
