"""Commands that wait for a person, turns that stall, and the quiet work that is neither."""

import json
import os
import shlex
import signal
import sys
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from live import scenario
from live.mock import CLOSING, Reply, call

AGENTS = ("claude", "codex", "gemini")
LIMIT = 6  # seconds without progress, in place of five minutes
OPTIONS = {
    "tmux_conf": f"set -g @claude_stall_minutes {LIMIT / 60}\n"
    "set -g @claude_notify_command 'cat >> alerts.jsonl'"
}
PYTHON = shlex.quote(sys.executable)
DEV_SERVER = """\
import http.server, sys, threading
server = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
threading.Thread(target=server.serve_forever).start()
open("job.started", "w").close()
print("Serving. Press h and Enter for help", flush=True)
sys.stdin.readline()
"""


def shell_call(s, command, *, in_background=False):
    """With a terminal, if the agent can give it one."""
    if s.profile.agent == "codex":
        arguments = {"cmd": command, "tty": True, "yield_time_ms": 500 if in_background else 30000}
        arguments |= {"sandbox_permissions": "require_escalated", "justification": "For a test"}
        return call("exec_command", arguments)
    if s.profile.agent == "gemini":
        return call("run_shell_command", {"command": command, "is_background": in_background})
    return call("Bash", {"command": command, "run_in_background": in_background})


def run(s, script, **options):
    """Has the agent run a shell script, and returns once the script has begun."""
    (s.project / "job.started").unlink(missing_ok=True)
    name = f"job{len(s.mock.requests)}.sh"
    s.write(f"project/{name}", f"echo $$ >job.pid; touch job.started\n{script}\n")
    s.mock.script["run"] = [shell_call(s, f"sh {name}", **options), CLOSING]
    s.send("run")
    s.expect("question", "permission", hold=0)
    s.press("approve")
    s.wait_job()
    s.wait(lambda: row(s)["reason"] != "permission", "end of the dialog")


def row(s):
    rows = json.loads(s.cli("list", "--json"))["agents"]
    return next(each for each in rows if each["pane"] == s.pane)


def alerts(s, *reasons):
    file = s.home / "alerts.jsonl"
    events = map(json.loads, file.read_text().splitlines() if file.exists() else ())
    return [event["title"] for event in events if event["reason"] in reasons]


def pids_of(s, program, under=None):
    """Among the descendants of a process, by default of the script that `run` began."""
    pids = s.descendants(under or int((s.project / "job.pid").read_text()))
    shown = s.run("ps", "-o", "pid=,comm=", "-p", ",".join(map(str, pids or [1])), check=False)
    return [int(line.split()[0]) for line in shown.splitlines() if line.split()[1] == program]


def expect_prompt(s, program, under=None):
    s.wait(lambda: pids_of(s, program, under), f"start of {program}")
    began = time.monotonic()
    s.expect("question", within=5, hold=0)
    print(f"{program}: {time.monotonic() - began:.1f} s")
    s.expect("question", hold=3)
    found = row(s)
    assert (found["reason"], found["detail"].split()[:1]) == ("terminal_prompt", [program]), found


def end(s, program):
    for pid in pids_of(s, program) + pids_of(s, "tail"):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    s.expect("running", within=4)
    s.finish()


def expect_work(s):
    """For well over the limit, the turn is neither a question nor stalled."""
    s.expect("running", hold=2.5 * LIMIT)
    assert row(s)["reason"] == "turn"
    assert not alerts(s, "stalled", "terminal_prompt")
    assert "no progress" not in s.cli("explain", "--pane", s.pane)


def in_a_terminal(s, command):
    """Claude Code gives its commands none."""
    return f"tail -f /dev/null | script -qc '{command}' /dev/null" if is_claude(s) else command


def is_claude(s):
    return s.profile.agent == "claude"


@scenario(*AGENTS, **OPTIONS)
def signed_commit(s):
    """gpg-agent is no child of the agent, and its pinentry draws over the agent's own pane."""
    s.write(".gnupg/gpg-agent.conf", "pinentry-program /usr/bin/pinentry-curses\ns2k-count 65536\n")
    (s.home / ".gnupg").chmod(0o700)
    try:
        key = ("--quick-generate-key", "Ann <ann@example.org>", "ed25519")
        s.run("gpg", "--batch", "--pinentry-mode=loopback", "--passphrase=made-up", *key)
        s.run("git", "config", "user.name", "Ann")
        s.run("git", "config", "user.email", "ann@example.org")
        s.start()
        run(s, f"GPG_TTY={s.format('#{pane_tty}')} git commit -S --allow-empty -m Signed")
        daemon = int(s.run("gpg-connect-agent", "getinfo pid", "/bye").split()[1])
        expect_prompt(s, "pinentry-curses", daemon)
        assert "we type nothing there" in s.cli("send", "--pane", s.pane, "hello", check=False)
        s.wait(lambda: alerts(s, "terminal_prompt"), "alert")
        os.kill(*pids_of(s, "pinentry-curses", daemon), signal.SIGTERM)
        s.expect("running", within=4)
        s.finish()
    finally:
        s.run("gpgconf", "--kill", "all", check=False)


@scenario(*AGENTS, **OPTIONS)
def editor_pager_and_password(s):
    s.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "made-up", "-f", "key")
    s.start()
    for command in ("vim notes", "less job.sh", "ssh-keygen -y -f key"):
        program = command.split()[0]
        run(s, in_a_terminal(s, f"env TERM=xterm {command}"))
        expect_prompt(s, program)
        end(s, program)


@scenario(*AGENTS, **OPTIONS)
def password_of_a_hidden_program(s):
    """Linux hides the files and the sleep of this process from us, as it does those of sudo."""
    hide = "import ctypes, getpass\nctypes.CDLL(None).prctl(4, 0)  # PR_SET_DUMPABLE\n"
    s.write("project/ask.py", hide + "getpass.getpass()\n")
    (s.project / "asker").symlink_to(os.path.realpath(sys.executable))
    s.start()
    run(s, in_a_terminal(s, "./asker ask.py"))
    expect_prompt(s, "asker")
    end(s, "asker")


@scenario(*AGENTS, **OPTIONS)
def hung_command_stalls(s):
    """The agent's spinner and clock go on."""
    s.start()
    run(s, "mkfifo hold; cat hold")
    s.wait(lambda: row(s)["reason"] == "stalled", "stall", 4 * LIMIT)
    assert s.cli("list").splitlines()[1].startswith("stalled")
    s.expect("running", hold=LIMIT)
    assert alerts(s, "stalled") == [f"{s.profile.agent} has stalled"]
    assert s.cli("explain", "--pane", s.pane).count("progress") == 1
    (s.project / "hold").write_text("")
    s.wait(lambda: row(s)["reason"] == "turn", "end of the stall", 5)
    s.finish()


@scenario(*AGENTS, **OPTIONS)
def dead_stream_stalls(s):
    s.start()
    s.send("silent")
    # A hint that Claude takes off its screen after 10 s counts as output, and restarts the limit.
    s.wait(lambda: alerts(s, "stalled"), "alert", 10 + 3 * LIMIT)
    s.release()
    s.expect("done", f"Finished {s.tag}")


@scenario(*AGENTS, **OPTIONS)
def silent_compiler(s):
    s.start()
    run(s, f"{PYTHON} -c 'import os\nwhile os.path.exists(\"job.hold\"): sum(range(99999))'")
    expect_work(s)
    s.end_job()
    s.finish()


@contextmanager
def trickle(s):
    """The URL of a file that comes at ten bytes a second, until the job ends."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")
            while (s.project / "job.hold").exists():
                self.wfile.write(b"0123456789")
                time.sleep(1)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            s.end_job()
            server.shutdown()


@scenario(*AGENTS, **OPTIONS)
def slow_download(s):
    """So slow that curl has nothing to write to its file yet."""
    s.start()
    with trickle(s) as url:
        run(s, f"curl -s -o file {url}")
        expect_work(s)
    s.finish()


@scenario(*AGENTS, **OPTIONS)
def long_think(s):
    """The stream carries only keep-alives, so the screen has nothing but its spinner."""
    s.start()
    s.mock.script["think"] = [Reply("Finished {tag}.", held=True, silent=True, pings=True)]
    s.send("think")
    expect_work(s)
    s.release()
    s.expect("done", f"Finished {s.tag}")


@scenario(*AGENTS, **OPTIONS)
def dev_server_in_the_background(s):
    """It reads its terminal for shortcuts, while the turn goes on and after it."""
    s.write("project/serve.py", DEV_SERVER)
    s.start()
    run(s, f"{PYTHON} serve.py", in_background=True)
    expect_work(s)
    s.release()
    s.expect("shells", f"Finished {s.tag}", hold=1.5 * LIMIT)
    assert not alerts(s, "stalled", "terminal_prompt")


@scenario(*AGENTS, **OPTIONS)
def sleeping_laptop(s):
    """All is frozen for twice the limit, and the command then needs a moment to go on."""
    s.start()
    run(s, "mkfifo hold; cat hold")
    time.sleep(LIMIT / 3)
    # Not the pane's own job: its shell would take the terminal back, as no real sleep makes it.
    frozen = [s.tracker_pid(), int(s.format("#{pid}")), *pids_of(s, "cat")]
    try:
        for pid in frozen:
            os.kill(pid, signal.SIGSTOP)
        time.sleep(2 * LIMIT)
    finally:
        for pid in frozen:
            os.kill(pid, signal.SIGCONT)
    s.expect("running", hold=LIMIT * 2 / 3)
    (s.project / "hold").write_text("")
    s.finish()
    assert not alerts(s, "stalled", "terminal_prompt")
    assert "no progress" not in s.cli("explain", "--pane", s.pane)
