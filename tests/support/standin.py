"""A stand-in agent: a process in a pane that runs the real hooks, as the real agent would."""

import itertools
import json
import os
import shlex
import signal
import sys
import uuid

from support.waiting import wait_equal, wait_for

_numbers = itertools.count()
# A shell that runs the lines that it is sent. The pipe's path arrives as $0.
_LOOP = 'exec 3<>"$0"; export CLAUDE_PID=$$; while read -r line <&3; do eval "$line"; done'


def relayed(name, command):
    """The argv of a program called `name` that runs a command on a second terminal."""
    words = ["-q", "/dev/null", "sh", "-c", f"exec {command}"]
    if sys.platform == "linux":
        words = ["-qc", f"exec {command}", "/dev/null"]
    return ["bash", "-c", 'exec -a "$0" script "$@"', name, *words]


class StandIn:
    def __init__(self, sandbox, kind="claude", status_file=False, env=None):
        self.sandbox, self.kind, self.keeps_status = sandbox, kind, status_file
        self.session_id = str(uuid.uuid4())
        self.base = sandbox.folder / f"agent{next(_numbers)}"
        os.mkfifo(self.base)
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        self.argv = ["env", *variables, "sh", "-c", _LOOP, str(self.base)]
        self.config = (env or {}).get("CLAUDE_CONFIG_DIR") or f"{sandbox.home}/.claude"
        self.server = self.pane = self.pid = None

    def started(self, server=None, pane=None):
        self.server, self.pane = server, pane
        self.pid = int(self.shell("echo $$"))
        if self.keeps_status:
            self.status("idle")

    def send(self, line):
        """Have the agent's own process run a line of shell, without waiting for it."""

        def open_pipe():
            try:
                return os.open(self.base, os.O_WRONLY | os.O_NONBLOCK)
            except OSError:
                return None

        pipe = wait_for(open_pipe)
        os.write(pipe, line.encode() + b"\n")
        os.close(pipe)

    def shell(self, line):
        """The same, but wait, and return what it printed."""
        out, done = self.base.with_suffix(".out"), self.base.with_suffix(".done")
        self.send(f"{{ {line}; }} >{out} 2>&1; : >{done}")
        wait_for(done.exists)
        done.unlink()
        return out.read_text()

    def command(self, event, root=None):
        """The shell line by which this agent runs a hook; None if it would run none."""
        root = root or self.sandbox.root
        if self.kind != "claude":
            return f"{shlex.quote(f'{root}/scripts/hook')} {self.kind} {event}"
        groups = json.loads((self.sandbox.root / "hooks.json").read_text())["hooks"].get(event)
        hook = groups and shlex.quote(groups[0]["hooks"][0]["command"])
        return hook and f"CLAUDE_PLUGIN_ROOT={shlex.quote(str(root))} sh -c {hook}"

    def hook(self, event, root=None, prefix="", **fields):
        payload = self.base.with_suffix(".json")
        common = {"session_id": self.session_id, "cwd": str(self.sandbox.home)}
        payload.write_text(json.dumps({**common, "hook_event_name": event, **fields}))
        assert self.shell(f"{prefix} {self.command(event, root)} <{payload}; echo $?") == "0\n"
        return self

    def status(self, status, **fields):
        """Write Claude's status file."""
        os.makedirs(f"{self.config}/sessions", exist_ok=True)
        content = {"pid": self.pid, "sessionId": self.session_id, "status": status, **fields}
        with open(f"{self.config}/sessions/{self.pid}.json", "w") as stream:
            json.dump({"cwd": str(self.sandbox.home), **content}, stream)
        return self

    def title(self, title):
        self.shell(f"printf '\\033]2;%s\\007' {shlex.quote(title)} >/dev/tty")
        return self

    def read_keys(self):
        """Take the terminal as an agent's interface does. `keys` then says what has come."""
        file = self.base.with_suffix(".keys")
        self.shell(
            f"stty -icanon -icrnl </dev/tty; : >{file}; tee {file} </dev/tty >/dev/null & true"
        )
        return self

    def keys(self):
        return self.base.with_suffix(".keys").read_bytes().decode()

    def _then(self, status, **fields):
        return self.status(status, **fields) if self.keeps_status else self

    def prompt(self):
        return self.hook("UserPromptSubmit", prompt="go")._then("busy")

    def ask(self, command="rm -rf build"):
        self.hook("PermissionRequest", tool_name="Bash", tool_input={"command": command})
        return self._then("waiting", waitingFor="permission prompt")

    def finish(self, message="All done.", **fields):
        self.hook("Stop", last_assistant_message=message, **fields)
        return self._then("shell" if fields.get("background_tasks") else "idle")

    def reach(self, state):
        """Go from a new prompt to a state, and wait until the pane has it."""
        self.prompt()
        {
            "question": self.ask,
            "error": lambda: self.hook("StopFailure", error="rate_limit")._then("idle"),
            "plan": lambda: self.hook("PermissionRequest", tool_name="ExitPlanMode"),
            "done": self.finish,
            "running": lambda: None,
            "compacting": lambda: self.hook("PreCompact", trigger="auto"),
            "shells": lambda: self.finish(background_tasks=[{"id": "1", "type": "shell"}]),
            "loop": lambda: self.finish(session_crons=[{"id": "1", "recurring": True}]),
        }[state]()
        return self.wait(state)

    @property
    def state(self):
        return self.server.format("#{@claude_pane_status}", self.pane) or "idle"

    def wait(self, state):
        def evidence():
            explained = self.server.cli("explain", "--pane", self.pane, check=False)
            return explained.stdout + explained.stderr + self.sandbox.log()

        wait_equal(lambda: self.state, state, evidence)
        return self

    def kill(self, number=signal.SIGKILL):
        os.kill(self.pid, number)
