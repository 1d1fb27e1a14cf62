"""What real clients, terminals and programs receive. The other files here have the rules."""

import json
import os
import shutil
import subprocess
import termios
import time

import pytest

from claude_status import protocol
from support.sandbox import is_running
from support.waiting import wait_equal, wait_for

ITERM = {"TERM_PROGRAM": "iTerm.app"}


def test_one_alert_takes_every_route_past_a_stuck_terminal_and_a_hung_command(server, attach):
    sandbox = server.sandbox
    os.mkfifo(sandbox.home / "gate")
    server("set-environment", "-g", "TOKEN", "sesame")
    server("set", "-g", "@claude_notify_command", "cat >event; echo $$ $TOKEN >pid; read _ <gate")
    stuck, iterm, unknown = attach(**ITERM), attach(**ITERM), attach()
    descriptor = os.open(stuck.name, os.O_WRONLY | os.O_NOCTTY)
    termios.tcflow(descriptor, termios.TCOOFF)
    server.agent("2.1.358").prompt().ask("echo #{pid} %H #[fg=red]")
    words = "claude needs permission - main:1 my home: echo #{pid} %H #[fg=red]"
    wait_equal(iterm.alerts, [words])
    unknown.wait_for(r"main:1 my home: echo #\{pid\} %H # ?\[fg=red\]")
    assert unknown.find("\a") and unknown.alerts() == []
    assert "main:1  claude  my home" in server.cli("list").stdout
    pid, token = wait_for(lambda: sandbox.run("cat", "pid").stdout).split()
    assert (is_running(pid), token) == (True, "sesame")
    assert json.loads((sandbox.home / "event").read_text())["event"] == "wait"
    (sandbox.home / "gate").write_text("\n")
    termios.tcflow(descriptor, termios.TCOON)
    os.close(descriptor)


def test_tmux_tells_us_a_terminals_own_name_and_its_focus(server, attach):
    if server.version < (3, 3):
        pytest.skip("tmux asks for the name from 3.2, and tells focus from 3.3")
    server("set", "-s", "focus-events", "on")
    client = attach(**ITERM)
    client.wait_for(r"\x1b\[>q")
    client.type("\x1bP>|WezTerm 2024\x1b\\\x1b[O")
    wait_for(lambda: "focused" not in server("list-clients", "-F", "#{client_flags}"))
    server.agent(beside="home").reach("question")
    client.wait_for(r"\]777;notify;claude needs")


def test_the_mute_command(server):
    agent = server.agent("api").reach("question")
    server.cli("mute", "--pane", agent.pane)
    server.cli("mute")
    listed = server.cli("list").stdout
    assert "question (muted)" in listed
    assert "Alerts are muted: " in listed and "/scripts/claude-status mute off" in listed
    server.cli("mute", "off", "--pane", agent.pane)
    server.cli("mute", "2h")
    [(who, until)] = json.loads(server.cli("list", "--json").stdout)["muted"].items()
    assert (who, until) == ("all", pytest.approx(time.time() + 7200, abs=100))
    server.cli("mute", "off")
    assert "muted" not in server.sandbox.ask(protocol.Barrier())


@pytest.mark.skipif(not shutil.which("strace"), reason="strace sees every program that starts")
def test_an_agents_text_is_in_no_processs_arguments(sandbox):
    """The trace covers the tmux server, the tracker that it starts, and all their children."""
    for notifier in ("notify-send", "osascript"):
        sandbox.program(notifier, 'touch "$HOME/notified"')
    server, trace = sandbox.tmux("set -g @claude_notify_via desktop", load=False), sandbox.bin / "t"
    argv = ["strace", "-fs9999", "-etrace=execve", "-o", trace, "-p", str(server.pid)]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as strace:
        try:
            if "attached" not in strace.stderr.readline():
                pytest.skip("this user may not trace")
            server.load()
            screen, agent = server.attach(), server.agent("api").prompt()
            server("select-pane", "-t", agent.pane, "-T", "✳ SECRET title")
            wait_equal(lambda: server.format("#{@_claude_title}", agent.pane), "SECRET title")
            agent.ask("mysql -pSECRET")
            screen.wait_for_text("SECRET title.*mysql -pSECRET")
            wait_for((sandbox.home / "notified").exists)
        finally:
            strace.kill()  # on SIGTERM it can wait for ever for a tracee that is inside vfork
    assert "source-file" in trace.read_text()
    assert "SECRET" not in trace.read_text()
