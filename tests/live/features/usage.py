"""How full a row says that the context is, and when it says that a usage limit resets."""

import os
import signal
import time
from dataclasses import replace

from live import scenario
from live.driver import SHELL_PROMPT
from live.mock import Reply
from live.scenarios.all_agents import rows_of

WINDOWS = {"codex": 95_000, "opencode": 100_000, "kilo": 100_000, "copilot": 90_000}
TELL_NO_WINDOW = ("gemini", "kimi", "claude220")
MEASURED = ("claude", "codex", "gemini", "opencode", "kilo", "copilot", "pi", "omp", "qwen", "kimi")
USED = 41_000
WAIT = 7200  # seconds until a limit resets


def member(s, name):
    return next((row[name] for row in rows_of(s) if row["pane"] == s.pane), None)


def used(s):
    return (member(s, "context") or {"used": 0})["used"]


def expect_used(s, tokens):
    """Some agents count the answer too, or estimate what has followed it."""
    s.wait(lambda: tokens <= used(s) < tokens + 500, f"context of {tokens}", timeout=10)


def turn_of(s, tokens):
    s.mock.script["sized"] = [Reply("Finished {tag}.", tokens=tokens)]
    s.send("sized")
    s.expect("done", f"Finished {s.tag}", hold=0, within=10)
    expect_used(s, tokens)


@scenario(*MEASURED, env={"COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "90000"})
def context_use(s):
    s.start()
    s.turn("big")  # so that there is something to compact
    turn_of(s, USED)
    context = member(s, "context")
    if s.profile.name in TELL_NO_WINDOW:
        assert context["size"] is None, context
    else:
        assert context["size"] == WINDOWS.get(s.profile.agent, context["size"] or 1), context
    tracker = s.tracker_pid()
    os.kill(tracker, signal.SIGTERM)
    s.wait(lambda: s.tracker_pid() != tracker, "end of the tracker")
    assert member(s, "context") == context
    if s.profile.agent == "qwen":  # it works out the saving from the size of this request
        s.mock.script["summary"] = [replace(s.mock.script["summary"][0], tokens=USED)]
    s.release("summary")
    s.prompt(s.profile.compact_command)
    s.see("compacted")
    s.wait(lambda: used(s) < USED, "smaller context", timeout=10)
    turn_of(s, USED - 1000)
    s.prompt(s.profile.clear_command)
    s.wait(lambda: used(s) < USED - 1000, "empty context", timeout=10)


@scenario("claude", "gemini", "opencode", "copilot")
def context_use_with_a_subagent(s):
    word = "subagent" if "subagent" in s.profile.tools else "agent_asks"
    s.mock.script[word][0] = replace(s.mock.script[word][0], tokens=USED)
    if word == "agent_asks":
        s.mock.script[word][1] = Reply("Finished {tag}.", tokens=USED)
    s.start()
    s.send(word)
    s.see("permission")
    s.press("approve")
    s.wait_job()
    time.sleep(1)  # for the subagent's own small count to reach us, if it is going to
    assert used(s) == 0 or used(s) >= USED, used(s)


@scenario("claude", "pi")  # the others name their log only at the first prompt
def context_use_after_a_resume(s):
    s.start()
    turn_of(s, USED)
    session = member(s, "session_id")
    s.prompt(s.profile.exit_command)
    s.see(SHELL_PROMPT)
    flag = "--session" if s.profile.agent == "pi" else "--resume"
    s.prompt(f"clear; {s.profile.agent} {flag} {session}")
    s.see(f"Finished {s.tag}")
    expect_used(s, USED)


@scenario("claude")
def context_window_from_the_status_line(s):
    s.cli("setup", "statusline", "--yes")
    s.mock.script["first"] = [
        replace(s.profile.tools["overflow"][0], tokens=USED),
        Reply(held=True),
    ]
    s.start()
    s.send("first")
    expect_used(s, USED)
    s.wait(lambda: member(s, "context")["size"], "size of the window", timeout=10)


@scenario("claude", exact=True)
def context_window_after_a_change_of_model(s):
    s.start()
    turn_of(s, USED)
    s.prompt("/model claude-haiku-4-5")
    s.see("Switch model")
    s.key("Enter")
    s.wait(lambda: member(s, "context") == {"used": USED, "size": None}, "unknown size", timeout=10)
    turn_of(s, USED + 1000)
    assert member(s, "context")["size"] == 200_000


def refusal(agent, resets_at):
    """How each agent's own provider says that a limit is reached."""
    if agent == "claude":
        limit = {"status": "rejected", "reset": resets_at, "representative-claim": "five_hour"}
        return {"headers": [(f"anthropic-ratelimit-unified-{n}", v) for n, v in limit.items()]}
    if agent == "codex":
        limit = {"used-percent": 100, "window-minutes": 300, "reset-at": resets_at}
        error = {"code": "limit", "type": "usage_limit_reached", "resets_at": resets_at}
        return {"headers": [(f"x-codex-primary-{n}", v) for n, v in limit.items()], "error": error}
    if agent == "gemini":
        delay = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{WAIT}s"}
        return {"error": {"message": "Your quota will reset after 2h0m0s.", "details": [delay]}}
    error = {"message": "You have hit a rate limit. Please try again in 2 hours."}
    if agent == "copilot":
        error["code"] = "user_weekly_rate_limited"
    return {"headers": [("retry-after", WAIT)], "error": error}


@scenario("claude", "codex", "gemini", "opencode", "kilo", "copilot")
def usage_limit(s):
    agent = s.profile.agent
    if agent == "claude":  # only a subscription has such limits
        s.see("live")
        s.prompt("unset ANTHROPIC_API_KEY; export CLAUDE_CODE_OAUTH_TOKEN=made-up")
    s.start()
    resets_at = int(time.time()) + WAIT
    s.mock.script["limit"] = [Reply(status=429, **refusal(agent, resets_at))]
    s.send("limit")
    s.wait(lambda: member(s, "resets_at"), "time of the reset")
    assert "resets " in s.cli("list")
    if member(s, "reason") == "retrying":
        s.press("interrupt")
        s.wait(lambda: member(s, "state") == "idle", "interrupt")
    elif member(s, "state") == "question":
        s.key("Down", "Enter")  # Stop
        s.wait(lambda: member(s, "state") != "question", "end of the dialog")
    elif s.profile.name == "claude":
        s.wait(lambda: "continue automatically" in member(s, "detail"), "word of its wait")
        s.key("Escape")
        s.wait(lambda: "cancelled" in member(s, "detail"), "end of its wait")
    elif s.profile.name == "claude220":
        s.see("Stop and wait")
        s.key("Escape")
    assert abs(member(s, "resets_at") - resets_at) < 90, rows_of(s)
    s.send("plain")
    s.streaming()
    assert member(s, "resets_at") is None
    s.finish()
    assert member(s, "resets_at") is None
