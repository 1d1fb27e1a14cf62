"""The demo's scripted agents take answers as real ones do."""

import os
import shlex
import time

from claude_status.views.dashboard.answer_panel import READING_TIME
from support.sandbox import ROOT, is_running
from support.waiting import wait_for


def test_the_demo_draws_real_badges_takes_answers_and_leaves_nothing(sandbox):
    sandbox.lend_libraries()
    (sandbox.home / ".tmux.conf").write_text("set -g status off\n")
    before = set(sandbox.home.rglob("*"))
    screen = sandbox.tmux("set -g status off\nset -g prefix None", load=False).attach()
    screen.type(f"{shlex.quote(str(ROOT / 'scripts/claude-status'))} demo; echo ended $?\n")
    screen.wait_for_text("api ❓.*web ✅.*infra 📝.*ml ⚠.*ci 🌀")
    screen.wait_for_text("Six scripted agents")
    screen.type("echo HOME=$HOME PID=$(cat ~/.local/state/*/*/tracker.pid)\n")
    home, tracker = screen.wait_for_text(r"HOME=(/\S+) PID=(\d+)").groups()
    screen.press("A")
    screen.wait_for_text(r"make migrate[\s\S]*1\. Yes")
    screen.keys("Right", "1")
    screen.wait_for_text("Sent to api: Yes")
    screen.wait_for_text("─ ml")  # the next that waits
    screen.keys("Down")
    screen.wait_for_text(r"switch DNS[\s\S]*2\. No")
    screen.keys("Right", "Down", "Down", "Enter")
    screen.wait_for_text(r"Next prompt")
    time.sleep(READING_TIME)
    screen.type("try again\r")
    screen.wait_for_text("Sent to infra: your prompt")
    screen.keys("Escape")
    screen.wait_for_text("Enter jump")
    screen.keys("q")
    screen.wait_for_text(r"PID=\d+")
    screen.press("a")
    screen.wait_for_text("Send any prompt|Ready to code")
    screen.press("d")
    screen.wait_for_text("ended 0")
    wait_for(lambda: not is_running(tracker))
    assert not os.path.exists(home)
    assert set(sandbox.home.rglob("*")) == before
