"""The real web page, in Chromium with a phone's screen, worked by taps."""

import contextlib
import re
import textwrap

from playwright.sync_api import Error

from live.answers.routes import OFFER_TIME, REFUSED, UNKNOWN, Report
from live.driver import SCREEN_DEADLINE, Stuck
from support import browser
from support.sandbox import Sandbox

DISPLAYS = "#message:visible, #request:visible, #form:visible, #screen:visible"
# Playwright's `fill` takes Chromium over a minute for a few thousand lines.
PASTE = "(box, text) => { box.value = text; box.dispatchEvent(new Event('input')); }"


def action(work):
    """Open the agent's card, fill in what the work needs, tap the button that it returns."""

    def give(self, *args):
        try:
            self.page.locator("a.card").tap()
            button = work(self, *args)
            if not button:
                return Report(REFUSED, "it offers no prompt, as the box holds a draft")
            button.tap(trial=True)  # waits until it is live
            shown = "\n".join(self.page.locator(DISPLAYS).all_inner_texts())
            button.tap()
        except Error as error:
            return Report(REFUSED, f"it does not offer that: {error.message[:300]}")
        outcome = self.page.locator("#outcome.done, #outcome.refused, #outcome.unknown")
        try:
            read = "line => [line.className, line.textContent]"
            return Report(*outcome.evaluate(read, timeout=SCREEN_DEADLINE * 1000), shown)
        except Error:
            return Report(UNKNOWN, "it reports nothing", shown)

    return give


class Page:
    def __init__(self, s, chromium, stack):
        """`stack` ends the page and its server."""
        Sandbox.lend_libraries(s)  # which needs only a `home`
        link = s.cli("web", "--background", "--port", "0")
        stack.callback(s.cli, "web", "--stop", check=False)
        self.page = browser.new_page(chromium)
        stack.callback(self.page.context.close)
        try:
            self.page.goto(link)
            self.page.locator("a.card").wait_for()
        except Error as error:
            raise Stuck(f"the page does not list the agent: {error}") from None
        self.page.set_default_timeout(OFFER_TIME * 1000)

    def leave(self, _report):
        self.page.evaluate("location.hash = ''")

    def excerpt(self):
        with contextlib.suppress(Error):
            rows = [row for row in self.page.inner_text("body").splitlines() if row.strip()]
            return textwrap.indent("\n".join(rows[-40:]), "  | ")
        return "  (it cannot be read)"

    @action
    def prompt(self, text):
        sends = "#prompt[data-verb=prompt]"  # while the agent is at work, the same box queues
        self.page.locator(f"{sends}:visible, #draft:visible").first.wait_for()
        if not self.page.is_visible(sends):
            return None
        self.page.locator("#prompt textarea").evaluate(PASTE, text)
        return self.page.locator("#prompt button")

    @action
    def choose(self, label, text=""):
        # Playwright hands the pattern to JavaScript, which has no inline flags.
        fitting = re.compile(label.removeprefix("(?i)"), re.IGNORECASE)
        choice = self.page.locator(f"#choices > {'form' if text else 'button'}", has_text=fitting)
        if not text:
            return choice.first
        choice.first.locator("textarea").fill(text)
        return choice.first.locator("button")

    @action
    def fill(self, questions, answers):
        for question, answer in zip(questions, answers):
            fields = self.page.locator("#form fieldset", has_text=question.text)
            for label in answer.picked:
                fields.locator("label", has_text=label).locator("input").tap()
            if answer.text:
                fields.locator("textarea").fill(answer.text)
        return self.page.locator("#form button")

    @action
    def interrupt(self):
        return self.page.locator("#interrupt")

    @action
    def escape(self):
        return self.page.locator("#escape")

    @action
    def clear_box(self):
        return self.page.locator("#clear-box")

    @action
    def send_box(self):
        return self.page.locator("#send-box")
