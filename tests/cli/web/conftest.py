import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support import browser as browsers
from support.waiting import DEADLINE, wait_for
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


class Asker:
    """A stand-in at a run of dialogs. The board hears only of the first, the worst it can lag."""

    def __init__(self, server, *commands, name="api", script="menu_agent.py"):
        self.log = server.sandbox.folder / f"{name}.answers"
        self.log.touch()
        program = ["python3", str(Path(__file__).with_name(script)), str(self.log)]
        self.agent = server.agent(name).prompt().ask("Which one?").wait("question")
        self.agent.shell(f"{shlex.join([*program, *commands])} </dev/tty >/dev/tty & true")
        wait_for(lambda: "Proceed?" in server("capture-pane", "-p", "-t", self.agent.pane))

    def answers(self):
        return self.log.read_text().splitlines()

    def go_on(self):
        Path(f"{self.log}.go").touch()


@pytest.fixture
def asker(server):
    return lambda *commands, **options: Asker(server, *commands, **options)
