"""Browsers for the web view: headless Chromium, or WebKit with `TEST_BROWSER=webkit`.

With a path in `CHROMIUM`, no test skips for want of that browser.
"""

import os
import shutil
from contextlib import contextmanager

from playwright import sync_api

from support import webkit
from support.waiting import DEADLINE

_FOUND = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
PROGRAM = os.environ.get("CHROMIUM") or next(_FOUND, None)
IS_WEBKIT = os.environ.get("TEST_BROWSER") == "webkit"
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1200, "height": 760}}
_FLAGS = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]  # Playwright adds the quiet ones


@contextmanager
def chromium():
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PROGRAM, args=_FLAGS)
        yield browser
        browser.close()


def new_page(browser, **device):
    """In a browser profile of its own."""
    context = browser.new_context(**(device or PHONE))
    context.set_default_timeout(DEADLINE * 1000)
    return context.new_page()


def expect(subject):
    return webkit.Expectation(subject) if IS_WEBKIT else sync_api.expect(subject)


def open_agent(page, name):
    card(page, name).tap()
    expect(page.locator("#agent-name")).to_have_text(name)
    return page


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def card(page, name):
    return page.locator("a.card", has_text=name)


def names(page):
    return page.locator("nav .name")
