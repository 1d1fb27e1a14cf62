"""A test that asks only for `phone` runs in WebKit too. One that asks for `browser` does not."""

from contextlib import contextmanager

import pytest
from playwright import sync_api

from support import browser as browsers
from support.browser import IS_WEBKIT, PHONE, expect
from support.waiting import DEADLINE
from support.webkit import webkit

sync_api.expect.set_options(timeout=DEADLINE * 1000)


@pytest.fixture(scope="package")  # while Playwright runs, no other test can use asyncio
def browser():
    if IS_WEBKIT or not browsers.PROGRAM:
        pytest.skip("needs chromium")
    with browsers.chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def tab(request):
    """One for all tests, since a new profile costs more than most tests do."""
    if IS_WEBKIT:
        with webkit() as page:
            yield page
    else:
        page = browsers.new_page(request.getfixturevalue("browser"))
        yield page
        page.context.close()


@pytest.fixture
def phone(request, server, tab):
    """Opens the board, through `line` if the test has it. A script's error or a foreign request
    fails the test.

    The page stays loaded from test to test, for as long as the shared view runs.
    """
    is_shared = "own_view" not in request.fixturenames
    view = request.getfixturevalue("view" if is_shared else "own_view")
    link, pages = int("line" in request.fixturenames), []

    def open_page(viewport=PHONE["viewport"]):
        page = tab.context.new_page() if pages else tab
        pages.append(page)
        page.set_viewport_size(viewport)
        if page.url == "about:blank":
            page.goto((view if view.port else view.start()).links[link])
        expect(page.locator("#count")).not_to_have_text("Connecting…")
        expect(page.locator("#stale")).to_be_hidden()
        return page

    def is_ours(url):
        return url.startswith(tuple(each.partition("?")[0] for each in view.links))

    if not (view.port and tab.url.startswith(view.links[link].partition("?")[0])):
        tab.goto("about:blank")
    with _faults(tab, is_ours) as faults:
        yield open_page
    for page in pages[1:]:
        page.close()
    if is_shared:
        tab.evaluate("() => { window.releaseReadings?.(); location.hash = ''; }")
    else:
        tab.goto("about:blank")
    assert faults == []


@contextmanager
def _faults(tab, is_ours):
    faults = []

    def note_request(request):
        if not request.url.startswith("data:") and not is_ours(request.url):
            faults.append(request.url)

    def note_error(error):
        faults.append(error.error)

    if IS_WEBKIT:
        yield faults
        faults += tab.evaluate("window.faults?.splice(0) ?? []")
    else:
        tab.context.on("request", note_request)
        tab.context.on("weberror", note_error)
        yield faults
        tab.context.remove_listener("request", note_request)
        tab.context.remove_listener("weberror", note_error)
