"""A throwaway home with an empty environment, and tmux servers on sockets of their own."""

import json
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from support.screen import Screen
from support.standin import StandIn
from support.waiting import wait_equal, wait_for

ROOT = Path(__file__).resolve().parents[2]
TMUX = shutil.which("tmux")
_PLUGIN_FILES = ("claude-status.tmux", "hooks.json", "plugin.json", "pyproject.toml")


def is_running(pid):
    state = subprocess.run(["ps", "-o", "state=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


class Sandbox:
    def __init__(self, home="my home", root=ROOT):
        # pytest's own folders are too deep for a socket's path.
        self.folder = Path(tempfile.mkdtemp(prefix="cs-", dir="/tmp")).resolve()
        self.home = self.folder / home
        self.home.mkdir(parents=True)
        self.root = root
        self.bin = self.folder / "bin"
        self.bin.mkdir()
        (self.bin / "tmux").symlink_to(TMUX)
        self.program("python3", f'exec {shlex.quote(sys.executable)} "$@"')
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "TMUX_TMPDIR": str(self.folder),
            "LANG": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/sh",
        }
        self.servers = []

    @property
    def state(self):
        host = os.uname().nodename if sys.platform == "linux" else "local"
        base = self.home / ".local/state/claude-status"
        return next(base.glob("*"), base / host)

    def program(self, name, script):
        """Put a shell script on the sandbox's PATH."""
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)
        return self.bin / name

    def copy_plugin(self, name, version=None):
        copy = self.folder / name
        for folder in ("scripts", "python"):
            shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("*.pyc"))
        for file in _PLUGIN_FILES:
            shutil.copy(ROOT / file, copy)
        if version:
            (copy / "plugin.json").write_text(json.dumps({"version": version}))
        return copy

    def record_hook_calls(self):
        """Use a copy of the plugin whose hook notes each event in the file that this returns."""
        self.root = self.copy_plugin("recording")
        hook, calls = self.root / "scripts/hook", self.folder / "calls"
        hook.write_text(hook.read_text().replace("\nexec >", f'\necho "$2" >>{calls}\nexec >', 1))
        return calls

    def run(self, *argv, env=None, input="", timeout=60):
        return subprocess.run(
            [str(word) for word in argv],
            env={**self.env, **(env or {})},
            input=input,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=timeout,
            cwd=self.home if self.home.exists() else self.folder,
        )

    def cli(self, *arguments, check=True, **options):
        result = self.run(self.root / "scripts/claude-status", *arguments, **options)
        assert not check or result.returncode == 0, result.stderr + self.log()
        return result

    def board(self):
        return json.loads(self.cli("list", "--json").stdout)["agents"]

    def request(self, op):
        """Ask the tracker directly."""
        ask = f"import json, claude_status.client as c; print(json.dumps(c.request({op!r})))"
        result = self.run(sys.executable, "-c", ask, env={"PYTHONPATH": str(self.root / "python")})
        return json.loads(result.stdout)

    def trackers(self):
        """The command lines of trackers that run from a copy of the plugin."""
        listing = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True)
        ours = (line for line in listing.stdout.splitlines() if str(self.folder) in line)
        return [line for line in ours if line.endswith("__main__.py --tracker")]

    def tmux(self, config="", load=True):
        """Start a server with one session, `main`, whose one window is `home`."""
        server = TmuxServer(self, self.folder / f"tmux{len(self.servers)}")
        self.servers.append(server)
        server.start(config, load)
        return server

    def tracker_pid(self):
        with suppress(OSError, ValueError):
            pid = int((self.state / "tracker.pid").read_text())
            return pid if is_running(pid) else None
        return None

    def kill_tracker(self, number=signal.SIGKILL):
        pid = wait_for(self.tracker_pid)
        os.kill(pid, number)
        wait_for(lambda: not is_running(pid))

    def log(self):
        log = self.state / "tracker.log"
        return log.read_text() if log.exists() else ""

    def close(self):
        """Returns the tracker's log. Without its folder, a tracker that is just starting leaves."""
        for server in self.servers:
            server.kill()
        log = self.log()
        with suppress(ProcessLookupError):
            if pid := self.tracker_pid():
                os.kill(pid, signal.SIGKILL)
                wait_for(lambda: not is_running(pid))
        wait_for(lambda: shutil.rmtree(self.folder, ignore_errors=True) or not self.folder.exists())
        return log


class TmuxServer:
    def __init__(self, sandbox, socket):
        self.sandbox, self.socket = sandbox, socket
        self.pid = None
        self.screens = []

    def start(self, config="", load=True):
        base = "set -s escape-time 0\nset -g status-right ''\nset -g default-command sh\n"
        file = self.socket.with_suffix(".conf")
        file.write_text(base + config + (f"\n{self.load_line()}\n" if load else ""))
        self("-f", file, "new-session", "-d", "-s", "main", "-n", "home", "-x", "120", "-y", "30")
        self.pid = int(self.format("#{pid}"))

    def load_line(self):
        return "run-shell " + shlex.quote(
            shlex.quote(str(self.sandbox.root / "claude-status.tmux"))
        )

    def load(self):
        self("run-shell", shlex.quote(str(self.sandbox.root / "claude-status.tmux")))

    def __call__(self, *arguments, check=True):
        result = self.sandbox.run(TMUX, "-u", "-S", self.socket, *arguments)
        assert not check or result.returncode == 0, result.stderr
        return result.stdout.rstrip("\n")

    @property
    def env(self):
        return {"TMUX": f"{self.socket},{self.pid},0"}

    @property
    def version(self):
        return tuple(int(part) for part in self("-V").split()[1].rstrip("abc").split("."))

    def cli(self, *arguments, **options):
        return self.sandbox.cli(*arguments, env=self.env, **options)

    def format(self, template, target=None):
        return self("display-message", "-p", *(["-t", target] if target else []), template)

    def window(self, name, session="main", command=()):
        """Returns the new window's pane."""
        return self("new-window", "-dPF", "#{pane_id}", "-t", f"{session}:", "-n", name, *command)

    def split(self, pane, command=()):
        return self("split-window", "-dPF", "#{pane_id}", "-t", pane, *command)

    def agent(self, name=None, kind="claude", beside=None, session="main", **options):
        """A stand-in agent in a new window, or in a split beside a pane."""
        agent = StandIn(self.sandbox, kind, **options)
        start = self.split(beside, agent.argv) if beside else self.window(name, session, agent.argv)
        agent.started(self, start)
        return agent

    def state(self, target):
        """The state of the window that holds `target`."""
        return self.format("#{@claude_status}", target) or "idle"

    def wait_state(self, target, state):
        wait_equal(lambda: self.state(target), state, self.sandbox.log)

    def settle(self):
        """Returns once every event so far has been handled and drawn."""
        wait_for(lambda: not self._running_hooks())
        self.sandbox.board()

    def _running_hooks(self):
        children = subprocess.run(["ps", "-A", "-o", "ppid=,args="], capture_output=True, text=True)
        ours = (line.split(None, 1) for line in children.stdout.splitlines())
        return [args for parent, args in ours if int(parent) == self.pid and "/hook" in args]

    def attach(self, session="main", **options):
        self.screens.append(Screen(self, session, **options))
        return self.screens[-1]

    def kill(self):
        with suppress(ProcessLookupError):
            if self.pid and is_running(self.pid):
                os.kill(self.pid, signal.SIGCONT)
                os.kill(self.pid, signal.SIGTERM)
        for screen in self.screens:
            screen.close()
        self.screens = []
        wait_for(lambda: not (self.pid and is_running(self.pid)))
        self.pid = None
