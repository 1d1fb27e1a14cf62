"""A stand-in for Claude Code: it draws its screens, runs our hook, and writes its files."""

from __future__ import annotations

import json
import os
import re
import select
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from claude_status.cli.demo.transcript import Transcript

_KEY = re.compile(r"(?s)\x1b\[200~.*?\x1b\[201~|\x1b[\[O].|.")
_ENTER, _ESCAPE = ("\r", "\n"), "\x1b"
_WINDOW = {"context_window_size": 200_000}


class Stopped(Exception):
    """The user has said No, or pressed Esc."""


class Actor:
    """Draws enough of Claude's box and dialogs that the dashboard can answer it."""

    def __init__(self, name: str, hook: str, agent: str, status_folder: str) -> None:
        self.name, self._hook, self._agent = name, hook, agent
        self.typed = ""  # the user's latest prompt, which replaces the script's
        self._status_file = f"{status_folder}/{os.getpid()}.json"
        self._log = Transcript(f"{os.path.dirname(status_folder)}/{name}.jsonl")
        self._history: list[str] = []
        self._keys: list[str] = []

    def hook(self, event: str, status: str, **fields: Any) -> None:
        session = {"session_id": self.name, "cwd": os.getcwd(), "transcript_path": self._log.path}
        payload = json.dumps({**session, "context_window": _WINDOW, **fields})
        subprocess.run([self._hook, self._agent, event], input=payload.encode())
        self._set_status(status)

    def introduce(self, title: str, tokens: int) -> None:
        print(f"\033]2;✳ {title}\a", end="", flush=True)
        self._log.tokens = tokens

    def begin(self, prompt: str) -> None:
        prompt = self.typed or prompt
        self._show(f"\n\033[1m> {prompt}\033[0m\n")
        self.hook("UserPromptSubmit", "busy", prompt=prompt)
        self._log.prompt(prompt)

    def say(self, words: str, is_last: bool = False) -> None:
        self._show(f"\033[32m●\033[0m {words}")
        self._log.words(words, is_last)

    def run(self, command: str, seconds: float = 1.0) -> None:
        """Only pretends: the demo runs no command."""
        self._show(f"\033[35m●\033[0m Bash({command})")
        self._log.call("Bash", command=command)
        self.pause(seconds)
        self._log.result()

    def edit(self, name: str, old: str, new: str) -> None:
        """Changes the file for real, so that `diff` has something to find."""
        file = Path(name).absolute()
        self._show(f"\033[35m●\033[0m Edit {name}")
        self._log.call("Edit", file_path=str(file), old_string=old, new_string=new)
        self.pause(0.7)
        before = file.read_text()
        if new in before:  # a script that was stopped plays again from its start
            self._log.result()
        else:
            file.write_text(before.replace(old, new, 1))
            self._log.edited(str(file), before, old, new)

    def compact(self) -> None:
        self.hook("PreCompact", "busy", trigger="auto")
        self._show("  Compacting the conversation")
        self.pause(4)
        self._log.tokens //= 8
        self.hook("PostCompact", "busy", trigger="auto")

    def ask(self, title: str, question: str, tool: str, **arguments: str) -> None:
        def draw() -> None:
            yes, no = ("  ", "❯ ") if is_no else ("❯ ", "  ")
            lines = [f" {line}" for line in "".join(arguments.values()).splitlines()]
            menu = [f" {question}", f" {yes}1. Yes", f" {no}2. No", "", " esc to cancel"]
            self._draw(_rule("─"), f" {title}", _rule("╌"), *lines, _rule("╌"), *menu)

        is_no = False
        self._log.call(tool, **arguments)
        draw()
        self.hook("PermissionRequest", "waiting", tool_name=tool, tool_input=arguments)
        while (key := self._read_key()) not in (*_ENTER, _ESCAPE, "1", "2"):
            is_no = {"A": False, "B": True}.get(key[2:], is_no)
            draw()
        self._log.result()
        if key in (_ESCAPE, "2") or (is_no and key != "1"):
            raise Stopped
        self.hook("PostToolUse", "busy", tool_name=tool, tool_input=arguments)

    def finish(self, message: str, status: str = "idle", **fields: Any) -> None:
        self.say(message, is_last=True)
        self.hook("Stop", status, last_assistant_message=message, **fields)

    def fail(self, error: str) -> None:
        self._show(f"  {error}")
        self.hook("StopFailure", "idle", error=error)

    def stop(self) -> None:
        self._history.append(f"  ⎿  Interrupted · What should {self._agent.title()} do instead?")
        self._set_status("idle")

    def pause(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            if self._read_key(left) == _ESCAPE:
                raise Stopped

    def wait_for_prompt(self) -> None:
        draft = ""
        while True:
            self._draw_box(draft, "? for shortcuts")
            key = self._read_key()
            if key in _ENTER and draft.strip():
                self.typed = draft.strip()
                return
            if key.startswith("\x1b[200~") or key.isprintable():
                draft += re.sub(r"\x1b\[20[01]~", "", key).replace("\r", "\n")
            draft = {"\x7f": draft[:-1], "\x03": ""}.get(key, draft)

    def _set_status(self, status: str) -> None:
        with open(self._status_file, "w") as stream:
            json.dump({"sessionId": self.name, "status": status}, stream)

    def _show(self, line: str) -> None:
        self._history.append(line)
        self._draw_box("", "esc to interrupt")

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
