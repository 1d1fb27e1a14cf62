"""Talks to one page that is signed in: sends the board, and answers the page's calls.

Every message is JSON. The server's have `now`, by which the page sets the expiry of its calls. A
call such as `{"serial": 1, "call": "read", ...}` gets its serial back, with a `result` or an
`error`. Other messages have a `board`, a `trouble` or neither. The server sends a message at least
every `_BEAT` seconds, so that the page can tell a dead connection from a quiet one.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

from aiohttp import web

from claude_status import client, protocol
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.protocol import Board, Json
from claude_status.system.web_server import page_id
from claude_status.views.web import calls, contents
from claude_status.views.web.watches import Watches

SIGNED_OUT = 4401  # a close code, as in page/connection.js
_BEAT = 10.0
_RIGHTS_PAUSE = 0.5
_TRACKER_TIMEOUT, _RETRY_PAUSE = 5.0, 2.0
_MAX_WAITING = 32  # queued calls of one kind, beyond which the socket is not read


class OpenPage:
    def __init__(
        self,
        channel: web.WebSocketResponse,
        is_read_only: Callable[[], bool],
        is_signed_in: Callable[[], bool],
        watches: Watches,
    ) -> None:
        self._channel, self._watches = channel, watches
        self._is_read_only, self._is_signed_in = is_read_only, is_signed_in
        self._board: Board | None = None  # the last one sent, unless trouble has followed
        self._was_read_only = False  # by that board
        self._agents: dict[str, Json] = {}  # the rows that the page has, by page id
        self._calls = calls.Calls()
        self._lanes = [asyncio.Queue[Json](_MAX_WAITING) for _ in range(calls.LANES)]

    async def run(self) -> None:
        """Until the page leaves."""
        answering = map(self._answer, self._lanes)
        jobs = (self._follow_tracker(), self._follow_rights(), self._listen(), *answering)
        tasks = [asyncio.create_task(job) for job in jobs]
        ended, others = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        self._watches.end(self)
        for task in others:
            task.cancel()
        for task in ended:
            with suppress(ConnectionError):
                task.result()

    async def _listen(self) -> None:
        async for message in self._channel:
            try:
                call = message.json()
                lane, _ = calls.lane_of(call["call"]), call["serial"]
            except (ValueError, LookupError, TypeError, RecursionError):
                return
            if call["call"] == "watch":
                await self._check_sign_in()
                self._watches.renew(self, call)
                await self._send({"serial": call["serial"], "result": None})
            else:
                await self._lanes[lane].put(call)

    async def _answer(self, waiting: asyncio.Queue[Json]) -> None:
        """Uses its own thread, so a slow call holds up neither a board nor another page."""
        loop, thread = asyncio.get_running_loop(), ThreadPoolExecutor(1)
        try:
            while True:
                call = await waiting.get()
                answer = {"serial": call["serial"]}
                await self._check_sign_in()
                try:
                    answer["result"] = await loop.run_in_executor(thread, self._perform, call)
                except (UserError, OSError) as error:
                    answer["error"] = str(error)
                await self._send(answer)
        finally:
            thread.shutdown(wait=False)

    def _perform(self, call: Json) -> object:
        agent = self._agents.get(str(call.get("id")))
        row = Row.from_json(agent) if agent else None
        return self._calls.perform(call, row, self._is_read_only())

    async def _follow_rights(self) -> None:
        """Only keeps the page true. Each call is checked by itself."""
        while True:
            await asyncio.sleep(_RIGHTS_PAUSE)
            await self._check_sign_in()
            if self._board and self._was_read_only != self._is_read_only():
                await self._send({"board": self._changes(self._board)})

    async def _follow_tracker(self) -> None:
        while True:
            try:
                await self._relay_boards()
                await asyncio.sleep(0.05)  # the tracker hung up, as for a newer version
            except (UserError, OSError) as error:
                self._board = None
                await self._send({"trouble": str(error)})
                await asyncio.sleep(_RETRY_PAUSE)

    async def _relay_boards(self) -> None:
        request = protocol.WatchBoard()
        with closing(await asyncio.to_thread(client.Call, request, True, _TRACKER_TIMEOUT)) as call:
            while boards := await asyncio.to_thread(call.receive):
                await self._send({"board": self._changes(boards[-1])})
                while not await _becomes_readable(call.fileno(), _BEAT):
                    cheap = protocol.ListLookedAt()  # a stuck tracker is as quiet as an idle one
                    await asyncio.to_thread(client.ask, cheap, timeout=_TRACKER_TIMEOUT)
                    await self._send({})

    def _changes(self, board: Board) -> Json:
        before, self._board, self._was_read_only = self._agents, board, self._is_read_only()
        self._agents = {page_id(agent["id"]): agent for agent in board["agents"]}
        changed = (agent for id, agent in self._agents.items() if agent != before.get(id))
        return {
            "order": list(self._agents),
            "tour": contents.tour(board),
            "changed": [contents.card(Row.from_json(agent)) for agent in changed],
            "notes": contents.notes_on(board),
            "readOnly": self._was_read_only,
        }

    async def _send(self, message: Json) -> None:
        await self._check_sign_in()
        await self._channel.send_json({"now": time.time(), **message})

    async def _check_sign_in(self) -> None:
        if not self._is_signed_in():
            await asyncio.shield(self._channel.close(code=SIGNED_OUT))
            raise ConnectionAbortedError


async def _becomes_readable(descriptor: int, seconds: float) -> bool:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    loop.add_reader(descriptor, readable.set)
    try:
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(readable.wait(), seconds)
    finally:
        loop.remove_reader(descriptor)
    return readable.is_set()
