"""`restart` and `update`.

The scenario for `update` exists only if CLAUDE_TARBALLS names a folder that holds what `npm pack`
gives for Claude Code 2.1.220 and 2.1.358, and for this platform's package of each. It runs the
npm on PATH.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from live import scenario
from live.agents.claude import load
from live.driver import REPO
from live.features.restore import expect_resumed, recorded
from live.mock import CLOSING, Reply, call
from support import npm_registry

TARBALLS = os.environ.get("CLAUDE_TARBALLS")
PACKAGE, OLD, NEW = "@anthropic-ai/claude-code", "2.1.220", "2.1.358"
OURS = [sys.executable, REPO / "python/claude_status/__main__.py"]


def board(s):
    return json.loads(s.cli("list", "--json"))


def row(s):
    found = next((row for row in board(s)["agents"] if row["pane"] == s.pane), {})
    return {**found, "job": job(s)}


def signals(s):
    """But the screen, which is read only in doubt."""
    line = re.search("signals: (.*)", s.cli("explain", "--pane", s.pane))[1]
    return set(line.split(", ")) - {"screen"}


def job(s):
    """What the pane's shell runs. The pid in the row may be a shared server's."""
    return int(s.run("ps", "-o", "tpgid=", "-p", s.format("#{pane_pid}")))


def expect_restarted(s, before, tag):
    s.wait(lambda: before["id"] not in board(s).get("restarts", {}), "end of the restart")
    assert job(s) not in (before["job"], int(s.format("#{pane_pid}"))), s.screen()
    expect_resumed(s, f"Finished {tag}|Restored previous conversation")  # Aider shows no history
    assert row(s).get("session_id") == before["session_id"], (board(s), s.screen())


def expect_history(s, tag):
    """The model is sent the earlier turn along with the next."""
    s.turn()
    assert any(f"Finished {tag}" in text and s.tag in text for text in map(str, s.mock.requests))


@scenario()
def restart_in_place(s):
    s.start()
    s.turn()
    s.cli("rename", "Fix login", "--pane", s.pane)
    s.cli("park", "--pane", s.pane)
    before, heard = row(s), signals(s)
    s.tmux("send-keys", "-t", s.pane, "-l", "xyz")
    s.see("xyz")
    said = s.cli("restart", "--pane", s.pane)
    assert "unsent text" in said, said
    s.key("BSpace", "BSpace", "BSpace")
    expect_restarted(s, before, s.tag)
    assert (row(s)["title"], row(s)["parked"]) == ("Fix login", True)
    expect_history(s, s.tag)
    assert signals(s) >= heard, s.cli("explain", "--pane", s.pane)


@scenario("codex")
def restart_what_was_reinstalled(s):
    """The shared server stays as old as it was, and must not keep the conversation outdated."""
    s.start()
    s.turn()
    before = row(s)
    (s.home / "bin").mkdir(exist_ok=True)
    (s.home / "bin/codex").symlink_to(s.profile.bin / "codex")
    assert "has been replaced" in s.cli("restart", "--outdated", "--yes")
    expect_restarted(s, before, s.tag)
    assert "No running agent is outdated" in s.cli("restart", "--outdated")


@scenario("claude")
def restart_before_the_first_prompt(s):
    s.start("--model", "haiku")
    before = row(s)
    assert s.cli("restart", "--pane", s.pane).endswith("restarted")
    assert row(s)["pid"] != before["pid"]
    s.see("Haiku")
    s.turn()


@scenario("claude", install=None)
def restart_what_is_older_than_setup(s):
    s.start()
    s.turn()
    before = row(s)
    assert "restart --outdated" in s.cli("setup", "claude", "--yes")
    assert "before it had our hooks" in s.cli("restart", "--outdated", "--yes")
    expect_restarted(s, before, s.tag)
    assert "No running agent is outdated" in s.cli("restart", "--outdated")


def environment(s):
    return sorted(Path(f"/proc/{row(s)['pid']}/environ").read_bytes().split(b"\0"))


@scenario("claude")
def restart_in_each_shell(s):
    """It keeps its own variables and its mute, and the clean-up after it does not run."""
    own = "env -u SSH_AUTH_SOCK GH_TOKEN=read-only ANTHROPIC_MODEL=haiku claude"
    body = f"mkdir scratch; {own} --permission-mode manual; rm -rf scratch"
    s.write(".local/share/fish/generated_completions/none", "")  # or fish reads every manual page
    for shell in filter(lambda shell: shutil.which(shell.split()[0]), ("bash", "zsh -f", "fish")):
        s.new_window()
        s.see("live")
        s.prompt(f"GH_TOKEN=admin SSH_AUTH_SOCK=/agent exec {shell}")
        s.prompt(
            f"function try; {body}; end; try" if shell == "fish" else f"try() {{ {body}; }}; try"
        )
        s.see("ready")
        s.turn()
        s.cli("mute", "--pane", s.pane)
        before, had = row(s), environment(s)
        assert s.cli("restart", "--pane", s.pane).endswith("restarted")
        expect_restarted(s, before, s.tag)
        assert environment(s) == had
        assert b"GH_TOKEN=read-only" in had
        assert row(s)["id"] in board(s)["muted"]
        (s.project / "scratch").rmdir()
        expect_history(s, s.tag)


def expect_pending(s, why):
    said = s.cli("restart", "--pane", s.pane)
    assert f"pending, as {why}" in said, said + s.screen()


@scenario("claude", "copilot", "grok")
def restart_with_a_stashed_draft(s):
    s.start()
    s.turn()
    before = row(s)
    s.tmux("send-keys", "-t", s.pane, "-l", "xyz")
    s.see("xyz")
    s.key("C-s")
    s.see("(?i)stashed")
    expect_pending(s, "it has a stashed draft")
    s.key("C-s")
    s.see("xyz")
    s.key("BSpace", "BSpace", "BSpace")
    expect_restarted(s, before, s.tag)


@scenario("claude")
def restart_at_a_usage_limit(s):
    """Only a subscription has such limits, so it gets a made-up login in place of its key."""
    limit = {"status": "rejected", "reset": int(time.time()) + 3600}
    limit |= {"representative-claim": "five_hour", "overage-status": "rejected"}
    headers = [(f"anthropic-ratelimit-unified-{name}", value) for name, value in limit.items()]
    s.mock.script["limit"] = [Reply(status=429, headers=headers)]
    login = {"accessToken": "made-up", "refreshToken": "made-up", "expiresAt": 4e12}
    login |= {"scopes": ["user:inference", "user:profile"], "subscriptionType": "max"}
    s.write(".claude/.credentials.json", {"claudeAiOauth": login})
    s.see("live")
    s.prompt("unset ANTHROPIC_API_KEY")
    s.start()
    s.turn()
    before, tag = row(s), s.tag
    s.send("limit")
    s.see("Continuing automatically")
    expect_pending(s, "it will go on when its usage limit resets")
    s.key("Escape")
    s.wait(lambda: "restarts" not in board(s), "end of the restart")
    assert row(s)["pid"] != before["pid"]
    s.see(f"Finished {tag}")


@scenario("claude", install=None)
def restart_with_a_wakeup_and_no_hooks(s):
    wakeup = {"delaySeconds": 900, "reason": "Look again", "prompt": "Hello", "noop": False}
    s.mock.script["wake"] = [load("ScheduleWakeup"), call("ScheduleWakeup", wakeup), CLOSING]
    s.mock.script["unwake"] = [call("ScheduleWakeup", {"stop": True}), CLOSING]
    s.start()
    s.turn("wake")
    before = row(s)
    expect_pending(s, "it will wake itself")
    s.cli("restart", "--cancel")
    s.turn("unwake")
    assert s.cli("restart", "--pane", s.pane).endswith("restarted")
    expect_restarted(s, before, s.tag)


@scenario("claude")
def restart_what_moved_to_the_background(s):
    """A daemon has the conversation, and a new process in the pane would show its old half."""
    s.start()
    s.turn()
    s.key("Left")
    s.see("(?i)enter to (open|return)")
    s.key("Enter")
    s.see_gone("(?i)enter to (open|return)")
    s.see("ready")
    s.turn()
    before = job(s)
    said = s.cli("restart", "--pane", s.pane, check=False)
    assert "not restarted, as its pane only shows" in said, said
    assert job(s) == before


def kill_ours(s):
    """The tracker, and the worker that it has started."""
    if tracker := s.tracker_pid():
        for pid in [*s.descendants(tracker), tracker]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def has_gone(pid):
    with suppress(ProcessLookupError):
        os.kill(pid, 0)
        return False
    return True


@scenario("claude")
def restart_through_kill_9(s):
    """The suite kills at exact points. Here each is as near as we can see it from outside."""
    s.start()
    s.turn()
    points = {
        "protected entry": lambda old: any(entry["restarting"] for entry in recorded(s)),
        "end of the agent": has_gone,
        "typed line": lambda old: has_gone(old) and "--as" in s.screen(),
        "new agent": lambda old: has_gone(old) and "claude" in s.format("#{pane_current_command}"),
    }
    for name, is_reached in points.items():
        before = row(s)
        asking = threading.Thread(target=s.cli, args=["restart", "--pane", s.pane])
        asking.start()
        s.wait(partial(is_reached, before["pid"]), name)
        kill_ours(s)
        asking.join()
        expect_restarted(s, before, s.tag)
    expect_history(s, s.tag)


def install(s, *command):
    """npm unpacks hundreds of megabytes, which can take longer than `s.run` waits."""
    done = subprocess.run(command, env=s.env, input="", capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def version(s):
    return json.loads((s.home / f".claude/sessions/{row(s)['pid']}.json").read_text())["version"]


if TARBALLS:

    @scenario("claude")
    def update_three_with_one_mid_turn(s):
        (s.home / "bin").mkdir(exist_ok=True)
        state = json.loads((s.home / ".claude.json").read_text())
        s.write(".claude.json", {**state, "fullscreenUpsellSeenCount": 99})  # or a dialog offers it
        (s.home / "bin/npm").symlink_to(shutil.which("npm"))
        with npm_registry.serving(s.home) as registry:
            for file in sorted(Path(TARBALLS).glob("*.tgz")):  # the last becomes `latest`
                registry.publish(file.read_bytes())
            flags = ["--global", "--prefix", s.home, f"--allow-scripts={PACKAGE}"]
            install(s, s.home / "bin/npm", "install", *flags, f"{PACKAGE}@{OLD}")
            agents = []
            for is_mid_turn in (False, False, True):
                s.new_window()
                s.start()
                s.turn()
                if is_mid_turn:
                    s.streaming(s.send("plain"))
                assert version(s) == OLD
                agents.append((row(s), s.tag))
            said = install(s, *OURS, "update", "claude", "--yes")
        print(said)
        assert re.search(f"{OLD} is installed, by npm. The newest is {NEW}", said), said
        assert (said.count(": restarted"), said.count("it is in a turn")) == (2, 1), said
        assert row(s)["pid"] == agents[-1][0]["pid"]
        s.streaming()
        s.release()
        for before, tag in agents:
            s.pane = before["pane"]
            expect_restarted(s, before, tag)
            assert version(s) == NEW
            expect_history(s, tag)
        offline = s.cli("update", "claude", "--yes", check=False)
        assert "are you offline?" in offline, offline
