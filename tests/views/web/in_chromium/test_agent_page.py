"""What the page draws of made-up rows, and which action a tap makes. No server runs."""

import itertools
import json
import re
import time

import pytest
from playwright.sync_api import expect

from claude_status import work
from claude_status.answering.shown import Action, Answer, Outcome, Result, Shown, Verb
from claude_status.core import typed_json
from claude_status.core.asks import Choice, Option, Part, Question, Style
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.core.work import Changes, FileDiff, Turn, Turns
from claude_status.screen.model import Kind
from claude_status.views.web import calls, contents, diffs
from support import browser as browsers
from support.sandbox import ROOT
from support.waiting import wait_for

FILES = ROOT / "python/claude_status/views/web/page"
URL = "http://127.0.0.1:1"  # every request is answered inside the browser
CHOICES = (Choice("Yes"), Choice("Tell users what went wrong"), Choice("No", takes_text=True))
TO_THE_END = "void document.getElementById('pane').scrollTo(0, 1e9)"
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
        self.server, self.reads, self.drops_at = calls.Calls(), [], ""
        self.calls, self.is_read_only, id = [], False, f"agent {next(self._ids)}"
        self.shown, self.outcome = Shown("", Kind.UNKNOWN), Outcome(Result.DONE)
        self.row = Row(id, "claude", State.QUESTION, Reason.PERMISSION, "", self.now(), title=id)

    def now(self):
        return time.time() - 3600

    def show(self, shown):
        self.shown = shown
        self._send_board()

    def change_row(self, **members):
        self.row = self.row._replace(**members)
        self._send_board()

    def actions(self):
        return [typed_json.load(Action, call["action"]) for call in self.calls]

    def _serve(self, route):
        file = FILES / (route.request.url.rpartition("/")[2] or "index.html")
        route.fulfill(path=file) if file.exists() else route.fulfill(status=404)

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
        if call["call"] == "watch":
            return
        if call["call"] == self.drops_at:
            self.server, self.drops_at = calls.Calls(), ""
            self.socket.close()
            return
        if calls.lane_of(call["call"]):
            self.reads.append(call["call"])
            try:
                self.send(serial=call["serial"], result=self.server.perform(call, self.row, True))
            except UserError as error:
                self.send(serial=call["serial"], error=str(error))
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
    expect(page.locator("#read-only")).to_be_visible()


def test_markdown_is_drawn_as_text(page, desk):
    said = "2**8 + 3**2, [docs](https://a.test) <b>\n\n7. **x**\n\n| a | b |\n|-|-:|\n| 1 | 2 |"
    desk.show(Shown("", Kind.PROMPT, said=said))
    expect(page.locator("#message p")).to_have_text("2**8 + 3**2, docs (https://a.test) <b>")
    expect(page.locator("#message li[value='7'] strong")).to_have_text("x")
    expect(page.locator("#message td.right")).to_have_text("2")
    expect(page.locator("#message :is(a, b)")).to_have_count(0)


def test_a_row_tells_of_its_work(page, desk):
    desk.change_row(context={"used": 79, "size": 100})
    expect(page.locator("#agent-about")).to_contain_text("context 79%")
    expect(page.locator(".mark")).to_have_count(0)
    desk.change_row(
        context={"used": 94, "size": 100},
        resets_at=desk.now() + 600,
        overlaps=[desk.row.id],
        overlap_files=["config.py", "b.py"],
        parked=True,
        parked_after=desk.row.id,
    )
    marks = [re.compile(r"resets .*\d:\d\d"), "shares config.py and 1 more", "context 94%"]
    for place in ("a.card", "#agent"):
        expect(page.locator(f"{place} .mark")).to_have_text(marks)
        expect(page.locator(place)).to_contain_text(f"arked until {desk.row.name} finishes")
    expect(page.locator("#overlaps")).to_have_text(
        f"Also changed by {desk.row.name}: config.py, b.py"
    )
    desk.change_row(resets_at=desk.now() - 1)
    expect(page.locator("#agent .mark").first).to_have_text("limit has reset")


def added(path, count):
    lines = "".join(f"+line {number}\n" for number in range(count))
    return FileDiff(path, count, 0, f"diff --git a b\n@@ -0,0 +1,{count} @@\n{lines}")


def test_a_long_diff_comes_as_it_is_read_and_holds_still(page, desk, monkeypatch):
    files = [*(added(f"src/{number}.py", 40) for number in range(200)), added("last.py", 700)]
    whole = Changes([FileDiff("a.png", note="binary")], ["by hand.txt"], ["A note."])
    monkeypatch.setattr(work, "changes", lambda _, is_whole: whole if is_whole else Changes(files))
    page.get_by_role("link", name="Changes").tap()
    expect(page.locator("#diff h2")).to_have_text("201 files +8700 −0")
    assert page.locator(".diff > span").count() == diffs.PIECE_LINES

    desk.drops_at = "patch"
    page.get_by_role("button", name="Fold all").tap()
    last = page.locator(".file").last
    last.locator("summary").tap()
    wait_for(
        lambda: page.evaluate(TO_THE_END) or not last.locator(".more").count(),
        lambda: str(desk.reads) + last.inner_text()[-100:],
    )
    assert last.locator(".added").all_text_contents()[1:] == [f"+line {n}\n" for n in range(700)]
    assert desk.reads == ["changes", "patch", "patch", "patch"]

    desk.change_row(since=desk.now())
    expect(page.locator("#diff .refresh")).to_have_text("Show latest")
    expect(page.locator(".file")).to_have_count(201)
    page.get_by_role("link", name="All turns").tap()
    named = [re.compile("Not shown.*a.png binary"), re.compile("Not attributed.*by hand.txt")]
    expect(page.locator(".apart")).to_have_text(named)
    expect(page.locator("#diff .note")).to_have_text("A note.")


def test_it_scrolls_back_through_every_turn_and_says_when_it_cannot(page, desk, monkeypatch):
    def turns(_row, count, before):
        end = int(before or 22)
        if end == 7 and failures:
            raise failures.pop()
        found = [Turn(0, f"ask {n}", "line\n" * 20) for n in range(max(0, end - count), end)]
        return Turns(found, str(end - count) if end > count else "")

    failures = [UserError("no route to desk")]
    monkeypatch.setattr(work, "turns", turns)
    page.get_by_role("link", name="Turns").tap()
    expect(page.locator(".asked")).to_have_count(5)
    more = page.locator("#turns .more")
    for count in (10, 15, 15):
        more.evaluate("e => e.scrollIntoView()")
        expect(page.locator(".asked")).to_have_count(count)
    expect(more).to_contain_text("no route to desk")
    more.tap()
    expect(page.locator(".asked")).to_have_count(20)
    page.evaluate(TO_THE_END)
    expect(page.locator(".asked")).to_have_text([f"ask {n}" for n in reversed(range(22))])
    expect(more).to_have_count(0)


def test_an_iphones_home_screen_asks_before_it_counts(browser):
    page = browsers.new_page(browser)
    page.add_init_script("""
        window.Notification = { permission: "default", async requestPermission() {
            return this.permission = "granted";
        } };
        navigator.standalone = true;
        navigator.setAppBadge = async count => {
            if (Notification.permission === "granted") document.body.dataset.badge = count;
        };
    """)
    Desk(page)
    page.locator("#offer-count").tap()
    expect(page.locator("body")).to_have_attribute("data-badge", "1")
    expect(page.locator("#offer-count")).to_be_hidden()
    page.context.close()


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
