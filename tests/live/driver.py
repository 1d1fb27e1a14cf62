"""One agent in a throwaway home, with an empty environment, a mock API and a private tmux.

with Session("claude") as s:
    s.start()
    s.send("shell")                      # a word of the mock's script or the profile's tools
    s.expect("question", "permission")   # once the screen shows it, the badge must too
    s.press("approve")
    s.wait_job()
    s.end_job()
    s.finish()                           # lets the model end its turn, and expects `done`
assert not s.misses
"""

import contextlib
import itertools
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

from live import registry
from live.agent_profile import CACHE, KEYS
from live.mock import Mock

REPO = Path(__file__).resolve().parents[2]
FILES = Path(__file__).with_name("files")
SHELL_PROMPT = r"live\$\s*\Z"
SCREEN_DEADLINE = 60
BADGE_DEADLINE = 6  # under the 10 s after which a still screen counts as an interrupt
BADGE_HOLD = 1
POLL = 0.1
DETOUR_POLLS = 5  # half a second; in polls, so that it stretches on a machine that is overloaded
PASTE_PAUSE = 0.6  # agents take a key that closely follows text for part of a paste
KEY_PAUSE = 0.2  # two Escapes must be neither one sequence nor too far apart
JOB = "touch job.started\nwhile [ -e job.hold ]; do sleep 0.2; done\n"
INTERRUPTED = threading.Event()  # a signal reaches only the main thread, which tells the others


class Snapshot(NamedTuple):
    time: float
    badge: str
    title: str
    screen: str

    def excerpt(self):
        rows = [row for row in self.screen.splitlines() if row.strip()]
        return "\n".join(f"  | {row}" for row in [*rows[-30:], f"title: {self.title}"])


class Stuck(Exception):
    """The scenario cannot go on."""


class Session:
    """Options:

    install    how the agent gets our hooks: "setup", "marketplace" (Claude Code) or None
    product    False leaves us out altogether, to work on a profile; marks then check only screens
    env        more environment; `~` at the start of a value is the throwaway home
    tmux_conf  lines for ~/.tmux.conf, ahead of the one that loads us
    gaps       the profile's known gaps that apply to this scenario
    keep       leave the home on disk
    """

    def __init__(
        self, profile, *, install="setup", product=True, env=None, tmux_conf="", gaps=(), keep=False
    ):
        self.profile = registry.profiles()[profile] if isinstance(profile, str) else profile
        self.install, self.product, self.gaps, self.keep = install, product, gaps, keep
        self.extra_env, self.tmux_conf = env or {}, tmux_conf
        self.marks, self.misses, self.gaps_met = 0, [], []
        self.pane = self.tag = None  # the pane that keys and marks go to; the last prompt's tag
        self._serial = itertools.count(1)

    def __enter__(self):
        with contextlib.ExitStack() as undo:
            # Directly under /tmp, because a socket's path is limited to about 100 bytes.
            self.home = Path(tempfile.mkdtemp(prefix="live-", dir="/tmp")).resolve()
            if not self.keep:
                undo.callback(shutil.rmtree, self.home, ignore_errors=True)
            self.mock = Mock(self.profile)
            undo.callback(self.mock.close)
            self._seed()
            undo.callback(self._end_processes)
            if self.product and self.install:
                self._install()
            self.start_server()
            self._undo = undo.pop_all()
        return self

    def __exit__(self, *error):
        self._undo.close()

    def _seed(self):
        self.project = self.home / "project"
        self.socket = self.home / f"tmp/tmux-{os.getuid()}/default"
        self.socket.parent.mkdir(mode=0o700, parents=True)
        tools = [Path(found).parent for found in map(shutil.which, ("tmux", "node")) if found]
        path = [Path(sys.executable).parent, self.profile.bin, CACHE / "node22/bin", *tools]
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "TMUX_TMPDIR": str(self.home / "tmp"),
            "PATH": os.pathsep.join(map(str, [self.home / "bin", *path, "/usr/bin", "/bin"])),
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
            **{name: re.sub("^~", str(self.home), text) for name, text in self.extra_env.items()},
        }
        conf = [
            "set -s escape-time 0",
            # With these, tmux answers an agent that asks for the colours, as most terminals do.
            "set -g window-style 'fg=#d0d0d0,bg=#1e1e2e'",
            "set -g default-command \"exec env PS1='live$ ' bash --norc\"",
            self.tmux_conf,
        ]
        if self.product:
            conf.append(f"run-shell {shlex.quote(shlex.quote(str(REPO / 'claude-status.tmux')))}")
        self.write(".tmux.conf", "\n".join(conf) + "\n")
        self.write("project/job.sh", JOB)
        self.write("project/job.hold", "")
        self.run("git", "init", "-q")
        self.profile.seed(self)

    def _install(self):
        if self.install == "marketplace":
            self.run("claude", "plugin", "marketplace", "add", REPO)
            self.run("claude", "plugin", "install", "tmux-claude-status@tmux-claude-status")
        else:
            self.cli("setup", self.profile.agent, "--yes")

    def _end_processes(self):
        self.end_job()
        self.kill_server()
        if self.profile.stop_daemons:
            self.profile.stop_daemons(self)
        # Last, because an agent's parting hook would start another.
        if tracker := self.tracker_pid():
            self._end([tracker], signal.SIGTERM)

    # The home

    def write(self, path, content):
        """Write text, or anything else as JSON, to a path under the home."""
        file = self.home / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content if isinstance(content, str) else json.dumps(content, indent=2))

    def run(self, *command, check=True):
        """Run a command in the home, outside tmux, and return what it printed."""
        result = subprocess.run(
            list(map(str, command)),
            env=self.env,
            cwd=self.project,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=SCREEN_DEADLINE,
            check=False,
        )
        if check and result.returncode:
            raise Stuck(f"{shlex.join(result.args)} exited {result.returncode}\n{result.stdout}")
        return result.stdout.rstrip("\n")

    def cli(self, *args, check=True):
        """Run `claude-status` with this Python, which has the optional libraries already."""
        return self.run(
            sys.executable, REPO / "python/claude_status/__main__.py", *args, check=check
        )

    # Processes

    def _processes(self):
        """Every live process, as pid -> (parent, command line)."""
        rows = self.run("ps", "-Aww", "-o", "pid=,ppid=,stat=,args=").splitlines()
        fields = (row.split(None, 3) for row in rows)
        return {int(f[0]): (int(f[1]), f[-1]) for f in fields if not f[2].startswith("Z")}

    def tracker_pid(self):
        for file in self.home.glob(".local/state/claude-status/*/tracker.pid"):
            pid = int(file.read_text().strip() or 0)
            if re.search("claude.status", self._processes().get(pid, (0, ""))[1]):
                return pid
        return None

    def descendants(self, root):
        """The processes under `root`, without a tracker that one of them happened to start."""
        processes, tracker, found = self._processes(), self.tracker_pid(), [root]
        for pid in found:
            found += [p for p, (parent, _) in processes.items() if parent == pid and p != tracker]
        return found[1:]

    def _end(self, pids, how=None):
        """Signal the processes, or with no signal let them leave; kill those that stay."""
        for number in (how, signal.SIGKILL):
            for pid in pids if number else ():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)
            deadline = time.monotonic() + 5
            while (pids := self._processes().keys() & pids) and time.monotonic() < deadline:
                time.sleep(0.1)

    def kill_agent(self):
        """`kill -9` for everything under the pane's shell."""
        self._end(self.descendants(int(self.format("#{pane_pid}"))), signal.SIGKILL)

    # tmux

    def tmux(self, *args, check=True):
        return self.run("tmux", "-u", "-S", self.socket, *args, check=check)

    def start_server(self):
        new = ("new-session", "-dP", "-F#{pane_id}", "-smain", "-x120", "-y50", "-c", self.project)
        self.pane = self.tmux("-f", self.home / ".tmux.conf", *new)

    def kill_server(self):
        """End the server and wait for its agents. The home, the mock and the tracker stay."""
        server = self.tmux("display-message", "-p", "#{pid}", check=False)
        if server.isdigit():
            doomed = [int(server), *self.descendants(int(server))]
            self.tmux("kill-server", check=False)
            self._end(doomed)

    def new_window(self):
        """Open a shell in a window that nobody visits, and direct keys and marks at it."""
        self.pane = self.tmux("new-window", "-dP", "-F#{pane_id}", "-c", self.project)
        return self.pane

    def format(self, template):
        return self.tmux("display-message", "-p", "-t", self.pane, template)

    def screen(self):
        return self.tmux("capture-pane", "-p", "-t", self.pane)

    def badge(self):
        return self.format("#{@claude_status}") or "idle"

    def snapshot(self):
        """The badge, the title and the screen of one instant."""
        line = "#{@claude_status}|#{pane_title}"
        show = ["display-message", "-p", "-t", self.pane, line]
        first, _, screen = self.tmux(*show, ";", "capture-pane", "-p", "-t", self.pane).partition(
            "\n"
        )
        badge, _, title = first.partition("|")
        return Snapshot(time.monotonic(), badge or "idle", title, screen)

    # Waiting

    def wait(self, condition, what, timeout=SCREEN_DEADLINE):
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if INTERRUPTED.is_set():
                raise Stuck("interrupted")
            if time.monotonic() > deadline:
                raise Stuck(f"no {what} after {timeout} s\n{self.snapshot().excerpt()}")
            time.sleep(0.1)
        return result

    def see(self, seeing):
        """Wait for one of the profile's screens, or for a pattern; return the match."""
        pattern = self.profile.screens.get(seeing, seeing)
        return self.wait(lambda: re.search(pattern, self.screen()), f"{pattern!r} on screen")

    def see_gone(self, seeing):
        pattern = self.profile.screens.get(seeing, seeing)
        self.wait(lambda: not re.search(pattern, self.screen()), f"end of {pattern!r} on screen")

    # Acting

    def key(self, *names):
        for index, name in enumerate(names):
            time.sleep(KEY_PAUSE if index else PASTE_PAUSE)
            self.tmux("send-keys", "-t", self.pane, name)

    def press(self, meaning):
        self.key(*{**KEYS, **self.profile.keys}[meaning])

    def prompt(self, text):
        """Type a line and submit it."""
        self.tmux("send-keys", "-t", self.pane, "-l", text)
        self.see(re.escape(text[-12:]))
        self.key("Enter")

    def start(self, *args):
        """Start the agent from the pane's shell, and wait for its prompt box."""
        self.see(SHELL_PROMPT)
        command = shlex.join([self.profile.agent, *self.profile.args, *map(str, args)])
        self.tmux("send-keys", "-t", self.pane, "-l", f"clear; {command}\n")
        if self.profile.on_start:
            self.profile.on_start(self)
        self.expect("idle", "ready")

    def send(self, word):
        """Prompt for one of the mock's scripts, and return the tag of that turn."""
        self.tag = f"{word}-{next(self._serial)}"
        self.prompt(f"do:{self.tag}")
        return self.tag

    def release(self, tag=None):
        """Let a held reply end: the last prompt's, or that of a tag such as `summary`."""
        self.mock.gate(tag or self.tag).set()

    def wait_job(self):
        """Wait until the slow command, `sh job.sh`, runs. It lasts until `end_job`."""
        self.wait((self.project / "job.started").exists, "start of job.sh")

    def end_job(self):
        (self.project / "job.hold").unlink(missing_ok=True)

    # Marks

    def expect(self, state, seeing=None, hold=BADGE_HOLD, within=None):
        """Once `seeing` is on screen, the window's badge must reach `state` and stay there.

        No other state may last over half a second on the way. Only the one that shows now may, for
        `within` seconds, if that is given or if no screen says when the change has come.
        """
        if seeing:
            self.see(seeing)
            if state in ("done", "shells", "loop") and "busy" in self.profile.screens:
                self.see_gone("busy")  # some agents work on for a moment after their last words
        if not self.product:
            time.sleep(hold)
            return
        self.marks += 1
        gap = next((gap for gap in self.gaps if gap.truth == state), None)
        wanted = {state, gap.shown} if gap else {state}
        way = self._way_to(wanted, within or BADGE_DEADLINE)
        shown = way[-1][0]
        detours = way[1:-1] if within or not seeing else way[:-1]
        faults = [
            f"{wrong} for {seconds:.1f} s on the way to {state}"
            for wrong, polls, seconds in detours
            if polls > DETOUR_POLLS
        ]
        deadline = time.monotonic() + hold
        while shown in wanted and time.monotonic() < deadline:
            time.sleep(POLL)
            shown = self.badge()
        if shown not in wanted:
            faults.append(f"{shown} for {state}")
        elif shown != state:
            self.gaps_met.append(gap)
        if faults:
            evidence = self.cli("explain", "--pane", self.pane, check=False)
            summary = f"mark {self.marks}: {', '.join(faults)}"
            self.misses.append(f"{summary}\n{self.snapshot().excerpt()}\n{evidence}")

    def _way_to(self, wanted, within):
        """Each state that shows until a wanted one does, with for how many polls and seconds."""
        seen = [(self.badge(), time.monotonic())]
        while seen[-1][0] not in wanted and seen[-1][1] < seen[0][1] + within:
            time.sleep(POLL)
            seen.append((self.badge(), time.monotonic()))
        runs = [list(run) for _, run in itertools.groupby(seen, key=lambda each: each[0])]
        return [(run[0][0], len(run), run[-1][1] - run[0][1]) for run in runs]

    def streaming(self, tag=None):
        self.expect("running", f"tick {tag or self.tag}")

    def finish(self, state="done", tag=None):
        """See the closing text stream, let it end, and expect `state`."""
        self.streaming(tag)
        self.release(tag)
        self.expect(state, f"Finished {tag or self.tag}")

    def turn(self, word="plain", state="done"):
        self.send(word)
        self.finish(state)
