"""The tracker with its features and requests, on a played machine. No program is started.

    with PlayedService() as rig:
        client = rig.tmux.attach(TERM_PROGRAM="iTerm.app")
        rig.tmux.agent("api").reach("question")
        rig.wait(5)
        assert client.terminal.alerts() == [...]

The names follow those of the real rig in sandbox.py, standin.py and terminals.py.
"""

import json
import os
import re
import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from unittest import mock

from claude_status import protocol
from claude_status.core.errors import UserError
from claude_status.features.remote import link
from claude_status.features.reviver import Reviver
from claude_status.features.sentinel import Sentinels
from claude_status.features.tabs import iterm
from claude_status.features.web_keeper import WebKeeper
from claude_status.restore.record import records
from claude_status.service.features import Features
from claude_status.service.requests import Requests
from claude_status.service.tmux_events import TmuxEvents
from claude_status.system import checkouts, paths, sleep, terminals
from claude_status.system.processes import ProcessTable, processes
from claude_status.tmux.options import Settings
from claude_status.tracker.inbox import Message
from support.played import PlayedMachine
from support.played_agent import PlayedAgent
from support.played_tmux import ModelTmux


class PlayedTerminal:
    """A named pipe stands for its device, so the tracker opens and writes it as a real one."""

    def __init__(self, rig, device, parent, env):
        self.rig, self.device, self.env = rig, device, env
        self.path, self._received = f"{rig.home}/tty{device}", b""
        os.mkfifo(self.path)
        self._pipe = os.open(self.path, os.O_RDWR | os.O_NONBLOCK)
        self.pid = rig.processes.start(["-sh"], parent, tty=device, env=env)
        self.note_input(0)

    def note_input(self, at):
        self._read_at = at
        os.utime(self.path, (at, at))

    @property
    def text(self):
        """All that has been written to it."""
        with suppress(BlockingIOError):
            self._received += os.read(self._pipe, 1 << 16)
        self.note_input(self._read_at)  # our own read is no input
        return self._received.decode()

    def alerts(self):
        return re.findall(r"\x1b\](?:9|777);([^\a\x1b]*)", self.text)

    def agent(self, kind="claude", **options):
        """An agent outside tmux."""
        return self.rig.agent(self, kind, **options)

    def close(self):
        for process in self.rig.processes.everything():
            if process.tty == self.device:
                self.rig.processes.end(process.pid)


@dataclass
class Run:
    """A program other than tmux that the tracker has started."""

    argv: list
    stdin: bytes
    env: dict
    at: float


class PlayedSsh:
    """Stands for the `Popen` of an ssh that streams a host's board."""

    def __init__(self, rig, argv, env, **options):
        self.rig, self.host, self.env = rig, argv[-2], env
        self.pid, self._status = rig.processes.start(argv), None
        (out, self._out), (err, self._err) = os.pipe(), os.pipe()
        self.stdin, self.stdout, self.stderr = None, os.fdopen(out, "rb"), os.fdopen(err, "rb")
        rig.links.append(self)

    def poll(self):
        return self._status

    @property
    def is_hung_up(self):
        return self.stdout.closed

    def send(self, data):
        for start in range(0, len(data), 4096):
            if not self.is_hung_up:
                os.write(self._out, data[start : start + 4096])
                self.rig.wait(0.001)
        self.rig.settle()

    def show(self, *rows):
        agents = [row._asdict() for row in rows]
        self.send(json.dumps({"version": 1, "agents": agents}).encode() + b"\n")

    def end(self, status, complaint=""):
        os.write(self._err, complaint.encode())
        self.close(status)
        self.rig.wait(0.2)

    def close(self, status=0):
        if self._status is None:
            self._status = status
            os.close(self._out)
            os.close(self._err)


class _FinishedThread(threading.Thread):
    """Played time is so quick that it would outrun a real thread."""

    def start(self):
        super().start()
        self.join()


class _Connection:
    def __init__(self, message):
        self.message, self.answers = message, []
        self.send = self.answers.append

    def begin(self):
        pass

    def attempt(self, action):
        try:
            action()
        except UserError as error:
            self.send({"error": str(error)})


class PlayedService(PlayedMachine):
    """`program` gets each `Run`, and returns its status and output, or None if it hangs."""

    def __enter__(self):
        self.servers, self.runs, self.links, self._terminals = [], [], [], {}
        self.program = lambda run: (0, "")
        # The jobs for the worker that looks at a checkout, and its answer. With None it hangs.
        self.jobs, self.worker = [], lambda job: {"rows": {}}
        self._is_in_loop = False
        self.loop = None
        return super().__enter__()

    def __exit__(self, *error):
        for terminal in self._terminals.values():
            os.close(terminal._pipe)
        for ssh in self.links:
            for part in (ssh, ssh.stdout, ssh.stderr):
                part.close()
        super().__exit__(*error)

    @property
    def now(self):
        return self.loop.now

    def start_tmux(self):
        """Another server."""
        self.servers.append(ModelTmux(self, f"{self.home}/socket{len(self.servers)}"))
        if self.loop:
            self.servers[-1].changed()
        return self.servers[-1]

    def terminal(self, parent=1, **env):
        device = len(self._terminals) + 1
        self._terminals[device] = PlayedTerminal(self, device, parent, env)
        return self._terminals[device]

    def agent(self, terminal, kind, server=None, pane=None, **options):
        env = {**terminal.env, **({"TMUX": server.variable} if server else {})}
        return PlayedAgent(self, terminal.pid, kind, env, server, pane, **options)

    def configure(self, **options):
        """Sets options, named without `@claude_`, as the config file does."""
        lines = (f"@claude_{name} {value}\n" for name, value in options.items())
        self.write(paths.config_file(), "".join(lines))
        self.tracker.settings = Settings.load()
        self.tmux.tell("load")
        self.settle()

    def settle(self):
        if not self._is_in_loop:
            super().settle()

    def wait(self, seconds):
        self._is_in_loop = True
        super().wait(seconds)
        self._is_in_loop = False

    def ask(self, kind, server=None, **fields):
        """The answer to a request of `protocol`."""
        request = kind(tmux=(server or self.tmux).variable, **fields)
        connection = _Connection(json.loads(protocol.encode(request)))
        connection.attempt(lambda: self.requests.answer(connection))
        deadline = self.now + 20
        while not connection.answers:
            assert self.now < deadline, f"no answer to {request}"
            self.settle()
        self.settle()
        return connection.answers[0]

    def hear_tmux(self, server, event, words):
        env = {"TMUX": server.variable}
        message = Message(self.now, 0, 0, "", "tmux", event, list(words), env, {})
        self.loop.later(0, lambda: self.tmux_events.hear(message))

    def events(self):
        """What @claude_notify_command has been given."""
        return [json.loads(run.stdin) for run in self.runs if b'"event"' in run.stdin]

    def log(self):
        with suppress(FileNotFoundError), open(paths.state("tracker.log")) as stream:
            return stream.read()
        return ""

    def restart_tracker(self, closing=False):
        """With `closing` the features are told, as at SIGTERM. Otherwise it is as at SIGKILL."""
        for feature in self.tracker.features if closing else ():
            feature.close(uninstalling=False)
        self.tracker.save()
        self._stop_tracker()
        self._start_tracker(self.now)
        self.settle()

    def _start_tmux(self):
        names = [name for name in vars(ProcessTable) if not name.startswith("__")]
        played = {name: getattr(self.processes, name) for name in names}
        patches = [
            mock.patch.dict(vars(processes), played),  # the features use this machine's table
            mock.patch.object(terminals, "_path_of", lambda device: self._terminals[device].path),
            mock.patch.object(records, "threading", mock.Mock(Thread=_FinishedThread)),
            mock.patch.object(checkouts, "threading", mock.Mock(Thread=_FinishedThread)),
            # These start their programs without the loop.
            mock.patch.object(link, "subprocess", mock.Mock(Popen=partial(PlayedSsh, self))),
            mock.patch.object(Sentinels, "on_snapshot", lambda *_: None),
            mock.patch.object(Reviver, "on_rows", lambda *_: None),
            mock.patch.object(sleep, "ARGV", ["cat"]),
            mock.patch.object(WebKeeper, "on_rows", lambda *_: None),
        ]
        for patch in patches:
            patch.start()
        self._patches += patches
        terminals.surroundings.cache_clear()  # every played machine has the same pids
        iterm._terminal.cache_clear()
        os.makedirs(paths.state())
        return self.start_tmux()

    def _new_loop(self):
        loop = super()._new_loop()
        loop.run = self._run
        return loop

    def _start_features(self):
        self.features = Features(self.tracker, lambda: False)
        self.tmux_events = TmuxEvents(self.tracker, self.features)
        self.requests = Requests(self.sources, self.features, [], lambda: None)

    def _run(self, argv, done=lambda status, output: None, *, timeout, stdin=b"", env=None):
        server = next((each for each in self.servers if argv[2:4] == ["-S", each.socket]), None)
        if server and self.processes.find(server.pid):
            result = 0, server.answer(argv, stdin)
        elif server:
            result = 1, ""
        elif argv[-1] == "--changes":
            self.jobs.append(json.loads(stdin))
            answer = self.worker(self.jobs[-1])
            result = answer and (0, json.dumps(answer))
        else:
            self.runs.append(Run(list(argv), stdin, env, self.now))
            result = self.program(self.runs[-1])
        self.loop.later(0.002 if result else timeout, lambda: done(*result or (None, "")))
