"""Answering a real agent from the dashboard."""

import re
import shlex
import sys
import time

from live import scenario
from live.driver import REPO, SHELL_PROMPT, Stuck
from live.mock import CLOSING, Reply

DASH = [sys.executable, str(REPO / "python/claude_status/__main__.py"), "dash"]
READING = 1  # seconds that a user spends on a new dialog


def answer(s, seeing, width=120, height=50):
    """Open the dashboard in another window, and begin to answer. Returns the agent's pane."""
    agent = s.pane
    s.tmux("resize-window", "-t", s.new_window(), "-x", width, "-y", height)
    s.see(SHELL_PROMPT)
    type_at_once(s, f"{shlex.join(DASH)}\n")
    s.see(seeing)
    s.key("Right")
    s.see("typing into")
    return agent


def type_at_once(s, text):
    s.tmux("send-keys", "-t", s.pane, "-l", text)


def ask_for(s, *commands):
    """Prompt for a turn that needs a permission for each command, all in one reply."""
    tool, arguments = s.profile.tools["shell"][0].calls[0]
    name = "cmd" if "cmd" in arguments else "command"
    calls = tuple((tool, {**arguments, name: command}) for command in commands)
    s.mock.script["commands"] = [Reply(calls=calls), CLOSING]
    s.send("commands")
    s.expect("question", "permission")


def read_to_the_top(s):
    """Returns all the words that were shown on the way."""
    shown = s.screen()
    while "to read first" in s.screen():
        s.key("PPage")
        time.sleep(READING)
        shown += s.screen()
    return " ".join(shown.replace("│", " ").split())


def require(s, condition, what):
    if not condition:
        raise Stuck(f"{what}\n{s.screen()}")


@scenario("claude", ci=True)
def approved_from_dashboard(s):
    s.start()
    s.send("shell")
    s.expect("question", "permission")
    agent = answer(s, "permission")
    s.key("Down")
    s.see("❯ 2")
    s.tmux("send-keys", "-t", s.pane, "Up", "Enter")  # faster than the preview follows
    s.wait_job()
    s.pane = agent
    s.expect("running")
    s.end_job()
    s.finish()


@scenario("claude")
def own_answer_from_dashboard(s):
    s.start()
    s.send("question")
    s.expect("question", "question")
    answer(s, "Type something")
    s.key("Down", "Down")
    s.see("❯ 3")
    words = "Teal, but 1 shade darker than the sea " * 4 + "please"  # so that the field wraps
    type_at_once(s, f"{words}!\x7f\r")
    s.wait(lambda: f'"{words}"' in str(s.mock.requests), "answer at the model")


@scenario("claude", "codex")
def double_press_in_dashboard(s):
    gaps = (0, 0.1, 0.26, 0.26, 0.4, 0.5)
    s.start()
    ask_for(s, *(f"touch ran{number}" for number in range(len(gaps) + 1)))
    answer(s, "permission")
    for count, gap in enumerate(gaps, 1):
        read_to_the_top(s)
        type_at_once(s, "1")
        time.sleep(gap)
        type_at_once(s, "1")
        s.see("Not sent")
        time.sleep(2 * READING)
        s.see("permission")
        ran = len(list(s.project.glob("ran*")))
        require(s, ran == count, f"{ran} commands ran after {count} were approved")


@scenario("claude", "codex")
def narrow_dashboard(s):
    s.tmux("resize-window", "-t", s.pane, "-x", 80)
    s.start()
    ask_for(s, "find . -name '*.orig' -newer job.sh -print && rm -rf build/ && touch made")
    answer(s, "more to read first", width=45, height=14)
    s.key("1")
    s.see("Not sent: part of its dialog")
    shown = read_to_the_top(s)
    require(s, "rm -rf build/" in shown, f"the command was not shown: {shown}")
    require(s, not (s.project / "made").exists(), "it ran before it was shown")
    s.key("1")
    s.wait((s.project / "made").exists, "run of the command")


def expect_no_keys_in_the_shell(s, agent):
    """Type on at the dashboard, while the agent lets go of its terminal."""
    for _ in range(10):
        type_at_once(s, "touch leaked\r")
        time.sleep(0.05)
    s.see("Not sent")
    s.pane = agent
    s.see(SHELL_PROMPT)
    type_at_once(s, "echo end$((1+1))\n")
    s.see("(?m)^end2")
    commands = re.findall(r"live\$ (?!clear;)(\S.*)", s.screen())
    require(s, commands == ["echo end$((1+1))"], "keys reached the shell")
    require(s, not (s.project / "leaked").exists(), "the shell ran the text")


@scenario("claude", "codex")
def quit_from_dashboard(s):
    s.start()
    s.turn()
    agent = answer(s, "Finished")
    type_at_once(s, s.profile.exit_command)
    s.see(f"[❯›].{s.profile.exit_command}")
    s.key("Enter")
    expect_no_keys_in_the_shell(s, agent)


@scenario("claude", "codex")
def suspended_under_dashboard(s):
    s.start()
    s.turn()
    agent = answer(s, "Finished")
    s.tmux("send-keys", "-t", agent, "C-z")
    time.sleep(0.05)
    expect_no_keys_in_the_shell(s, agent)
