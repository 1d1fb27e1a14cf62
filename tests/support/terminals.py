"""Pseudo-terminals that keep every byte that they receive."""

import os
import re
import select
import shlex
import subprocess
import sys
import threading

import pytest

from support.standin import StandIn
from support.waiting import wait_for

_LOGIN = (
    "import fcntl, os, sys, termios; fcntl.ioctl(0, termios.TIOCSCTTY, 0);"
    "os.system('stty rows 30 cols 120'); os.execvp(sys.argv[1], sys.argv[1:])"
)


class Pty:
    def __init__(self, sandbox, argv, env):
        self.sandbox, self.received, self.reading = sandbox, b"", True
        self.master, slave = os.openpty()
        self.name = os.ttyname(slave)
        self.process = subprocess.Popen(
            [sys.executable, "-IS", "-c", _LOGIN, *map(str, argv)],
            **dict.fromkeys(("stdin", "stdout", "stderr"), slave),
            env={**sandbox.env, **env},
            cwd=sandbox.home,
            start_new_session=True,
        )
        os.close(slave)
        self.reader = threading.Thread(target=self._read)
        self.reader.start()

    def _read(self):
        while self.reading:
            if select.select([self.master], [], [], 0.05)[0]:
                try:
                    self.received += os.read(self.master, 1 << 16)
                except OSError:
                    return

    def type(self, text):
        os.write(self.master, text.encode())

    def find(self, pattern):
        return re.findall(pattern, self.received.decode(errors="replace"))

    def wait_for(self, pattern):
        return wait_for(
            lambda: self.find(pattern), lambda: f"{self.received[-800:]}\n{self.sandbox.log()}"
        )

    def alerts(self):
        return self.find(r"\x1b\](?:9|777);([^\a\x1b]*)")

    def agent(self, **options):
        """A stand-in agent, started from this terminal's shell."""
        agent = StandIn(self.sandbox, **options)
        script = agent.base.with_suffix(".sh")
        script.write_text("exec " + shlex.join(agent.argv))
        self.type(f"sh {script}\r")
        agent.started()
        return agent

    def stop_reading(self):
        self.reading = False
        self.reader.join()

    def close(self):
        if self.master is not None:
            self.stop_reading()
            os.close(self.master)
            self.master = None
            self.process.kill()
            self.process.wait()


@pytest.fixture
def terminal(sandbox):
    """Opens a terminal on a shell or another program."""
    opened = []

    def open_terminal(*argv, **env):
        opened.append(Pty(sandbox, argv or ["sh", "-i"], env))
        return opened[-1]

    yield open_terminal
    for pty in opened:
        pty.close()


@pytest.fixture
def attach(server, terminal):
    """Attaches a real client from a shell, so that its terminal outlives it."""

    def attach_client(session="main", flags="-u", **env):
        pty = terminal(**env)
        pty.type(f"tmux {flags} -S {server.socket} attach -t {session}\r")
        wait_for(lambda: pty.name in server("list-clients", "-F", "#{client_tty}").split())
        return pty

    return attach_client


@pytest.fixture
def configure(sandbox):
    def write_config(text):
        (sandbox.home / ".config/claude-status").mkdir(parents=True, exist_ok=True)
        (sandbox.home / ".config/claude-status/config").write_text(text)

    return write_config
