"""What we cost a real agent: `python -m benchmark.real_agents PART` prints the figures as JSON.

It is a program of its own, so that it can seal its network as the live harness does.
"""

import json
import statistics
import sys
import time

from benchmark import answers
from live import network, registry
from live.driver import PASTE_PAUSE, REPO, Session
from live.mock import call

CALLS = 40
PAIRS = 4  # of fresh processes, since one can be slower than another for all its life
ROUNDS = 6
COUNTED_CALLS = 5
# Each agent's ordinary tool call: its name, and the argument with the file's path in it.
READ = {
    "claude": ("Read", "file_path", "{}"),
    "codex": ("exec_command", "cmd", "cat {}"),
    "copilot": ("view", "path", "{}"),
    "gemini": ("read_file", "file_path", "{}"),
    "grok": ("read_file", "target_file", "{}"),
    "kilo": ("read", "filePath", "{}"),
    "kimi": ("Read", "path", "{}"),
    "omp": ("read", "path", "{}"),
    "opencode": ("read", "filePath", "{}"),
    "opencode2": ("read", "path", "{}"),
    "pi": ("read", "path", "{}"),
    "qwen": ("read_file", "file_path", "{}"),
    "vibe": ("read_file", "path", "{}"),
}
PING = "from claude_status import client, protocol; print(client.ask(protocol.Ping())['heard'])"


def side_by_side():
    """The same turn with us and with no plugin. Which goes first alternates."""
    times = {False: [], True: []}
    for _ in range(PAIRS):
        with Session("claude", product=False) as bare, Session("claude") as ours:
            for session in (bare, ours):
                _start(session, CALLS)
                _time_turn(session)  # to warm it up
            for number in range(ROUNDS):
                for session in (bare, ours) if number % 2 else (ours, bare):
                    times[session.product].append(_time_turn(session))
            assert _hooks_heard(ours) > 2 * ROUNDS, "our hooks did not run"
    ratios = [with_us / without for with_us, without in zip(times[True], times[False])]
    low, median, high = statistics.quantiles(ratios, n=4)
    return {
        "call_without_plugin_ms": statistics.median(times[False]) / CALLS * 1000,
        "call_with_us_ms": statistics.median(times[True]) / CALLS * 1000,
        "slowdown_percent": (median - 1) * 100,
        "slowdown_first_quartile": (low - 1) * 100,
        "slowdown_third_quartile": (high - 1) * 100,
    }


def _time_turn(s):
    """From Enter until Claude's status file says that it is idle, which is after its Stop hooks."""
    tag = f"reads-{len(s.mock.requests)}"
    s.release(tag)
    s.tmux("send-keys", "-t", s.pane, "-l", f"do:{tag}")
    s.see(tag)
    time.sleep(PASTE_PAUSE)
    start = time.time()
    s.tmux("send-keys", "-t", s.pane, "Enter")
    s.wait(lambda: s.mock.asked(tag) > CALLS, "last request")
    end = s.wait(lambda: _idle_since(s), "idle status file")
    _check_calls(s, tag, CALLS)
    s.prompt("/clear")
    s.see_gone("Finished")
    return end - start


def _idle_since(s):
    [file] = s.home.glob(".claude/sessions/*.json")
    try:
        content = json.loads(file.read_text())
    except ValueError:  # half written
        return None
    return content["status"] == "idle" and content["statusUpdatedAt"] / 1000


def hooks_per_call():
    """How many more hooks a turn with calls runs than one without, for each installed agent."""
    figures = {}
    for name, profile in registry.profiles().items():
        if name in READ and profile.installed():
            with Session(profile) as s:
                _start(s, COUNTED_CALLS)
                _, plain, reads = (_count_turn(s, word) for word in ("plain", "plain", "reads"))
                _check_calls(s, s.tag, COUNTED_CALLS)
            figures[f"{name}_hooks_per_call"] = (reads - plain) / COUNTED_CALLS
    return figures


def _count_turn(s, word):
    before = _hooks_heard(s)
    s.turn(word)
    return _hooks_heard(s) - before


def _hooks_heard(s):
    return int(s.run("env", f"PYTHONPATH={REPO}/python", sys.executable, "-c", PING))


def _start(s, calls):
    """Each call has a file of its own: an agent may skip one that it has read."""
    tool, argument, template = READ[s.profile.name]
    replies = []
    for number in range(calls):
        s.write(f"project/{number}.txt", f"content {number} ends\n")
        replies.append(call(tool, {argument: template.format(s.project / f"{number}.txt")}))
    s.mock.script["reads"] = [*replies, *s.mock.script["plain"]]
    s.start()


def _check_calls(s, tag, calls):
    last = [body for seen, body in s.mock.requests if seen == tag][-1]
    assert f"content {calls - 1} ends" in str(last), f"{s.profile.name} read no file\n{s.screen()}"


if __name__ == "__main__":
    network.seal(["-m", "benchmark.real_agents", *sys.argv[1:]])
    parts = {"claude": side_by_side, "answers": answers.measure, "hooks": hooks_per_call}
    print(json.dumps(parts[sys.argv[1]]()))
