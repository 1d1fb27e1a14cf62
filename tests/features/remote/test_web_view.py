"""Another machine's agent in the web view."""

import pytest

from support import browser
from support.drawing_claude import DrawingClaude
from support.waiting import wait_equal
from support.web import WebView


@pytest.mark.skipif(not browser.PROGRAM, reason="needs chromium")
def test_it_is_listed_and_answered(machine, server, hosts):
    far = machine().sandbox.tmux()
    agent = DrawingClaude.start(far).ask()
    server("set", "-g", "@claude_hosts", "box")
    hosts({"box": ""})
    view = WebView(server).start()
    try:
        with browser.chromium() as chromium:
            page = browser.new_page(chromium)
            page.goto(view.links[0])
            page.locator("a.card", has_text="box").tap()
            page.get_by_role("button", name="Yes", exact=True).tap()
            wait_equal(agent.received, [{"decision": {"behavior": "allow"}}], page.content)
    finally:
        view.stop()
