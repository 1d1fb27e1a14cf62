"""A scripted stand-in for Claude Code. It runs in a pane, with the arguments of `Actor`."""

from __future__ import annotations

import json
import os
import re
import select
import subprocess
import sys
import time
import tty
from contextlib import suppress
from typing import Any

_KEY = re.compile(r"(?s)\x1b\[200~.*?\x1b\[201~|\x1b[\[O].|.")
_ENTER, _ESCAPE = ("\r", "\n"), "\x1b"


class Stopped(Exception):
    """The user has said No, or pressed Esc."""


class Actor:
    """Draws enough of Claude's box and dialogs that the dashboard can answer it."""

    def __init__(self, name: str, hook: str, agent: str, status_folder: str) -> None:
        self.name, self._hook, self._agent = name, hook, agent
        self._status_file = f"{status_folder}/{os.getpid()}.json"
        self._history: list[str] = []
        self._keys: list[str] = []
        self._prompt = ""  # what the user typed, which replaces the script's prompt

    def play(self) -> None:
        try:
            SCRIPTS[self.name](self)
        except Stopped:
            question = f"What should {self._agent.title()} do instead?"
            self._history.append(f"  ⎿  Interrupted · {question}")
            self._set_status("idle")
        self._history.append("\n  Send any prompt to run it again.")
        self._prompt = self._read_prompt()

    def hook(self, event: str, status: str, **fields: Any) -> None:
        payload = json.dumps({"session_id": self.name, "cwd": os.getcwd(), **fields})
        subprocess.run([self._hook, self._agent, event], input=payload.encode())
        self._set_status(status)

    def begin(self, prompt: str) -> None:
        prompt = self._prompt or prompt
        self._history.append(f"\n\033[1m> {prompt}\033[0m\n")
        self._draw_box("", "esc to interrupt")
        self.hook("UserPromptSubmit", "busy", prompt=prompt)

    def work(self, *steps: str, pace: float = 1.0) -> None:
        for step in steps:
            self._history.append(f"\033[35m●\033[0m {step}")
            self._draw_box("", "esc to interrupt")
            end = time.monotonic() + pace
            while (seconds := end - time.monotonic()) > 0:
                if self._read_key(seconds) == _ESCAPE:
                    raise Stopped

    def ask(self, title: str, question: str, tool: str, **arguments: str) -> None:
        def draw() -> None:
            yes, no = ("  ", "❯ ") if is_no else ("❯ ", "  ")
            subject = [f" {title}", _rule("╌"), f" {''.join(arguments.values())}", _rule("╌")]
            menu = [f" {question}", f" {yes}1. Yes", f" {no}2. No", "", " esc to cancel"]
            self._draw(_rule("─"), *subject, *menu)

        is_no = False
        draw()
        self.hook("PermissionRequest", "waiting", tool_name=tool, tool_input=arguments)
        while (key := self._read_key()) not in (*_ENTER, _ESCAPE, "1", "2"):
            is_no = {"A": False, "B": True}.get(key[2:], is_no)
            draw()
        if key in (_ESCAPE, "2") or (is_no and key != "1"):
            raise Stopped
        self.hook("PostToolUse", "busy", tool_name=tool, tool_input=arguments)

    def finish(self, message: str, status: str = "idle", **fields: Any) -> None:
        self._history.append(f"\033[32m●\033[0m {message}")
        self.hook("Stop", status, last_assistant_message=message, **fields)

    def _set_status(self, status: str) -> None:
        with open(self._status_file, "w") as stream:
            json.dump({"sessionId": self.name, "status": status}, stream)

    def _read_prompt(self) -> str:
        draft = ""
        while True:
            self._draw_box(draft, "? for shortcuts")
            key = self._read_key()
            if key in _ENTER and draft.strip():
                return draft.strip()
            if key.startswith("\x1b[200~") or key.isprintable():
                draft += re.sub(r"\x1b\[20[01]~", "", key).replace("\r", "\n")
            draft = {"\x7f": draft[:-1], "\x03": ""}.get(key, draft)

    def _read_key(self, seconds: float | None = None) -> str:
        """A whole paste counts as one key. Returns nothing if the time is up."""
        if not self._keys and select.select([0], [], [], seconds)[0]:
            typed = os.read(0, 1 << 16)
            while typed.count(b"\x1b[200~") > typed.count(b"\x1b[201~"):
                typed += os.read(0, 1 << 16)
            if not typed:
                raise EOFError
            self._keys = _KEY.findall(typed.decode(errors="replace"))
        return self._keys.pop(0) if self._keys else ""

    def _draw_box(self, draft: str, hint: str) -> None:
        """The cursor ends in the box."""
        box = f"❯\xa0{draft}".replace("\n", "\n  ")
        self._draw(_rule("─"), box, _rule("─"), f"  ⏸ manual mode on · {hint}")
        print(f"\033[2A\033[{len(box.splitlines()[-1]) + 1}G", end="", flush=True)

    def _draw(self, *foot: str) -> None:
        del self._history[:-50]
        screen = "\n".join([*self._history, "", *foot]).replace("\n", "\033[K\r\n")
        sys.stdout.buffer.write(f"\033[H{screen}\033[J".encode())
        sys.stdout.flush()


def _rule(stroke: str) -> str:
    return stroke * (os.get_terminal_size().columns - 1)


def api(actor: Actor) -> None:
    actor.begin("Add a users table")
    actor.work("Read schema.sql", "Write 0042_users.sql")
    actor.ask("Bash command", "Do you want to proceed?", "Bash", command="make migrate")
    actor.work("Bash(make migrate)", pace=3)
    actor.finish("The migration ran cleanly.")


def web(actor: Actor) -> None:
    actor.begin("Fix the login redirect")
    actor.work("Read login.ts", "Edit login.ts", "Bash(npm test)")
    actor.finish("Fixed, and the tests pass. Shall I open a pull request?")


def docs(actor: Actor) -> None:
    actor.begin("Proofread every page")
    actor.work(*(f"Edit page-{number}.md" for number in range(1, 13)))
    actor.hook("PreCompact", "busy", trigger="auto")
    actor.work("Compacting the conversation", pace=4)
    actor.hook("PostCompact", "busy", trigger="auto")
    actor.work(*(f"Edit page-{number}.md" for number in range(13, 60)))
    actor.finish("All 59 pages are proofread.")


def infra(actor: Actor) -> None:
    actor.begin("Plan the move to the new cluster")
    actor.work("Read deploy.yaml", pace=2)
    plan = "Drain, copy, then switch DNS"
    actor.ask("Ready to code?", "Would you like to proceed?", "ExitPlanMode", plan=plan)
    actor.work("Edit deploy.yaml", pace=3)
    actor.finish("Started the copy.", "shell", background_tasks=[{"id": "1", "type": "shell"}])


def ml(actor: Actor) -> None:
    actor.begin("Tune the learning rate")
    actor.work("Read train.py", "API error: overloaded")
    actor.hook("StopFailure", "idle", error="The API is overloaded")


def ci(actor: Actor) -> None:
    actor.begin("Check the build every hour")
    actor.work("CronCreate(hourly)")
    actor.finish("I will check each hour.", session_crons=[{"id": "1", "recurring": True}])


SCRIPTS = {script.__name__: script for script in (api, web, docs, infra, ml, ci)}

if __name__ == "__main__":
    tty.setraw(0)
    print("\033[?2004h", end="", flush=True)  # a paste comes in brackets
    actor = Actor(*sys.argv[1:])
    with suppress(EOFError):
        while True:
            actor.play()
