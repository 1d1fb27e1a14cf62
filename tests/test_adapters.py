"""What the traces do not show: bad input, races, screens and recognition."""

import json
from datetime import datetime, timezone

import pytest

from claude_status.adapters import adapters, recognise
from claude_status.adapters.base import Role
from claude_status.core.machine import status
from support.replay import NAMES, SITE, START, kind_of, load

THREAD = "01a2af03-a1ef-7b12-b5bc-ebe740000000"
CODEX_TITLE = f"Fix it | project | {THREAD[:29]}..."


class Agent:
    """An adapter and a clock. Each signal returns the state that results."""

    def __init__(self, name, **fields):
        self.adapter, self.now = adapters()[name](env=dict(SITE.env), **fields), START

    @property
    def status(self):
        return status(self.adapter.facts)

    def wait(self, seconds):
        self.now += seconds
        timers = self.adapter.timers
        while timers and min(timers.values()) <= self.now:
            self.adapter.expire(min(timers.values()))
        return self.status.state

    def feed(self, source, *signal):
        self.wait(0.01)
        self.adapter.feed(self.now, source, *signal)
        return self.status.state

    def hook(self, event, **payload):
        return self.feed("hook", event, payload)

    def title(self, title):
        return self.feed("title", title)

    def codex_log(self, type, **payload):
        return self.feed("log", {"type": "event_msg", "payload": {"type": type, **payload}})

    def stamp(self, ago):
        return datetime.fromtimestamp(self.now - ago, timezone.utc).isoformat("T", "milliseconds")


# Any input


def spoiled(value):
    """Copies of a payload that are cut short, or have one member of the wrong type."""
    if isinstance(value, dict):
        for count, (key, member) in enumerate(value.items()):
            yield dict(list(value.items())[:count])
            for wrong in (None, 7, "\ud800", [None], {"": []}, *spoiled(member)):
                yield {**value, key: wrong}
    elif isinstance(value, list) and value:
        yield from ([wrong] for wrong in spoiled(value[0]))


@pytest.mark.parametrize("name", sorted({kind_of(name).name for name in NAMES}))
def test_no_payload_raises_or_spoils_the_saved_state(name):
    signals = {}
    for line in (line for trace in NAMES if kind_of(trace).name == name for line in load(trace)):
        for event, payload in line["sent"]:
            signals[("hook", event, *payload)] = ("hook", event), payload
        if entry := line.get("transcript"):
            signals["log", str(entry)[:80]] = ("log",), entry
    assert signals
    agent = Agent(name, logged=True)
    kind = type(agent.adapter)
    for source, payload in signals.values():
        for variant in (payload, *spoiled(payload)):
            agent.feed(*source, variant)
            assert isinstance(kind.session_of(variant), str)
            assert isinstance(kind.claims({}, variant), bool)
        agent.adapter.watched_pids()
        assert kind.from_json(json.loads(json.dumps(agent.adapter.to_json()))) == agent.adapter


@pytest.mark.parametrize("name", adapters())
@pytest.mark.parametrize("title", ["", " ", "bash", "user@host: ~", "|", "π", "x" * 5000])
def test_a_title_that_is_not_the_agents_says_nothing(name, title):
    agent = Agent(name)
    agent.title(title)
    assert agent.wait(60) == "idle"


@pytest.mark.parametrize(
    ("name", "start", "end"),
    [
        ("antigravity", "PreInvocation", "Stop"),
        ("codex", "UserPromptSubmit", "Stop"),
        ("copilot", "userPromptSubmitted", "agentStop"),
        ("gemini", "BeforeAgent", "AfterAgent"),
        ("grok", "UserPromptSubmit", "Stop"),
        ("kiro", "UserPromptSubmit", "Stop"),
        ("omp", "agent_start", "agent_end"),
        ("pi", "agent_start", "agent_end"),
        ("vibe", "pre_tool", "post_agent"),
    ],
)
def test_an_events_name_alone_follows_a_turn(name, start, end):
    agent = Agent(name)
    assert agent.hook(start) == "running"
    agent.hook(end)
    assert agent.wait(5) == "done"


# What an agent is


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("node /usr/lib/node_modules/@openai/codex/bin/codex.js", "codex"),
        ("/n/@openai/codex-linux-x64/vendor/x86_64-unknown-linux-musl/bin/codex", "codex"),
        ("/bin/node --max-old-space-size=12051 /n/.bin/gemini", "gemini"),
        ("node /n/.bin/copilot", "copilot"),
        ("/n/@github/copilot-linux-x64/copilot", "copilot"),
        ("grok", "grok"),
        ("/p/site-packages/vibe/_bin/vibe-rs --trust", "vibe"),
        ("vibe-app-server", "vibe"),
        ("bun /n/.bin/omp", "omp"),
        ("bun /n/@oh-my-pi/pi-coding-agent/dist/cli.js", "omp"),
        ("pi", "pi"),
        ("node /n/@earendil-works/pi-coding-agent/dist/bundle/cli.js", "pi"),
        ("opencode", "opencode"),
        ("agy", "antigravity"),
        ("kiro-cli chat", "kiro"),
        ("vim codex", None),
        ("sh /home/user/bin/gemini", None),
        ("python pi.py", None),
        ("kiro-cli-term", None),
    ],
)
def test_processes_are_recognised(command, name):
    assert recognise(command.split()) is adapters().get(name)


@pytest.mark.parametrize(
    ("command", "role"),
    [
        ("codex app-server --listen unix:// --managed-daemon", Role.HOSTED),
        ("codex --no-daemon", Role.OWNER),
        ("codex exec hello", Role.HEADLESS),
        ("opencode serve --port 4096", Role.HOSTED),
        ("opencode run hello", Role.HEADLESS),
        ("gemini --prompt=hello", Role.HEADLESS),
        ("gemini -i hello", Role.OWNER),
        ("copilot -p hello", Role.HEADLESS),
        ("grok -p hello", Role.HEADLESS),
    ],
)
def test_roles(command, role):
    assert recognise(command.split()).role({}, command.split()) is role


def test_only_grok_claims_what_it_sends_through_claudes_hooks():
    def claimants(env, payload):
        return [name for name, kind in adapters().items() if kind.claims(env, payload)]

    assert claimants({"GROK_HOOK_EVENT": "stop"}, {}) == ["grok"]
    assert claimants({"GROK_HOOK_EVENT": ""}, {"hook_event_name": "Stop"}) == []
    assert claimants({}, {"hookEventName": "Stop", "conversationId": "antigravity's"}) == []


@pytest.mark.parametrize("name", adapters())
def test_a_resume_keeps_no_prompt_or_secret(name):
    resume = adapters()[name].resume
    assert recognise(resume.command).name == name
    risky = ("prompt", "key", "token", "config", "settings", "rules", "interactive", "env")
    assert not [flag for flag in resume.flags if flag in ("-c", "-i") or flag.endswith(risky)]


@pytest.mark.parametrize(
    ("name", "env", "folder"),
    [
        ("codex", {"CODEX_HOME": "/x"}, "/x"),
        ("copilot", {"COPILOT_HOME": "/x"}, "/x"),
        ("gemini", {"GEMINI_CLI_HOME": "/x"}, "/x/.gemini"),
        ("grok", {"GROK_HOME": "/x"}, "/x"),
        ("kiro", {"KIRO_HOME": "/x"}, "/x"),
        ("omp", {"PI_CODING_AGENT_DIR": "/x"}, "/x"),
        ("omp", {"PI_CONFIG_DIR": "x", "OMP_PROFILE": "y"}, "/home/user/x/profiles/y/agent"),
        ("opencode", {"XDG_CONFIG_HOME": "/x"}, "/x/opencode"),
        ("pi", {"PI_CODING_AGENT_DIR": "/x"}, "/x"),
        ("vibe", {"VIBE_HOME": "/x"}, "/x"),
    ],
)
def test_config_variables_move_the_integration(name, env, folder):
    kind = adapters()[name]
    integration = kind.integration(SITE._replace(env={**SITE.env, **env}))
    assert {*env} <= {*kind.config_variables}
    assert integration.folder == folder
    assert all(edit.path.startswith(f"{folder}/") for edit in integration.edits)


# Titles that race with hooks


def gemini_at_a_dialog(command):
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    agent.title("✦  Working…")
    agent.hook("Notification", notification_type="ToolPermission", details={"command": command})
    return agent


def test_a_stale_title_does_not_close_the_next_dialog():
    agent = gemini_at_a_dialog("first")
    agent.title("✋  Action Required")
    agent.wait(5)
    agent.hook("Notification", notification_type="ToolPermission", details={"command": "second"})
    assert agent.title("✦  Working…") == "question"
    agent.title("✋  Action Required")
    agent.wait(5)
    assert agent.status == ("question", "permission", "second")


def test_a_dialog_answered_between_two_polls_closes():
    assert gemini_at_a_dialog("ls").wait(3) == "running"


def test_a_title_at_rest_just_ahead_of_the_stop_shows_no_interrupt():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    agent.title("✦  Working…")
    agent.title("◇  Ready")
    assert agent.wait(0.3) == "running"
    assert agent.hook("AfterAgent") == "done"


def test_the_still_screen_rule_is_only_for_agents_with_no_better_signal():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    assert not agent.adapter.hears_interrupts()
    agent.title("✦  Working…")
    assert agent.adapter.hears_interrupts()


def test_groks_blinking_title_keeps_the_dialog_open():
    agent = Agent("grok")
    agent.hook("UserPromptSubmit")
    agent.title("⠸ - Work… - grok")
    agent.hook("Notification", notificationType="permission_prompt")
    for title in ["⚠ Action Required - ⠹ - Work… - grok", "⠸ - Work… - grok"] * 5:
        agent.title(title)
        assert agent.wait(0.6) == "question"
    assert agent.wait(0.6) == "running"


# One agent each


def test_grok_ignores_the_cancelling_of_an_earlier_prompt():
    agent = Agent("grok")
    agent.hook("UserPromptSubmit", promptId="2")
    assert agent.hook("StopCancelled", promptId="1") == "running"
    assert agent.hook("Stop", subagentType="explore", reason="end_turn") == "running"
    assert agent.hook("Stop", reason="end_turn", sessionCrons=[{}]) == "loop"


def test_codex_shows_the_thread_in_its_title():
    agent = Agent("codex")
    agent.title(f"[ ! ] Action Required | {CODEX_TITLE}")
    assert agent.adapter.shows == THREAD[:29]
    assert agent.title("project | Ready | 01a2af03-ffff-7b12-b5bc-00000...") == "idle"
    assert agent.adapter.shows.startswith("01a2af03-ffff")


@pytest.mark.parametrize("title", ["{}project", "{}Fix it | project | Starting"])
def test_codex_starting_its_servers_is_not_a_finished_turn(title):
    agent = Agent("codex")
    for frame in "⠋⠙⠹⠸⠼⠴":
        agent.title(title.format(frame + " "))
        agent.wait(0.2)
    agent.title(title.format("").replace("Starting", "Ready"))
    assert agent.wait(5) == "idle"


def test_codex_shows_no_done_between_the_turns_of_a_goal():
    agent = Agent("codex", logged=True)
    for _ in range(2):
        goal = {"turn_trigger": "goal"}
        assert agent.codex_log("task_started", turn_attribution=goal) == "running"
        assert agent.hook("Stop") == "running"
        assert agent.codex_log("task_complete") == "loop"
    assert agent.wait(5) == "done"


def test_codex_plan_prompt_is_dismissed_on_screen():
    agent = Agent("codex", logged=True)
    agent.hook("UserPromptSubmit")
    agent.codex_log("item_completed", item={"type": "Plan", "text": "Do it"})
    assert agent.codex_log("task_complete") == "plan"
    assert agent.hook("Stop") == "plan"
    assert agent.feed("screen", "Implement this plan?") == "plan"
    assert agent.feed("screen", "›") == "idle"


def test_a_codex_dialog_outlives_the_pane_that_showed_its_turn():
    agent = Agent("codex")
    agent.hook("UserPromptSubmit", session_id=THREAD)
    agent.title(f"⠋ {CODEX_TITLE}")
    agent.wait(5)
    agent.hook("PermissionRequest", session_id=THREAD)
    assert agent.wait(60) == "question"


def test_a_codex_subagent_that_fails_does_not_run_for_ever():
    agent = Agent("codex")
    agent.hook("UserPromptSubmit")
    agent.hook("PostModelRequest", agent_id="child", status="failed")
    assert agent.hook("Stop") == "shells"
    assert agent.wait(60) == "done"


def test_copilots_log_of_one_answer_does_not_close_the_next_dialog():
    agent = Agent("copilot", logged=True)
    agent.hook("userPromptSubmitted", sessionId="id")
    agent.wait(5)
    agent.hook("notification", notification_type="permission_prompt")
    answer = {"type": "permission.completed"}
    assert agent.feed("log", {**answer, "timestamp": agent.stamp(ago=0.1)}) == "question"
    agent.wait(1)
    assert agent.feed("log", {**answer, "timestamp": agent.stamp(ago=0.1)}) == "running"


def test_geminis_background_shell_ends_with_its_process():
    agent = Agent("gemini")
    agent.hook("BeforeAgent")
    agent.hook("AfterTool", tool_response={"returnDisplay": "Command moved to background (PID: 7)"})
    assert agent.hook("AfterAgent") == "shells"
    assert agent.adapter.watched_pids() == [7]
    assert agent.feed("pid_gone", 7) == "done"


def test_opencode_counts_a_second_conversation_as_background_work():
    agent = Agent("opencode")
    for session in ("a", "b", "a"):
        agent.hook("session.status", root=session, session=session, status="busy")
    assert agent.adapter.session_id == "b"
    assert agent.hook("session.status", root="b", session="b", status="idle") == "shells"
    agent.hook("session.status", root="a", session="a", status="idle")
    assert agent.wait(1) == "done"


@pytest.mark.parametrize(
    "name", ["codex/subagent", "copilot/subagent", "omp/subagent", "opencode/subagent"]
)
def test_a_subagent_never_gives_its_id(name):
    agent, ids = Agent(kind_of(name).name), set()
    for event, payload in (sent for line in load(name) for sent in line["sent"]):
        agent.feed("hook", event, payload)
        ids.add(agent.adapter.session_id)
    assert len(ids - {""}) == 1


@pytest.mark.parametrize(
    ("last_lines", "state"),
    [
        ("  Finished.", "done"),
        ("  tick\n  ⎣ Interrupted · What should Vibe do instead?", "idle"),
        ("  ⎢ Error: 400\n  ⎢\n  ⎣ Run /retry to continue the interrupted response.", "error"),
        ("  ⎣ Error: a tool failed\n  I found another way.", "done"),
    ],
)
def test_vibes_screen_names_an_ending_that_no_hook_does(last_lines, state):
    agent, rule = Agent("vibe"), "─" * 40
    agent.title(">> Vibe")
    agent.title("Vibe")
    screen = f"  ⎣ Interrupted\n> prompt\n{rule}\n{last_lines}\n\n{rule}\n>\n{rule}\n~/project\n"
    assert agent.feed("screen", screen) == state


def test_vibe_has_been_cleared_when_its_title_loses_its_name():
    agent = Agent("vibe")
    agent.title(">> Vibe")
    agent.hook("post_agent", session_id="first")
    assert [agent.title(title) for title in ("Vibe", "Fix it", "Vibe")] == ["done", "done", "idle"]


def test_antigravity_follows_the_cli_and_its_main_conversation():
    agent = Agent("antigravity")
    assert agent.hook("PreInvocation", transcriptPath="/.gemini/antigravity/x") == "idle"
    agent.hook("PreInvocation", conversationId="main")
    assert agent.hook("Stop", conversationId="child") == "running"
    agent.feed("screen", "Requesting permission for: ls\nDo you want to proceed?")
    assert agent.status == ("question", "permission", "ls")
    assert agent.hook("Stop", conversationId="main", fullyIdle=False) == "shells"
    assert agent.hook("Stop", conversationId="main", error="quota") == "error"
