"""How long the user waits for a badge."""

import os
import pty
import random
import select
import statistics
import subprocess
import time

from support.fleet import TOOL, run_timed
from support.waiting import wait_for

ROUNDS = 30


def badges(fleet):
    units, stops, floors, approvals, interrupts = [], [], [], [], []
    fleet.server.settle()
    for _ in range(ROUNDS):
        agent = fleet.random.choice(fleet.agents)
        units += [run_timed("cat >/dev/null", "{}", fleet.sandbox.env) for _ in range(10)]
        _begin(fleet, agent)
        time.sleep(0.15)  # a turn takes longer than the tracker's pause between two writes
        start = time.perf_counter()
        fleet.fire(agent, "Stop", last_assistant_message="Done.")
        agent.status("idle")
        stops.append(_seen(agent, "done") - start)
        floors.append(_tmux_alone(fleet, agent))

        _begin(fleet, agent)
        fleet.fire(agent, "PermissionRequest", **TOOL)
        agent.status("waiting", waitingFor="permission prompt")
        _seen(agent, "question")
        approvals.append(_without_hook(agent, "busy", "running"))
        interrupts.append(_without_hook(agent, "idle", "idle"))
    unit = statistics.median(units)
    return {
        "unit_ms": unit * 1000,
        "stop_to_done_units": statistics.median(stops) / unit,
        "tmux_alone_units": statistics.median(floors) / unit,
        "approval_to_badge_ms": max(approvals) * 1000,
        "interrupt_to_badge_ms": max(interrupts) * 1000,
        "entry_ms": statistics.median(_load(fleet) for _ in range(15)) * 1000,
    }


def _begin(fleet, agent):
    fleet.fire(agent, "UserPromptSubmit", prompt="go")
    agent.status("busy")
    _seen(agent, "running")


def _seen(agent, state):
    """Poll as fast as tmux answers, and return when the window had the state."""
    deadline = time.perf_counter() + 20
    while agent.server.state(agent.pane) != state:
        assert time.perf_counter() < deadline, f"never {state}"
    return time.perf_counter()


def _tmux_alone(fleet, agent):
    """The least that any hook could do: read its input, and have tmux set one option."""
    setting = f"tmux -S {fleet.server.socket} set -w -t {agent.pane} @claude_status loop"
    time.sleep(0.05)
    start = time.perf_counter()
    run_timed(f"cat >/dev/null; {setting} >/dev/null 2>&1 &", "{}", fleet.sandbox.env)
    return _seen(agent, "loop") - start


def _without_hook(agent, status, state):
    time.sleep(random.uniform(0.05, 0.25))  # at any point of the tracker's beat
    start = time.perf_counter()
    agent.status(status)
    return _seen(agent, state) - start


def _load(fleet):
    """Into a new server each time, which has the most to be set up."""
    server = fleet.sandbox.tmux(load=False)
    start = time.perf_counter()
    fleet.sandbox.run(fleet.sandbox.root / "claude-status.tmux", env=server.env)
    seconds = time.perf_counter() - start
    server.settle()
    server.kill()
    return seconds


def next_key(fleet):
    """From the key's bytes entering a client's terminal to the new status line leaving it."""
    server = fleet.server
    for agent in fleet.agents:
        fleet.fire(agent, "PermissionRequest", **TOOL)
    server("set", "-g", "@claude_notify_via", "off")
    server("set", "-g", "status-left", "<#{pane_id}>")
    terminal, inner = pty.openpty()
    attach = ["tmux", "-u", "-S", server.socket, "attach", "-t", "main"]
    client = subprocess.Popen(attach, env=fleet.sandbox.env, stdin=inner, stdout=inner)
    wait_for(lambda: server("list-clients"))
    times = []
    for row in fleet.sandbox.board()[:ROUNDS]:
        while select.select([terminal], [], [], 0.2)[0]:
            os.read(terminal, 1 << 16)
        start, drawn = time.perf_counter(), b""
        os.write(terminal, b"\x02a")
        while f"<{row['pane']}>".encode() not in drawn:
            assert select.select([terminal], [], [], 20)[0], "the client did not move"
            drawn += os.read(terminal, 1 << 16)
        times.append(time.perf_counter() - start)
    client.kill()
    client.wait()
    for agent in fleet.agents:
        fleet.fire(agent, "SessionStart", source="clear")
    return {"next_ms": statistics.median(times) * 1000}
