"""Many stand-in Claude Codes, driven from this process so that each hook can be timed."""

import json
import random
import subprocess
import time

from support.sandbox import ROOT
from support.standin import StandIn
from support.waiting import wait_equal

HOOKS = {
    event: groups[0]["hooks"][0]
    for event, groups in json.loads((ROOT / "hooks.json").read_text())["hooks"].items()
}
TOOL = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_response": "ok\n" * 300}
# From each state: the hook, its payload, the status file after it, and the state that follows.
_PROMPT = ("UserPromptSubmit", {"prompt": "go"}, "busy", "running")
_TOOL_ENDS = ("PostToolUse", TOOL, "busy", "running")
STEPS = {
    "idle": [_PROMPT],
    "done": [_PROMPT],
    "error": [_PROMPT],
    "question": [_TOOL_ENDS],
    "running": [
        *[_TOOL_ENDS] * 3,
        ("PermissionRequest", TOOL, "waiting", "question"),
        ("Stop", {"last_assistant_message": "Done."}, "idle", "done"),
        ("StopFailure", {"error": "rate_limit"}, "idle", "error"),
    ],
}


class Fleet:
    def __init__(self, server, count, seed=0):
        self.server, self.sandbox = server, server.sandbox
        self.random = random.Random(seed)
        self.agents, self.expected = [], {}
        self.roots = [self.sandbox.root]  # the plugin folders that hooks come from
        self.hook_times = []  # appending is safe from several threads
        self.grow(count)

    def grow(self, count):
        while len(self.agents) < count:
            number = len(self.agents)
            session = f"s{number // 10}"
            if number % 10 == 0:
                self.server("new-session", "-d", "-s", session, "-x", "120", "-y", "30")
            # libtmux lists every window after it makes one, which takes a minute for 500.
            agent = StandIn(self.sandbox, status_file=True)
            new = ["new-window", "-dPF", "#{pane_id}", "-t", f"{session}:", "-n", f"w{number}"]
            agent.started(self.server, self.server(*new, *agent.argv))
            self.agents.append(agent)
            self.fire(agent, "SessionStart")
            self.expected[agent] = "idle"

    def fire(self, agent, event, **fields):
        """Run a hook as Claude does, and return the seconds that it took."""
        payload = json.dumps({"session_id": agent.session_id, "hook_event_name": event, **fields})
        env = {
            **self.sandbox.env,
            **self.server.env,
            "TMUX_PANE": agent.pane,
            "CLAUDE_PID": str(agent.pid),
            "CLAUDE_PLUGIN_ROOT": str(self.random.choice(self.roots)),
        }
        seconds = run_timed(HOOKS[event]["command"], payload, env)
        self.hook_times.append(seconds)
        return seconds

    def step(self, agent=None):
        """Move one agent on by one event."""
        agent = agent or self.random.choice(self.agents)
        event, fields, status, state = self.random.choice(STEPS[self.expected[agent]])
        self.fire(agent, event, **fields)
        if state != self.expected[agent]:
            agent.status(status, waitingFor="permission prompt")
        self.expected[agent] = state

    def wrong_badges(self):
        rows = self.server(
            "list-panes", "-aF", "#{pane_id}=#{@claude_pane_status}=#{@claude_status}"
        )
        drawn = {pane: states for pane, *states in (row.split("=") for row in rows.splitlines())}
        return {
            agent.pane: (drawn[agent.pane], state)
            for agent, state in self.expected.items()
            if drawn[agent.pane] != [state.replace("idle", "")] * 2
        }

    def wait_until_right(self):
        wait_equal(self.wrong_badges, {}, self.sandbox.log, timeout=60)

    def lost(self):
        return len(self.hook_times) - self.sandbox.request("ping")["heard"]


def run_timed(command, payload, env):
    start = time.perf_counter()
    hook = subprocess.run(
        ["/bin/sh", "-c", command], input=payload.encode(), env=env, capture_output=True
    )
    seconds = time.perf_counter() - start
    assert (hook.returncode, hook.stdout, hook.stderr) == (0, b"", b"")
    return seconds
