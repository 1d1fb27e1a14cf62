"""The shell plugin's verbs through bin/claude-status, and other plugins' words for `set`."""

import json
import shlex
import shutil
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


def played_verb(rig, pane, word, payload=()):
    """What bin/claude-status has the hook drop. Returns the pane's state after that."""
    rig.hook(rig.tmux.panes[pane].terminal.pid, "verb", word, payload, pane)
    rig.settle()
    return rig.tmux.badges().get("api", "idle")


def test_each_verb_gives_its_badge(rig, tmux):
    pane = tmux.window("api")
    for step in STORY.split():
        word, expected = step.split("=")
        assert played_verb(rig, pane, word) == expected, step


def test_each_verb_reaches_the_hook(sandbox):
    words = sorted({step.partition("=")[0] for step in STORY.split()})
    for folder in ("bin", "scripts"):
        (sandbox.home / folder).mkdir()
    copy = shutil.copy(program(sandbox), sandbox.home / "bin")
    sandbox.program("hook", 'echo "$@"').replace(sandbox.home / "scripts/hook")
    assert [sandbox.run(copy, word).stdout for word in words] == [f"verb {w}\n" for w in words]


def test_a_wakeup_that_stops_ends_the_loop_and_a_variable_disables_set_and_verbs(server):
    pane = server.window("api")
    assert verb(server, pane, "loop-arm", input='{"tool_input": {}}') == ""
    verb(server, pane, "loop-arm", input='{"tool_input": {"stop": true}}')
    verb(server, pane, "stop")
    assert state(server, pane) == "done"
    env = {**server.env, "TMUX_PANE": pane, "CLAUDE_STATUS_DISABLE": "1"}
    assert server.sandbox.cli("set", "error", env=env).stdout == ""
    server.sandbox.run(program(server.sandbox), "ask", env=env)
    assert state(server, pane) == "done"


def test_claudes_own_signals_correct_its_verbs(server):
    agent = server.agent("api", status_file=True)
    from_claude(agent, "prompt", "UserPromptSubmit").status("busy").wait("running")
    from_claude(agent, "plan", "PreToolUse", tool_name="ExitPlanMode").wait("plan")
    from_claude(agent, "busy", "PostToolUse", tool_name="ExitPlanMode").wait("running")
    from_claude(agent, "ask", "Notification", notification_type="permission_prompt")
    agent.wait("question").status("idle").wait("idle")  # Esc, for which there is no verb
    assert [row["agent"] for row in server.sandbox.board()] == ["claude"]


def test_a_verb_does_not_cover_an_agent_that_has_our_hooks(rig, tmux):
    agent = tmux.agent("api").reach("question")
    assert played_verb(rig, agent.pane, "stop") == "question"


def test_an_agent_that_takes_the_pane_ends_a_verbs_state(rig, tmux):
    pane = tmux.window("api")
    assert played_verb(rig, pane, "ask") == "question"
    rig.agent(tmux.panes[pane].terminal, "claude", tmux, pane).prompt()
    rig.wait(2)
    assert tmux.badges() == {"api": "running"}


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
def test_set_takes_other_plugins_words(tmux, cli, story):
    pane = tmux.window("api")
    for word, expected in (step.split("=") for step in story.split()):
        cli("set", word, "--pane", pane)
        assert tmux.badges().get("api", "idle") == expected
