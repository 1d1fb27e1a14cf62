import pytest
from playwright.sync_api import expect

from support import browser as browsers
from support.waiting import DEADLINE
from support.web import WebView

expect.set_options(timeout=DEADLINE * 1000)


@pytest.fixture(scope="module")  # while Playwright runs, no other test can use asyncio
def browser():
    if not browsers.PROGRAM:
        pytest.skip("needs chromium")
    with browsers.chromium() as browser:
        yield browser


@pytest.fixture
def view(server):
    """Not yet started."""
    view = WebView(server)
    yield view
    view.stop()


@pytest.fixture
def phone(browser, view):
    """Opens the page in a new browser profile. A script's error or a foreign request fails."""
    pages, faults = [], []

    def note_request(request):
        if not request.url.startswith((view.url, "data:")):
            faults.append(request.url)

    def open_page(**device):
        page = browsers.new_page(browser, **device)
        page.on("pageerror", faults.append)
        page.on("request", note_request)
        pages.append(page)
        page.goto((view if view.port else view.start()).links[0])
        expect(page.locator("#count")).not_to_have_text("Connecting…")
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert faults == []
