"""Real programs on a real terminal: which of them wait for a person."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import pytest

from claude_status.system.processes import linux, prompts
from claude_status.system.processes.census import Census
from claude_status.system.processes.table import ProcessTable, Sleep
from support.waiting import wait_equal, wait_for

pytestmark = pytest.mark.skipif(not os.path.isdir("/proc/self/fd"), reason="needs /proc")
TABLE = linux.ProcFiles()
PYTHON = os.path.basename(sys.executable)
LISTEN = "s = socket.create_server(('127.0.0.1', 0))"
RAW = "tty.setraw(0)"


class Hidden(linux.ProcFiles):
    """As Linux shows a program with more rights than ours, such as sudo."""

    open_files, sleep_of = ProcessTable.open_files, ProcessTable.sleep_of


class Mac(Hidden):
    def modes_of(self, device, pid):
        return super().modes_of(device, pid)._replace(has_reader=None)


def python(*lines):
    code = "\n".join(["import getpass, os, select, socket, threading, time, tty", *lines])
    return [sys.executable, "-IS", "-c", code]


@contextmanager
def on_a_terminal(argv, home):
    """Gives the process once it and its children sleep, and the terminal's other end."""
    if not shutil.which(argv[0]):
        pytest.skip(f"needs {argv[0]}")
    master, slave = os.openpty()
    env = {"PATH": os.environ["PATH"], "TERM": "vt100", "HOME": str(home)}
    process = subprocess.Popen(
        ["setsid", "-c", *argv], stdin=slave, stdout=slave, stderr=slave, env=env
    )

    def is_asleep():
        family = programs(TABLE, process.pid)
        return family and all(TABLE.sleep_of(each.process) is not Sleep.UNKNOWN for each in family)

    try:
        wait_for(is_asleep)
        yield process.pid, master
    finally:
        for each in reversed(programs(TABLE, process.pid)):
            with suppress(ProcessLookupError):  # a parent may follow its child
                os.kill(each.process.pid, signal.SIGKILL)
        process.wait()
        os.close(master)
        os.close(slave)


def programs(table, pid):
    census = Census(table, time.monotonic)
    census.update()
    return [each.program for each in census.family(census.members[pid]) if each.program]


def found(table, pid):
    return {(each.program, each.is_secret) for each in prompts.among(table, programs(table, pid))}


WAITS = {
    "an editor": (["vim", "-u", "NONE", "-n"], "vim", False),
    "a pager in a pipe": (["sh", "-c", "seq 999 | less"], "less", False),
    "a password": (python("getpass.getpass()"), PYTHON, True),
    "a line": (["sh", "-c", "sleep 99 & read answer"], "sh", False),
    "a menu": (python(RAW, "select.select([0], [], [])"), PYTHON, False),
    "a menu in epoll": (
        python(RAW, "e = select.epoll()", "e.register(0, 1)", "e.poll()"),
        PYTHON,
        False,
    ),
    "a host key, while connected": (python(LISTEN, "input()"), PYTHON, False),
    "an editor behind a relay": (["script", "-qc", "vim -u NONE -n", "/dev/null"], "vim", False),
}
WORKS = {
    "a sleep": ["sleep", "99"],
    "a sleep without echo": ["sh", "-c", "stty -echo; exec sleep 99"],
    "a timer in epoll": python(RAW, "select.epoll().poll()"),
    "a remote command": python(LISTEN, RAW, "select.select([0, s], [], [])"),
    "a daemon's client": python("s = socket.socketpair()", RAW, "select.select([0], [], [])"),
    "a dev server": python(LISTEN, "threading.Thread(target=s.accept).start()", "input()"),
    "a watcher": python("select.select([0], [], [])"),
    "a relay": ["script", "-qc", "sleep 99", "/dev/null"],
    "an agent's own shell": ["sh", "-i"],
}


@pytest.mark.parametrize("case", WAITS)
def test_it_waits_for_a_person(case, tmp_path):
    argv, *expected = WAITS[case]
    with on_a_terminal(argv, tmp_path) as (pid, _):
        wait_equal(lambda: found(TABLE, pid), {tuple(expected)})


@pytest.mark.parametrize("case", WORKS)
def test_it_waits_for_no_person(case, tmp_path):
    with on_a_terminal(WORKS[case], tmp_path) as (pid, _):
        if "sleep 99" in " ".join(WORKS[case]):  # a relay's child needs time to take its terminal
            wait_for(lambda: "sleep" in [each.name for each in programs(TABLE, pid)])
        assert not found(TABLE, pid)


@pytest.mark.parametrize("table", [Hidden(), Mac()], ids=["sudo", "macOS"])
@pytest.mark.parametrize("case", ["an editor", "a pager in a pipe", "a password"])
def test_the_terminal_tells_where_the_process_does_not(table, case, tmp_path):
    argv, *expected = WAITS[case]
    with on_a_terminal(argv, tmp_path) as (pid, _):
        wait_equal(lambda: found(table, pid), {tuple(expected)})


def test_a_look_takes_none_of_the_input(tmp_path):
    with on_a_terminal(["sleep", "99"], tmp_path) as (pid, master):
        os.write(master, b"typed ahead\n")
        assert not found(TABLE, pid)
        with open(
            f"/proc/{pid}/fd/0", "rb", 0, opener=lambda p, f: os.open(p, f | os.O_NOCTTY)
        ) as tty:
            assert tty.read(99) == b"typed ahead\n"


def test_a_connections_bytes_are_counted():
    with socket.create_server(("127.0.0.1", 0)) as server:
        client = socket.create_connection(server.getsockname())
        with client, server.accept()[0] as peer:
            id = os.fstat(client.fileno()).st_ino
            peer.sendall(b"x" * 77)
            wait_equal(lambda: TABLE.traffic()[id][0], 77)
