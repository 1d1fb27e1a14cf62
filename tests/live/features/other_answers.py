"""The commonest answers, for the agents that the walk of answers does not know."""

import json
import re
import sys

from live import scenario
from live.answers import routes
from live.driver import REPO
from live.mock import Reply

AGENTS = ("grok", "kimi", "qwen", "vibe", "pi", "pi-old", "omp", "kilo", "opencode2", "aider")
PROMPT = "Do not deploy yet.\nFirst run the tests.\nThen read the log.\nThen do:lines"
YES = r"Yes$|Yes, (proceed|allow once)|Approve( once)?$|Allow once"
# Prints what a view would draw. With a verb and a choice, it acts, and prints the outcome instead.
VIEW = """
import json, sys, time
sys.path.insert(0, sys.argv[1])
from claude_status import client, protocol
from claude_status.answering import act, look
from claude_status.answering.shown import Action, Verb
from claude_status.core.board import Row
[row] = map(Row.from_json, client.ask(protocol.ListBoard(cached=True))["agents"])
shown = look(row)
if sys.argv[2:]:
    action = Action(Verb(sys.argv[2]), int(sys.argv[3]))
    print(json.dumps(act(row, shown.fingerprint, action, time.time() + 30)))
else:
    print(json.dumps(shown._asdict()))
"""


def view(s, *action):
    return json.loads(s.run(sys.executable, "-c", VIEW, REPO / "python", *action))


def offered(s, verb):
    return s.wait(lambda: verb in (shown := view(s))["verbs"] and shown, f"offer of {verb}")


def give(s, text):
    offered(s, "prompt")
    report = routes.send(s, text)
    assert report.result == routes.DONE, report


@scenario(*AGENTS, exact=True)
def prompt_approve_and_interrupt(s):
    s.mock.script["lines"] = [Reply("Finished {tag}.", held=True)]
    s.start()
    give(s, PROMPT)
    s.wait(lambda: s.mock.asked("lines"), "request")
    request = next(body for tag, body in s.mock.requests if tag == "lines")
    assert any(PROMPT in text for _, text in s.profile.wire.turns(request))
    s.finish(tag="lines")

    word = "shell" if "shell" in s.profile.tools else "command"
    s.release(word)
    give(s, f"do:{word}")
    s.expect("question", "permission")
    shown = offered(s, "choose")
    assert any("sh job.sh" in text for _, text in shown["parts"]), shown
    [yes] = [n for n, (label, *_) in enumerate(shown["choices"]) if re.match(YES, label)]
    assert view(s, "choose", yes) == ["done", ""]
    s.wait_job()
    s.end_job()
    s.expect("done", f"Finished {word}", within=20)

    if s.profile.has_hooks:  # a user's agent file cannot name Aider's key, which is Ctrl-C
        give(s, "do:plain")
        s.streaming("plain")
        assert view(s, "interrupt", 0) == ["done", ""]
        exchange = next(each for each in s.mock.exchanges if each.tag == "plain")
        s.wait(lambda: exchange.fate == "dropped", "hang-up at the API")
