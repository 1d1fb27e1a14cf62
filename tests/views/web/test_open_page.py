"""What a page hears while something is stuck. The tracker and the page are played."""

import asyncio
import json
import socket
import threading
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from claude_status import client
from claude_status.views.web import calls, open_page
from claude_status.views.web.watches import Watches
from support.waiting import DEADLINE

BOARD = json.dumps({"version": 1, "agents": []}).encode() + b"\n"


class Page:
    """Makes these calls, and then stays open."""

    def __init__(self, *calls):
        self._calls, self._heard = calls, asyncio.Queue()
        self.send_json = self._heard.put
        page = open_page.OpenPage(self, lambda: False, lambda: True, Watches())
        self._task = asyncio.create_task(page.run())

    async def __aiter__(self):
        for call in self._calls:
            yield SimpleNamespace(json=call.copy)
        await asyncio.Event().wait()

    async def hear(self):
        return await asyncio.wait_for(self._heard.get(), DEADLINE)


@pytest.fixture
def tracker(monkeypatch):
    """Each new connection gets the next of `greetings`. `ends` has the tracker's sockets."""
    tracker = SimpleNamespace(greetings=[BOARD], ends=[])

    def connect(start):
        ours, its = map(sockets.enter_context, socket.socketpair())
        its.sendall(tracker.greetings.pop(0) if tracker.greetings else b"")
        tracker.ends.append(its)
        return ours

    monkeypatch.setattr(client, "connect", connect)
    with ExitStack() as sockets:
        yield tracker


def test_it_is_told_while_the_tracker_is_stuck_and_then_gets_the_board_again(tracker, monkeypatch):
    tracker.greetings = [BOARD, b"", BOARD]
    for seconds in ("_BEAT", "_TRACKER_TIMEOUT", "_RETRY_PAUSE"):
        monkeypatch.setattr(open_page, seconds, 0.01)

    async def listen():
        page = Page()
        return [await page.hear() for _ in range(3)]

    first, trouble, last = asyncio.run(listen())
    assert "does not answer" in trouble["trouble"]
    assert first["board"] == last["board"]


def test_a_slow_answer_does_not_hold_up_the_board(tracker, monkeypatch):
    has_begun, may_end = threading.Event(), threading.Event()
    monkeypatch.setattr(
        calls.Calls, "perform", lambda *_: has_begun.set() or may_end.wait(DEADLINE)
    )

    async def listen():
        page = Page({"serial": 1, "call": "act"})
        assert "board" in await page.hear()
        assert await asyncio.to_thread(has_begun.wait, DEADLINE)
        tracker.ends[0].sendall(BOARD)
        assert "board" in await page.hear()
        may_end.set()
        return await page.hear()

    assert asyncio.run(listen())["result"] is True
