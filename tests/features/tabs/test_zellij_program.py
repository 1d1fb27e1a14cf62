"""Running Zellij: a shell script in place of 0.44, and the real 0.43 if it is on PATH."""

import os
import shlex
import shutil
import signal
import subprocess

import pytest

from claude_status.features.tabs import zellij_cli
from support.standin import StandIn
from support.waiting import wait_equal

ZELLIJ = shutil.which("zellij")
FAKE = """shift 2
panes='[{"id": 1, "is_plugin": false, "tab_id": 7, "tab_name": "%s"}]'
case $* in
--version) echo zellij 0.44.1 ;;
*list-panes*) printf "$panes" "$(cat ~/tab)" ;;
*rename-tab*) printf %s "$6" >~/next; mv ~/next ~/tab ;;
esac"""


def test_044_gets_a_tabs_name_as_one_argument_and_uninstalling_gives_it_back(sandbox, terminal):
    sandbox.program("zellij", FAKE)
    tab = sandbox.home / "tab"
    tab.write_text("-api $x")
    terminal(ZELLIJ_SESSION_NAME="work", ZELLIJ_PANE_ID="1").agent().prompt()
    wait_equal(tab.read_text, "-api $x 🔄")
    sandbox.cli("uninstall", "--yes")
    wait_equal(tab.read_text, "-api $x")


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
