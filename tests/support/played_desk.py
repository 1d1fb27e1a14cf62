"""The desk of desk.py on a played machine: no tmux, tracker, shell or agent is started.

The recorder, the commands and the restart worker are the real code, and run in this process.
`time` is the played clock, so a sleep or a `wait_for` lets the tracker and the worker run.
What is played needs a real test too: typing, tmux's hooks, new sessions, and the keeper.
"""

import fcntl
import io
import json
import os
import signal
import subprocess
import threading
import time
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import pytest

from claude_status import client, protocol
from claude_status.cli import commands
from claude_status.core.errors import UserError
from claude_status.restore.record import records
from claude_status.restore.restart import keeper, queue, readiness, surroundings
from claude_status.restore.resume import probes
from claude_status.service.recovery import find_recorded_agents
from claude_status.system import libraries, paths, slow_hash
from claude_status.tmux import gateway, shells
from support.desk import Desk
from support.played_programs import DeskTmux
from support.played_service import PlayedService, _Connection


class Killed(BaseException):
    """Raise it in the worker to end that as SIGKILL would."""


class Worker(threading.Thread):
    """Stands for a command's own process. It and the test run by turns, never at once."""

    def __init__(self, desk, *arguments):
        super().__init__(daemon=True)
        self.arguments = list(arguments)
        self.wake_at, self.status, self.fault, self._is_killed = desk.now + 0.2, None, None, False
        self._go, self._paused = threading.Semaphore(0), threading.Semaphore(0)
        desk.workers.append(self)
        self.start()

    def run(self):
        try:
            self._await_turn()
            commands.dispatch(self.arguments)
        except (Killed, UserError):
            pass
        except Exception as error:
            self.fault = error
        self.status = 0
        self._paused.release()

    def poll(self):
        return self.status

    def resume(self, kill=False):
        self._is_killed = kill
        self._go.release()
        assert self._paused.acquire(timeout=60), "the worker hangs"
        if self.fault:
            raise self.fault

    def pause_until(self, moment):
        self.wake_at = moment
        self._paused.release()
        self._await_turn()

    def _await_turn(self):
        self._go.acquire()
        if self._is_killed:
            raise Killed


class PlayedDesk(PlayedService):
    """It also plays the part of `Desk.sandbox`."""

    entry, resumes, files, recorded = Desk.entry, Desk.resumes, Desk.files, Desk.recorded
    offered, expect_offered = Desk.offered, Desk.expect_offered

    def __enter__(self):
        self.sandbox, self.all_notes, self.workers = self, [], []
        self.stand_ins, self.kept, self.born = {}, {}, {}
        self.execs = {}  # for a program that is a launcher script, the start of its process's argv
        self.has_hooks, self.has_tracker, self.boot_time = True, True, 0
        return super().__enter__()

    def __exit__(self, *error):
        for worker in self.workers:
            if worker.status is None:
                worker.resume(kill=True)
        self._ensure_tracker()
        log = self.log()
        super().__exit__(*error)
        assert "Traceback" not in log, log

    # As on a Desk

    @property
    def server(self):
        return self.tmux

    @property
    def state(self):
        return Path(paths.state())

    def notes(self, what):
        return [note for note in self.all_notes if note["what"] == what]

    def text(self, pane):
        return self.server.panes[pane].screen

    def type(self, pane, line):
        here = [s for s in self.stand_ins.values() if (s.server, s.pane) == (self.server, pane)]
        self.server.panes[pane].terminal.note_input(self.now)
        here[-1].obey(line) if here else self.server.shell(pane).run(line)
        self.sleep(0.1)

    def tell(self, pane, *lines):
        for line in lines:
            self.type(pane, line)
        return self.all_notes[-1]

    def start(self, pane=None, command="claude", then=("prompt",), cwd=None, under=()):
        pane = pane or self.server.window("work")
        shell = self.server.shell(pane)
        shell.cwd, shell.wrappers = str(cwd or shell.cwd), under
        note = self.tell(pane, command, *then)
        self.sleep(records.WRITE_PAUSE)
        return note

    def is_running(self, agent):
        return agent["pid"] in self.processes.running

    def crash(self):
        self.server.kill()
        self.sleep(1.5)

    def reboot(self):
        self.crash()
        self.tmux = self.servers[0] = DeskTmux(self, self.server.socket)
        self.tmux.changed()

    def restore(self, *arguments, **options):
        return self.cli("restore", "--socket", self.server.socket, *arguments, **options)

    def cli(self, *arguments, env=None, check=True, answers=None, timeout=None):
        """With `answers`, the command has a terminal, on which the user types them."""
        out, err = io.StringIO(), io.StringIO()
        stdin = io.StringIO(answers or "")
        stdin.isatty = out.isatty = lambda *_: answers is not None
        with (
            mock.patch.dict(os.environ, env or self.env, clear=True),
            mock.patch.object(os, "isatty", stdin.isatty),
            mock.patch("sys.stdin", stdin),
            redirect_stdout(out),
            redirect_stderr(err),
        ):
            try:
                status = commands.dispatch(list(map(str, arguments)))
            except UserError as error:
                status = err.write(str(error)) and 1
        assert not check or not status, out.getvalue() + err.getvalue() + self.log()
        return subprocess.CompletedProcess(arguments, status, out.getvalue(), err.getvalue())

    def board(self):
        return self._ask(protocol.Barrier())["agents"]

    def kill_tracker(self, number=signal.SIGKILL):
        """Hooks wait in the inbox until a command starts the next tracker."""
        if number != signal.SIGKILL:
            for feature in self.tracker.features:
                feature.close(uninstalling=False)
            self.tracker.save()
        self._stop_tracker()
        now, self.loop = self.now, self._new_loop()
        self.loop.now, self.has_tracker = now, False
        self.sources = self.tmux_events = mock.Mock()

    def sleep(self, seconds):
        end = self.now + seconds
        if isinstance(worker := threading.current_thread(), Worker):
            worker.pause_until(end)
            return
        while self.now < end:
            running = [worker for worker in self.workers if worker.status is None]
            self.wait(min(end, self.now + 0.5, *(each.wake_at for each in running)) - self.now)
            for worker in running:
                if worker.wake_at <= self.now:
                    worker.resume()

    # The machine

    def start_tmux(self):
        self.servers.append(DeskTmux(self, f"{self.home}/socket{len(self.servers)}"))
        return self.servers[-1]

    def _start_tmux(self):
        self.bin = self.home / "bin"
        self.env = {"HOME": str(self.home), "PATH": str(self.bin), "SHELL": "/bin/sh"}
        for kind in ("claude", "gemini", "vibe", "copilot"):
            self.write_program(kind, "echo 2.1.358")
        table, start = self.processes, self.processes.start

        def start_now(*arguments, **options):
            pid = start(*arguments, **options)
            self.born[pid] = self.now if self.loop else 0
            return pid

        table.start, table.age = start_now, lambda process: self.now - self.born[process.pid]
        table.cwd = lambda pid: self.stand_ins[pid].cwd if pid in self.stand_ins else "/"
        tmux = super()._start_tmux()
        for owner, name, played in self._replacements():
            self._patches.append(mock.patch.object(owner, name, played))
            self._patches[-1].start()
        return tmux

    def write_program(self, name, script):
        self.bin.mkdir(exist_ok=True)
        (self.bin / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.bin / name).chmod(0o755)

    def _replacements(self):
        def at_once(target, args):
            return SimpleNamespace(start=lambda: target(*args), is_alive=bool, join=bool)

        def hashed(pairs):
            return {pair: slow_hash.MARK + pair[0][:4] for pair in pairs}

        return [
            (subprocess, "time", SimpleNamespace(sleep=time.sleep)),
            (time, "time", lambda: self.loop.time()),
            (time, "monotonic", lambda: self.loop.monotonic()),
            (time, "sleep", self.sleep),
            (fcntl, "flock", self._lock),
            (os, "kill", self._signal),
            (os, "getpriority", lambda *_: 0),
            (client, "ask", self._ask),
            (gateway, "_run", self._call_tmux),
            (libraries, "require", lambda *_: None),
            (shells, "_find_prompt", self._find_prompt),
            (shells, "type_line", lambda tmux, pane, line: self.server.shell(pane.id).run(line)),
            (readiness, "Keyboard", mock.Mock()),
            (probes, "_start", lambda paths: SimpleNamespace(poll=int, kill=int)),
            (records, "threading", SimpleNamespace(Thread=at_once)),
            (slow_hash, "of", hashed),
            (slow_hash, "prepare", list),
            (
                queue,
                "subprocess",
                mock.Mock(Popen=lambda *_, **__: Worker(self, "restart", "--work")),
            ),
            (surroundings, "_limits", lambda pid: (None, [])),
            (keeper, "keep", self.kept.__setitem__),
            (keeper, "fetch", self.kept.get),
            (keeper, "drop", lambda name: self.kept.pop(name, None)),
        ]

    def _start_tracker(self, now):
        """The clock starts at the real time, which is the time of the files that a test makes."""
        super()._start_tracker(now if self.loop else time.time_ns() // 10**9 + 2.0)

    def _new_loop(self):
        def ticking():  # the recorder tells which of two moments came first
            loop.now += 1e-5
            return loop.now

        loop = super()._new_loop()
        loop.monotonic = ticking
        return loop

    def _start_features(self):
        find_recorded_agents(self.sources.admission)
        super()._start_features()

    def _ensure_tracker(self):
        if not self.has_tracker:
            self.has_tracker = True
            self.loop._selector.close()
            self._start_tracker(self.now)

    def _ask(self, request, start=True, timeout=None):
        if not start and not self.has_tracker:
            raise UserError("no tracker is running")
        self._ensure_tracker()
        connection, deadline = _Connection(json.loads(protocol.encode(request))), self.now + 20
        connection.attempt(lambda: self.requests.answer(connection))
        while not connection.answers:
            assert self.now < deadline, f"no answer to {request}"
            self.sleep(0.01)  # the tracker needs the main thread, to time a user's patterns
        if "error" in (answer := json.loads(json.dumps(connection.answers[0]))):
            raise UserError(answer["error"])
        return answer

    def _call_tmux(self, argv, stdin, seconds):
        for server in self.servers:
            if argv[2:4] == ["-S", server.socket] and self.processes.find(server.pid):
                return 0, server.answer(argv, stdin), ""
        return 1, "", "no server running"

    def _find_prompt(self, tmux, pane):
        is_ready = self.now >= self.server.shell(pane.id).busy_until
        shell = shells.interactive_shell(pane)
        return SimpleNamespace(shell=shell, text="$ ") if shell and is_ready else None

    def _lock(self, file, how, flock=fcntl.flock):
        """A real wait for a lock would keep its holder, the worker, from its turn."""
        for _ in range(0 if how & fcntl.LOCK_NB else 1000):
            with suppress(BlockingIOError):
                return flock(file, how | fcntl.LOCK_NB)
            self.sleep(0.1)
        return flock(file, how | fcntl.LOCK_NB)

    def _signal(self, pid, number):
        """Only a stand-in heeds one. No real process is ever signalled."""
        with suppress(KeyError):
            stand_in = self.stand_ins[pid]
            stand_in.end() if number == signal.SIGKILL else stand_in.leave()


@pytest.fixture
def played():
    with PlayedDesk() as desk:
        yield desk
