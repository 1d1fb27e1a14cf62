"""The demo's scripted agents change files and take answers as real ones do."""

import os
import shlex
import time

from claude_status.views.dashboard.answer_panel import READING_TIME
from support import manual
from support.sandbox import ROOT, is_running
from support.waiting import wait_for


def follow_the_guide(env, sandbox):
    printed = {
        name: sandbox.cli(name, *arguments, env=env, timeout=60).stdout
        for name, *arguments in manual.commands(ROOT / "docs/guide.md")
        if name not in ("demo", "restore")
    }
    assert "+SCHEMA_VERSION = 2" in printed["diff"]
    assert "/account" not in printed["diff"]  # the other agent's edit of that file
    assert "Add a users table" in printed["show"]
    assert "Login redirect" in printed["list"]
    assert "Login redirect" in printed["log"]
    assert "Run the tests" in sandbox.cli("send", "--list", "--pane", "%3", env=env).stdout


def test_the_demo_plays_the_guide_and_leaves_nothing(sandbox):
    sandbox.lend_libraries()
    (sandbox.home / ".tmux.conf").write_text("set -g status off\n")
    before = set(sandbox.home.rglob("*"))
    screen = sandbox.tmux("set -g status off\nset -g prefix None", load=False).attach()
    screen.type(f"{shlex.quote(str(sandbox.root / 'scripts/claude-status'))} demo; echo ended $?\n")
    screen.wait_for_text("api ❓.*web ✅.*infra 📝.*ml ⚠.*ci 🌀")
    screen.wait_for_text("Six scripted agents")
    screen.type("echo HOME=$HOME PID=$(cat ~/.local/state/*/*/tracker.pid)\n")
    home, tracker = screen.wait_for_text(r"HOME=(/\S+) PID=(\d+)").groups()
    follow_the_guide({**sandbox.env, "HOME": home, "TMUX": f"{home}/tmux,0,0"}, sandbox)
    screen.press("A")
    screen.wait_for_text(r"make migrate[\s\S]*1\. Yes")
    screen.keys("Right", "1")
    screen.wait_for_text("Sent to Users table: Yes")
    screen.wait_for_text("─ Learning rate")  # the next that waits
    screen.keys("Down")
    screen.wait_for_text(r"switch DNS[\s\S]*2\. No")
    screen.keys("Right", "Down", "Down", "Enter")
    screen.wait_for_text(r"Next prompt")
    time.sleep(READING_TIME)
    screen.type("try again\r")
    screen.wait_for_text("Sent to Cluster move: your prompt")
    screen.keys("Escape")
    screen.wait_for_text("Enter jump")
    screen.keys("q")
    screen.wait_for_text(r"PID=\d+")
    screen.press("a")
    screen.wait_for_text("Tune the learning rate|Ready to code")
    screen.press("d")
    screen.wait_for_text("ended 0")
    wait_for(lambda: not is_running(tracker))
    assert not os.path.exists(home)
    assert set(sandbox.home.rglob("*")) == before
