"""`send --queue`. Only what the mock API got decides."""

import json
import os
import signal
import time

from live import scenario
from live.answers.received import Received
from live.mock import Reply

MAIN = ("claude", "codex", "gemini", "opencode", "copilot")
LINES = "Do not deploy yet.\nFirst run the tests, é.\nThen do:plain-92"
QUIET = 6  # seconds in which a prompt that was wrongly due would have been typed


def queue(s, *texts):
    for text in texts:
        s.cli("send", "--queue", "--pane", s.pane, text)


def listed(s):
    return s.cli("send", "--list", "--pane", s.pane)


def rows(s):
    return json.loads(s.cli("list", "--json"))["agents"]


def arrives(s, tag):
    s.wait(lambda: s.mock.asked(tag), f"request for {tag}")


def stays_back(s, tag):
    time.sleep(QUIET)
    assert not s.mock.asked(tag), listed(s)


def workers(s):
    found = s.run("ps", "-Aww", "-o", "pid=,args=").splitlines()
    ids = [file.name for file in s.home.glob(".local/state/claude-status/*/follow-ups/*")]
    return [int(line.split()[0]) for line in found if any(f"--deliver {id}" in line for id in ids)]


@scenario(*MAIN, exact=True)
def queued_prompts_arrive_in_order(s):
    """The first is for an agent at rest that has no conversation yet, and opens a dialog."""
    s.start()
    received = Received(s.mock)
    queue(s, "do:shell-91", LINES, "do:plain-93")
    s.expect("question", "permission")
    stays_back(s, "plain-92")
    s.press("approve")
    s.end_job()
    for ending, following in (("shell-91", "plain-92"), ("plain-92", "plain-93")):
        s.streaming(ending)
        assert not s.mock.asked(following)
        s.release(ending)
        arrives(s, following)
    s.finish(tag="plain-93")
    assert received.prompts() == ["do:shell-91", LINES, "do:plain-93"], received.prompts()
    assert [(row["follow_ups"], row["undelivered"]) for row in rows(s)] == [(0, None)]
    assert not list(s.home.glob(".local/state/claude-status/*/follow-ups/*"))


@scenario(*MAIN, exact=True)
def queued_prompts_stop_at_a_failure_or_an_interrupt(s):
    s.start()
    s.send("plain")
    s.streaming()
    queue(s, "do:fatal-91", "do:plain-92")
    s.release()
    s.wait(lambda: "Not delivered: the turn failed\ndo:plain-92" in listed(s), "report")
    s.send("plain")
    s.streaming()
    queue(s, "do:plain-93")
    s.press("interrupt")
    s.wait(lambda: "the turn was interrupted\ndo:plain-93" in listed(s), "report")
    stays_back(s, "plain-93")
    assert not s.mock.asked("plain-92")


@scenario("claude", exact=True)
def a_queued_prompt_waits_for_a_draft_a_menu_and_a_turn_by_hand(s):
    s.start()
    received, first = Received(s.mock), s.send("plain")
    s.streaming()
    queue(s, "do:plain-91")
    s.tmux("send-keys", "-t", s.pane, "-l", "/status")
    s.see("/status")
    s.release()
    s.wait(lambda: "holds unsent text" in listed(s), "note of the draft")
    s.key("Enter")
    s.see("Version:")
    stays_back(s, "plain-91")
    s.key("Escape")
    s.see_gone("Version:")
    s.tmux("send-keys", "-t", s.pane, "-l", "do:plain-90")
    s.key("Enter")
    s.streaming("plain-90")
    assert not s.mock.asked("plain-91")
    s.release("plain-90")
    s.finish(tag="plain-91")
    assert received.prompts() == [f"do:{first}", "do:plain-90", "do:plain-91"], received.prompts()


@scenario("claude", "codex", exact=True)
def a_queued_prompt_goes_to_no_other_conversation(s):
    """But for one that a queued command has begun."""
    s.start()
    s.send("plain")
    s.streaming()
    queue(s, "/clear", "do:plain-91")
    received = Received(s.mock)
    s.release()
    s.streaming("plain-91")
    assert s.tag not in json.dumps(received.requests()[-1])

    queue(s, "do:plain-92")
    s.tmux("send-keys", "-t", s.pane, "-l", "/clear")
    s.see("/clear")
    s.release("plain-91")
    s.wait(lambda: "waits because" in listed(s), "note of the draft")
    s.key("Enter")
    s.wait(lambda: "has left that conversation\ndo:plain-92" in listed(s), "report")

    s.send("plain")
    s.streaming()
    queue(s, "do:plain-93")
    s.kill_agent()
    s.wait(lambda: "the agent has exited\ndo:plain-93" in listed(s), "report")
    s.tmux("respawn-pane", "-k", "-t", s.pane)
    s.start()
    s.turn()
    stays_back(s, "plain-93")
    assert not s.mock.asked("plain-92")
    assert s.cli("send", "--withdraw", "--pane", s.pane).count("do:plain-9") == 2
    assert not any(row["undelivered"] for row in rows(s))


@scenario("claude", exact=True)
def a_queued_prompt_is_never_doubled_by_a_kill(s):
    """The tracker or the worker dies at each moment from the turn's end until the receipt."""
    s.mock.script["quick"] = [Reply("Finished {tag}.")]
    s.start()
    received, outcomes = Received(s.mock), []
    for number, pause in enumerate(step / 25 + 1 for step in range(-2, 14)):
        s.send("plain")
        s.streaming()
        queue(s, text := f"do:quick-{number}")
        tracker = s.tracker_pid()
        s.release()
        [worker] = s.wait(lambda: workers(s), "worker")
        time.sleep(pause)
        victim = worker if number % 2 else tracker
        if victim == tracker or victim in workers(s):
            os.kill(victim, signal.SIGKILL)
        s.wait(lambda: not rows(s)[0]["follow_ups"], "end of the delivery")
        if report := listed(s):
            assert text in report, report
            s.cli("send", "--withdraw", "--pane", s.pane)
            s.key("C-u")
        else:
            s.expect("done", f"Finished quick-{number}")
        outcomes.append((received.prompts().count(text), report))
    print(*outcomes, sep="\n")
    assert all(count == 1 or (count == 0 and report) for count, report in outcomes), outcomes


@scenario(*MAIN, exact=True)
def an_interrupt_counts_though_the_agents_own_queue_goes_on(s):
    s.start()
    s.send("plain")
    s.streaming()
    queue(s, "do:plain-91")
    s.prompt("do:plain-90")
    s.press("interrupt")
    s.wait(lambda: "interrupted\ndo:plain-91" in listed(s), "report", timeout=15)
    s.release("plain-90")
    stays_back(s, "plain-91")
