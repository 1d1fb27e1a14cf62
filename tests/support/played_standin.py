"""A stand-in agent on the played machine, with the same methods as the real `StandIn`."""

import json
import uuid

from claude_status.service.main import hook_variables
from support.sandbox import ROOT

_CLAUDES_HOOKS = json.loads((ROOT / "hooks.json").read_text())["hooks"]
_DEADLINE = 5  # played seconds: too few for the tracker's occasional reading of every file


class PlayedStandIn:
    """It runs in `pane`, as a child of `parent` or else of the pane's shell."""

    def __init__(self, machine, pane="%0", kind="claude", status_file=False, env=(), parent=None):
        self.machine, self.pane, self.kind, self.keeps_status = machine, pane, kind, status_file
        self.session_id = str(uuid.uuid4())
        self.pid = machine.processes.start([kind], parent or machine.tmux.open(pane))
        self.env = {"TMUX": machine.tmux.variable, "TMUX_PANE": pane, **dict(env)}
        self.env["CLAUDE_PID"] = str(self.pid)
        config = self.env.get("CLAUDE_CONFIG_DIR", f"{machine.home}/.claude")
        self.status_path = f"{config}/sessions/{self.pid}.json"
        self._then("idle")

    def hook(self, event, **fields):
        assert self.kind != "claude" or event in _CLAUDES_HOOKS
        self.machine.wait(0.03)
        passed = {name: self.env[name] for name in hook_variables().split() if name in self.env}
        payload = {"session_id": self.session_id, "hook_event_name": event, **fields}
        self.machine.hook(self.pid, self.kind, event, payload, **passed)
        return self

    def status(self, status, **fields):
        """Write Claude's status file."""
        self.machine.wait(0.03)
        content = {"pid": self.pid, "sessionId": self.session_id, "status": status, **fields}
        self.machine.write(self.status_path, json.dumps(content))
        return self

    def _then(self, status, **fields):
        return self.status(status, **fields) if self.keeps_status else self

    def prompt(self):
        return self.hook("UserPromptSubmit", prompt="go")._then("busy").wait("running")

    def ask(self):
        self.hook("PermissionRequest", tool_name="Bash", tool_input={"command": "rm -rf build"})
        return self._then("waiting", waitingFor="permission prompt").wait("question")

    def finish(self, **fields):
        return self.hook("Stop", last_assistant_message="All done.", **fields)._then("idle")

    @property
    def state(self):
        """Its pane's, once the tracker has taken in what has just happened."""
        self.machine.wait(0.05)
        return dict(reversed(self.machine.board())).get(self.pane, "idle")

    def wait(self, state):
        deadline = self.machine.loop.now + _DEADLINE
        while self.state != state:
            assert self.machine.loop.now < deadline, f"{self.state} != {state}"
        return self
