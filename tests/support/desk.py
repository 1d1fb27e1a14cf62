import json
import os
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from support.sandbox import is_running
from support.waiting import wait_for

BASH = "set -g default-command \"exec env PS1='$ ' bash --norc\"\n"


class Desk:
    """A tmux server whose shells can start stand-ins, and the means to lose it all."""

    def __init__(self, sandbox, config=BASH):
        self.sandbox, self.home, self.config = sandbox.lend_libraries(), sandbox.home, config
        source = Path(__file__).with_name("resumable.py").read_text()
        for kind in ("claude", "gemini", "vibe", "copilot"):
            (sandbox.bin / kind).write_text(f"#!{sys.executable} -IS\n{source}")
            (sandbox.bin / kind).chmod(0o755)
        sandbox.env["STAND_IN_HOOK"] = str(sandbox.root / "scripts/hook")
        (self.home / ".tmux.conf").write_text(config)
        self.server = sandbox.tmux(config)

    def notes(self, what):
        file = self.home / "notes"
        lines = file.read_text().split("\n")[:-1] if file.exists() else []
        return [note for note in map(json.loads, lines) if note["what"] == what]

    def entry(self, agent):
        return self.recorded()[agent["session"]]

    def resumes(self):
        return [note for note in self.notes("launched") if "--resume" in note["argv"]]

    def _await(self, what, pane, action):
        def seen():
            return [note for note in self.notes(what) if note["pane"] == pane]

        before = len(seen())
        action()
        wait_for(lambda: len(seen()) > before, lambda: self.text(pane))
        return seen()[-1]

    def text(self, pane):
        lines = self.server("capture-pane", "-pJ", "-t", pane, check=False).splitlines()
        return "\n".join(line.rstrip() for line in lines)  # tmux 3.2 pads them

    def type(self, pane, line):
        self.server("send-keys", "-t", pane, "-l", line + "\r")

    def tell(self, pane, *lines):
        for line in lines:
            note = self._await(line, pane, lambda line=line: self.type(pane, line))
        return note

    def start(self, pane=None, command="claude", then=("prompt",), cwd=None):
        """Returns the stand-in's last note, once its conversation is on the disk."""
        pane = pane or self.server.window("work", cwd=cwd)
        self._await("ready", pane, lambda: self.type(pane, command))
        note = self.tell(pane, *then)
        wait_for(lambda: note["session"] in self.recorded(), self.sandbox.log)
        return note

    def files(self, pattern="*.json"):
        return list((self.sandbox.state / "resume").glob(pattern))

    def recorded(self):
        entries = {}
        for file in self.files():
            with suppress(FileNotFoundError):
                stored = json.loads(file.read_text())["entries"].values()
                entries |= {entry["session_id"]: entry for entry in stored}
        return entries

    def is_running(self, agent):
        return is_running(agent["pid"])

    def wait_gone(self, *agents):
        wait_for(lambda: not any(is_running(agent["pid"]) for agent in agents))

    def crash(self, how="kill-server"):
        self.server.settle()
        self.server(how) if isinstance(how, str) else os.kill(self.server.pid, how)
        wait_for(lambda: not is_running(self.server.pid))
        self.wait_gone(*self.notes("launched"))

    def reboot(self):
        self.crash()
        self.server.start(self.config)

    def restore(self, *arguments, **options):
        try:
            socket = ("--socket", self.server.socket)
            if "--dry-run" not in arguments:
                options["timeout"] = 300
            return self.sandbox.cli("restore", *socket, *arguments, **options)
        finally:
            self.server.pid = int(self.server("display", "-p", "#{pid}", check=False) or 0)

    def offered(self):
        """The conversations that `restore` would resume."""
        lines = self.restore("--dry-run", check=False).stdout.splitlines()
        commands = [shlex.split(line) for line in lines if line.startswith("cd ")]
        return {words[words.index("--resume") + 1] for words in commands}

    def expect_offered(self, *agents):
        assert self.offered() == {agent["session"] for agent in agents}

    def close(self):
        """A goodbye after the sandbox has gone would start a tracker that nobody ends."""
        for note in self.notes("launched"):
            with suppress(ProcessLookupError):
                if str(self.sandbox.bin) in self.sandbox.run("ps", "-ww", note["pid"]).stdout:
                    os.kill(note["pid"], signal.SIGKILL)


@pytest.fixture
def make_desk(sandbox):
    desks = []
    yield lambda config=BASH: desks.append(Desk(sandbox, config)) or desks[-1]
    for desk in desks:
        desk.close()


@pytest.fixture
def desk(make_desk):
    return make_desk()
