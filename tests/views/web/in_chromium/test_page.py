"""The page, in a real browser and with its server. test_agent_page.py has what it draws."""

import json
import re
import signal

from claude_status.answering.shown import MAX_TEXT
from support import manual
from support.browser import DESKTOP, button, expect, names, open_agent
from support.drawing_claude import DrawingClaude
from support.waiting import wait_equal, wait_for
from support.worked import AFTER, worked

HOSTILE = "<img src=/x onerror=alert(1)><script>alert(2)</script> &amp;"
ALLOWED = {"decision": {"behavior": "allow"}}
RIGHT_TO_LEFT = "\u202e"


def at_work(server, name):
    """Without a status file, a still screen would end its turn after a while."""
    return server.agent(name, status_file=True).reach("running")


def hold_readings(page):
    """Makes the page a stale one: from now on its requests to read get no further."""
    page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        window.releaseReadings = () => { WebSocket.prototype.send = send; };
        WebSocket.prototype.send = function (text) {
            if (!text.includes('"call":"read"')) send.call(this, text);
        };
    }""")


def test_the_board_is_live_and_most_urgent_first(server, phone):
    docs, api = server.agent("docs").reach("done"), at_work(server, "api")
    page = phone()
    expect(names(page)).to_have_text(["docs", "api"])
    expect(page).to_have_title("(1) Agents")
    one = page.locator("#icon").get_attribute("href")

    api.ask("make deploy")
    expect(names(page)).to_have_text(["api", "docs"])
    expect(page.locator("a.card").first).to_contain_text(re.compile("now.*make deploy"))
    expect(page).to_have_title("(2) Agents")
    assert page.locator("#icon").get_attribute("href") != one

    docs.hook("SessionEnd").kill()
    expect(names(page)).to_have_text(["api"])


def test_each_dialog_is_shown_whole_and_gets_its_own_answer(server, phone):
    command = "\n".join(f"echo `step {number}` **" for number in range(60))
    api = DrawingClaude.start(server).ask(command).ask("make two")
    page = open_agent(phone(), "api")
    expect(page.locator("#request .command")).to_have_text(command)
    button(page, "Yes").tap()
    expect(page.locator("#request .command")).to_have_text("make two")
    page.locator("#choices textarea").fill("use -v;\n'#{x}' é")
    page.locator("#choices").get_by_role("button", name="Send").tap()
    expect(page.locator("#outcome.done")).to_have_text("Sent your answer.")
    allowed, denied = api.received()
    assert (allowed, denied["decision"]["behavior"]) == (ALLOWED, "deny")
    assert denied["decision"]["message"].endswith("use -v;\n'#{x}' é")


def test_an_agent_at_rest_shows_its_last_message_and_takes_the_longest_prompt(server, phone):
    message = "## Result\n\n" + "All of it is here. " * 200 + "The **end**."
    agent = DrawingClaude.start(server).work().finish(message)
    page = open_agent(phone(), "api")
    expect(page.locator("#message")).to_contain_text(re.compile("Result.*The end"))
    longest, box = '"' * (MAX_TEXT - 2) + "é", page.get_by_label("Next prompt")
    box.fill(longest + "x")
    button(page, "Send").tap()
    expect(page.locator("#outcome.refused")).to_contain_text(re.compile("Not sent: .*100 K"))
    box.fill(longest)
    button(page, "Send").tap()
    expect(page.locator("#outcome.done")).to_be_visible()
    assert agent.received() == [{"prompt": longest}]
    expect(box).to_have_value("")


def test_queued_prompts_arrive_or_are_withdrawn_or_come_back(server, phone):
    agent = DrawingClaude.start(server).work()
    page = open_agent(phone(), "api")
    box, queued = page.get_by_label("Next prompt"), page.locator("#follow-ups li")
    for text in ("first", "regretted", "last\n<b>"):
        box.fill(text)
        button(page, "Queue").tap()
        expect(queued.last).to_contain_text(text)
        expect(box).to_have_value("")
    expect(page.locator("#agent .mark")).to_have_text("3 queued")
    button(queued.nth(1), "Withdraw").tap()
    expect(queued.locator("pre")).to_have_text(["first", "last <b>"])
    assert agent.received() == []

    agent.finish()
    expect(queued.locator("pre")).to_have_text(["last <b>"])
    button(page, "Interrupt").tap()
    expect(queued).to_contain_text(re.compile(r"Not delivered.*last\s<b>"))
    button(queued, "Edit").tap()
    expect(box).to_have_value("last\n<b>")
    expect(queued).to_have_count(0)
    assert agent.received() == [{"prompt": "first"}, {"escape": True}]

    agent.work()
    button(page, "Queue").tap()
    expect(queued).to_contain_text("Queued")
    server("kill-pane", "-t", agent.pane)
    expect(queued).to_contain_text(re.compile(r"Not delivered: the agent has exited.*last\s<b>"))
    button(queued, "Discard").tap()
    expect(page.locator("#agent-name")).to_have_text("That agent has gone")


def test_one_tap_opens_an_agents_changes_and_another_its_turns(server, phone):
    worked(server, "api", after=AFTER + "pass\n" * 400 + "end()\n")
    page = phone()
    expect(page.locator("a.changes")).to_have_text("2 files +403 −2")
    page.locator("a.changes").tap()
    expect(page.locator(".file summary")).to_have_text("src/config.py +403 −2")
    expect(page.locator(".diff .added")).to_contain_text(["+def load(path, defaults", "file wins"])
    expect(page.locator(".apart")).to_contain_text(re.compile("Not shown.*logo.png.*binary"))
    page.locator("#pane").evaluate("e => { e.scrollTop = e.scrollHeight; }")
    expect(page.locator(".diff .added").last).to_have_text("+end()")
    page.get_by_role("link", name="Turns", exact=True).tap()
    expect(page.locator(".asked")).to_have_text(["Add defaults", "Look around"])
    expect(page.locator(".turn .prose")).to_have_text(["All done.", "It is small."])


def test_it_leaves_copy_mode_and_clears_or_sends_the_box(server, phone):
    agent = DrawingClaude.start(server).type("wrong")
    server("copy-mode", "-t", agent.pane)
    page = open_agent(phone(), "api")
    expect(page.locator("#draft pre")).to_have_text("wrong")
    button(page, "Leave copy mode").tap()
    wait_equal(lambda: server.format("#{pane_in_mode}", agent.pane), "0")
    button(page, "Clear its box").tap()
    expect(page.locator("#prompt")).to_be_visible()
    agent.type("right")
    button(page, "Send its box").tap()
    wait_equal(agent.received, [{"prompt": "right"}], page.content)


def test_interrupt_park_dismiss_and_the_log(server, phone):
    busy = DrawingClaude.start(server, "busy").work()
    server.agent("asks").reach("question")
    done = server.agent("ended").reach("done")
    page = open_agent(phone(), "busy")
    button(page, "Interrupt").tap()
    wait_equal(busy.received, [{"escape": True}], page.content)

    page.go_back()
    button(open_agent(page, "asks"), "Park").tap()
    expect(page.locator("#agent-status")).to_contain_text("parked")
    page.get_by_role("link", name="Next waiting").tap()
    button(page, "Dismiss").tap()
    done.wait("idle")
    expect(page).to_have_title("Agents")

    page.locator("#agent .back").tap()
    page.get_by_role("link", name="Log").tap()
    expect(page.locator("#entries li")).to_contain_text([re.compile("ended.*finished"), "asked"])


def test_the_keyboard_alone_goes_there_in_tmux(server, screen, phone):
    server.agent("web").reach("question")
    agent = at_work(server, "api")
    page = phone(**DESKTOP)
    expect(names(page)).to_have_text(["web", "api"])
    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#agent-name")).to_be_focused()
    expect(button(page, "Interrupt")).to_be_enabled()
    while not button(page, "Show in tmux").evaluate("e => e === document.activeElement"):
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    screen.wait_for_pane(agent.pane)


def test_a_stale_page_does_not_answer_the_next_dialog(server, phone):
    api = DrawingClaude.start(server).ask("make one")
    page = open_agent(phone(), "api")
    expect(button(page, "Yes")).to_be_enabled()
    hold_readings(page)
    server("send-keys", "-t", api.pane, "Enter")
    answered = wait_for(api.received)
    api.ask("rm -rf two")
    button(page, "Yes").tap()
    expect(page.locator("#outcome")).to_contain_text("its dialog has changed")
    assert api.received() == answered


def test_two_phones_and_a_double_tap_answer_once(browser, server, phone):
    api = DrawingClaude.start(server).ask("make one").ask("rm -rf two")
    pages = [open_agent(phone(), "api") for _ in range(2)]
    for page in pages:
        expect(button(page, "Yes")).to_be_enabled()
        hold_readings(page)
    for page in pages:
        button(page, "Yes").evaluate("button => { button.click(); button.click(); }")
    for page in pages:
        expect(page.locator("#outcome")).to_contain_text(re.compile("Sent: Yes|Not sent"))
    assert sorted(page.locator("#outcome").inner_text()[:3] for page in pages) == ["Not", "Sen"]
    assert api.received() == [ALLOWED]


def test_hostile_text_stays_text(server, phone):
    text = f"{HOSTILE} [a](javascript:b) {RIGHT_TO_LEFT}{'x' * 400}"
    api = DrawingClaude.start(server).ask(text)
    server.cli("rename", "<b>api</b>", "--pane", api.pane)
    server.agent("<i>web").prompt().finish(f"{text}\n```\n</pre><b>\n```").wait("done")
    page = phone()
    for name, part in (("<b>api</b>", "#request"), ("<i>web", "#message")):
        expect(open_agent(page, name).locator(part)).to_contain_text(HOSTILE)
        assert RIGHT_TO_LEFT not in page.content()
        assert page.evaluate("document.getElementById('pane').scrollWidth") <= 360
        page.go_back()
    assert page.evaluate("document.querySelector('nav').scrollWidth") <= 360
    page.get_by_role("link", name="Log").tap()
    expect(page.locator("#entries")).to_contain_text("<i>web")
    assert page.locator("body :is(img, script, b, i, a[href^=java])").count() == 0


def test_it_can_go_on_a_home_screen_and_cannot_be_framed(browser, view, phone):
    page = phone()
    found = page.context.new_cdp_session(page).send("Page.getAppManifest")
    assert (found["errors"], json.loads(found["data"])["display"]) == ([], "standalone")

    other = page.context.new_page()
    other.route(
        f"{view.url}/framer",
        lambda route: route.fulfill(body="<iframe src=/></iframe>", content_type="text/html"),
    )
    with other.expect_console_message(lambda message: "frame-ancestors" in message.text):
        other.goto(f"{view.url}/framer")
    other.close()


def test_it_says_that_it_is_stale_and_reconnects(server, own_view, phone):
    api = DrawingClaude.start(server).ask("make one")
    page = open_agent(phone(), "api")
    expect(button(page, "Yes")).to_be_enabled()
    own_view.stop()
    expect(page.get_by_role("alert")).to_contain_text("Not live")
    expect(button(page, "Yes")).to_be_disabled()
    expect(page).to_have_title("(offline) Agents")

    server.agent("web").reach("done")
    own_view.start()
    expect(page).to_have_title("(2) Agents")
    expect(page.locator("#stale")).to_be_hidden()
    server.sandbox.kill_tracker(signal.SIGTERM)
    server.agent("docs").reach("done")
    expect(page).to_have_title("(3) Agents")
    button(page, "Yes").tap()
    wait_equal(api.received, [ALLOWED], page.content)


def test_revoking_signs_an_open_page_out_and_a_pasted_link_signs_it_in(server, own_view, phone):
    agent = at_work(server, "api")
    DrawingClaude.start(server, "docs")
    page = phone()
    assert page.url.endswith("/")
    open_agent(page, "docs").get_by_label("Next prompt").fill("half written")
    page.go_back()
    server.cli("web", "--revoke")
    agent.ask("secret command")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert "secret command" not in page.content()
    assert page.evaluate("sessionStorage.length") == 0

    page.reload()
    page.get_by_label("Link").fill(server.cli("web").stdout.strip())
    button(page, "Sign in").tap()
    expect(page.locator("a.card").first).to_contain_text("secret command")


def test_both_views_read_an_agent_from_a_users_file(
    sandbox, server, screen, own_view, phone, discarded
):
    manual.write(sandbox.home, "wren", manual.WREN, manual.SCREEN)
    sandbox.program("wren", "printf 'wren> '; read -r line")
    server("send-keys", "-t", server.window("nest"), "wren", "Enter")
    expect(open_agent(phone(), "nest").locator("#prompt")).to_be_visible()
    screen.press("A")
    screen.wait_for_text("wren>")
    screen.keys("C-o")
    screen.wait_for_text("This is all that we have")
