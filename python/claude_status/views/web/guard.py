"""Decides who gets in. The page can run commands as the user, so every request passes here."""

from __future__ import annotations

import base64
import hashlib
import html
import re
import time
import zlib
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from claude_status.system.web_server import LOOPBACK, Site
from claude_status.views.web import tokens

MAX_FAILURES = 10  # in a minute
_COOKIE_SECONDS = 400 * 86400  # the longest that browsers allow
_LOCAL_NAME = re.compile(r"(.*\.)?localhost\.?|127\.[0-9.]+|::1")
_REASONS = {
    "expired": f"That link has expired. A link lasts {tokens.LINK_MINUTES} minutes.",
    "revoked": "That link was revoked, or is for another machine.",
    "broken": "That is not a whole link.",
    "cookie": "This browser's sign-in was revoked.",  # as in page/connection.js
    "crowded": "Too many failed tries. Wait a minute, then open the link again.",
}


class Guard:
    def __init__(self, site: Site, sign_in_page: str) -> None:
        urls = [site.own_url, site.own_url.replace(LOOPBACK, "localhost"), site.url]
        self._origins = {urlsplit(url).netloc: url for url in urls if url}  # by Host
        self._sign_in_page = sign_in_page
        self._style, self._script = (_hash_of(tag, sign_in_page) for tag in ("style", "script"))
        self._failures: dict[str, float] = {}  # by token, so that reloading an old link counts once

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
        cookie = request.cookies.get(_cookie_name(host), "")
        has_cookie = tokens.is_same(cookie, tokens.cookie(host))
        if "token" in request.query:
            return self._sign_in(host, request.query["token"], has_cookie)
        if not has_cookie:
            return self._refuse(_REASONS["cookie"] if cookie else "")
        return await handler(request)

    async def give_key(self, request: web.Request) -> web.Response:
        """To a page that has the key or the spare. tokens.py says why."""
        host, key = request.host, tokens.key(request.host)
        url = urlsplit(self._origins[host])
        # Browsers count this machine as secure, and send it even secure cookies in the clear.
        takes_spare = url.scheme == "https" and not _LOCAL_NAME.fullmatch(url.hostname or "")
        spare_name = f"__Secure-{_cookie_name(host)}"
        spare = request.cookies.get(spare_name, "")
        has_spare = takes_spare and tokens.is_same(spare, tokens.spare(host))
        if not (has_spare or tokens.is_same(request.headers.get("X-Key", ""), key)):
            raise web.HTTPForbidden(text="This browser has no key.")
        response = web.Response(text=key)
        self._set_cookie(response, host)  # which then lasts for as long as the page is used
        if takes_spare:
            response.set_cookie(
                spare_name,
                tokens.spare(host),
                max_age=_COOKIE_SECONDS,
                path="/key",
                httponly=True,
                samesite="Strict",
                secure=True,
            )
        else:
            response.headers["Cache-Control"] = f"private, max-age={_COOKIE_SECONDS}"
        return response

    async def add_headers(self, request: web.Request, response: web.StreamResponse) -> None:
        host = request.headers.get("Host", "")
        socket = self._origins.get(host, "").replace("http", "ws", 1)  # not in Safari's 'self'
        script = self._script if response.status in (401, 429) else "'self'"
        response.headers.setdefault("Cache-Control", "no-store")
        response.headers.update(
            {
                "Content-Security-Policy": (
                    f"default-src 'none'; script-src {script};"
                    f" style-src 'self' {self._style};"
                    f" img-src 'self' data:; manifest-src 'self'; connect-src 'self' {socket};"
                    " form-action 'self'; base-uri 'none'; frame-ancestors 'none';"
                    " require-trusted-types-for 'script'"
                ),
                "X-Frame-Options": "DENY",
                "X-Content-Type-Options": "nosniff",
                "Cross-Origin-Opener-Policy": "same-origin",
                "Cross-Origin-Resource-Policy": "same-origin",
                "Referrer-Policy": "no-referrer",
                "Server": "claude-status",
            }
        )

    def _sign_in(self, host: str, token: str, has_cookie: bool) -> web.Response:
        """Too many failures stop new sign-ins, but lock out no browser that is signed in."""
        token = token.rpartition("token=")[2].strip()  # the form takes a whole link
        now = time.monotonic()
        self._failures = {tried: at for tried, at in self._failures.items() if now - at < 60}
        verdict = "crowded" if len(self._failures) >= MAX_FAILURES else tokens.judge(token)
        if verdict == "fresh":
            # A browser sends no fragment to any server.
            response = web.Response(status=303, headers={"Location": f"/#key={tokens.key(host)}"})
            self._set_cookie(response, host)
            return response
        if verdict in ("revoked", "broken"):
            self._failures.setdefault(token, now)
        if has_cookie:
            return web.Response(status=303, headers={"Location": "/"})
        response = self._refuse(_REASONS[verdict])
        if verdict == "crowded":
            response.set_status(429)
            response.headers["Retry-After"] = "60"
        return response

    def _set_cookie(self, response: web.Response, host: str) -> None:
        response.set_cookie(
            _cookie_name(host),
            tokens.cookie(host),
            max_age=_COOKIE_SECONDS,
            httponly=True,
            samesite="Lax",  # a push's link comes from another site
            secure=self._origins[host].startswith("https:"),
        )

    def _refuse(self, reason: str) -> web.Response:
        page = self._sign_in_page.replace("{reason}", html.escape(reason, quote=False))
        return web.Response(status=401, text=page, content_type="text/html")


def _hash_of(tag: str, page: str) -> str:
    """How a content policy names an inline element."""
    content = re.findall(f"(?s)<{tag}>(.*)</{tag}>", page)[0]
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


def _cookie_name(host: str) -> str:
    """Tunnels to two machines differ only in their ports, and cookies know no ports."""
    return f"claude-status-{zlib.crc32(host.encode()):08x}"
