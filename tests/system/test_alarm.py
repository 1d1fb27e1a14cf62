"""The kernel wakes a resting tracker for each kind of trigger, and for nothing else."""

import os
import subprocess
import sys
from contextlib import closing
from types import SimpleNamespace

import pytest

from claude_status.system.alarm import KqueueAlarm, Triggers, best_alarm
from claude_status.system.loop import Loop
from support.waiting import wait_for

NOTHING = Triggers((), (), (), ())


@pytest.fixture
def bell():
    loop, rings = Loop(), []
    with closing(best_alarm(loop, lambda: rings.append(True))) as alarm:

        def has_rung():
            loop.later(0, bool)
            loop.turn()
            return bool(rings)

        yield SimpleNamespace(set=alarm.set, has_rung=has_rung)


@pytest.fixture
def terminal():
    outer, inner = os.openpty()
    yield SimpleNamespace(outer=outer, inner=inner, path=os.ttyname(inner))
    os.close(outer)
    os.close(inner)


def test_a_process_ends(bell):
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as process:
        assert bell.set(NOTHING._replace(pids=[process.pid]))
        assert not bell.has_rung()
    assert wait_for(bell.has_rung)


CHANGES = {
    "written": lambda file: file.write_text("new"),
    "deleted": lambda file: file.unlink(),
    "replaced": lambda file: file.with_name("other").replace(file),
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_file_changes_behind_a_link(bell, tmp_path, change):
    for name in ("file", "other"):
        (tmp_path / name).write_text("old")
    (tmp_path / "link").symlink_to("file")
    assert bell.set(NOTHING._replace(paths=[str(tmp_path / "link")]))
    (tmp_path / "file").read_text()
    (tmp_path / "other").write_text("no news")
    assert not bell.has_rung()
    CHANGES[change](tmp_path / "file")
    assert wait_for(bell.has_rung)


def test_a_file_appears_in_a_folder_that_was_missing(bell, tmp_path):
    assert bell.set(NOTHING._replace(paths=[str(tmp_path / "agents/wren.ini")]))
    assert not bell.has_rung()
    (tmp_path / "agents").mkdir()
    assert wait_for(bell.has_rung)


def test_a_terminal_prints(bell, terminal):
    os.utime(terminal.path, (0, 0))
    assert bell.set(NOTHING._replace(output=[terminal.path]))
    assert not bell.has_rung()
    os.write(terminal.inner, b"hello")
    assert wait_for(bell.has_rung)


def test_a_key_rings_where_output_does_not(bell, terminal):
    os.utime(terminal.path, (0, 0))
    assert bell.set(NOTHING._replace(keys=[terminal.path]))
    os.write(terminal.inner, b"a clock in the status line")
    assert not bell.has_rung()
    os.write(terminal.outer, b"k\n")
    os.read(terminal.inner, 2)
    assert wait_for(bell.has_rung)


class PlayedKqueue:
    """Python's kqueue, as its manual has it. A byte in the pipe stands for an event."""

    KQ_FILTER_PROC, KQ_FILTER_VNODE, KQ_EV_ADD, KQ_NOTE_EXIT = "proc", "vnode", 1, 1 << 31
    KQ_NOTE_DELETE, KQ_NOTE_WRITE, KQ_NOTE_EXTEND, KQ_NOTE_RENAME = 1, 2, 4, 32

    def kqueue(self):
        self.pipe, self.watched = os.pipe(), []
        return self

    def kevent(self, subject, kind, flags, notes):
        return kind, os.fstat(subject).st_ino if kind == "vnode" else subject, notes

    def control(self, changes, most):
        self.watched += changes

    def fileno(self):
        return self.pipe[0]

    def close(self):
        for descriptor in self.pipe:
            os.close(descriptor)


@pytest.mark.skipif(sys.platform == "darwin", reason="the tests above use the real kqueue")
@pytest.mark.parametrize("news", ["event", "key"])
def test_the_alarm_for_macos_watches_all_and_closes_what_it_opened(tmp_path, terminal, news):
    loop, rings, api = Loop(), [], PlayedKqueue()
    open_before = os.listdir("/dev/fd")
    alarm = KqueueAlarm(loop, lambda: rings.append(True), api)
    os.utime(terminal.path, (0, 0))
    assert alarm.set(Triggers([7], [str(tmp_path / "missing")], [terminal.path], []))
    assert api.watched == [("proc", 7, 1 << 31), ("vnode", tmp_path.stat().st_ino, 39)]
    if news == "event":
        os.write(api.pipe[1], b"x")
    else:
        os.utime(terminal.path, (1, 0))
        loop.monotonic = lambda: float("inf")
    loop.turn()
    assert rings == [True]
    assert os.listdir("/dev/fd") == open_before
