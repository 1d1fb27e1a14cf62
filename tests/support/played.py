"""The real tracker on a machine that is played: its clock, its processes and its tmux.

Files are real, in a throwaway home. Nothing is started, and no time passes.
played_service.py adds the features, and a tmux with sessions and clients.
"""

import itertools
import json
import os
import re
import tempfile
from functools import partial
from pathlib import Path
from unittest import mock

from claude_status.system.alarm import Alarm
from claude_status.system.loop import Loop
from claude_status.system.processes import Process, ProcessTable
from claude_status.tmux.gateway import RECORD
from claude_status.tracker.inbox import Inbox
from claude_status.tracker.sources import Sources
from claude_status.tracker.store import Store
from claude_status.tracker.tracker import Tracker

START = 1_000_000.0
SERVER = 5_000_000  # above any real pid


class PlayedProcesses(ProcessTable):
    def __init__(self):
        self.running, self.commands, self.writes, self.variables = {}, {}, {}, {}
        self.reads = {}  # by terminal: when a program last read a key there
        self._pids = itertools.count(SERVER)

    def start(self, argv, parent=1, *, tty=None, job=True, pid=None, env=None):
        """It shares its parent's terminal. With `job`, it gets a group of its own."""
        pid, above = pid or next(self._pids), self.running.get(parent)
        tty = (above.tty if above else 0) if tty is None else tty
        group = pid if job else above.group
        self.running[pid] = Process(pid, parent, group, group, False, tty, f"start of {pid}")
        self.commands[pid], self.variables[pid] = list(argv), env or {}
        return pid

    def end(self, pid):
        self.running.pop(pid, None)

    def _find(self, pid):
        return self.running.get(pid)

    def may_exist(self, pid):
        return pid in self.running

    def _argv(self, pid):
        return self.commands[pid] if pid in self.running else []

    def _environment(self, pid):
        return [f"{name}={value}" for name, value in self.variables.get(pid, {}).items()]

    def everything(self):
        return list(self.running.values())

    def cwd(self, pid):
        return "/project"

    def age(self, process):
        return 3600

    def written_at(self, terminal):
        return self.writes.get(terminal, 0)

    def device(self, terminal):
        found = re.fullmatch(r"tty(\d+)", os.path.basename(terminal))
        return int(found[1]) if found else 0


class PlayedTmux:
    """Answers the queries for snapshots, titles and screens. Each pane is a window."""

    variable = f"/played/socket,{SERVER},0"

    def __init__(self, processes):
        self.processes, self.panes, self.screens = processes, {}, {}
        self.calls, self.clients = [], []
        assert processes.start(["tmux"]) == SERVER

    def open(self, pane):
        """Returns the pid of its shell."""
        if pane not in self.panes:
            number = int(pane[1:])
            self.panes[pane] = {
                "pane_id": pane,
                "pane_pid": self.processes.start(["-sh"], SERVER, tty=number + 1),
                "pane_tty": f"tty{number + 1}",
                "window_id": f"@{number}",
                "window_index": number,
                "session_id": "$0",
            }
        return self.panes[pane]["pane_pid"]

    def answer(self, argv):
        self.calls.append(argv)
        printed = ["exit-empty on"]  # what tells the gateway that this is the right server
        for flag, template in zip(argv, argv[1:]):
            if flag == "-aF":
                printed += [self._expand(template, pane) for pane in self.panes.values()]
            elif (flag, template) == ("list-clients", "-F"):
                form = argv[argv.index(flag) + 2]
                printed += [self._expand(form, client) for client in self.clients]
            elif flag == "-p" and template.startswith(RECORD):
                printed.append(self._expand(template, {}))
            elif flag == "-t" and template in self.screens:
                printed.append(self.screens[template])
        return "\n".join(printed) + "\n"

    def _expand(self, template, pane):
        children = [p for p in self.processes.everything() if p.parent == pane.get("pane_pid")]
        command = self.processes.argv(children[-1].pid)[0] if children else "sh"
        values = {**pane, "pid": SERVER, "pane_current_command": command}
        return re.sub(r"#\{([@\w-]+)\}", lambda found: str(values.get(found[1], "")), template)


class PlayedLoop(Loop):
    def __init__(self, tmux):
        super().__init__()
        self.now, self._tmux = START, tmux
        self._lost = 0

    def set_clock_back(self, seconds):
        self.now, self._lost = self.now - seconds, self._lost + seconds

    def time(self):
        return self.now

    def monotonic(self):
        return self.now + self._lost

    def wait(self, timeout):
        """Time jumps to the next timer, unless a file's change is there to be read."""
        if self._selector.select(0):
            super().wait(0)
        else:
            self.now += timeout and timeout + 1e-9

    def run(self, argv, done, **options):
        output = self._tmux.answer(argv)
        self.later(0.002, lambda: done(0, output))


class PlayedAlarm(Alarm):
    """Rings for its triggers alone, so every played test also shows that none is missing."""

    def __init__(self, machine, loop, ring):
        super().__init__(loop, ring)
        self.machine, self.triggers, self._before = machine, None, None

    def set(self, triggers):
        self.triggers = triggers
        self._before = self._look()
        return True

    def check(self):
        if self.triggers and self._look() != self._before:
            self.triggers = None
            self._ring()

    def _look(self):
        processes, (pids, paths, keys, output) = self.machine.processes, self.triggers
        files = [os.stat(path) for path in paths if os.path.exists(path)]
        return (
            [pid in processes.running for pid in pids],
            [(each.st_ino, each.st_size, each.st_mtime) for each in files],
            [processes.reads.get(terminal) for terminal in [*keys, *output]],
            [processes.writes.get(terminal) for terminal in output],
        )


class PlayedMachine:
    """A context manager. It fails if the tracker logs a fault."""

    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory()
        self.home = Path(self._folder.name)
        self._faults = []
        self._patches = [
            mock.patch.dict(os.environ, HOME=str(self.home)),
            mock.patch("claude_status.system.log.log", self._faults.append),
        ]
        for patch in self._patches:
            patch.start()
        (self.home / "inbox").mkdir()
        self._pipe = os.pipe()
        os.set_blocking(self._pipe[0], False)
        self._slots = itertools.count()
        self.processes = PlayedProcesses()
        self.tmux = self._start_tmux()
        self._start_tracker(START)
        self.tracker.server_for(self.tmux.variable)
        self.wait(0.01)
        return self

    def __exit__(self, *error):
        self._stop_tracker()
        for descriptor in self._pipe:
            os.close(descriptor)
        for patch in self._patches:
            patch.stop()
        self._folder.cleanup()
        assert not self._faults, self._faults[0]

    def _start_tmux(self):
        tmux = PlayedTmux(self.processes)
        tmux.open("%0")
        return tmux

    def _new_loop(self):
        return PlayedLoop(self.tmux)

    def _start_tracker(self, now):
        self.loop = self._new_loop()
        self.loop.now = now
        inbox = Inbox(str(self.home / "inbox"), self._pipe[0])
        self.tracker = Tracker(self.loop, self.processes, inbox, Store(f"{self.home}/state.json"))
        self.sources = Sources(self.tracker, lambda message: False, partial(PlayedAlarm, self))
        self.tracker.load()
        self._start_features()
        self.sources.start()
        self.tracker.beat.run()

    def _start_features(self):
        """None, unless a test appends them to `tracker.features`."""

    def _stop_tracker(self):
        self.sources.close()
        self.loop._selector.close()

    def restart_tracker(self):
        features = self.tracker.features
        self.tracker.save()
        self._stop_tracker()
        self._start_tracker(self.loop.now)
        self.tracker.features = features

    def settle(self):
        """Long enough for the tracker to draw, and too short for an alert."""
        self.wait(0.06)

    def wait(self, seconds):
        ended = []
        self.loop.later(max(seconds, 0), lambda: ended.append(True))
        while not ended:
            self.sources.rest.alarm.check()
            self.loop.turn()

    def write(self, path, text, mode="w"):
        """With the played clock's time."""
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        with open(path, mode, encoding="utf-8") as stream:
            stream.write(text)
        os.utime(path, (self.loop.now, self.loop.now))

    def show(self, pane, screen):
        self._note_output(pane)
        self.tmux.screens[pane] = screen

    def set_title(self, pane, title):
        self._note_output(pane)
        self.tmux.panes[pane]["pane_title"] = title

    def _note_output(self, pane):
        """Linux notes a write to a terminal only once in 8 s."""
        self.tmux.open(pane)
        self.processes.writes[self.tmux.panes[pane]["pane_tty"]] = self.loop.now // 8

    def hook(self, pid, agent, event, payload=(), pane=None, **env):
        """As scripts/hook does, for the process `pid`. With `pane`, it has tmux's variables."""
        if pane:
            env = {"TMUX": self.tmux.variable, "TMUX_PANE": pane, **env}
        slot = next(self._slots)
        fields = {"format": 1, "pid": slot, "parent": pid, "agent": agent, "event": event, **env}
        head = "".join(f"{name}={value}\0" for name, value in fields.items()) + "end\0"
        self.write(self.home / f"inbox/{slot}.body", json.dumps(dict(payload)))
        self.write(self.home / f"inbox/{slot}.head", head)
        self.sources.hooks.read()

    def board(self):
        """Each row's pane and state."""
        return [(row.pane, str(row.state)) for row in self.tracker.board()]
