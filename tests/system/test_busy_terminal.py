"""A real pseudo-terminal, with a kernel that takes only part of a write, as macOS's does."""

import os
import re
from types import SimpleNamespace

import pytest

from claude_status.core.board import Row
from claude_status.core.states import State
from claude_status.features.alerts.delivery import Courier, Origin, Route
from claude_status.features.alerts.policy import Alert
from claude_status.features.tabs import iterm
from claude_status.system import terminal_writer as writer
from claude_status.system.terminals import Terminal
from claude_status.tracker.store import Store
from support.waiting import wait_equal, wait_for

END = writer.END_SEQUENCE


class Busy:
    """Stands for the loop too: `drain` makes room, and runs the timers in order."""

    def __init__(self, pty):
        self.pty, self.room, self.timers = pty, 0, []
        self.terminal = wait_for(lambda: Terminal.of(pty.process.pid))

    def write(self, descriptor, data):
        if not self.room:
            raise BlockingIOError
        written = os.write(descriptor, data[: self.room])
        self.room -= written
        return written

    def later(self, seconds, callback):
        self.timers.append((seconds, callback))

    def drain(self, room=10_000):
        self.room, due, self.timers = room, self.timers, []
        for _, callback in sorted(due, key=lambda timer: timer[0]):
            callback()


@pytest.fixture
def busy(terminal, monkeypatch):
    busy = Busy(terminal("cat"))
    monkeypatch.setattr(writer, "os", SimpleNamespace(write=busy.write, close=os.close))
    return busy


@pytest.mark.parametrize("room", [0, 1, 12])
def test_a_cut_alert_is_ended_and_sent_again_whole(busy, room):
    whole = b"\x1b]9;claude is done - api: ok\a"
    alert = Alert("wait", Row("id", "claude", State.DONE, "", "ok", 0, cwd="/api"))
    busy.room = room
    Courier(busy).send(Route("osc9", busy.terminal), Origin(), [alert])
    busy.drain(room=0)
    busy.drain()
    wait_equal(lambda: busy.pty.received, (whole[:room] + END if room else b"") + whole)
    assert not busy.timers


def test_the_ending_may_be_cut_too(busy):
    busy.room, pen = 5, writer.Writer(busy)
    assert not pen.write(busy.terminal, "\x1b]9;hello\a")
    busy.drain(room=2)
    busy.room = 100
    assert not pen.write(busy.terminal, "too early")
    busy.drain()
    assert pen.write(busy.terminal, "after")
    wait_equal(lambda: busy.pty.received, b"\x1b]9;h" + END[:2] + END + b"after")


def test_half_a_tab_colour_is_reset(busy, tmp_path):
    storage = Store(str(tmp_path / "state.json")).storage
    tabs = iterm.ItermTabs(SimpleNamespace(loop=busy, storage=storage))
    busy.room = 35
    tabs._paint(
        busy.terminal, "\x1b]6;1;bg;red;brightness;255\a\x1b]6;1;bg;green;brightness;9\a", []
    )
    busy.drain()
    tabs._paint(busy.terminal, iterm.RESET, [])
    busy.pty.wait_for(re.escape(END.decode() + iterm.RESET) + "$")
    assert not tabs.painted
