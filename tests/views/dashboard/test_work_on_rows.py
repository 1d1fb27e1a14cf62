"""What the dashboard's rows tell of agents' work, and the prompts that are queued for them."""

import time

import pytest

from claude_status.answering.shown import Shown, Verb
from claude_status.core.errors import UserError
from claude_status.core.follow_ups import FollowUp, Stage
from claude_status.core.reasons import Reason
from claude_status.screen.model import Kind
from claude_status.views.words import DIM, WARNING
from support.played_dashboard import has, row

COUNT = {"files": 3, "added": 40, "removed": 7}
SHARING = {"changes": COUNT, "overlap_files": ["src/config.py"]}
API = row("api", "done", context={"used": 94, "size": 100}, overlaps=["web"], **SHARING)
WEB = row("web", "running", context={"used": 31, "size": 100}, overlaps=["api"], **SHARING)
WORKING = Shown("busy", Kind.WORKING, (Verb.INTERRUPT,), screen="Thinking", can_queue=True)
FIRST, SECOND = (FollowUp(id, f"then {id}\nand more", Stage.WAITING, "") for id in "ab")


@pytest.mark.parametrize("width", [160, 80, 45])
def test_rows_tell_of_changes_overlaps_context_limits_and_what_comes_next(dash, width):
    limited = row("docs", "error", "You have hit your limit " * 5, resets_at=time.time() + 600)
    question = "I looked at every file in the folder. " * 4 + "Keep the old name?"
    seen = row("ui", "idle", question, reason=Reason.SEEN)
    parked = row("db", "done", parked=True, parked_after="web")
    rows = API, WEB._replace(follow_ups=2), limited, seen, parked
    text = dash.open(*rows, size=(width, 40)).text()
    assert (text.count("3 files +40 −7"), text.count("config.py")) == (2, 2)
    assert has(r"(?s)2 queued.*resets .*the old name\?.*until web has finished", text)
    assert dash.style_of("31%") == DIM and dash.style_of("94%").color == WARNING.color
    assert ("config.py with web" in text) == (width > 45)


def test_rows_of_different_heights_scroll_and_take_clicks(dash):
    rows = [row(f"n{n}", "done", changes=COUNT if n % 2 else None) for n in range(30)]
    dash.open(*rows, size=(80, 20))
    assert "─ n1 " in dash.click(4)
    assert "─ n2 " in dash.click(5)
    assert has(r"n29 .*\n +3 files.*\n─ n29", dash.press("end"))
    assert "─ n29 " not in dash.click(2)


def test_a_prompt_for_a_busy_agent_is_queued_and_a_refused_one_is_kept(dash):
    dash.shown["web"], dash.queue_error = WORKING, UserError("20 wait already")
    assert has(r"when its turn has ended\n+ Enter queue", dash.open(WEB).press("right"))
    dash.press(*"test it", "enter")
    assert has(r"> test it▏\n+ Not queued: 20 wait already", dash.deliver())
    dash.queue_error = None
    dash.wait(1)
    dash.press("enter")
    assert has(r"> ▏.*\n+ Queued for web", dash.deliver())
    assert "Queued: test it" in dash.show(WEB._replace(follow_ups=1))
    assert [each.text for each in dash.follow_ups] == ["test it"] and not dash.acts
    dash.press("ctrl+c")
    assert "Sent to web: an interrupt" in dash.deliver()


def test_a_queued_prompt_is_withdrawn_or_taken_back_to_edit(dash):
    dash.shown["web"], dash.follow_ups = WORKING, [FIRST, SECOND]
    dash.open(WEB._replace(follow_ups=2))
    assert has(r"▌ Queued\n▌ +then a\n▌ +and more\n  Queued", dash.press("ctrl+f"))
    assert has(r"^.*\n\n  Queued\n +then b[\s\S]*Withdrawn: then a", dash.press("x", "x"))
    assert dash.follow_ups == [SECOND]
    dash.show(WEB._replace(follow_ups=1))
    assert has(r"typing into web[\s\S]*> then b\n +and more▏", dash.press("down", "e"))
    assert dash.follow_ups == []


def test_when_the_pointed_prompt_is_sent_the_key_withdraws_no_other(dash):
    dash.follow_ups = [FIRST, SECOND]
    dash.open(WEB._replace(follow_ups=2)).press("ctrl+f")
    dash.follow_ups = [SECOND]
    dash.show(WEB._replace(follow_ups=1))
    dash.press("x")
    assert dash.follow_ups == [SECOND]
    dash.queue_error = UserError("it is being sent")
    assert "Not withdrawn: it is being sent" in dash.press("down", "x")


def test_a_prompt_that_was_not_delivered_shows_with_its_text_after_its_agent_has_gone(dash):
    dash.shown["api"] = UserError("the agent has exited")
    dash.follow_ups = [FIRST._replace(stage=Stage.UNDELIVERED, note="the agent has exited")]
    gone = row("api", "error", reason=Reason.UNDELIVERED, pane=None, undelivered=["then a"])
    text = dash.open(gone, size=(45, 20)).text()
    assert has(r"(?s)1 not delivered.*Not delivered: the agent has exited\n +then a.*\^F", text)
    assert has(r"then a\n.*and more[\s\S]*x withdraw", dash.press("ctrl+f", "e"))
    assert dash.follow_ups


def test_an_agent_is_parked_after_one_that_works(dash):
    dash.open(API, row("docs", "done"), WEB)
    text = dash.press("ctrl+w")
    assert "web" in text and "docs" not in text
    assert "3 agents" in dash.press("enter")
    assert dash.asked == ["Park(id='api', after='web')"]
    dash.show(API)
    assert "No other agent is at work" in dash.press("ctrl+w", "enter")


@pytest.mark.parametrize("needs_setup", [True, False])
def test_setup_is_offered_only_while_no_agent_is_connected(dash, needs_setup):
    assert ("Press Enter to run setup" in dash.open(needs_setup=needs_setup).text()) == needs_setup
