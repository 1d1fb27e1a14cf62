"""An agent on a played machine, with the same methods as the real `StandIn`."""

import json

from claude_status.service.main import hook_variables
from support.sandbox import ROOT

_CLAUDES_HOOKS = json.loads((ROOT / "hooks.json").read_text())["hooks"]
_DEADLINE = 5  # played seconds: too few for the tracker's occasional reading of every file


class PlayedAgent:
    """Claude Code's hooks, unless a test sends others through `hook`."""

    def __init__(self, rig, parent, kind, env, server, pane, argv=None, status_file=False):
        self.rig, self.kind, self.server, self.pane = rig, kind, server, pane
        self.env, self.keeps_status = env, status_file
        self.pid = rig.processes.start(argv or [kind], parent, env=env)
        self.session_id = f"{self.pid:08}-0000-4000-8000-000000000000"
        config = env.get("CLAUDE_CONFIG_DIR", f"{rig.home}/.claude")
        self.status_path = f"{config}/sessions/{self.pid}.json"
        self._then("idle")

    @classmethod
    def in_pane(cls, machine, pane="%0", kind="claude", env=(), parent=None, **options):
        """On a bare `PlayedMachine`, as a child of `parent` or else of the pane's shell."""
        parent, env = (
            parent or machine.tmux.open(pane),
            {"TMUX": machine.tmux.variable, **dict(env)},
        )
        return cls(machine, parent, kind, env, machine.tmux, pane, **options)

    def hook(self, event, **fields):
        assert self.kind != "claude" or event in _CLAUDES_HOOKS
        passed = {name: self.env[name] for name in hook_variables().split() if name in self.env}
        if self.keeps_status:
            passed["CLAUDE_PID"] = self.pid
        payload = {"session_id": self.session_id, "cwd": "/project", **fields}
        self.rig.hook(self.pid, self.kind, event, payload, self.pane, **passed)
        self.rig.settle()
        return self

    def status(self, status, **fields):
        """Write Claude's status file."""
        content = {"pid": self.pid, "sessionId": self.session_id, "status": status, **fields}
        self.rig.write(self.status_path, json.dumps(content))
        self.rig.settle()
        return self

    def _then(self, status, **fields):
        return self.status(status, **fields) if self.keeps_status else self

    def prompt(self):
        return self.hook("UserPromptSubmit", prompt="go")._then("busy")

    def ask(self, command="rm -rf build"):
        self.hook("PermissionRequest", tool_name="Bash", tool_input={"command": command})
        return self._then("waiting", waitingFor="permission prompt")

    def finish(self, message="All done.", **fields):
        return self.hook("Stop", last_assistant_message=message, **fields)._then("idle")

    def leave(self):
        return self.hook("SessionEnd", reason="prompt_input_exit")

    def reach(self, state):
        self.prompt()
        {
            "question": self.ask,
            "error": lambda: self.hook("StopFailure", error="rate_limit"),
            "plan": lambda: self.hook("PermissionRequest", tool_name="ExitPlanMode"),
            "done": self.finish,
            "running": lambda: None,
            "shells": lambda: self.finish(background_tasks=[{"id": "1", "type": "shell"}]),
        }[state]()
        assert self.state == state
        return self

    @property
    def row(self):
        return next((row for row in self.rig.tracker.board() if row.pid == self.pid), None)

    @property
    def state(self):
        return str(self.row.state)

    def wait(self, state):
        deadline = self.rig.loop.now + _DEADLINE
        while not self.row or self.state != state:
            assert self.rig.loop.now < deadline, f"{self.row} is not {state}"
            self.rig.settle()
        return self

    def request(self, kind, **fields):
        """A request about this agent's pane."""
        return self.rig.ask(kind, self.server, pane=self.pane, **fields)

    def kill(self):
        self.rig.processes.end(self.pid)
        self.rig.wait(0.5)
        return self
