"""The demo's scripted agents take answers as real ones do."""

import shlex
import time

from claude_status.views.dashboard.answer_panel import READING_TIME
from support.sandbox import ROOT


def test_the_demo_is_answered_from_the_dashboard(sandbox):
    sandbox.lend_libraries()
    screen = sandbox.tmux("set -g status off\nset -g prefix None", load=False).attach()
    screen.type(f"{shlex.quote(str(ROOT / 'scripts/claude-status'))} demo; echo ended $?\n")
    screen.wait_for_text("api ❓.*web ✅.*infra 📝.*ml ⚠")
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
    screen.wait_for_text("Six scripted agents")
    screen.press("d")
    screen.wait_for_text("ended 0")
