"""What the page draws of a made-up `Shown`, and which action a tap makes. No server runs."""

import itertools
import json
import time

import pytest
from playwright.sync_api import expect

from claude_status.answering.shown import Action, Answer, Outcome, Result, Shown, Verb
from claude_status.core import typed_json
from claude_status.core.asks import Choice, Option, Part, Question, Style
from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.screen.model import Kind
from claude_status.views.web import contents
from support import browser as browsers
from support.sandbox import ROOT

FILES = ROOT / "python/claude_status/views/web/page"
URL = "http://127.0.0.1:1"  # every request is answered inside the browser
CHOICES = (Choice("Yes"), Choice("Tell users what went wrong"), Choice("No", takes_text=True))
BUTTONS = {
    Verb.INTERRUPT: "#interrupt",
    Verb.ESCAPE: "#escape",
    Verb.CLEAR_BOX: "#clear-box",
    Verb.SEND_BOX: "#send-box",
    Verb.LEAVE_COPY_MODE: "#leave-copy-mode",
}


def dialog(style, text):
    parts = (Part(style, text),)
    return Shown(text, Kind.DIALOG, (Verb.CHOOSE,), "", "First this.", "Go?", parts, CHOICES)


class Desk:
    """Plays the server for one agent. Its clock is an hour behind the page's."""

    def __init__(self, page):
        self.page, self.faults, self._ids = page, [], itertools.count()
        page.on("pageerror", lambda error: self.faults.append(error))
        page.clock.install()  # it runs on by itself
        page.route(f"{URL}/**", self._serve)
        page.route_web_socket("**/socket", self._connect)
        self._start_agent()
        page.goto(URL)
        expect(page.locator("a.card")).to_be_visible()

    def open_new_agent(self):
        self._start_agent()
        self._send_board()
        self.page.goto(f"{URL}/#agent={contents.card(self.row)['id']}")
        expect(self.page.locator("#agent-name")).to_have_text(self.row.name)

    def _start_agent(self):
        self.calls, self.is_read_only, id = [], False, f"agent {next(self._ids)}"
        self.shown, self.outcome = Shown("", Kind.UNKNOWN), Outcome(Result.DONE)
        self.row = Row(id, "claude", State.QUESTION, Reason.PERMISSION, "", self.now(), title=id)

    def now(self):
        return time.time() - 3600

    def show(self, shown):
        self.shown = shown
        self._send_board()

    def actions(self):
        return [typed_json.load(Action, call["action"]) for call in self.calls]

    def _serve(self, route):
        route.fulfill(path=FILES / (route.request.url.rpartition("/")[2] or "index.html"))

    def _connect(self, socket):
        self.socket = socket
        socket.on_message(self._hear)
        self._send_board()

    def _send_board(self):
        card = contents.card(self.row)
        board = {"order": [card["id"]], "changed": [card], "notes": []}
        self.send(board={**board, "readOnly": self.is_read_only})

    def _hear(self, text):
        call = json.loads(text)
        if call["call"] == "read":
            self.send(serial=call["serial"], result=contents.reading(self.shown))
            return
        self.calls.append(call)
        if self.outcome:
            self.send(serial=call["serial"], result=typed_json.dump(self.outcome))

    def send(self, **message):
        self.socket.send(json.dumps({"now": self.now(), **message}))


@pytest.fixture(scope="module")
def desk(browser):
    """One for all tests, since loading the page costs more than most tests do."""
    desk = Desk(browsers.new_page(browser))
    yield desk
    desk.page.context.close()


@pytest.fixture
def page(desk):
    """Open at an agent of its own. A script's error fails the test."""
    desk.open_new_agent()
    yield desk.page
    faults, desk.faults = desk.faults, []
    assert faults == []


def test_a_long_edit_is_shown_whole_and_coloured_after_what_the_agent_said(page, desk):
    lines = [f"{'-+'[number % 2]}line {number}" for number in range(120)]
    desk.show(dialog(Style.DIFF, "\n".join(["a.py", *lines])))
    expect(page.locator("#request .added")).to_have_text(lines[1::2])
    expect(page.locator("#request .removed")).to_have_text(lines[::2])
    expect(page.locator("#message")).to_have_text("First this.")


def test_a_choice_is_a_button_whatever_it_reads_and_expires_by_the_servers_clock(page, desk):
    desk.show(dialog(Style.COMMAND, "make"))
    page.get_by_role("button", name="Tell users what went wrong").tap()
    expect(page.locator("#outcome.done")).to_contain_text("Sent")
    assert desk.actions() == [Action(Verb.CHOOSE, 1)]
    assert desk.calls[0]["fingerprint"] == "make"
    assert desk.calls[0]["expires"] <= desk.now() + 15


def test_a_plan_and_typed_text_go_with_their_dialog(page, desk):
    plan, box = dialog(Style.PLAN, "# Move it"), page.locator("#choices textarea")
    desk.show(plan)
    box.fill("not\nyet")
    desk.outcome = Outcome(Result.REFUSED, "why")
    page.locator("#choices").get_by_role("button", name="Send").tap()
    expect(page.locator("#outcome.refused")).to_have_text("Not sent: why.")
    desk.show(Shown("half drawn", Kind.UNKNOWN))
    expect(page.locator("#request")).to_be_hidden()
    desk.show(plan)
    expect(box).to_be_visible()
    expect(box).to_have_value("not\nyet")

    desk.show(dialog(Style.COMMAND, "make"))
    expect(page.locator("#request")).to_have_text("Go?make")
    expect(box).to_have_value("")
    assert desk.actions() == [Action(Verb.CHOOSE, 2, "not\nyet")]


def test_a_form_is_sent_once_and_only_whole(page, desk):
    colour = Question("Which colour?", (Option("Red", "Warm"), Option("Blue")))
    sizes = Question("Which sizes?", tuple(map(Option, "SML")), takes_several=True)
    desk.show(Shown("form", Kind.DIALOG, (Verb.FILL,), questions=(colour, sizes)))
    first, second = (page.locator("#form fieldset").nth(index) for index in range(2))
    first.get_by_label("Red Warm").check()
    first.get_by_label("Your own answer").fill("teal")
    send = page.locator("#form").get_by_role("button", name="Send")
    send.tap()
    for size in "SL":
        second.get_by_role("checkbox", name=size, exact=True).check()
    second.get_by_label("Your own answer").fill("XL")
    send.evaluate("button => { button.click(); button.click(); }")
    expect(page.locator("#outcome")).to_have_text("Sent your answers.")
    answers = (Answer((), "teal"), Answer((0, 2), "XL"))
    assert desk.actions() == [Action(Verb.FILL, answers=answers)]


def test_each_button_is_there_only_with_its_verb(page, desk):
    desk.outcome = Outcome(Result.UNKNOWN, "no receipt")
    for verb, button in {**BUTTONS, Verb.PRESS: "#keys [aria-label=Tab]"}.items():
        desk.show(Shown("same", Kind.UNKNOWN, (verb,), note=f"About {verb.value}."))
        expect(page.locator("#obstacle")).to_have_text(f"About {verb.value}.")
        offered = [each for each in BUTTONS if page.locator(BUTTONS[each]).is_visible()]
        assert offered == [verb] * (verb in BUTTONS)
        page.locator(button).tap()
        expect(page.locator("#outcome.unknown")).to_have_text("Not confirmed: no receipt.")
    assert desk.actions() == [*map(Action, BUTTONS), Action(Verb.PRESS, key="Tab")]


def test_a_read_only_page_shows_all_and_offers_nothing(page, desk):
    desk.is_read_only = True
    desk.show(dialog(Style.COMMAND, "make one")._replace(screen="make one\n1. Yes"))
    expect(page.locator("#screen")).to_have_text("make one\n1. Yes")
    expect(page.get_by_role("button")).to_have_count(0)
    page.locator("#agent .back").tap()
    expect(page.get_by_text("Read-only")).to_be_visible()


def test_the_trackers_trouble_is_shown_until_a_board_comes(page, desk):
    desk.send(trouble="the tracker does not answer")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    desk.show(desk.shown)
    expect(page.locator("#stale")).to_be_hidden()


def test_a_lost_answer_is_reported_only_once_it_can_no_longer_begin(page, desk):
    desk.show(dialog(Style.COMMAND, "make"))
    desk.outcome = None
    page.get_by_role("button", name="Yes").tap()
    desk.socket.close()
    page.clock.run_for(1000)
    expect(page.locator("#outcome")).to_have_text("Sending…")
    page.clock.run_for(15_000)
    expect(page.locator("#outcome.unknown")).to_contain_text("it never will")
    assert len(desk.calls) == 1
    expect(page.locator("#stale")).to_be_hidden()  # it has reconnected
