"""Decides who gets in. The page can run commands as the user, so every request passes here."""

from __future__ import annotations

import base64
import hashlib
import re
import time
import zlib
from collections import deque
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from claude_status.system.web_server import LOOPBACK, Site
from claude_status.views.web import tokens

MAX_FAILURES = 10  # in a minute
_COOKIE_SECONDS = 400 * 86400  # the longest that browsers allow


class Guard:
    def __init__(self, site: Site, sign_in_page: str) -> None:
        urls = [site.own_url, site.own_url.replace(LOOPBACK, "localhost"), site.url]
        self._origins = {urlsplit(url).netloc: url for url in urls if url}  # by Host
        self._sign_in_page = sign_in_page
        style = re.findall(r"(?s)<style>(.*)</style>", sign_in_page)[0]
        self._style_hash = base64.b64encode(hashlib.sha256(style.encode()).digest()).decode()
        self._failures: deque[float] = deque(maxlen=MAX_FAILURES)

    @web.middleware
    async def admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if host not in self._origins:  # another site can point its name at this machine
            raise web.HTTPForbidden(text="This address is not the one in @claude_web_url.")
        # A browser names the origin of every socket, but not the origin of a followed link.
        unnamed = None if "Upgrade" in request.headers else self._origins[host]
        if request.headers.get("Origin", unnamed) != self._origins[host]:
            raise web.HTTPForbidden(text="Another site may not use this page.")
        if request.body_exists:
            raise web.HTTPRequestEntityTooLarge(0, request.content_length or 0)
        if "token" in request.query:
            return self._sign_in(host, request.query["token"])
        cookie = request.cookies.get(_cookie_name(host), "")
        if not tokens.is_same(cookie, tokens.cookie(host)):
            return self._refuse(was_a_try=bool(cookie))
        return await handler(request)

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        host = request.headers.get("Host", "")
        socket = self._origins.get(host, "").replace("http", "ws", 1)  # not in Safari's 'self'
        response.headers.update(
            {
                "Content-Security-Policy": (
                    "default-src 'none'; script-src 'self';"
                    f" style-src 'self' 'sha256-{self._style_hash}';"
                    f" img-src 'self' data:; manifest-src 'self'; connect-src 'self' {socket};"
                    " form-action 'self'; base-uri 'none'; frame-ancestors 'none';"
                    " require-trusted-types-for 'script'"
                ),
                "X-Frame-Options": "DENY",
                "X-Content-Type-Options": "nosniff",
                "Cross-Origin-Opener-Policy": "same-origin",
                "Cross-Origin-Resource-Policy": "same-origin",
                "Referrer-Policy": "no-referrer",
                "Cache-Control": "no-store",
                "Server": "claude-status",
            }
        )

    def note_failure(self) -> None:
        self._failures.append(time.monotonic())

    def _sign_in(self, host: str, token: str) -> web.Response:
        token = token.rpartition("token=")[2].strip()  # the form takes a whole link
        if self._has_too_many_failures() or not tokens.is_fresh_token(token):
            return self._refuse(was_a_try=True)
        # A browser sends no fragment to any server.
        response = web.Response(status=303, headers={"Location": f"/#key={tokens.key(host)}"})
        response.set_cookie(
            _cookie_name(host),
            tokens.cookie(host),
            max_age=_COOKIE_SECONDS,
            httponly=True,
            samesite="Lax",  # a push's link comes from another site
            secure=self._origins[host].startswith("https:"),
        )
        return response

    def _refuse(self, was_a_try: bool) -> web.Response:
        """Too many failures stop new sign-ins, but lock out no browser that is signed in."""
        if was_a_try and self._has_too_many_failures():
            text = "Too many failed tries. Wait a minute, then open a new link."
            return web.Response(status=429, text=text, headers={"Retry-After": "60"})
        if was_a_try:
            self.note_failure()
        return web.Response(status=401, text=self._sign_in_page, content_type="text/html")

    def _has_too_many_failures(self) -> bool:
        return len(self._failures) == MAX_FAILURES and time.monotonic() - self._failures[0] < 60


def _cookie_name(host: str) -> str:
    """Tunnels to two machines differ only in their ports, and cookies know no ports."""
    return f"claude-status-{zlib.crc32(host.encode()):08x}"
