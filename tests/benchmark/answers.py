"""How soon an answer reaches the real Claude Code. A time counts only if the answer is exact."""

import contextlib
import statistics
import time
from random import Random

from live.answers import texts
from live.answers.by_page import Page
from live.answers.pane import DONE, Pane
from live.answers.received import Received, plain
from live.answers.routes import send
from live.driver import Session
from support import browser

ROUNDS = 9
LARGE_ROUNDS = 3
_NOTE_TAP = "addEventListener('touchstart', () => { window.tappedAt = Date.now(); }, true)"


def measure():
    with Session("claude") as s, contextlib.ExitStack() as stack:
        pane = Pane(s).start()
        _time_send(pane, "To warm it up")
        short = [_time_send(pane, f"Run the tests again, round {n}") for n in range(ROUNDS)]
        page = Page(s, stack.enter_context(browser.chromium()), stack)
        page.page.evaluate(_NOTE_TAP)
        taps = [_time_tap(pane, page, number) for number in range(ROUNDS)]
        stack.close()
        diffs = (f"Review {n}\n{texts.diff(Random(n), 100_000)}" for n in range(LARGE_ROUNDS))
        large = [_time_send(pane, text) for text in diffs]
    return {
        "send_to_request_ms": statistics.median(short) * 1000,
        "send_100_kb_to_request_ms": statistics.median(large) * 1000,
        "tap_to_tool_ms": statistics.median(taps) * 1000,
    }


def _time_send(pane, text):
    """From the start of scripts/claude-status until the mock has read the request."""
    mock = pane.s.mock
    mock.script["tap"] = []
    received, start = Received(mock), time.time()
    report = send(pane.s, text)
    pane.need(received.requests, f"request after {report}")
    assert received.prompts() == [plain(text)], report
    first = next(each for each in mock.exchanges[received.start :] if each.tag != "title")
    pane.rest()
    return first.came_at - start


def _time_tap(pane, page, number):
    """From the finger on Yes until the command has made its file."""
    made = pane.s.project / f"made{number}"
    pane.begin_turn(f"tap-{number}", [pane.manners.shell(f"touch {made.name}"), DONE])
    pane.wait_for_dialog()
    report = page.choose("^Yes")
    pane.need(made.exists, f"run of the command after {report}")
    tapped_at = page.page.evaluate("window.tappedAt") / 1000
    page.leave(report)
    pane.rest()
    return made.stat().st_mtime - tapped_at
