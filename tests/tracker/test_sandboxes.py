"""An agent with pids or a host name of its own."""

import shlex
import shutil
import subprocess
from functools import partial

import pytest

from support import machine
from support.standin import StandIn
from support.waiting import wait_equal

BWRAP = ["bwrap", "--dev-bind", "/", "/", "--die-with-parent"]
OWN_PIDS = ["--unshare-pid", "--proc", "/proc"]
OWN_NAME = ["--unshare-uts", "--hostname", "box"]
WALLS = {
    "pids": OWN_PIDS,
    "pids, with the machine's proc": ["--unshare-pid"],
    "name": OWN_NAME,
    "both": [*OWN_PIDS, *OWN_NAME],
}
can_sandbox = shutil.which("bwrap") and not subprocess.run([*BWRAP, *OWN_PIDS, "true"]).returncode
pytestmark = pytest.mark.skipif(
    bool(machine.PROCESSES) or not can_sandbox, reason="it takes bubblewrap and /proc"
)


def sandboxed(server, name, walls):
    shell, agent = server.agent(name), StandIn(server.sandbox)
    server.settle()
    shell.send(f"{shlex.join([*BWRAP, *walls, *agent.argv])} &")
    agent.started(server, shell.pane)
    namespace = agent.shell("readlink /proc/self/ns/pid").strip()
    agent.status = partial(agent.status, pidDomain=f"linux::{namespace}")
    agent.keeps_status = True
    return agent.status("idle")


def test_one_row_in_its_pane_whose_badge_goes_when_it_dies(server):
    def living():
        return [row["pane"] for row in server.sandbox.board() if row["reason"] != "died"]

    for count, (name, walls) in enumerate(WALLS.items(), 1):
        agent = sandboxed(server, f"w{count}", walls).reach("question")
        assert living() == [agent.pane], name
        agent.status("busy").wait("running")  # which no hook tells
        agent.ask().wait("question").send("kill -9 $$")
        agent.wait("idle")
        wait_equal(lambda: [row["reason"] for row in server.sandbox.board()], ["died"] * count)
        assert len(list(server.sandbox.state.parent.iterdir())) == 1, name


def test_two_with_the_same_pid_do_not_get_each_others_state(server):
    first = sandboxed(server, "api", OWN_PIDS).reach("question")
    second = sandboxed(server, "web", OWN_PIDS)
    assert first.pid == second.pid  # and so they write one status file
    second.reach("running").finish().wait("done")
    server.cli("list")
    assert first.state == "question"


def test_a_status_file_from_another_namespace_is_not_about_our_process(server):
    agent = server.agent("api", status_file=True).reach("question")
    agent.status("idle", pidDomain="linux::pid:[1]")
    server.agent("shell").status("busy", pidDomain="linux::pid:[1]")
    server.cli("list")
    assert [(row["pane"], row["state"]) for row in server.sandbox.board()] == [
        (agent.pane, "question")
    ]
