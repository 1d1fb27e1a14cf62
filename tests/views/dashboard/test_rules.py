"""What the dashboard draws of a made-up board, and what its keys and the mouse ask for."""

import pytest
from textual.events import MouseScrollDown, MouseScrollUp

from claude_status import client, protocol
from claude_status.answering.shown import Action, Outcome, Result, Shown, Verb
from claude_status.core.asks import Choice, Part, Style
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.core.text import MAX_TITLE
from claude_status.screen.model import Kind
from claude_status.system.invocation import command
from claude_status.tmux.gateway import Tmux
from support.played_dashboard import has, row, squeezed

API, WEB, DOCS = row("api", "question", "make"), row("web", "done"), row("docs", "done")
AT_REST = Shown("rest", Kind.PROMPT, (Verb.PROMPT,), screen="Ready")
YES = Action(Verb.CHOOSE, 0)


def dialog(text, style=Style.COMMAND):
    choices, parts = (Choice("Yes"), Choice("No", approves=False)), (Part(style, text),)
    return Shown(text, Kind.DIALOG, (Verb.CHOOSE, Verb.ESCAPE), parts=parts, choices=choices)


# The list


def test_empty_help_and_close(dash):
    assert "No agents yet" in dash.open().text()
    assert "mark unread" in dash.press("?")
    assert "No agents yet" in dash.press("q")
    dash.press("q")
    assert not dash.is_open


def test_the_widest_columns_give_way_and_the_short_ones_stay_whole(dash):
    long = row("n" * 60, "question", "d" * 200, project="shop")
    [line] = (
        line
        for line in dash.open(long, size=(80, 30)).text().splitlines()
        if "main:1" in line and "shop" in line and "ddd" in line
    )
    assert has(r"\ds +n{15,}… +shop +main:1 +d{15,}…", line)


def test_text_filters_until_it_is_erased(dash):
    dash.open(API, WEB)
    assert has(r"1 of 2 agents.* / web▏[\s\S]*─ web", dash.press(*"web"))
    assert "No agent matches" in dash.paste("x\ny")
    assert " / webx ▏" in dash.press("backspace")
    assert has("^ 2 agents", dash.press("escape"))
    assert " / q▏" in dash.press("/", "q")
    assert "▏" not in dash.press("backspace")


def test_the_selection_follows_its_agent(dash):
    dash.open(API, WEB)
    assert has("─ web.* 2/2", dash.press("j"))
    assert has("─ web.* 1/2", dash.show(WEB, API))
    assert has("parked .*web", dash.show(API, WEB._replace(parked=True)))


def test_keys_that_only_ask_the_tracker(dash):
    dash.open(WEB).press("ctrl+p", "ctrl+r", "ctrl+s")
    assert "(muted)" in dash.show(WEB, muted={"web": 0})
    dash.press("ctrl+s")
    mutes = [f"Mute(id='web', seconds={seconds})" for seconds in (None, 0)]
    assert dash.asked == ["Park(id='web')", "MarkUnread(id='web')", *mutes]


def test_a_name_is_typed_in_the_footer(dash):
    dash.open(API, WEB)
    assert has(r" Name: job▏\n Enter rename", dash.press("ctrl+n", *"jobs", "backspace"))
    dash.show(WEB, API)
    assert "Name:" not in dash.press("enter")
    assert "use its own name" in dash.press("ctrl+n", "x", "ctrl+u")
    dash.press("enter", "ctrl+n", "x", "escape", "ctrl+n")
    assert has(" Name: x+▏", dash.paste("x" * 150))
    dash.press("enter")
    names = ("job", "", "x" * min(150, MAX_TITLE))
    assert dash.asked == [f"Rename(id='api', text={name!r})" for name in names]


def test_two_agents_in_one_window_read_differently(dash):
    first = row("claude", "running")
    dash.open(first, first._replace(id="second", pane="%2"))
    assert has("main:1 %1 .*\n.*main:1 %2 ", dash.text())


def test_dismissing_goes_through_the_waits_but_leaves_a_dialog(dash):
    dash.replies[protocol.Dismiss] = UserError("it is at a dialog")
    assert has(r"─ api[\s\S]*it is at a dialog", dash.open(API, WEB, DOCS).press("ctrl+x"))
    dash.replies.clear()
    assert "─ api" in dash.press("end", "ctrl+x")
    assert dash.asked == ["Dismiss(id='api')", "Dismiss(id='docs')"]


def test_a_tracker_that_does_not_answer_is_reported(dash):
    dash.replies[protocol.Park] = client.NoAnswer("it is stuck")
    assert "Not confirmed: it is stuck" in dash.open(API).press("ctrl+p")


def test_a_command_in_a_long_notice_is_never_cut(dash):
    why = "the tracker was too slow, " * 4 + "run ~/.tmux/plugins/us/scripts/claude-status doctor"
    dash.replies[protocol.Park] = UserError(why)
    assert squeezed(why) in squeezed(dash.open(API, size=(45, 30)).press("ctrl+p"))


def test_a_jump_closes_it_unless_there_is_nowhere_to_go(dash):
    dash.replies[protocol.Last] = {"message": "No last agent"}
    dash.open(API, WEB, tmux=Tmux("/played/socket", 1))
    assert "No last agent" in dash.press("tab")
    dash.press("enter")
    assert has(r"^Jump\(id='api', client='client'", dash.asked[-1]) and not dash.is_open


def test_the_mouse_selects_jumps_and_opens_the_panel(dash):
    dash.open(API, WEB)
    assert "─ web" in dash.mouse(MouseScrollDown, 2)
    assert "─ api" in dash.click(2)
    assert "Jumping works only inside tmux" in dash.click(2)
    assert "typing into api" in dash.click(10)


def test_an_agent_that_died_says_how_to_resume_it(dash):
    detail = "died; resume it with: claude --resume 0f8fad5b-d9cb-469f-a165-70867728950e"
    dash.open(row("api", "idle", detail, reason=Reason.DIED), size=(45, 30))
    assert squeezed(detail) in squeezed(dash.text())


def test_it_says_that_conversations_wait_to_be_restored(dash):
    text = dash.open(size=(43, 20), restorable=2).text()
    assert squeezed(f"2 conversations wait to be restored: {command('restore')}") in squeezed(text)


def test_at_45_columns_each_agent_has_two_lines_and_nothing_is_cut_off(dash):
    command = "find . -name '*.orig' -newer Makefile -print && make distclean"
    text = dash.open(
        row("api", "question", command), row("web", "done", "Ok"), size=(45, 40)
    ).text()
    assert has(r"\? api .*\ds\n.*main:1 · .*\n.*✓ web .*\n.*main:1 · Ok", text)
    assert has(r"Enter jump .* \? help", text) and squeezed(command) in squeezed(text)
    assert squeezed("if it starts with j, k, g or q") in squeezed(dash.press("?", "G"))


def test_a_wide_screen_is_folded_in_the_preview_but_a_rule_is_cut(dash):
    dash.shown["api"] = AT_REST._replace(screen=f"{'═' * 90}\n{'word ' * 17}end\n\n")
    text = dash.open(API, size=(45, 20)).text()
    assert (text.count("═"), text.count("word"), "end" in text) == (45, 17, True)


# Pages


@pytest.mark.parametrize("kind", ["Plan", "Last message"])
def test_a_whole_plan_or_last_message_can_be_read(dash, kind):
    text = "\n".join(f"- step {n} {'and so on ' * 12}end{n}" for n in range(80))
    dash.shown["api"] = dialog(text, Style.PLAN) if kind == "Plan" else AT_REST._replace(said=text)
    assert has(rf"^ {kind} · api\n ↓ 133 more\n • step 0 ", dash.open(API).press("ctrl+o"))
    assert "↑ 26 more  ↓ 107 more" in dash.press("pagedown")
    assert "↑ 25 more" in dash.mouse(MouseScrollUp, 5)
    assert has(r"↑ 133 more\n[\s\S]*end79\n", dash.press("end"))
    assert "typing into api" in dash.press("right")


def test_a_page_scrolls_in_the_burst_that_opens_it_and_opens_at_its_top(dash):
    dash.open(size=(120, 10))
    assert has(r"^ Keys\n ↑ 13 more\n[\s\S]*or close\n ↑↓ scroll", dash.press("?", "G"))
    assert has(r"^ Keys\n ↓ 13 more\n ↑ ↓ j k", dash.press("q", "?"))
    assert "↑ 6 more  ↓ 7 more" in dash.press("q", "?", " ")


def test_without_a_message_the_page_has_the_rows_own_words(dash):
    dash.shown["api"] = UserError("no pane")
    assert "No preview: no pane" in dash.open(API).text()
    assert has(r"make\n\n This is all that we have", dash.press("ctrl+o"))
    assert "─ api" in dash.click(5)


def test_the_log_has_the_latest_first(dash):
    asked = {"at": 1e9, "event": "asked", "agent": "claude", "name": "api", "waited": 5}
    failed = {**asked, "event": "failed", "name": "web", "waited": None}
    dash.replies[protocol.ListLog] = {"entries": [asked, failed]}
    assert has(r"failed +web .*still waits\n.* asked +api .*waited 5s", dash.open().press("ctrl+l"))


# Answering


def at_two_dialogs(dash):
    dash.shown = {"api": dialog("make one"), "web": dialog("make two")}
    dash.open(API, row("web", "question")).press("right")
    return dash


def test_a_double_press_answers_one_dialog(dash):
    assert "Sending…" in at_two_dialogs(dash).press("1", "1")
    assert "Sent to api: Yes" in dash.deliver()
    assert dash.acts == [("api", YES)]


@pytest.mark.parametrize("way", ["PgDn", "wheel"])
def test_a_command_taller_than_the_panel_must_be_read_to_its_end(dash, way):
    dash.shown["api"] = dialog("\n".join([*(f"echo {n}" for n in range(21)), "rm -rf build"]))
    dash.open(API, size=(120, 20))
    assert "Not sent: part of its dialog has not been on show" in dash.press("right", "1")
    for _ in range(30):
        if "to read first" in dash.text():
            dash.press("pagedown") if way == "PgDn" else dash.mouse(MouseScrollDown, 10)
    assert "rm -rf build" in dash.wait(1)
    dash.press("1")
    dash.deliver()
    assert dash.acts == [("api", YES)]


@pytest.mark.parametrize("result", [Result.DONE, Result.REFUSED])
def test_closing_waits_for_an_answer_and_bad_news_keeps_it_open(dash, result):
    dash.shown["api"], dash.outcome = AT_REST, Outcome(result, "why")
    dash.open(API).press("right", *"go on", "enter", "escape")
    assert has(r"Keys[\s\S]*Sending…", dash.press("q", "?"))
    dash.deliver()
    assert dash.acts == [("api", Action(Verb.PROMPT, text="go on"))]
    assert dash.is_open == (result is Result.REFUSED)


def test_keys_for_an_exited_agent_are_refused(dash):
    at_two_dialogs(dash).shown["api"] = UserError("the agent has exited")
    assert has("(?s)No preview.*Esc back", dash.show(row("web", "question")))
    assert "Not sent" in dash.press("1")
    dash.deliver()
    assert dash.acts == []


def test_after_an_answer_comes_the_next_agent(dash):
    at_two_dialogs(dash).press("1")
    dash.deliver()
    dash.show(row("web", "question"), row("api", "running"))
    assert has(r"typing into web[\s\S]*make two", dash.wait(1))
    assert "read it first" in dash.press("1")
    dash.wait(1)
    dash.press("1")
    dash.deliver()
    assert dash.acts == [("api", YES), ("web", YES)]


def test_a_key_puts_off_the_move_to_the_next_agent(dash):
    at_two_dialogs(dash).press("1")
    dash.deliver()
    dash.show(row("web", "question"), row("api", "running"))
    dash.wait(0.1)
    dash.press("pageup")
    assert "typing into api" in dash.wait(1)
    assert "typing into web" in dash.wait(1)


@pytest.mark.parametrize("key", ["ctrl+right_square_bracket", "2"])
def test_it_stays_with_an_agent_that_was_stopped_and_waits_for_more(dash, key):
    at_two_dialogs(dash).press(key)
    dash.deliver()
    dash.shown["api"] = AT_REST
    dash.show(row("web", "question"), row("api", "idle"))
    assert has(r"typing into api[\s\S]*Next prompt", dash.wait(5))
    dash.press(*"use -n", "enter")
    dash.deliver()
    assert dash.acts[1:] == [("api", Action(Verb.PROMPT, text="use -n"))]


def test_alerts_are_off_only_while_the_user_is_with_the_agent(dash):
    at_two_dialogs(dash).wait(4)
    dash.wait(61)
    assert dash.asked == ["Attend(id='api')"] * 2 + ["Attend(id='api', seconds=0)"]
