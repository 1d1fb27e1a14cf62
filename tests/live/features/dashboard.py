"""Answering a real agent from the dashboard."""

import shlex
import sys

from live import scenario
from live.driver import REPO, SHELL_PROMPT

DASH = [sys.executable, str(REPO / "python/claude_status/__main__.py"), "dash"]


@scenario("claude", ci=True)
def approved_from_dashboard(s):
    s.start()
    s.send("shell")
    s.expect("question", "permission")
    agent, dashboard = s.pane, s.new_window()
    s.see(SHELL_PROMPT)
    s.tmux("send-keys", "-t", dashboard, "-l", f"{shlex.join(DASH)}\n")
    s.see(r"question .*sh job\.sh")
    s.see("permission")
    s.key("Right")
    s.see("typing into")
    s.key("Down")
    s.see("❯ 2")
    s.tmux("send-keys", "-t", dashboard, "Up", "Enter")  # faster than the preview follows
    s.wait_job()
    s.pane = agent
    s.expect("running")
    s.end_job()
    s.finish()
