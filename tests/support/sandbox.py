"""A throwaway home with an empty environment, and tmux servers on sockets of their own."""

import atexit
import json
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import libtmux

from claude_status import protocol
from claude_status.system import libraries
from support import machine, sealed_libtmux
from support.machine import TMUX
from support.screen import Screen
from support.standin import StandIn
from support.waiting import DEADLINE, POLL, wait_equal, wait_for

ROOT = Path(__file__).resolve().parents[2]
_PLUGIN_FILES = ("claude-status.tmux", "hooks.json", "plugin.json", "pyproject.toml")
_USUAL_START = 2.0  # seconds, for a tracker on a busy machine
_ASK = """
import json
from claude_status import client, protocol
print(json.dumps(client.ask(protocol.{request})))
"""


def is_running(pid):
    """A zombie does not count. Only `ps` shows one on every system, but `ps` is slow to start."""
    with suppress(PermissionError):
        try:
            os.kill(int(pid), 0)
        except ProcessLookupError:
            return False
    state = subprocess.run(["ps", "-o", "state=", "-p", str(pid)], capture_output=True, text=True)
    return state.stdout.strip()[:1] not in ("", "Z")


def _line(command):
    """libtmux takes a line of shell. With `exec`, the command is still the pane's own process."""
    words = [str(word) for word in command]
    return f"exec {shlex.join(words)}" if len(words) > 1 else "".join(words)


def _copy_plugin(copy, sh, processes):
    """With its bytecode, since compiling takes longer than a tracker's start."""
    for folder in ("bin", "scripts", "python"):
        # Python writes bytecode under a name that ends in digits, and then renames it.
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("*.pyc.*"))
    for file in _PLUGIN_FILES:
        shutil.copy(ROOT / file, copy)
    machine.adapt(copy, sh, processes)


@cache
def _adapted_plugin():
    """One for all tests, since Python compiles the adapted files again for each copy."""
    folder = Path(tempfile.mkdtemp(prefix="cs-plugin-", dir="/tmp")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    (folder / "sh").symlink_to(machine.SH)
    _copy_plugin(folder / "as installed", folder / "sh", machine.PROCESSES)
    return folder / "as installed"


class Sandbox:
    def __init__(self, home="my home", root=ROOT, test=None):
        self.test = test  # pytest's `request`, which a Screen needs
        # pytest's own folders are too deep for a socket's path.
        self.folder = Path(tempfile.mkdtemp(prefix="cs-", dir="/tmp")).resolve()
        self.home = self.folder / home
        self.home.mkdir(parents=True)
        self.bin = self.folder / "bin"
        self.bin.mkdir()
        (self.bin / "tmux").symlink_to(TMUX)
        (self.bin / "sh").symlink_to(machine.SH)
        self.root = root if machine.IS_NATIVE or root != ROOT else _adapted_plugin()
        self.program("python3", f'exec {shlex.quote(sys.executable)} "$@"')
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "TMUX_TMPDIR": str(self.folder),
            "LANG": "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8",
            "TERM": "xterm-256color",
            "SHELL": "/bin/sh" if machine.IS_NATIVE else str(self.bin / "sh"),
        }
        self.servers = []

    @property
    def state(self):
        host = os.uname().nodename if sys.platform == "linux" else "local"
        base = self.home / ".local/state/claude-status"
        return next(base.glob("*"), base / host)

    def lend_libraries(self):
        """The tests' own libraries stand for those that a command would download on first use."""
        for group in libraries.GROUPS:
            name = os.path.basename(libraries.environment(group))
            folder = self.home / ".local/share/claude-status/libraries" / name
            if not folder.exists():
                folder.mkdir(parents=True)
                for part in ("bin", "lib"):
                    (folder / part).symlink_to(f"{sys.prefix}/{part}")
                (folder / "ready").touch()
        return self

    def program(self, name, script):
        """Put a shell script on the sandbox's PATH."""
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)
        return self.bin / name

    def copy_plugin(self, name, version=None, processes=machine.PROCESSES):
        copy = self.folder / name
        _copy_plugin(copy, self.bin / "sh", processes)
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
        """The agents, once all that has reached the tracker is drawn. It refreshes nothing."""
        return self.ask(protocol.Barrier())["agents"]

    def request(self, op):
        """Ask the tracker for something that takes no arguments, by its name on the socket."""
        kinds = [kind for kind in vars(protocol).values() if hasattr(kind, "op")]
        return self.ask(protocol.decode({"op": op}, kinds))

    def ask(self, request):
        """The tracker's answer to a request of `protocol`. One is started if none runs."""
        answer = (
            self._ask_on_socket(request)
            or self._ask_starting_tracker(request)
            or self._ask_with_client(request)
        )
        reply = json.loads(answer)
        assert "error" not in reply, reply["error"] + self.log()
        return reply

    def _ask_on_socket(self, request):
        """Saves starting a Python. Returns None if no tracker is there, or it hands over."""
        message = {**json.loads(protocol.encode(request)), "root": str(self.root.resolve())}
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as lines:
            connection.settimeout(DEADLINE)
            try:
                connection.connect(str(self.state / "control"))
                connection.sendall(json.dumps(message).encode() + b"\n")
                line = lines.readline()
            except socket.timeout:
                raise AssertionError(f"no answer to {request}\n{self.log()}") from None
            except OSError:
                return None
        return line if line.endswith(b"\n") else None

    def _ask_starting_tracker(self, request):
        """Saves the client's Python, and a second tracker that would only lose the lock."""
        if (self.state / "starting.pid").exists() or self.tracker_pid():
            give_up_at = time.monotonic() + _USUAL_START
            while time.monotonic() < give_up_at:
                time.sleep(POLL)
                if answer := self._ask_on_socket(request):
                    return answer
        return None

    def _ask_with_client(self, request):
        script = _ASK.format(request=repr(request))
        result = self.run(sys.executable, "-Sc", script, env={"PYTHONPATH": f"{self.root}/python"})
        assert result.returncode == 0, result.stderr + self.log()
        return result.stdout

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
        self.kill(wait_for(self.tracker_pid), number)

    def kill(self, pid, number=signal.SIGKILL):
        os.kill(pid, number)
        wait_for(lambda: not is_running(pid))
        if machine.PROCESSES:  # `kill -0` finds a zombie, and init may be slower than a Mac's
            wait_for(lambda: self.run("sh", "-c", f"kill -0 {pid}").returncode)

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
        self._end_strays()
        wait_for(lambda: shutil.rmtree(self.folder, ignore_errors=True) or not self.folder.exists())
        return log

    def _end_strays(self):
        """Those that outlive their pane, such as `script`. Only our processes have our home."""
        ours = os.fsencode(f"HOME={self.home}")
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if ours in (process / "environ").read_bytes().split(b"\0"):
                    os.kill(int(process.name), signal.SIGKILL)


class TmuxServer:
    def __init__(self, sandbox, socket):
        self.sandbox, self.socket = sandbox, socket
        self.libtmux = sealed_libtmux.server(sandbox, socket, socket.with_suffix(".conf"))
        self.pid = None
        self.screens = []

    def start(self, config="", load=True):
        base = "set -s escape-time 0\nset -g status-right ''\nset -g default-command sh\n"
        self.libtmux.config_file.write_text(
            base + config + (f"\n{self.load_line()}\n" if load else "")
        )
        self.pid = int(self.libtmux.new_session("main", window_name="home", x=120, y=30).pid)

    def replace(self, load=False):
        """Delete the socket, as a cleaner of /tmp does, and start another server at its path."""
        self.socket.unlink()
        successor = TmuxServer(self.sandbox, self.socket)
        self.sandbox.servers.append(successor)
        successor.start(load=load)
        return successor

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
        return tuple(map(int, re.findall(r"\d+", self("-V"))[:2]))

    def cli(self, *arguments, **options):
        return self.sandbox.cli(*arguments, env=self.env, **options)

    def format(self, template, target=None):
        return self("display-message", "-p", *(["-t", target] if target else []), template)

    def window(self, name, session="main", command=(), cwd=None):
        """Returns the new window's pane. `command` is an argv, or one line of shell in a list."""
        parent = libtmux.Session(self.libtmux, session_id=session)
        folder = cwd and str(cwd).replace("#", "##")
        return parent.new_window(name, window_shell=_line(command), start_directory=folder).pane_id

    def split(self, pane, flags=()):
        return self("split-window", "-dPF", "#{pane_id}", "-t", pane, *flags)

    def agent(self, name=None, kind="claude", beside=None, session="main", **options):
        """A stand-in agent in a new window, or in a split beside a pane."""
        agent = StandIn(self.sandbox, kind, **options)
        if beside:
            pane = self.split(beside, [_line(agent.argv)])
        else:
            pane = self.window(name, session, agent.argv)
        agent.started(self, pane)
        return agent

    def state(self, target):
        """The state of the window that holds `target`."""
        return self.format("#{@claude_status}", target) or "idle"

    def wait_state(self, target, state):
        wait_equal(lambda: self.state(target), state, self.sandbox.log)

    def settle(self):
        """Returns once every event so far has been handled and drawn. It refreshes nothing."""
        wait_for(lambda: not self._running_hooks())
        self.sandbox.board()

    def _running_hooks(self):
        """A child that still has the server's command line is about to become one, or a pane."""
        ps = ["ps", "-A", "-ww", "-o", "pid=,ppid=,args="]
        listing = subprocess.run(ps, capture_output=True, text=True, errors="replace").stdout
        rows = re.findall(r"(?m)^ *(\d+) +(\d+) +(.*)", listing)
        own = [args for pid, _, args in rows if int(pid) == self.pid]
        children = [args for _, parent, args in rows if int(parent) == self.pid]
        return [args for args in children if "/hook" in args or args in own]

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
