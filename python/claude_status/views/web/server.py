"""Serves the page's files and its socket, behind the guard."""

from __future__ import annotations

import asyncio
import html
import logging
import os
import secrets
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from aiohttp import web

from claude_status.core.errors import UserError
from claude_status.system import paths, web_server
from claude_status.system.invocation import command
from claude_status.system.log import contained
from claude_status.system.web_server import Site
from claude_status.views.web import tokens
from claude_status.views.web.guard import Guard
from claude_status.views.web.open_page import SIGNED_OUT, OpenPage
from claude_status.views.web.watches import Watches

MAX_PAGES = 16
MAX_OTHER_CONNECTIONS = 64
MAX_MESSAGE = 1 << 20  # JSON may take six bytes for each of the 100 KiB of a prompt
_PROOF_SECONDS = 10.0
_FULL = 4429  # a close code, as in page/connection.js
_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".json": "application/manifest+json",
    ".png": "image/png",
}


def serve(site: Site, on_listening: Callable[[Site], object]) -> None:
    """Runs until a signal comes. With port 0, `on_listening` gets the port that was free."""
    family = socket.AF_INET6 if ":" in site.listen else socket.AF_INET
    try:
        listener = socket.create_server((site.listen, site.port), family=family)
    except OSError as error:
        raise UserError(
            f"cannot listen at {site.own_url}: {os.strerror(error.errno or 0)};"
            " choose another port with --port or @claude_web_port"
        ) from None
    site = site._replace(port=listener.getsockname()[1])
    os.chdir(paths.state())  # `client` may chdir there and back, which races between threads
    logging.disable()  # or aiohttp would print each malformed request that a stranger sends
    server = _Server(site)
    on_listening(site)
    asyncio.run(server.run(listener))


def _content(file: Path) -> bytes:
    if file.suffix != ".html":
        return file.read_bytes()
    spelled = html.escape(command()).encode(errors="replace")
    return file.read_bytes().replace(b"<code>claude-status ", b"<code>%s " % spelled)


class _Server:
    def __init__(self, site: Site) -> None:
        self._site = site
        # Read once, so that an update of the plugin cannot mix two versions.
        folder = Path(__file__).with_name("page")
        self._files = {f.name: _content(f) for f in folder.iterdir() if f.suffix in _TYPES}
        self._guard = Guard(site, self._files["sign-in.html"].decode())
        self._pages, self._watches = 0, Watches()
        self._others: list[web.RequestHandler] = []  # connections with no page, oldest first

    async def run(self, listener: socket.socket) -> None:
        app = web.Application(middlewares=[self._guard.admit])
        app.on_response_prepare.append(self._guard.add_headers)
        app.router.add_get("/socket", self._socket)
        app.router.add_get("/key", self._guard.give_key)
        app.router.add_get("/{name:[^/]*}", self._file)
        runner = web.AppRunner(app, access_log=None, keepalive_timeout=30)
        await runner.setup()

        def accept() -> web.RequestHandler:
            assert runner.server
            return self._add_other(runner.server())

        loop = asyncio.get_running_loop()
        server = await loop.create_server(accept, sock=listener, backlog=MAX_OTHER_CONNECTIONS // 4)
        await server.serve_forever()

    def _add_other(self, connection: web.RequestHandler) -> web.RequestHandler:
        """The oldest connection makes room, so a stranger cannot hold every place."""
        self._others.append(connection)
        if len(self._others) > MAX_OTHER_CONNECTIONS:
            self._others.pop(0).force_close()
        return connection

    def _is_read_only(self) -> bool:
        return self._site.read_only or web_server.is_read_only()

    async def _file(self, request: web.Request) -> web.Response:
        name = request.match_info["name"] or "index.html"
        if name not in self._files:
            raise web.HTTPNotFound
        kind = _TYPES[Path(name).suffix]
        return web.Response(body=self._files[name], headers={"Content-Type": kind})

    async def _socket(self, request: web.Request) -> web.WebSocketResponse:
        channel = web.WebSocketResponse(max_msg_size=MAX_MESSAGE, heartbeat=60, compress=False)
        await channel.prepare(request)
        key, challenge = tokens.key(request.host), secrets.token_hex(16)
        await channel.send_json({"challenge": challenge})
        try:
            proof = await channel.receive_str(timeout=_PROOF_SECONDS)
        except (asyncio.TimeoutError, TypeError):  # the latter is any frame but text
            return channel
        if not tokens.is_proof(proof, key, challenge):
            await channel.close(code=SIGNED_OUT)
        elif self._pages >= MAX_PAGES:
            await channel.close(code=_FULL)
        else:
            with suppress(ValueError):  # `accept` may just have dropped this connection
                self._others.remove(request.protocol)
            self._pages += 1
            page = OpenPage(
                channel, self._is_read_only, lambda: tokens.key(request.host) == key, self._watches
            )
            try:
                with contained():
                    await page.run()
            finally:
                self._pages -= 1
                self._add_other(request.protocol)
        return channel
