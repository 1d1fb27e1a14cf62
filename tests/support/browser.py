"""Headless Chromium, for the web view. With a path in `CHROMIUM`, no test skips for want of it."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from support.waiting import DEADLINE

_FOUND = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
PROGRAM = os.environ.get("CHROMIUM") or next(_FOUND, None)
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1200, "height": 760}}
_FLAGS = ["--disable-gpu", "--disable-quic", "--no-proxy-server"]  # Playwright adds the quiet ones


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=PROGRAM, args=_FLAGS)
        yield browser
        browser.close()


def new_page(browser, **device):
    """In a browser profile of its own."""
    context = browser.new_context(**(device or PHONE))
    context.set_default_timeout(DEADLINE * 1000)
    return context.new_page()
