"""How long each command takes, from its start to its end, on a small board and a large one."""

import os
import pty
import statistics
import subprocess
import time

from support.fleet import Fleet
from support.transcripts import Transcript
from support.waiting import wait_for
from support.web import free_port

SIZES = (7, 333)
ROUNDS = 5  # and one before them, so that `sidebar` ends closed
# Each line is timed as one. PANE stands for a finished agent's.
COMMANDS = (
    *("--help", "list", "list --json", "log", "next", "last", "sidebar", "mute off"),
    *("diff --pane PANE", "show --pane PANE", "explain --pane PANE", "send --list --pane PANE"),
    *("park --pane PANE", "dismiss --pane PANE", "unread --pane PANE", "rename x --pane PANE"),
    *("wait --state done idle --pane PANE", "set done --pane %0", "statusline", "completions zsh"),
    *("restore --dry-run", "restart --outdated", "setup --dry-run", "uninstall --dry-run"),
    *("doctor", "web --background"),
)


def measure(sandbox):
    server = sandbox.tmux()
    fleet, figures = Fleet(server, 0), {}
    pane = _finished_agent(sandbox, server).pane
    sandbox.lend_libraries()
    server("set", "-g", "@claude_web_port", free_port())
    terminal, inner = pty.openpty()
    attach = ["tmux", "-u", "-S", server.socket, "attach", "-t", "main"]
    subprocess.Popen(attach, env=sandbox.env, stdin=inner, stdout=inner)  # it ends with the server
    subprocess.Popen(["cat"], stdin=terminal, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    os.close(inner)
    wait_for(lambda: server("list-clients"))
    for size in SIZES:
        fleet.grow(size - 1)
        for _ in range(4 * size):
            fleet.step()
        server.settle()
        for command in COMMANDS:
            words = command.replace("PANE", pane).split()
            times = [_run(server, words) for _ in range(ROUNDS + 1)][1:]
            name = command.partition(" --pane")[0]
            figures[f"{size}: {name}"] = 1000 * statistics.median(times)
    return figures


def _finished_agent(sandbox, server):
    top, log = sandbox.home / "project", Transcript(sandbox.home / "transcript.jsonl")
    sandbox.run("git", "init", "-q", top)
    log.turn("the first").edit(str(top / "app.py"), "old", "new", before="old\n")
    log.says("That is all.").close()
    about = {"cwd": str(top), "transcript_path": str(log.path)}
    return server.agent("api").hook("UserPromptSubmit", **about).hook("Stop", **about)


def _run(server, words):
    sandbox = server.sandbox
    command, env = [sandbox.root / "scripts/claude-status"], {**sandbox.env, **server.env}
    began = time.perf_counter()
    done = subprocess.run([*command, *words], env=env, input=b"{}", capture_output=True)
    taken = time.perf_counter() - began
    assert done.returncode == 0 or words == ["doctor"], (words, done.stderr)  # it finds no agents
    if words[0] == "web":
        subprocess.run([*command, "web", "--stop"], env=env, capture_output=True, check=True)
    return taken
