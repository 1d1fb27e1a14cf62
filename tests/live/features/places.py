"""Real agents in places where their hooks mislead, or do not reach us."""

import json
import re
import shlex
import shutil

from live import scenario
from live.driver import SHELL_PROMPT
from live.scenarios.all_agents import approve_job, ask_permission


def panes_listed(s):
    return [row["pane"] for row in json.loads(s.cli("list", "--json"))["agents"]]


def follow_by_screen(s, command):
    """`command` shows an agent that runs elsewhere, with nothing of ours installed."""
    s.see(SHELL_PROMPT)
    s.prompt(command)
    s.expect("idle", "ready")
    s.wait(lambda: panes_listed(s) == [s.pane], "row")
    s.turn()
    if "permission" in s.profile.screens:
        ask_permission(s)
        approve_job(s)
        s.end_job()
        s.finish()
    s.prompt(s.profile.exit_command)
    s.wait(lambda: not panes_listed(s), "end of the row")


# sshd cannot give a session its terminal inside the harness's user namespace. Mosh can.
if shutil.which("mosh-server"):

    @scenario(install=None)
    def behind_mosh(s):
        agent = ["env", "-C", s.project, s.profile.agent, *s.profile.args]
        # The server gives up once its client has gone, so a scenario that fails leaves nothing.
        server = ["env", "MOSH_SERVER_NETWORK_TMOUT=10", "mosh-server", "new", "-i", "127.0.0.1"]
        answer = s.run(*server, "-c", "256", "--", *agent)
        port, key = re.search(r"MOSH CONNECT (\d+) (\S+)", answer).groups()
        follow_by_screen(s, f"MOSH_KEY={key} mosh-client 127.0.0.1 {port}")


if shutil.which("bwrap"):

    @scenario("claude")
    def in_a_sandbox_with_its_own_pids_and_name(s):
        walls = "--unshare-pid --proc /proc --unshare-uts --hostname box"
        s.see(SHELL_PROMPT)
        s.prompt(f"bwrap --dev-bind / / {walls} claude {shlex.join(s.profile.args)}")
        s.expect("idle", "ready")
        ask_permission(s)
        approve_job(s)
        s.end_job()
        s.finish()
        s.write("project/job.hold", "")
        ask_permission(s)
        assert panes_listed(s) == [s.pane]
        s.kill_agent()
        s.expect("idle", within=3)
