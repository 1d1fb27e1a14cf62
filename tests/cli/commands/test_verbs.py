"""The shell plugin's verbs through bin/claude-status, and other plugins' words for `set`."""

import json
import shlex
import subprocess

import pytest

# Each verb, and the pane's state after it.
STORY = """
start=idle busy=idle prompt=running ask=question busy=running plan=plan busy=running stop=done
busy=done clear=running failed=error done=done unset=idle ask=question stop=done
prompt=running agent-start=running agent-start=running stop=shells agent-stop=shells agent-stop=done
prompt=running cron-add=running cron-add=running cron-del=running stop=loop
prompt=running cron-del=running stop=done prompt=running loop-arm=running stop=loop end=idle
"""


def program(sandbox):
    return str(sandbox.root / "bin/claude-status")


def verb(server, pane, word, **options):
    result = server.sandbox.run(
        program(server.sandbox), word, env={**server.env, "TMUX_PANE": pane}, **options
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def state(server, pane):
    return verb(server, pane, "state").strip() or "idle"


def from_claude(agent, word, event, **fields):
    payload = {"hook_event_name": event, "session_id": agent.session_id, **fields}
    payload["transcript_path"] = f"{agent.base}.jsonl"
    line = f"echo {shlex.quote(json.dumps(payload))} | {shlex.quote(program(agent.sandbox))} {word}"
    assert agent.shell(line) == ""
    return agent


def test_each_verb_gives_its_badge(server):
    pane = server.window("api")
    for step in STORY.split():
        word, expected = step.split("=")
        assert verb(server, pane, word) == ""
        assert state(server, pane) == expected, step


def test_a_wakeup_that_stops_ends_the_loop(server):
    pane = server.window("api")
    verb(server, pane, "loop-arm", input='{"tool_input": {}}')
    verb(server, pane, "loop-arm", input='{"tool_input": {"stop": true}}')
    verb(server, pane, "stop")
    assert state(server, pane) == "done"


def test_claudes_own_signals_correct_its_verbs(server):
    agent = server.agent("api", status_file=True)
    from_claude(agent, "prompt", "UserPromptSubmit").status("busy").wait("running")
    from_claude(agent, "plan", "PreToolUse", tool_name="ExitPlanMode").wait("plan")
    from_claude(agent, "busy", "PostToolUse", tool_name="ExitPlanMode").wait("running")
    from_claude(agent, "ask", "Notification", notification_type="permission_prompt")
    agent.wait("question").status("idle").wait("idle")  # Esc, for which there is no verb
    assert [row["agent"] for row in server.sandbox.board()] == ["claude"]


def test_a_verb_does_not_cover_an_agent_that_has_our_hooks(server):
    agent = server.agent("api").reach("question")
    verb(server, agent.pane, "stop")
    assert state(server, agent.pane) == "question"


def test_an_agent_that_takes_the_pane_ends_a_verbs_state(server):
    agent = server.agent("api")
    verb(server, agent.pane, "ask")
    agent.wait("question").prompt().wait("running")


def test_a_program_that_dies_in_mid_turn_leaves_no_badge(server):
    pane = server.window("api")
    line = shlex.join(["sh", "-c", f"{shlex.quote(program(server.sandbox))} ask; exec cat"])
    server("send-keys", "-t", pane, line, "Enter")
    server.wait_state(pane, "question")
    server("send-keys", "-t", pane, "C-c")
    server.wait_state(pane, "idle")


def test_outside_tmux_a_verb_is_silent_and_does_not_wait_for_input(sandbox):
    link = sandbox.bin / "tmux-claude-status.sh"
    link.symlink_to(program(sandbox))
    for word in ("ask", "state"):
        pipe = subprocess.PIPE
        with subprocess.Popen([link, word], env=sandbox.env, stdin=pipe, stdout=pipe) as process:
            assert (process.wait(60), process.stdout.read()) == (0, b"")
    assert sandbox.run(link, "list").stdout == "No agents.\n"


@pytest.mark.parametrize(
    "story",
    [
        "working=running waiting=question clear=idle",
        "set-active=running set-waiting=question set-finished=done set-compacting=compacting"
        " set-error=error",
    ],
)
def test_set_takes_other_plugins_words(server, story):
    pane = server.window("api")
    for word, expected in (step.split("=") for step in story.split()):
        server.cli("set", word, "--pane", pane)
        assert server.state(pane) == expected


def test_set_and_verbs_can_be_disabled(server):
    pane = server.window("api")
    env = {**server.env, "TMUX_PANE": pane, "CLAUDE_STATUS_DISABLE": "1"}
    assert server.sandbox.cli("set", "error", env=env).stdout == ""
    server.sandbox.run(program(server.sandbox), "ask", env=env)
    assert state(server, pane) == "idle"
