"""Answering a real agent from the dashboard."""

import json
import re
import shlex
import sys
import time

from live import scenario
from live.driver import REPO, SHELL_PROMPT, Stuck
from live.mock import CLOSING, Reply, call

DASH = [sys.executable, str(REPO / "python/claude_status/__main__.py"), "dash"]
READING = 1  # seconds that a user spends on a new dialog
YES = r"(?m)^  1\. Yes"  # as the dashboard draws it


def open_dashboard(s, seeing, width=120, height=50):
    """In another window. Returns the agent's pane."""
    agent = s.pane
    s.tmux("resize-window", "-t", s.new_window(), "-x", width, "-y", height)
    s.see(SHELL_PROMPT)
    type_at_once(s, f"{shlex.join(DASH)}\n")
    s.see(seeing)
    time.sleep(READING)
    return agent


def answer(s, seeing, **size):
    agent = open_dashboard(s, seeing, **size)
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


def read_to_the_end(s):
    """Returns all the words that were shown on the way."""
    shown = s.screen()
    while "to read first" in s.screen():
        s.key("NPage")
        time.sleep(READING / 2)
        shown += s.screen()
    return " ".join(shown.replace("\n↪ ", "").split())


def require(s, condition, what):
    if not condition:
        raise Stuck(f"{what}\n{s.screen()}")


def model_got(s, text):
    """Wait until a request to the API has the text in one piece."""
    wanted = json.dumps(text)[1:-1]
    s.wait(lambda: wanted in json.dumps(s.mock.requests), f"{text!r} at the model")


@scenario("claude", "codex", ci=True)
def approved_from_dashboard(s):
    s.start()
    s.send("shell")
    s.expect("question", "permission")
    agent = open_dashboard(s, YES)
    s.tmux("send-keys", "-t", s.pane, "Right", "1")
    s.wait_job()
    s.see("Sent to")
    s.pane = agent
    s.expect("running")
    s.end_job()
    s.finish()


@scenario("claude")
def edits_from_dashboard(s):
    """A short edit is approved at once, and a long one once it has been read."""
    short, long = s.project / "short.txt", s.project / "long.txt"
    text = "".join(f"line {number}.\n" for number in range(120))
    s.mock.script["edits"] = [
        call("Write", {"file_path": str(short), "content": "one\n"}, text="A small one first."),
        call("Write", {"file_path": str(long), "content": text}),
        CLOSING,
    ]
    s.start()
    s.send("edits")
    s.expect("question", "permission")
    open_dashboard(s, r"(?s)A small one first\..*\+one", height=24)
    s.tmux("send-keys", "-t", s.pane, "Right", "1")
    s.wait(short.exists, "short edit")
    s.see("more to read first")
    time.sleep(READING)
    s.key("1")
    s.see("Not sent: part of its dialog")
    shown = read_to_the_end(s)
    require(s, all(f"+{line}" in shown for line in text.splitlines()), "lines were not shown")
    require(s, not long.exists(), "it was written before it was shown")
    s.key("1")
    s.wait(lambda: long.exists() and long.read_text() == text, "long edit")


@scenario("claude")
def own_answer_from_dashboard(s):
    s.start()
    s.send("question")
    s.expect("question", "question")
    answer(s, r"3\. Your own answer")
    words = "Teal, but 1 shade darker than the sea " * 4 + "please"  # so that the field wraps
    type_at_once(s, f"3{words}!\x7f\r")
    model_got(s, f'"{words}"')


@scenario("claude", "codex")
def prompt_from_dashboard(s):
    s.start()
    s.turn()
    answer(s, "Finished")
    prompt = "Do not deploy yet.\nFirst read this.\n\n1. Then that, do:plain-9"
    type_at_once(s, f"\x1b[200~{prompt}\x1b[201~\r")
    s.see("Sent to")
    model_got(s, prompt)
    s.see(r"\^\] interrupt")
    s.key("C-]")
    s.wait(lambda: s.mock.exchanges[-1].fate == "dropped", "end of the model's reply")


@scenario("codex")
def hooks_trusted_from_dashboard(s):
    """A digit and Enter, as they are typed at the pane, are one answer."""
    s.see(SHELL_PROMPT)
    s.prompt("codex")
    s.expect("question", "Hooks need review", within=3)
    answer(s, r"(?m)^  2\. Trust")
    s.tmux("send-keys", "-t", s.pane, "2", "Enter")
    s.see("Sent to")
    s.wait(lambda: "trusted_hash" in (s.home / ".codex/config.toml").read_text(), "trusted hooks")


@scenario("claude", "codex")
def double_press_in_dashboard(s):
    gaps = (0, 0.1, 0.26, 0.26, 0.4, 0.5)
    s.start()
    ask_for(s, *(f"touch ran{number}" for number in range(len(gaps) + 1)))
    answer(s, YES)
    for count, gap in enumerate(gaps, 1):
        type_at_once(s, "1")
        time.sleep(gap)
        type_at_once(s, "1")
        time.sleep(2 * READING)
        s.see(YES)
        time.sleep(READING)
        ran = len(list(s.project.glob("ran*")))
        require(s, ran == count, f"{ran} commands ran after {count} were approved")


@scenario("claude", "codex")
def narrow_dashboard(s):
    s.tmux("resize-window", "-t", s.pane, "-x", 80)
    s.start()
    ask_for(s, "find . -name '*.orig' -newer job.sh -print && rm -rf build/ && touch made")
    answer(s, "more to read first", width=45, height=9)
    s.key("1")
    s.see("Not sent: part of its dialog")
    shown = read_to_the_end(s)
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
    type_at_once(s, f"{s.profile.exit_command}\r")
    s.see("Sent to|has exited")
    expect_no_keys_in_the_shell(s, agent)


@scenario("claude", "codex")
def suspended_under_dashboard(s):
    s.start()
    s.turn()
    agent = answer(s, "Finished")
    s.tmux("send-keys", "-t", agent, "C-z")
    time.sleep(0.05)
    expect_no_keys_in_the_shell(s, agent)
