"""`restart` and `update`.

The scenario for `update` exists only if CLAUDE_TARBALLS names a folder that holds what `npm pack`
gives for Claude Code 2.1.220 and 2.1.358, and for this platform's package of each.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tarfile
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from live import scenario
from live.driver import REPO
from live.features.restore import expect_resumed, recorded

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
        "typed line": lambda old: has_gone(old) and "--check" in s.screen(),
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


@contextmanager
def npm_registry(s):
    """Serves the tarballs on loopback, as files: one for each package, that lists its versions."""

    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    folder, packages = s.home / "registry", {}
    folder.mkdir()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for file in Path(TARBALLS).resolve().glob("*.tgz"):
            (folder / file.name).symlink_to(file)
            with tarfile.open(file) as archive:
                about = json.load(archive.extractfile("package/package.json"))
            about["dist"] = {"tarball": f"{url}/{file.name}"}
            about["hasInstallScript"] = "postinstall" in about.get("scripts", {})
            packages.setdefault(about["name"], {})[about["version"]] = about
        for name, versions in packages.items():
            listing = {"name": name, "dist-tags": {"latest": NEW}, "versions": versions}
            s.write(f"registry/{name}", listing)
        s.write(".npmrc", f"registry={url}\naudit=false\nfund=false\nupdate-notifier=false\n")
        threading.Thread(target=server.serve_forever).start()
        try:
            yield
        finally:
            server.shutdown()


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
        with npm_registry(s):
            install(s, "npm", "install", "-g", "--prefix", s.home, f"{PACKAGE}@{OLD}")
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
