"""The web view, timed by what headless Chromium has drawn. This reads /proc."""

import json
import statistics
import time

from benchmark.load import _cpu_seconds
from support import browser
from support.web import WebView

ROUNDS = 7
REST = 60
# Notes, by the clock that we share, the end of the first frame whose board has the text.
_WATCH = """text => { window.drawn = new Promise(resolve => {
    const observer = new MutationObserver(() => {
        if (!document.getElementById("waiting")?.textContent.includes(text)) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    });
    observer.observe(document, { childList: true, subtree: true });
}); }"""

_OPEN_DIFF = """async () => {
    const frame = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
    const until = async selector => { while (!document.querySelector(selector)) await frame(); };
    await until("a.changes:not([hidden])");
    const start = performance.now();
    document.querySelector("a.changes").click();
    await until("#diff .added");
    await frame();
    const taken = performance.now() - start;
    location.hash = "";
    await until("#diff .contents:empty");
    return taken;
}"""


def measure(fleet):
    fleet.server("set", "-g", "@claude_notify_via", "off")
    for _ in range(len(fleet.agents) * 2):
        fleet.step()
    fleet.wait_until_right()
    view = WebView(fleet.server).start()
    try:
        with browser.chromium() as chromium:
            firsts = [_first_view(chromium, view) for _ in range(ROUNDS)]
            page = browser.new_page(chromium)
            page.goto(view.links[0])
            page.locator("a.card").nth(len(fleet.agents) - 1).wait_for()
            changes = [_change(fleet, page, letter * 8) for letter in "ABCDEFG"]
            return {
                "web_first_view_ms": statistics.median(firsts),
                "web_change_ms": statistics.median(changes),
                **_rest(fleet, chromium),
            }
    finally:
        view.stop()


def time_diff(server):
    """From a tap on the only row's changes to the end of the first frame that has lines."""
    view = WebView(server).start()
    try:
        with browser.chromium() as chromium:
            page = browser.new_page(chromium)
            page.goto(view.links[0])
            return statistics.median(page.evaluate(_OPEN_DIFF) for _ in range(3))
    finally:
        view.stop()


def _first_view(chromium, view):
    """From opening the link in a browser that has nothing cached."""
    page = browser.new_page(chromium)
    page.add_init_script(f"({_WATCH})('claude')")
    start = time.time()
    page.goto(view.links[0])
    drawn = page.evaluate("window.drawn")
    page.context.close()
    return drawn - start * 1000


def _change(fleet, page, command):
    """From the start of a hook."""
    agent = fleet.random.choice([a for a, state in fleet.expected.items() if state == "running"])
    page.evaluate(_WATCH, command)
    time.sleep(1)
    start = time.time()
    fleet.fire(agent, "PermissionRequest", tool_name="Bash", tool_input={"command": command})
    agent.status("waiting", waitingFor="permission prompt")
    fleet.expected[agent] = "question"
    return page.evaluate("window.drawn") - start * 1000


def _rest(fleet, chromium):
    """What the open page costs: our server, and the browser's processes that run pages."""
    server = [json.loads((fleet.sandbox.state / "web.json").read_text())["pid"]]
    processes = chromium.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    renderers = [process["id"] for process in processes if process["type"] == "renderer"]
    time.sleep(15)  # the browser tidies up after loading
    before = [sum(map(_cpu_seconds, pids)) for pids in (server, renderers)]
    time.sleep(REST)
    after = [sum(map(_cpu_seconds, pids)) for pids in (server, renderers)]
    ours, page = ((end - start) / REST * 100 for start, end in zip(before, after))
    return {"web_rest_cpu_percent": ours + page, "of_that_the_server": ours}
