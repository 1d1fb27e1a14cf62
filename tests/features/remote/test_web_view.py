"""Another machine's agent in the web view."""

import pytest

from support import browser
from support.waiting import wait_equal
from support.web import WebView


@pytest.mark.skipif(not browser.PROGRAM, reason="needs chromium")
def test_it_is_listed_and_answered(machine, server, hosts):
    far = machine().sandbox.tmux()
    agent = far.agent("api").reach("question").read_keys()
    agent.shell(r"printf 'Proceed?\n❯ 1. Yes\n  2. No' >/dev/tty")
    server("set", "-g", "@claude_hosts", "box")
    hosts({"box": ""})
    view = WebView(server).start()
    try:
        with browser.chromium() as chromium:
            page = browser.new_page(chromium)
            page.goto(view.links[0])
            page.locator("a.card", has_text="box").tap()
            page.get_by_role("button", name="Yes").tap()
            wait_equal(agent.keys, "\r", page.content)
    finally:
        view.stop()
