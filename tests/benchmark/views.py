"""The dashboard and the sidebar, timed by what reaches a client's terminal."""

import json
import os
import pty
import select
import statistics
import subprocess
import termios
import time
from fcntl import ioctl
from struct import pack

from benchmark.load import _cpu_seconds
from support.checkout import GIT, wait_for_snapshot
from support.fleet import Fleet
from support.waiting import wait_for

ROUNDS = 7
REST = 10
FILES, TURNS = 200, 1000
REPLY = "## Result\n\n| Test | Outcome |\n|-|-|\n" + "| `test_one` | **passes** |\n" * 20


def measure(server, agents):
    server.sandbox.lend_libraries()
    fleet = Fleet(server, 0)
    terminal, inner = pty.openpty()
    ioctl(inner, termios.TIOCSWINSZ, pack("4H", 40, 120, 0, 0))
    server("set", "-g", "@claude_notify_via", "off")
    attach = ["tmux", "-u", "-S", server.socket, "attach", "-t", "main"]
    client = subprocess.Popen(attach, env=server.sandbox.env, stdin=inner, stdout=inner)

    def drain(seconds):
        end = time.monotonic() + seconds
        while select.select([terminal], [], [], max(0, end - time.monotonic()))[0]:
            os.read(terminal, 1 << 16)

    def until(text, action, *arguments, **fields):
        drain(1)
        start, drawn = time.perf_counter(), b""
        action(*arguments, **fields)
        while text.encode() not in drawn:
            assert select.select([terminal], [], [], 20)[0], f"{text} was not drawn"
            assert time.perf_counter() < start + 60, f"{text} was not drawn"
            drawn += os.read(terminal, 1 << 16)
        return (time.perf_counter() - start) * 1000

    def change(letter):
        """From the start of a hook."""
        tool = {"tool_name": "Bash", "tool_input": {"command": letter * 8}}
        taken = until(letter * 8, fleet.fire, agents[0], "PermissionRequest", **tool)
        fleet.fire(agents[0], "SessionStart", source="clear")
        return taken

    try:
        wait_for(lambda: server("list-clients"))
        frames = []
        for number in range(ROUNDS):
            if number:
                os.write(terminal, b"q")
            frames.append(until("PROJECT", os.write, terminal, b"\x02A"))
        dash = [change(letter) for letter in "ABCDEFG"]
        os.write(terminal, b"q")
        until(f"{len(agents)} agents", server.cli, "sidebar")
        sidebar = [change(letter) for letter in "HIJKLMN"]
        shell = server("list-panes", "-aF", "#{?@_claude_sidebar,#{pane_pid},}").strip()
        pid = int(server.sandbox.run("pgrep", "-P", shell).stdout)
        drain(1)
        before = _cpu_seconds(pid)
        drain(REST)
        used = _cpu_seconds(pid) - before
        server.cli("sidebar")
        _finish_some_work(server)
        until("PROJECT", os.write, terminal, b"\x02A")
        os.write(terminal, b"/reviewed")
        opened = {}
        for key, mark in ((b"\x04", "first_9"), (b"\x14", "passes")):  # Ctrl-D and Ctrl-T
            for _ in range(ROUNDS):
                opened.setdefault(key, []).append(until(mark, os.write, terminal, key))
                os.write(terminal, b"q")
        diff, turns = map(statistics.median, opened.values())
    finally:
        client.kill()
        client.wait()
        os.close(terminal)
        os.close(inner)
    return {
        "dash_first_frame_ms": statistics.median(frames),
        "dash_change_ms": statistics.median(dash),
        "dash_diff_ms": diff,
        "dash_turns_ms": turns,
        "sidebar_change_ms": statistics.median(sidebar),
        "sidebar_rest_cpu_percent": used / REST * 100,
    }


def _finish_some_work(server):
    """An agent with a long conversation changes every file of a repository."""
    sandbox = server.sandbox
    top, log = sandbox.home / "reviewed", sandbox.home / "reviewed.jsonl"
    top.mkdir()

    def write_files(word):
        for number in range(FILES):
            (top / f"{number}.py").write_text("".join(f"{word}_{n} = 0\n" for n in range(100)))

    write_files("first")
    for command in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start")):
        subprocess.run([*GIT, *command], cwd=top, env=sandbox.env, check=True)
    said = [("user", "Go on."), ("assistant", [{"type": "text", "text": REPLY}])] * TURNS
    with log.open("w") as stream:
        for number, (role, content) in enumerate(said):
            place = {"uuid": str(number), "parentUuid": str(number - 1) if number else None}
            entry = {"type": role, **place, "message": {"role": role, "content": content}}
            print(json.dumps(entry, separators=(",", ":")), file=stream)
    agent, where = server.agent("reviewed"), {"cwd": str(top), "transcript_path": str(log)}
    began = time.time()
    agent.hook("UserPromptSubmit", prompt="go", **where)
    wait_for_snapshot(sandbox, began)
    write_files("changed")
    agent.hook("Stop", **where)
    wait_for(lambda: any((row["changes"] or {}).get("files") for row in sandbox.board()))
