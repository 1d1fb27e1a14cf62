"""Answering from the dashboard, in a real client."""

import shlex
import time
from pathlib import Path

import pytest

from claude_status.cli.views.answering import Capture, Key
from claude_status.cli.views.preview import Preview
from claude_status.core.board import Row
from claude_status.core.errors import UserError
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from support.waiting import wait_equal, wait_for

MENU = "Proceed?\n❯ 1. Yes\n  2. No"


def show(agent, text):
    page = agent.base.with_suffix(".page")
    page.write_text(f"\x1b[H\x1b[2J{text}")
    agent.shell(f"cat {page} >/dev/tty")


def answer(screen, seeing):
    screen.press("A")
    screen.wait_for_text(seeing)
    screen.keys("Right")
    screen.wait_for_text("typing into")


def read_it():
    """The dashboard takes no key from a user who has not paused over a new dialog."""
    time.sleep(0.6)


@pytest.fixture
def agent(server):
    return server.agent("api").reach("question").read_keys()


@pytest.fixture
def answers(sandbox):
    return sandbox.folder / "answers"


def ask_in_turn(server, answers, *commands):
    """The board hears of the first dialog only, which is the worst that it can lag."""
    answers.touch()
    asker = ["python3", str(Path(__file__).with_name("asker.py")), str(answers), *commands]
    server.agent("api").reach("question").send(f"{shlex.join(asker)} </dev/tty")


def test_text_for_a_dialogs_field_reaches_only_its_pane(server, screen, agent):
    other = server.agent("web").reach("running").read_keys()
    show(agent, "Why not? ")
    answer(screen, "Why not")
    screen.type("no; use -v '#{x}' é")
    screen.type("\x1b[200~ and ~ $HOME;\x1b[201~")
    screen.keys("Enter")
    wait_equal(agent.keys, "no; use -v '#{x}' é and ~ $HOME;\r", screen.text)
    assert other.keys() == ""


def test_a_prompt_takes_a_paste_of_several_lines(server, screen):
    agent = server.agent("api").reach("done").read_keys()
    show(agent, "Ready\x1b[?2004h")
    answer(screen, "Ready")
    screen.type("\x1b[200~one\r\ttwo\x1b[201~")
    wait_equal(agent.keys, "\x1b[200~o\x1b[201~\x1b[200~ne\r\ttwo\x1b[201~", screen.text)


def test_a_paste_answers_no_dialog(screen, agent):
    show(agent, MENU)
    answer(screen, "Proceed")
    screen.type("\x1b[200~11\x1b[201~")
    screen.wait_for_text("Not sent: a dialog takes a paste only")
    assert agent.keys() == ""


def test_keys_for_an_exited_agent_are_refused(server, screen, agent):
    other = server.agent("web").reach("running").read_keys()
    show(agent, "Proceed?")
    answer(screen, "Proceed")
    agent.kill()
    screen.wait_for_text("Esc goes back")  # this notice would replace an earlier refusal
    screen.type("y")
    screen.wait_for_text("Not sent")
    other.ask()
    server.agent("docs").reach("done")
    screen.wait_for_text("(?s)3 waiting for you.*Not sent")  # a later board leaves the refusal
    assert other.keys() == ""


def test_an_agent_with_no_interface_gets_no_keys(server, screen):
    agent = server.agent("api", env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"})
    agent.reach("running").read_keys()
    show(agent, "Working")
    answer(screen, "Working")
    screen.type("touch x\r")
    screen.wait_for_text("Not sent: it runs without an interface")
    assert agent.keys() == ""


def test_a_state_that_a_script_set_takes_keys_for_a_program_but_not_for_a_shell(server, screen):
    pane = server.window("job", command=["exec env PS1='ready$ ' bash --norc"])
    server.cli("set", "done", "--pane", pane)
    answer(screen, "ready")
    screen.type("x")
    screen.wait_for_text("Not sent: only a shell")
    server("send-keys", "-t", pane, "sh -c 'stty -icanon; echo o$((1+1)); cat'", "Enter")
    screen.wait_for_text("o2")
    read_it()
    screen.type("z")
    screen.wait_for_text("zz")


@pytest.mark.parametrize(
    ("keys", "second"), [("11", "rm a1"), ("11", "rm a"), ("\r\r", "rm b"), ("\t1", "rm b")]
)
def test_a_double_press_answers_one_dialog(server, screen, answers, keys, second):
    answers.with_suffix(".go").touch()
    ask_in_turn(server, answers, "rm a", second)
    answer(screen, "Proceed")
    screen.type(keys)
    screen.wait_for_text("Not sent")
    assert answers.read_text().count("rm") == 1


def test_no_key_goes_while_a_slow_agent_still_shows_the_answered_dialog(server, screen, answers):
    ask_in_turn(server, answers, "rm a", "rm b")
    answer(screen, "Proceed")
    screen.type("1")
    wait_for(answers.read_text)
    screen.type("1")
    screen.wait_for_text("Not sent: your last key has shown no effect")
    answers.with_suffix(".go").touch()
    screen.wait_for_text("rm b")
    read_it()
    screen.type("2")
    wait_equal(answers.read_text, "1 rm a\n2 rm b\n", screen.text)


def test_no_key_goes_between_two_dialogs(screen, agent):
    show(agent, MENU)
    answer(screen, "Proceed")
    screen.type("1")
    wait_equal(agent.keys, "1")
    show(agent, "Working")
    agent.hook("PostToolUse", tool_name="Bash", tool_input={"command": "rm -rf build"})
    screen.wait_for_text(r"running[\s\S]*Working")
    read_it()
    screen.type("1")
    screen.wait_for_text("Not sent: you have answered")
    assert agent.keys() == "1"


def test_a_narrow_dashboard_wraps_the_command(server, agent):
    screen = server.attach(width=45)
    server("resize-window", "-t", agent.pane, "-x", "80")
    show(
        agent, f"{'─' * 80}\nfind . -name '*.orig' -newer Makefile -print && rm -rf build/ && make"
    )
    answer(screen, "find")
    assert "&& rm -rf build/ && make" in " ".join(screen.text().replace("│", " ").split())


@pytest.mark.parametrize("scroll", ["\x1b[5~", "\x1b[<64;20;10M" * 5], ids=["PgUp", "wheel"])
def test_a_dialog_that_does_not_fit_must_be_read_to_its_top(server, agent, scroll):
    server("set", "-g", "mouse", "on")
    screen = server.attach(height=20)
    server("resize-window", "-t", agent.pane, "-y", "50")
    show(agent, "\n".join(["rm -rf build", *(f"echo {n}" for n in range(40)), MENU]))
    answer(screen, "Proceed")
    screen.wait_for_text("more to read first")
    screen.type("1")
    screen.wait_for_text("Not sent: part of its dialog is out of sight")
    wait_for(lambda: screen.type(scroll) or "to read first" not in screen.text(), screen.text)
    screen.wait_for_text(r"↓ \d+ more.*\n.?rm -rf build")
    screen.type("2")
    wait_equal(agent.keys, "2", screen.text)


def test_a_new_server_at_the_same_socket_gets_no_keys(sandbox, server):
    agent = server.agent("api").reach("done").read_keys()
    show(agent, "Ready")
    screen = server.attach()
    answer(screen, "Ready")
    successor = server.replace()
    twin = successor.agent("api").read_keys()
    assert twin.pane == agent.pane
    screen.type("touch x\r")
    screen.wait_for_text("Not sent: .*socket")
    assert twin.keys() == ""


def approve(screen, agent):
    show(agent, MENU)
    answer(screen, "Proceed")
    screen.type("1")
    wait_equal(agent.keys, "1")


def test_after_an_answer_comes_the_next_agent_behind_the_same_guard(server, screen, agent):
    other = server.agent("web").reach("question").read_keys()
    show(other, f"make clean\n{MENU}")
    approve(screen, agent)
    show(agent, "Working")
    agent.prompt()
    screen.wait_for_text(r"typing into web[\s\S]*make clean")
    assert other.keys() == ""
    read_it()
    screen.type("2")
    wait_equal(other.keys, "2", screen.text)
    assert agent.keys() == "1"


def test_a_key_right_after_the_dashboard_has_moved_on_is_refused():
    capture = Capture(Row("1", "claude", State.IDLE, Reason.FRESH, "", 0), "Ready")
    preview = Preview(is_unasked=True)
    preview.take(object(), capture)
    with pytest.raises(UserError, match="the next agent"):
        preview.admit(Key(character="1"))


def test_it_stays_with_an_agent_that_was_told_no_and_waits_for_more(server, screen):
    agent = server.agent("api", status_file=True).reach("question").read_keys()
    other = server.agent("web").reach("question").read_keys()
    approve(screen, agent)
    show(agent, "What instead?")
    agent.status("idle").wait("idle")
    screen.wait_for_text(r"idle[\s\S]*What instead")
    read_it()
    read_it()  # by now it would have moved on
    screen.type("use -n")
    wait_equal(agent.keys, "1use -n", screen.text)
    assert other.keys() == ""


def test_the_agent_being_answered_raises_no_alert(sandbox, server, screen, agent):
    other, alerts = server.agent("web").reach("running"), sandbox.folder / "alerts"
    approve(screen, agent)
    alerts.touch()
    server("set", "-g", "@claude_notify_command", f"cat >>{alerts}")
    server.settle()
    agent.prompt().ask("make again")
    other.ask("make other")
    wait_for(lambda: "make other" in alerts.read_text())
    assert "make again" not in alerts.read_text()
