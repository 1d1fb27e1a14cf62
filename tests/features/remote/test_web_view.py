"""Another machine's agent in the web view."""

import pytest

from support import browser
from support.drawing_claude import DrawingClaude
from support.waiting import wait_equal
from support.web import WebView
from support.worked import worked


@pytest.mark.skipif(not browser.PROGRAM, reason="needs chromium")
def test_it_is_listed_answered_and_reviewed(machine, server, hosts):
    far = machine().sandbox.tmux()
    agent = DrawingClaude.start(far).ask()
    worked(far, "docs")
    server("set", "-g", "@claude_hosts", "box")
    hosts({"box": ""})
    view = WebView(server).start()
    try:
        with browser.chromium() as chromium:
            page = browser.new_page(chromium)
            page.goto(view.links[0])
            page.locator("a.card", has_text="rm -rf").tap()
            page.get_by_role("button", name="Yes", exact=True).tap()
            wait_equal(agent.received, [{"decision": {"behavior": "allow"}}], page.content)
            page.get_by_role("button", name="Queue", exact=True).wait_for()
            page.get_by_label("Next prompt").fill("and then")
            page.get_by_role("button", name="Queue", exact=True).tap()
            page.locator("#follow-ups", has_text="and then").wait_for()

            page.go_back()
            page.locator("li", has_text="box").get_by_text("2 files").tap()
            page.locator(".diff .added", has_text="the file wins").wait_for()
            page.get_by_role("link", name="Turns", exact=True).tap()
            page.locator(".asked", has_text="Look around").wait_for()
    finally:
        view.stop()
