"""A scripted stand-in for Claude Code. It runs in a pane: `python actor.py SCRIPT HOOK`."""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import termios
import time
import tty
from contextlib import suppress
from typing import Any


class Actor:
    def __init__(self, name: str, hook: str) -> None:
        self.name, self._hook = name, hook
        self._status_file = os.path.expanduser(f"~/.claude/sessions/{os.getpid()}.json")

    def hook(self, event: str, status: str, **fields: Any) -> None:
        payload = json.dumps({"session_id": self.name, "cwd": os.getcwd(), **fields})
        subprocess.run([self._hook, "claude", event], input=payload.encode())
        with open(self._status_file, "w") as stream:
            json.dump({"sessionId": self.name, "status": status}, stream)

    def begin(self, prompt: str) -> None:
        print(f"\n\033[1m> {prompt}\033[0m\n")
        self.hook("UserPromptSubmit", "busy", prompt=prompt)

    def work(self, *steps: str, pace: float = 1.0) -> None:
        for step in steps:
            print(f"\033[35m●\033[0m {step}")
            time.sleep(pace)

    def ask(self, question: str, tool: str, **arguments: str) -> None:
        print(f"\n\033[33m{question}\033[0m\n\n  {''.join(arguments.values())}\n")
        self.hook("PermissionRequest", "waiting", tool_name=tool, tool_input=arguments)
        wait_for_enter("Press Enter to approve. ")
        self.hook("PostToolUse", "busy", tool_name=tool, tool_input=arguments)

    def finish(self, message: str, status: str = "idle", **fields: Any) -> None:
        print(f"\033[32m●\033[0m {message}")
        self.hook("Stop", status, last_assistant_message=message, **fields)


def wait_for_enter(prompt: str) -> None:
    """Key by key, as agents read: the dashboard types to no terminal that is in line mode."""
    modes = termios.tcgetattr(0)
    tty.setcbreak(0)
    print(prompt, end="", flush=True)
    while (key := os.read(0, 1)) not in (b"\r", b"\n"):
        if not key:
            raise EOFError
    termios.tcsetattr(0, termios.TCSANOW, modes)
    print()


def api(actor: Actor) -> None:
    actor.begin("Add a users table")
    actor.work("Read schema.sql", "Write 0042_users.sql")
    actor.ask("Run this command?", "Bash", command="make migrate")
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
    actor.ask("Go ahead with this plan?", "ExitPlanMode", plan="Drain, copy, then switch DNS")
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
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    with suppress(EOFError):
        while True:
            SCRIPTS[sys.argv[1]](Actor(*sys.argv[1:]))
            wait_for_enter("\nPress Enter to run it again. ")
