"""Zellij 0.44 through a stand-in for its command line, and 0.43 for real if it is on PATH."""

import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from claude_status.features.tabs import zellij_cli
from support.standin import StandIn
from support.waiting import wait_equal, wait_for

ZELLIJ = shutil.which("zellij")


class Fake:
    """Plugin 1 is on another tab than terminal 1, and no tab's id is its position."""

    def __init__(self, sandbox, terminal):
        self.folder, self.terminal = sandbox.folder / "zellij", terminal
        self.folder.mkdir()
        script = Path(__file__).with_name("fake_zellij.py")
        sandbox.program("zellij", f'exec python3 {shlex.quote(str(script))} {self.folder} "$@"')
        for name, text in {"tab.4": "home", "tab.7": "-api $x", "focus": "terminal_0"}.items():
            self.write(name, text)
        self.write("looks", "")
        self.place({0: 4, 1: 7, 2: 7})

    def write(self, name, text):
        (self.folder / "next").write_text(text)
        (self.folder / "next").replace(self.folder / name)

    def place(self, tabs, **extra):
        panes = [{"id": id, "is_plugin": False, "tab_id": tab, **extra} for id, tab in tabs.items()]
        self.write("panes", json.dumps([*panes, {"id": 1, "is_plugin": True, "tab_id": 4}]))

    def agent(self, pane):
        return self.terminal(ZELLIJ_SESSION_NAME="work", ZELLIJ_PANE_ID=str(pane)).agent()

    def wait_for_tabs(self, *names):
        wait_equal(lambda: [f.read_text() for f in sorted(self.folder.glob("tab.*"))], list(names))

    def wait_for_looks(self, count):
        self.write("looks", "")
        wait_for(lambda: len((self.folder / "looks").read_text().split()) >= count)


@pytest.fixture
def fake(sandbox, terminal):
    return Fake(sandbox, terminal)


def test_a_tab_shows_its_most_urgent_pane_and_gets_its_name_back(fake):
    first, second = fake.agent(1).prompt(), fake.agent(2)
    fake.wait_for_tabs("home", "-api $x 🔄")
    second.prompt().ask()
    fake.wait_for_tabs("home", "-api $x ❓")
    second.kill()
    fake.wait_for_tabs("home", "-api $x 🔄")
    first.hook("SessionEnd")
    fake.wait_for_tabs("home", "-api $x")


def test_the_badge_follows_a_rename_and_a_move(fake):
    fake.agent(1).prompt().finish()
    fake.wait_for_tabs("home", "-api $x ✅")
    fake.write("tab.7", "mine")
    fake.wait_for_tabs("home", "mine ✅")
    fake.write("focus", "terminal_2")
    fake.wait_for_tabs("home", "mine")
    fake.agent(0).prompt().finish()
    fake.wait_for_tabs("home ✅", "mine")
    fake.place({0: 7, 2: 7}, is_fullscreen=True)
    fake.wait_for_tabs("home", "mine ✅")


def test_a_name_that_ends_like_a_badge_survives(configure, fake):
    configure("@claude_badge_icons ascii\n")
    fake.write("tab.7", "why ?")
    agent = fake.agent(1).prompt().ask()
    fake.wait_for_tabs("home", "why ? ?")
    agent.hook("SessionEnd")
    fake.agent(0).prompt()
    fake.wait_for_tabs("home >", "why ?")


def test_sitting_keeps_done_and_leaving_clears_it(fake):
    fake.agent(0).prompt().finish()
    fake.wait_for_looks(3)
    fake.wait_for_tabs("home ✅", "-api $x")
    fake.write("focus", "terminal_1")
    fake.wait_for_tabs("home", "-api $x")


def test_a_restart_does_not_double_the_badge_and_uninstalling_removes_it(sandbox, fake):
    agent = fake.agent(1).prompt()
    fake.wait_for_tabs("home", "-api $x 🔄")
    sandbox.kill_tracker(signal.SIGTERM)
    agent.ask()
    fake.wait_for_tabs("home", "-api $x ❓")
    sandbox.cli("uninstall", "--yes")
    fake.wait_for_tabs("home", "-api $x")


def test_no_alert_for_the_tab_in_view(sandbox, configure, fake):
    configure("@claude_notify_command cat >event.new; mv event.new event\n")
    fake.agent(0).prompt().ask("in view")
    fake.agent(1).prompt().ask("hidden")
    event = json.loads(wait_for(lambda: next(sandbox.home.glob("event"), None)).read_text())
    assert (event["detail"], event["count"]) == ("hidden", 1)


def test_a_tab_in_view_alerts_once_its_user_has_left(sandbox, configure, fake):
    configure("@claude_notify_command cat >event.new; mv event.new event\n")
    agent = fake.agent(0).prompt()
    agent.shell('touch -at 202001010000 "/dev/$(ps -o tty= -p $$ | tr -d " ")"')
    agent.ask("in view")
    event = json.loads(wait_for(lambda: next(sandbox.home.glob("event"), None)).read_text())
    assert event["detail"] == "in view"


class Real:
    def __init__(self, sandbox):
        self.sandbox = sandbox
        config = sandbox.home / ".config/zellij"
        config.mkdir(parents=True)
        (config / "config.kdl").write_text(
            'show_startup_tips false\nshow_release_notes false\ndefault_shell "sh"\n'
            "session_serialization false\n"
        )
        self.calls = sandbox.folder / "calls"
        self.calls.touch()
        sandbox.program("zellij", f'echo "$*" >>{self.calls}; exec {shlex.quote(ZELLIJ)} "$@"')
        self.env = {"ZELLIJ_SOCKET_DIR": f"{sandbox.folder}/z", "TMPDIR": str(sandbox.folder)}
        self.argv = ["env", *map("=".join, self.env.items()), "zellij", "--session", "work"]

    def __call__(self, *words):
        return self.sandbox.run(ZELLIJ, "--session", "work", "action", *words, env=self.env).stdout

    def focused(self):
        return self("list-clients").split()[4:5]

    def agent(self, type_line, **options):
        """In a second tab, `api`."""
        wait_equal(self.focused, ["terminal_0"], timeout=60)
        self("new-tab", "--name", "api")
        wait_equal(self.focused, ["terminal_1"])
        agent = StandIn(self.sandbox, **options)
        script = agent.base.with_suffix(".sh")
        script.write_text("exec " + shlex.join(agent.argv))
        self("write-chars", f"{type_line} {script}\n")
        return agent

    def go_to_tab(self, number):
        self("go-to-tab", str(number))
        wait_equal(self.focused, [f"terminal_{number - 1}"])

    def wait_for_summary(self, text):
        def piped():
            lines = self.calls.read_text().splitlines()
            return [line.partition("pipe_claude_status::")[2] for line in lines if "pipe" in line]

        wait_equal(lambda: piped()[-1:], [text], self.calls.read_text)

    def close(self):
        listed = subprocess.check_output(["ps", "-Aww", "-o", "pid=,args="], text=True)
        for line in listed.splitlines():
            if f"--server {self.sandbox.folder}/" in line:
                os.kill(int(line.split()[0]), signal.SIGKILL)


@pytest.fixture
def real(sandbox):
    if not ZELLIJ or " 0.43." not in sandbox.run(ZELLIJ, "--version").stdout:
        pytest.skip("needs Zellij 0.43 on PATH")
    real = Real(sandbox)
    yield real
    real.close()


def test_a_call_that_outlives_the_tracker_cannot_spin_for_ever(sandbox):
    sandbox.program("zellij", "ulimit -t")
    limits = []

    def job():
        limits.append((yield ["pipe"]))

    zellij_cli.finish({**sandbox.env, "ZELLIJ_SESSION_NAME": "work"}, job())
    assert limits == ["5\n"]


def test_043_pipes_a_summary_clears_on_a_visit_and_renames_nothing(sandbox, terminal, real):
    terminal(*real.argv)
    agent = real.agent("sh")
    agent.started()
    real.go_to_tab(1)
    agent.prompt().finish()
    real.wait_for_summary("✅1")
    real.go_to_tab(2)
    real.wait_for_summary("")
    assert [row["reason"] for row in sandbox.board()] == ["seen"]
    assert real("query-tab-names").splitlines() == ["Tab #1", "api"]


def test_043_titles_the_pane_of_an_agent_that_does_not(terminal, real):
    screen = terminal(*real.argv)
    agent = real.agent("sh", kind="kiro")
    agent.started()
    agent.hook("UserPromptSubmit")
    screen.wait_for("kiro 🔄")


def test_zellij_inside_tmux_paints_no_tmux_window(sandbox, server, real):
    outer = server.window("outer", command=real.argv)
    agent = real.agent("sh")
    agent.started()
    assert agent.shell("echo $TMUX_PANE") == outer + "\n"
    agent.prompt().ask()
    real.wait_for_summary("❓1")
    assert [row["pane"] for row in sandbox.board()] == [None]
    assert server.state(outer) == "idle"


def test_tmux_inside_zellij_is_tmuxs_alone(sandbox, terminal, real):
    terminal(*real.argv)
    socket = sandbox.folder / "inner"
    agent = real.agent(f"tmux -S {socket} -f /dev/null new-session sh")
    agent.started()
    try:
        assert agent.shell("echo $ZELLIJ_PANE_ID") == "1\n"
        agent.prompt().ask()
        state = ("tmux", "-S", socket, "display-message", "-p", "#{@claude_status}")
        wait_equal(lambda: sandbox.run(*state).stdout, "question\n")
        assert real.calls.read_text() == "--session work\n"
    finally:
        sandbox.run("tmux", "-S", socket, "kill-server")
