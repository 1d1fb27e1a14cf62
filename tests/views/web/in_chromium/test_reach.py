"""A page and pushes that go on with nobody at the desk, and an option that acts on open pages."""

import json
import os
import signal
import time

import pytest

from claude_status.system.web_server import page_id
from support.browser import button, expect, open_agent
from support.drawing_claude import DrawingClaude
from support.push_service import PushService
from support.sandbox import is_running
from support.waiting import wait_equal, wait_for

HIDE = """hidden => {
    Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
}"""


@pytest.fixture
def service(server):
    service = PushService()
    server("set", "-g", "@claude_push_url", service.url)
    yield service
    service.close()


def revivers(sandbox):
    listing = sandbox.run("ps", "-Aww", "-o", "pid=,ppid=,args=").stdout.splitlines()
    parent = f" {sandbox.tracker_pid()} /bin/sh"
    return [line.split()[0] for line in listing if parent in line and "pause" in line]


def test_the_open_agent_is_pushed_only_once_its_page_is_hidden_or_stalls(
    server, line, phone, service
):
    def wait_until_watched():
        noted = server.sandbox.state / "web-watched.json"
        wait_for(lambda: noted.exists() and json.loads(noted.read_text())["until"].get(id, 0) > now)

    api = server.agent("api", status_file=True).reach("running")
    id, now = page_id(server.sandbox.board()[0]["id"]), time.time()
    line.delay = 0.1
    page = open_agent(phone(), "api")
    wait_until_watched()
    api.ask()
    server.agent("web").reach("done")
    assert service.wait(1)["title"] == "claude is done"
    page.evaluate(HIDE, True)
    assert service.wait(2)["title"] == "claude needs permission"

    page.evaluate(HIDE, False)
    wait_until_watched()
    line.stall("down")
    api.prompt().finish()
    assert "api" in service.wait(3)["message"]


def test_read_only_reaches_an_open_page_from_tmux_and_from_the_config_file(server, phone):
    api = DrawingClaude.start(server).ask("make one")
    page = open_agent(phone(), "api")
    yes, reason = button(page, "Yes"), page.locator("#read-only-reason")
    expect(yes).to_be_enabled()
    server("set", "-g", "@claude_keep_awake", "off")
    server("set", "-g", "@claude_web", "read-only")
    expect(reason).to_be_visible()
    expect(yes).to_be_hidden()
    server("set", "-g", "@claude_web", "on")
    expect(yes).to_be_enabled()

    server("set", "-gu", "@claude_web")
    config = server.sandbox.home / ".config/claude-status/config"
    config.parent.mkdir(parents=True, exist_ok=True)
    config.write_text("@claude_web read-only\n")
    expect(reason).to_be_visible()
    config.unlink()
    assert ", read-only" in server.cli("doctor", check=False).stdout
    parking = page.evaluate(
        "import('/connection.js').then(c => c.change('park', { id: location.hash.slice(7) }))"
    )
    assert (parking["reason"], api.received()) == ("this page is read-only", [])
    server("set", "-g", "@claude_web", "on")
    expect(yes).to_be_enabled()


def test_after_a_kill_it_all_comes_back_by_itself_but_not_after_a_stop(
    server, sandbox, own_view, phone, discarded
):
    server.agent("api").reach("question")
    own_view.keep()
    page = phone()
    for victims in (["tracker"], ["view"], ["tracker", "view"]):
        pids = {"tracker": sandbox.tracker_pid(), "view": own_view.pid()}
        [hold] = wait_for(own_view.holds)
        for name in victims:
            os.kill(pids[name], signal.SIGKILL)
        wait_for(lambda old=pids["view"]: own_view.is_up() and own_view.pid() != old)
        expect(page).to_have_title("(1) Agents")
        expect(page.locator("#stale")).to_be_hidden()
        assert is_running(hold) == (victims == ["view"])

    [reviver] = revivers(sandbox)
    sandbox.kill_tracker(signal.SIGTERM)
    wait_equal(own_view.is_up, False)
    assert (is_running(reviver), own_view.holds(), sandbox.tracker_pid()) == (False, [], None)


def test_pushes_alone_go_on_after_a_kill_and_uninstall_ends_that(
    server, sandbox, service, discarded
):
    api = server.agent("api", status_file=True).reach("running")
    wait_for(lambda: revivers(sandbox))
    sandbox.kill_tracker()
    api.status("waiting", waitingFor="permission prompt")  # which runs no hook
    assert "api" in service.wait(1)["message"]

    [reviver] = revivers(sandbox)
    server.cli("uninstall", "--yes")
    assert (is_running(reviver), sandbox.tracker_pid()) == (False, None)
