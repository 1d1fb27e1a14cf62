"""The page says what is so, and holds still. A real tmux is behind it."""

import json
import re
import shlex

from support.browser import button, card, expect, names, open_agent
from support.drawing_claude import RULE, DrawingClaude
from support.waiting import wait_equal, wait_for

LOW = {"width": 360, "height": 420}  # so that a few rows scroll
TOP = "e => Math.round(e.getBoundingClientRect().top)"


def middle(locator):
    locator.tap(trial=True)
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def scripted(server, state, *windows):
    """Rows that cost no process."""
    for window in windows:
        server.cli("set", state, "--pane", server.window(window))


def stored(page):
    return page.evaluate("JSON.stringify([{ ...sessionStorage }, { ...localStorage }])")


def test_show_in_tmux_needs_a_terminal(server, phone):
    agent = server.agent("api").reach("done")
    page = open_agent(phone(), "api")
    button(page, "Show in tmux").tap()
    expect(page.locator("#outcome")).to_have_text("Not shown: no terminal is attached to tmux.")
    server.settle()
    assert agent.state == "done"

    screen = server.attach()
    button(page, "Show in tmux").tap()
    expect(page.locator("#outcome")).to_have_text("tmux shows it now.")
    screen.wait_for_pane(agent.pane)
    agent.wait("idle")


def test_an_open_agent_that_is_killed_shows_how_to_resume_it(server, phone):
    agent = server.agent("api", status_file=True).reach("running")
    server("set", "-p", "-t", agent.pane, "remain-on-exit", "on")
    page = open_agent(phone(), "api")
    link = page.url
    agent.kill()
    for _ in ("while it is open", "by a push's link"):
        expect(page.locator("#agent-status")).to_have_text("Died mid-turn")
        expect(page.locator("#message")).to_contain_text("To resume it: ")
        expect(page.locator("#obstacle")).to_be_hidden()
        page.goto(link)
    button(page, "Dismiss").tap()
    expect(page.locator("#agent-name")).to_have_text("That agent has gone")


def test_an_agent_that_retries_cannot_be_dismissed(server, phone):
    agent = server.agent("api", status_file=True).reach("running")
    page = open_agent(phone(), "api")
    lines = ["✻ API error · Retrying in 9s · attempt 2/10", RULE, "❯", RULE, "  esc to interrupt"]
    agent.shell(f"printf '%s\\n' {shlex.join(lines)} >/dev/tty")
    expect(page.locator("#agent-status")).to_have_text("Hit an error")
    expect(button(page, "Park")).to_be_visible()
    expect(button(page, "Dismiss")).to_be_hidden()
    agent.hook("StopFailure", error="server_error").status("idle")
    button(page, "Dismiss").tap()
    agent.wait("idle")


def test_a_mute_counts_down(server, phone):
    notes = phone().locator("#notes")
    server.cli("mute", "1m")
    expect(notes).to_contain_text(re.compile(r"muted for \d+s: .* mute off"))
    first = int(re.search(r"\d+", notes.inner_text())[0])
    wait_for(lambda: int(re.search(r"\d+", notes.inner_text())[0]) < first)
    server.cli("mute", "off")
    expect(notes).to_have_text("")


def test_marks_that_reorder_text_are_dropped_from_every_name(server, phone):
    agent = server.agent("gpj\u202e.exe\u200f").reach("done")
    page = phone()
    server("rename-session", "-t", "main", "ma\u202ein")
    try:
        agent.reach("question")
        expect(names(page)).to_have_text(["gpj.exe"])
        page.get_by_role("link", name="Log").tap()
        expect(page.locator("#entries")).to_contain_text("gpj")
        assert not re.search("[\u202e\u200f]", page.content())
    finally:
        server("rename-session", "-t", agent.pane, "main")


def test_a_row_that_arrives_just_before_a_tap_does_not_get_it(server, phone):
    scripted(server, "done", "aimed")
    pane = server.window("newcomer")
    page = phone()
    x, y = middle(card(page, "aimed"))
    # The page itself looks where the tap would land, since a test's own tap could come late.
    page.evaluate(
        """([x, y]) => new MutationObserver((_, observer) => {
            if (document.querySelectorAll("a.card").length < 2) return;
            window.hit = document.elementFromPoint(x, y).closest("a")?.textContent ?? "nothing";
            observer.disconnect();
        }).observe(document.querySelector("nav"), { childList: true, subtree: true })""",
        [x, y],
    )
    server.cli("set", "question", "--pane", pane)
    expect(names(page)).to_have_text(["newcomer", "aimed"])
    assert page.evaluate("window.hit") == "nothing"
    open_agent(page, "newcomer")  # once there has been time to see it


def test_a_click_opens_its_row_though_the_board_changes_meanwhile(server, phone):
    aimed, other = server.agent("aimed").reach("done"), server.agent("other")
    page = phone()
    page.mouse.move(*middle(card(page, "aimed")))
    page.mouse.down()
    aimed.prompt().finish("New words.")
    other.reach("question")
    expect(page).to_have_title("(2) Agents")
    page.mouse.up()
    expect(card(page, "aimed")).to_contain_text("New words.")
    opened = page.locator("#agent-name").inner_text() if "#agent" in page.url else "nothing"
    assert opened in ("aimed", "nothing")  # the board waits for a press, but not for ever

    page.evaluate("location.hash = ''")
    page.mouse.move(*middle(card(page, "other")))
    page.mouse.down()
    server.cli("rename", "renamed", "--pane", other.pane)
    expect(names(page).first).to_have_text("renamed")
    page.mouse.up()
    expect(page.locator("#agent-name")).to_have_text("renamed")


def test_next_waiting_goes_round_all_and_the_board_keeps_its_place(server, phone):
    five = ["one", "two", "three", "four", "five"]
    scripted(server, "question", *five)
    page = open_agent(phone(), "one")
    for name in [*five[1:], *five[:3]]:
        page.get_by_role("link", name="Next waiting").tap()
        expect(page.locator("#agent-name")).to_have_text(name)
    server("set", "-g", "@claude_next_order", "newest")
    fifth = card(page, "five").get_attribute("href")
    wait_equal(lambda: page.locator("#next").get_attribute("href"), fifth)
    server("set", "-gu", "@claude_next_order")

    page.locator("#agent .back").tap()
    page.set_viewport_size(LOW)
    scripted(server, "running", "six", "seven", "eight")
    expect(names(page)).to_have_count(8)
    page.locator("nav").evaluate("e => { e.scrollTop = 130; }")
    card(page, "four").tap(trial=True)
    place = card(page, "two").evaluate(TOP)
    button(open_agent(page, "four"), "Park").tap()
    expect(page.locator("#agent-status")).to_contain_text("parked")
    page.go_back()
    expect(page.locator("nav")).to_be_visible()
    assert card(page, "two").evaluate(TOP) == place

    # Safari has no scroll anchoring of its own.
    page.locator("nav").evaluate("e => { e.style.overflowAnchor = 'none'; e.scrollTop = 290; }")
    place = card(page, "six").evaluate(TOP)
    scripted(server, "error", "nine")
    expect(names(page)).to_have_count(9)
    assert abs(card(page, "six").evaluate(TOP) - place) <= 1

    button(open_agent(page, "four"), "Undo park").tap()
    expect(page.locator("#agent-status")).to_have_text("Waits for an answer")
    expect(page).to_have_title("(6) Agents")


def test_a_reload_keeps_half_written_text_and_sending_forgets_it(server, phone):
    agent = DrawingClaude.start(server)
    page = open_agent(phone(), "api")
    box = page.get_by_label("Next prompt")
    box.fill('run it --with "quotes"')
    assert "quotes" not in page.evaluate("JSON.stringify({ ...localStorage })")
    page.reload()
    expect(box).to_have_value('run it --with "quotes"')
    button(page, "Send").tap()
    expect(box).to_have_value("")
    assert "quotes" not in stored(page)

    expect(button(page, "Queue")).to_be_visible()
    box.fill("and then")
    agent.ask("make one")
    answer = page.locator("#choices textarea")
    answer.fill("not that")
    for each in (box, answer):
        assert each.evaluate("e => [e.spellcheck, e.getAttribute('autocorrect')]") == [False, "off"]
    page.reload()
    expect(answer).to_have_value("not that")
    expect(box).to_have_value("and then")
    button(page, "Yes").tap()
    wait_for(lambda: "not that" not in stored(page))

    drafts = json.loads(page.evaluate("sessionStorage.drafts"))
    aged = {id: {**draft, "at": draft["at"] - 86_400_000} for id, draft in drafts.items()}
    # The aged drafts are stored as the page closes, since an open page saves its own over them.
    store = "text => addEventListener('pagehide', () => { sessionStorage.drafts = text; })"
    page.evaluate(store, json.dumps(aged))
    page.reload()
    expect(box).to_have_value("")
    assert "and then" not in stored(page)


def test_the_log_says_why_it_is_blank_and_keeps_its_place(server, line, phone):
    agent = server.agent("api")
    for state in ("done", "question") * 4:
        agent.reach(state)
    page = phone(LOW)
    line.cut()
    expect(page.locator("#stale")).to_be_visible()
    page.get_by_role("link", name="Log").tap()
    why = page.locator("#no-entries")
    expect(why).to_have_text("The log cannot be read: there is no connection.")
    line.mend()
    expect(why).to_be_hidden()

    entries = page.locator("#entries li")
    page.locator("#pane").evaluate("e => { e.style.overflowAnchor = 'none'; e.scrollTop = 320; }")
    count, place = entries.count(), entries.nth(4).evaluate(TOP)
    agent.reach("done")
    wait_equal(entries.count, count + 1)
    assert abs(entries.nth(5).evaluate(TOP) - place) <= 1


def test_a_read_only_dialog_says_why_it_has_no_buttons(server, own_view, phone):
    DrawingClaude.start(server).ask("make one")
    own_view.start("--read-only")
    page = open_agent(phone(), "api")
    expect(page.locator("#screen")).to_contain_text("1. Yes")
    expect(page.locator("#read-only-reason")).to_be_visible()
    expect(page.get_by_role("button")).to_have_count(0)
