"""Signing in, staying signed in, and what a browser is told when it is not.

None of these runs in WebKit, which has no cache while a WebDriver drives it.
"""

import shutil
import ssl
import subprocess
import time
from contextlib import closing

import pytest
from playwright.sync_api import Error

from claude_status.system.web_server import page_id
from claude_status.views.web import guard, tokens
from support.browser import PROGRAM, expect, new_page
from support.line import Line
from support.push_service import PushService

# What Safari deletes after seven days, by Chromium's names.
SCRIPT_STORAGE = "local_storage,indexeddb,service_workers,cache_storage,file_systems"


@pytest.fixture(scope="module")
def own_tab(browser):
    page = new_page(browser)
    yield page
    page.context.close()


@pytest.fixture
def page(own_tab):
    """In a browser that is signed out."""
    own_tab.context.clear_cookies()
    yield own_tab
    own_tab.goto("about:blank")


@pytest.fixture
def expired_link(server, view, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(tokens.paths, "state", lambda *parts: server.sandbox.state.joinpath(*parts))
        earlier = time.time() - tokens.LINK_MINUTES * 60
        patch.setattr(tokens.time, "time", lambda: earlier)
        return tokens.link(view.url)


def sign_in(page, link):
    with page.expect_response("**/key") as renewal:
        page.goto(link)
    renewal.value.finished()
    shows_board(page)


def shows_board(page):
    expect(page.locator("#count")).to_have_text("Nothing waits")


def says(page, words):
    expect(page.get_by_text(words)).to_be_visible()
    expect(page.get_by_label("Link")).to_be_visible()


def come_back_after_a_week(page, url):
    page.goto("about:blank")
    deletion = {"origin": url, "storageTypes": SCRIPT_STORAGE}
    page.context.new_cdp_session(page).send("Storage.clearDataForOrigin", deletion)
    page.goto(f"{url}/manifest.json")
    assert page.evaluate("localStorage.length") == 0
    page.goto(url)


def test_a_sign_in_outlasts_the_pages_storage_and_its_cookies_are_not_enough(view, page):
    sign_in(page, view.links[0])
    for _ in range(2):
        come_back_after_a_week(page, view.url)
        shows_board(page)

    # Another local user can have every cookie, since they go to every port.
    with closing(new_page(page.context.browser).context) as other:
        other.add_cookies(page.context.cookies())
        other.pages[0].goto(view.url)
        says(other.pages[0], "needs a new link")


def test_a_page_at_another_port_cannot_read_the_cached_key(view, page):
    sign_in(page, view.links[0])
    read = "url => fetch(url, { cache: 'force-cache', credentials: 'include' }).then(r => r.text())"
    assert page.evaluate(read, f"{view.url}/key") == view.sign_in()[1]
    with closing(PushService()) as neighbour:
        page.goto(f"http://{neighbour.address}/")  # an error page, with no content policy
        with pytest.raises(Error, match="Failed to fetch"):
            page.evaluate(read, f"{view.url}/key")


def test_a_sign_in_from_before_there_was_a_way_back_gains_one(view, page):
    cookie, key = view.sign_in()
    name, value = cookie.split("=")
    page.context.add_cookies([{"name": name, "value": value, "url": view.url}])
    page.context.new_cdp_session(page).send("Network.clearBrowserCache")
    page.goto(f"{view.url}/manifest.json")
    page.evaluate("key => localStorage.setItem('key', key)", key)
    sign_in(page, view.url)
    come_back_after_a_week(page, view.url)
    shows_board(page)


def test_an_old_link_says_so_or_leads_a_signed_in_browser_to_the_board(view, page, expired_link):
    page.goto(view.url)
    expect(page.get_by_role("alert")).to_have_count(0)
    for link, words in ((expired_link, "has expired"), (view.links[0][:-1], "not a whole link")):
        page.goto(link)
        says(page, words)
    sign_in(page, view.links[0])
    page.goto(expired_link)
    shows_board(page)
    assert page.url == f"{view.url}/"


@pytest.mark.parametrize("is_pasted", [True, False])
def test_signing_in_from_a_push_leads_to_its_agent(server, view, page, is_pasted):
    server.agent("api").reach("question")
    [row] = server.sandbox.board()
    page.goto(f"{view.url}/#agent={page_id(row['id'])}")
    if is_pasted:
        page.get_by_label("Link").fill(view.links[0])
        page.get_by_role("button", name="Sign in").tap()
    else:
        page.goto(view.links[0])
    expect(page.locator("#agent-name")).to_have_text("api")
    assert "key" not in page.url


def test_a_revoked_browser_is_told_so_and_its_reloads_lock_no_link_out(server, own_view, page):
    old_link = own_view.start().links[0]
    sign_in(page, old_link)
    server.cli("web", "--revoke")
    says(page, "sign-in was revoked")
    for address, words in ((own_view.url, "sign-in was revoked"), (old_link, "link was revoked")):
        for _ in range(guard.MAX_FAILURES):
            assert page.request.get(address).status == 401  # a reload, without the drawing
        page.goto(address)
        says(page, words)
    sign_in(page, server.cli("web").stdout.strip())


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl")
def test_over_https_it_outlasts_the_cache_too(browser, own_view, tmp_path):
    pem = tmp_path / "desk.pem"
    make = "openssl req -x509 -nodes -subj /CN=desk.test -newkey rsa:2048"
    subprocess.run([*make.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)
    flags = ["--no-proxy-server", "--host-resolver-rules=MAP desk.test 127.0.0.1"]
    with (
        closing(Line(tls=tls)) as line,
        closing(browser.browser_type.launch(executable_path=PROGRAM, args=flags)) as phone,
    ):
        url = line.url.replace("127.0.0.1", "desk.test")
        line.target = own_view.start("--url", url).port
        page = new_page(phone, ignore_https_errors=True)
        sign_in(page, own_view.links[1])
        page.context.new_cdp_session(page).send("Network.clearBrowserCache")
        come_back_after_a_week(page, url)
        shows_board(page)
