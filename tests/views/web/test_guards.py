"""Each guard of the web view, met by a plain HTTP client."""

import asyncio
import hmac
import os
import signal
import socket
import stat
import time
from contextlib import ExitStack, asynccontextmanager, suppress

import aiohttp
import pytest

from claude_status.views.web import guard, tokens
from claude_status.views.web import server as limits
from support.drawing_claude import DrawingClaude
from support.sandbox import ROOT

FILES = [f"/{file.name}" for file in (ROOT / "python/claude_status/views/web/page").iterdir()]
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
SIGNED_OUT, FULL = 4401, 4429


@asynccontextmanager
async def page_socket(view, cookie, key):
    """Does what the page does to open its socket."""
    async with aiohttp.ClientSession(headers={"Cookie": cookie}) as session:
        channel = await session.ws_connect(f"{view.url}/socket", origin=view.url)
        challenge = (await channel.receive_json())["challenge"]
        await channel.send_str(hmac.new(key.encode(), challenge.encode(), "sha256").hexdigest())
        yield channel


async def next_with(channel, member):
    """The next message with that member, or the code with which the socket closed."""
    async for message in channel:
        if member in message.json():
            return message.json()
    return channel.close_code


async def yes_to(channel, id):
    """The call that would approve that agent's dialog."""
    await channel.send_json({"serial": 1, "call": "read", "id": id})
    fingerprint = (await next_with(channel, "result"))["result"]["fingerprint"]
    call = {"serial": 2, "call": "act", "id": id, "expires": time.time() + 15}
    return {**call, "fingerprint": fingerprint, "action": {"verb": "choose", "choice": 0}}


def test_every_route_needs_the_cookie(view):
    cookie, _ = view.sign_in()
    for path in ("/", "/socket", "/key", "/nothing", *FILES):
        refusal = view.get(path)
        assert (refusal.status, "<h1>Sign in" in refusal.text) == (401, True), path
    assert view.get("/socket", Origin=view.url, **UPGRADE).status == 401
    assert view.get("/", Cookie=cookie[:-1] + "x").status == 401
    assert {view.get(path, Cookie=cookie).status for path in FILES} == {200}
    for path in ("/../tokens.py", "/..%2ftokens.py"):
        assert view.get(path, Cookie=cookie).status == 404


def test_the_cookie_alone_opens_no_socket(view):
    """A browser also sends it to any other user's port on this host."""
    cookie, _ = view.sign_in()

    async def connect():
        async with page_socket(view, cookie, cookie.partition("=")[2]) as channel:
            return await next_with(channel, "board")

    assert asyncio.run(connect()) == SIGNED_OUT
    for guess in ("", cookie.partition("=")[2]):
        assert view.get("/key", Cookie=cookie, **{"X-Key": guess}).status == 403


def test_every_response_has_the_strict_headers(view):
    cookie, _ = view.sign_in()
    for response in (view.get("/"), view.get("/", Cookie=cookie), view.get("/", Host="other.test")):
        policy = response.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy and "*" not in policy
        assert response.headers["X-Frame-Options"] == "DENY"
        assert response.headers["Cache-Control"] == "no-store"


def test_a_link_expires_and_cannot_be_stretched(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    token = tokens.link("").partition("=")[2]
    expiry, signature = token.split(".")
    assert tokens.judge(token) == "fresh"
    assert set(map(tokens.judge, ("", ".", "é.é", token[:-1]))) == {"broken"}
    assert tokens.judge(f"{int(expiry) + 1}.{signature}") == "revoked"
    for now in (int(expiry), int(expiry) - 3600):  # the second is a clock that was set back
        monkeypatch.setattr(tokens.time, "time", lambda now=now: now)
        assert tokens.judge(token) == "expired"


@pytest.mark.parametrize("stopped", ["view", "tracker"])
def test_a_call_that_a_stopped_process_holds_up_never_happens_later(server, view, stopped):
    agent = DrawingClaude.start(server).ask()
    done = server.agent("web").reach("done")
    credentials = view.sign_in()
    view_pid = view.pid()
    pid = view_pid if stopped == "view" else server.sandbox.tracker_pid()

    async def call_during_a_stall():
        async with page_socket(view, *credentials) as channel:
            asks, finished = (await next_with(channel, "board"))["board"]["order"]
            yes = await yes_to(channel, asks)
            os.kill(pid, signal.SIGSTOP)
            try:
                expiry = {"expires": time.time() + 0.5}
                await channel.send_json({**yes, **expiry, "call": "dismiss", "id": finished})
                await channel.send_json({**yes, **expiry})
                await asyncio.sleep(0.6)
            finally:
                os.kill(pid, signal.SIGCONT)
            return [(await next_with(channel, "serial"))["result"]["result"] for _ in range(2)]

    dismissal, approval = asyncio.run(call_during_a_stall())
    server.settle()
    assert (dismissal != "done", approval) == (True, "refused")
    assert (agent.received(), done.state) == ([], "done")


def test_a_call_that_makes_no_sense_is_refused(server, view):
    agent = DrawingClaude.start(server).ask()
    credentials = view.sign_in()
    actions = [None, [], {"verb": "x"}, {"verb": "choose", "choice": "0"}, {"text": "\ud83d"}]
    changes = [{"action": each} for each in actions] + [{"fingerprint": each} for each in ("", 1)]
    changes += [{"expires": each} for each in (None, "9e99", float("nan"))]

    async def try_each():
        async with page_socket(view, *credentials) as channel:
            [id] = (await next_with(channel, "board"))["board"]["order"]
            call = await yes_to(channel, id)
            for change in changes:
                await channel.send_json({**call, **change})
                answer = await next_with(channel, "serial")
                assert answer["result"]["result"] == "refused", change

    asyncio.run(try_each())
    assert agent.received() == []


def test_sizes_are_limited(view):
    cookie, key = view.sign_in()
    assert view.get("/", "POST", b"x" * 1000, Cookie=cookie).status == 413
    assert view.get("/" + "x" * 20_000, Cookie=cookie).status == 400

    async def send_too_much():
        async with page_socket(view, cookie, key) as channel:
            await channel.send_json({"serial": 1, "call": "log", "x": "x" * limits.MAX_MESSAGE})
            return await next_with(channel, "serial")

    assert isinstance(asyncio.run(send_too_much()), int)


def test_connections_are_limited_and_idle_ones_cannot_push_a_page_out(view):
    credentials = view.sign_in()

    async def open_pages(count, then):
        async with page_socket(view, *credentials) as channel:
            first = await next_with(channel, "board")
            if count == 1:
                return first
            last = await open_pages(count - 1, None)
            if then:
                then()
                await channel.send_json({"serial": 1, "call": "log"})
                assert "result" in await next_with(channel, "serial")
            return last

    for _ in range(limits.MAX_OTHER_CONNECTIONS):  # pages that close must find no free place
        view.get("/", Cookie=credentials[0])

    def crowd():
        with ExitStack() as stack:
            idle = []
            for count in range(limits.MAX_OTHER_CONNECTIONS + 1):
                address = "127.0.0.1", view.port
                idle.append(stack.enter_context(socket.create_connection(address, 20)))
                # An answer shows that the server has taken those before. A full queue drops some.
                if count % 8 == 0:
                    assert view.get("/", Cookie=credentials[0]).status == 200
            assert idle[0].recv(1) == b""

    assert asyncio.run(open_pages(limits.MAX_PAGES + 1, crowd)) == FULL


@pytest.mark.skipif(not os.path.exists("/proc/net/tcp"), reason="reads /proc")
def test_another_local_user_finds_nothing(server, view):
    cookie, key = view.sign_in()
    state = server.sandbox.state
    assert stat.S_IMODE(state.stat().st_mode) == 0o700
    assert stat.S_IMODE((state / "web-secret.json").stat().st_mode) == 0o600
    public = server.sandbox.run("ps", "-Aww", "-o", "args=").stdout + server("show", "-g")
    logs = "".join(file.read_text() for file in state.glob("*.log"))
    for secret in (cookie.partition("=")[2], key, view.links[0].partition("=")[2]):
        assert secret not in public + logs
    with open("/proc/net/tcp") as table:
        listening = [row[1] for row in map(str.split, table) if row[3] == "0A"]
    assert [each for each in listening if each.endswith(f":{view.port:04X}")] == [
        f"0100007F:{view.port:04X}"
    ]


def test_host_and_origin_must_be_ours(own_view):
    phone = "desk.example.test"
    view = own_view.start("--url", f"https://{phone}/")
    cookie, _ = view.sign_in()
    assert view.links[1].startswith(f"https://{phone}/?token=")
    assert view.get("/", Cookie=cookie, Host=f"other.test:{view.port}").status == 403
    for origin in ("http://other.test", "http://127.0.0.1:1", "null", f"https://{phone}"):
        assert view.get("/socket", Cookie=cookie, Origin=origin, **UPGRADE).status == 403
    assert view.get("/socket", Cookie=cookie, **UPGRADE).status == 403
    assert view.get("/socket", Cookie=cookie, Origin=view.url, **UPGRADE).status == 101

    signed_in = view.get("/?" + view.links[1].partition("?")[2], Host=phone)
    cookie, *flags = signed_in.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "Secure", "SameSite=Lax"} <= set(flags)
    through_proxy = {"Host": phone, "Origin": f"https://{phone}", "Cookie": cookie}
    assert view.get("/socket", **through_proxy, **UPGRADE).status == 101


def test_only_a_name_with_a_certificate_gets_a_cookie_that_brings_the_key_back(own_view):
    for host, is_safe in (("desk.example.test", True), ("localhost:8443", False)):
        own_view.stop()
        cookie, key = own_view.start("--url", f"https://{host}").sign_in(1, Host=host)
        renewed = own_view.get("/key", Host=host, Cookie=cookie, **{"X-Key": key})
        _, *spares = renewed.headers.get_all("Set-Cookie")
        assert (renewed.text, len(spares)) == (key, is_safe)
        for spare in spares:
            spare, *flags = spare.split("; ")
            assert {"HttpOnly", "Secure", "SameSite=Strict", "Path=/key"} <= set(flags)
            assert renewed.headers["Cache-Control"] == "no-store"
            assert own_view.get("/key", Host=host, Cookie=f"{cookie}; {spare}").text == key
            assert own_view.get("/key", Host=host, Cookie=f"{cookie}; {spare}0").status == 403


def test_read_only_is_kept_by_the_server(server, own_view):
    agent = DrawingClaude.start(server).ask()
    credentials = own_view.start("--read-only").sign_in()

    async def try_everything():
        async with page_socket(own_view, *credentials) as channel:
            board = (await next_with(channel, "board"))["board"]
            assert board["readOnly"]
            answers, call = [], await yes_to(channel, *board["order"])
            for name in ("act", "dismiss", "park", "go"):
                await channel.send_json({**call, "call": name})
                answers.append((await next_with(channel, "serial"))["result"]["reason"])
            return answers

    assert asyncio.run(try_everything()) == ["this page is read-only"] * 4
    assert agent.received() == []


def test_failed_tries_are_limited_and_lock_nobody_out(own_view):
    cookie, _ = own_view.start().sign_in()
    statuses = [own_view.get(f"/?token=1.{n}").status for n in range(guard.MAX_FAILURES + 1)]
    assert statuses == [401] * guard.MAX_FAILURES + [429]
    assert own_view.get("/", Cookie=cookie).status == 200


def test_revoking_voids_links_cookies_and_open_sockets(server, own_view):
    agent = DrawingClaude.start(server).ask()
    cookie, key = own_view.start().sign_in()

    async def answer_after_revoking():
        async with page_socket(own_view, cookie, key) as channel:
            [id] = (await next_with(channel, "board"))["board"]["order"]
            call = await yes_to(channel, id)
            server.cli("web", "--revoke")
            with suppress(ConnectionError):
                await channel.send_json(call)
            return await next_with(channel, "serial")

    assert asyncio.run(answer_after_revoking()) == SIGNED_OUT
    assert agent.received() == []
    assert own_view.get("/", Cookie=cookie).status == 401
    assert own_view.get("/?" + own_view.links[0].partition("?")[2]).status == 401
