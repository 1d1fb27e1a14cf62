"""What a page hears of a tracker that is stuck. The tracker and the page are played."""

import asyncio
import json
import socket
from contextlib import ExitStack

from claude_status import client
from claude_status.views.web import open_page


class Page:
    """Makes no call, and leaves after its third message."""

    def __init__(self):
        self.heard, self._has_left = [], asyncio.Event()

    async def send_json(self, message):
        self.heard.append(message)
        if len(self.heard) == 3:
            self._has_left.set()

    async def __aiter__(self):
        await self._has_left.wait()
        for message in ():
            yield message


def test_a_page_is_told_while_the_tracker_is_stuck_and_then_gets_the_board_again(monkeypatch):
    board = json.dumps({"version": 1, "agents": []}).encode() + b"\n"
    answers, sockets = [board, b"", board], ExitStack()

    def connect(start):
        ours, trackers = map(sockets.enter_context, socket.socketpair())
        trackers.sendall(answers.pop(0) if answers else b"")
        return ours

    async def listen():
        page = Page()
        await open_page.OpenPage(page, False, lambda: True).run()
        return page.heard

    monkeypatch.setattr(client, "connect", connect)
    for seconds in ("_BEAT", "_TRACKER_TIMEOUT", "_RETRY_PAUSE"):
        monkeypatch.setattr(open_page, seconds, 0.01)
    with sockets:
        first, trouble, last = asyncio.run(listen())
    assert "does not answer" in trouble["trouble"]
    assert first["board"] == last["board"]
