import pytest
from playwright.sync_api import expect

from support import browser as browsers
from support.waiting import DEADLINE

expect.set_options(timeout=DEADLINE * 1000)


@pytest.fixture(scope="package")  # while Playwright runs, no other test can use asyncio
def browser():
    if not browsers.PROGRAM:
        pytest.skip("needs chromium")
    with browsers.chromium() as browser:
        yield browser
