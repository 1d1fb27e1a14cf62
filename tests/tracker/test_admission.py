"""Agents get the right pane, and leave, on a played machine. No test here forces a snapshot."""

from pathlib import Path

import pytest

from claude_status.agents import specs
from claude_status.core import events as ev
from claude_status.core.fields import replace
from claude_status.tracker import admission, tracker
from claude_status.tracker.interface import Feature
from support.played import SERVER

ASKS = {"tool_name": "Bash", "tool_input": {"command": "make"}}
THREAD = "01a2ae32-12fa-7b21-8325-1a14b7e62ed0"


def start(machine, pane, *argv):
    return machine.processes.start(argv, machine.tmux.open(pane))


def codex_session(machine, daemon, session, *events):
    for event in events:
        machine.hook(daemon, "codex", event, {"session_id": session}, "%0")


def test_with_no_tmux_variables_in_a_pane_that_no_snapshot_has_yet(machine):
    machine.hook(start(machine, "%1", "claude"), "claude", "PermissionRequest", ASKS)
    machine.wait(0.05)
    assert machine.board() == [("%1", "question")]


def test_with_no_tmux_variables_in_a_server_that_we_learn_of_later(machine):
    machine.tracker.drop_server(machine.tracker.server_for(machine.tmux.variable))
    agent = start(machine, "%0", "claude")
    machine.hook(agent, "claude", "PermissionRequest", ASKS)
    machine.wait(60)
    assert machine.board() == [(None, "question")]
    machine.tracker.server_for(machine.tmux.variable)
    machine.wait(0.05)
    machine.restart_tracker()
    machine.hook(agent, "claude", "Stop")
    assert machine.board() == [("%0", "done")]


@pytest.mark.parametrize("is_seen_before_exec", [False, True])
def test_a_script_that_tmux_names_like_its_shell(machine, monkeypatch, is_seen_before_exec):
    monkeypatch.setitem(specs(), "kiro", replace(specs()["kiro"], interpreters="sh"))
    shell, table = machine.tmux.open("%0"), machine.processes
    machine.wait(2)
    child = table.start(["sh"], shell)
    table.running[shell] = table.find(shell)._replace(foreground=child)
    if is_seen_before_exec:
        machine.show("%0", "$ kiro-cli")
        machine.wait(2)
    table.commands[child] = ["sh", "/bin/kiro-cli"]
    machine.show("%0", "Welcome")
    machine.wait(2)
    assert machine.board() == [("%0", "idle")]


def test_one_that_turns_out_to_be_nested_leaves_the_board(machine):
    parent = start(machine, "%1", "gemini")
    machine.hook(machine.processes.start(["claude"], parent), "claude", "PermissionRequest", ASKS)
    machine.wait(0.05)
    assert [row.agent for row in machine.tracker.board()] == ["gemini"]


def test_a_start_up_dialog_outlasts_the_launcher_that_was_taken_for_the_agent(machine):
    launcher = start(machine, "%0", "gemini")
    screen = Path(__file__).parents[1] / "screens/gemini/start_dialog.key.45.txt"
    machine.show("%0", screen.read_text(encoding="utf-8"))
    machine.wait(5)
    program = machine.processes.start(["gemini"], launcher, job=False)
    machine.hook(program, "gemini", "SessionStart", {"source": "startup"}, "%0")
    assert [(row.pid, row.state) for row in machine.tracker.board()] == [(program, "question")]


def test_a_headless_agent_gets_the_pane_once_its_owner_has_gone(machine):
    owner, headless = start(machine, "%0", "claude"), start(machine, "%0", "claude", "-p")
    machine.hook(owner, "claude", "PermissionRequest", ASKS, "%0")
    machine.hook(headless, "claude", "UserPromptSubmit", {}, "%0")
    assert machine.board() == [("%0", "question")]
    machine.processes.end(owner)
    machine.wait(2)
    machine.hook(headless, "claude", "Stop", {}, "%0")
    assert machine.board() == [("%0", "done")]


def test_an_editors_terminal_does_not_paint_the_pane_that_opened_the_editor(machine):
    editor = machine.processes.start(["code"])
    agent = machine.processes.start(["claude"], editor, tty=99)
    machine.hook(agent, "claude", "UserPromptSubmit", {}, "%0")
    machine.wait(5)
    assert machine.board() == [(None, "running")]


@pytest.mark.parametrize(
    ("agent", "event", "argv"),
    [
        ("opencode", "permission.asked", ["opencode", "--agent", "web"]),
        ("codex", "PermissionRequest", ["codex", "--profile", "review", "--no-daemon"]),
    ],
)
def test_a_flags_value_is_no_subcommand(machine, agent, event, argv):
    machine.hook(start(machine, "%0", *argv), agent, event, {"session_id": "a", "root": "a"}, "%0")
    [found] = machine.tracker.agents.values()
    assert (found.pane, found.role.value) == ("%0", "owner")


def test_sessions_that_end_under_a_shared_server_are_freed(machine):
    daemon = machine.processes.start(["codex", "app-server"])
    for number in range(5):
        codex_session(machine, daemon, f"s{number}", "UserPromptSubmit", "Stop", "SessionEnd")
    assert machine.tracker.agents == {}


def test_a_session_outlasts_the_goodbye_that_a_resume_causes(machine):
    daemon, viewer = machine.processes.start(["codex", "app-server"]), start(machine, "%0", "codex")
    machine.tmux.panes["%0"]["pane_title"] = f"project | {THREAD[:29]}..."
    machine.wait(3)
    codex_session(machine, daemon, THREAD, "UserPromptSubmit", "Stop", "SessionEnd")
    assert machine.board() == [("%0", "done")]
    machine.processes.end(viewer)
    machine.wait(60)
    codex_session(machine, daemon, THREAD, "SessionEnd")
    assert machine.tracker.agents == {}


def test_a_title_that_was_given_before_the_first_prompt_goes_to_the_session(machine):
    daemon, _ = machine.processes.start(["codex", "app-server"]), start(machine, "%0", "codex")
    machine.tmux.panes["%0"]["pane_title"] = f"project | {THREAD[:29]}..."
    machine.wait(3)
    (viewer,) = machine.tracker.agents.values()
    viewer.given_name = "Fix login"
    codex_session(machine, daemon, THREAD, "UserPromptSubmit")
    assert [(row.session_id, row.title) for row in machine.tracker.board()] == [
        (THREAD, "Fix login")
    ]


def test_an_idle_session_that_never_says_goodbye_is_freed_in_time(machine, monkeypatch):
    monkeypatch.setattr(admission, "KEEP_UNSHOWN", 60)
    daemon = machine.processes.start(["codex", "app-server"])
    codex_session(machine, daemon, "idle", "SessionStart", "Interrupt")
    codex_session(machine, daemon, "unread", "UserPromptSubmit", "Stop")
    machine.wait(80)
    assert list(machine.tracker.agents) == ["codex:unread"]


def test_at_the_limit_an_idle_session_makes_room(machine, monkeypatch):
    monkeypatch.setattr(tracker, "MAX_AGENTS", 3)
    daemon = machine.processes.start(["codex", "app-server"])
    for number in range(10):
        codex_session(machine, daemon, f"s{number}", "SessionStart", "Interrupt")
    machine.hook(start(machine, "%0", "claude"), "claude", "PermissionRequest", ASKS, "%0")
    assert (machine.board(), machine.tracker.refused) == ([("%0", "question")], 0)


def test_a_refusal_lasts_only_while_there_is_no_room(machine, monkeypatch):
    monkeypatch.setattr(tracker, "MAX_AGENTS", 1)
    monkeypatch.setattr(tracker, "log", lambda message: None)
    first, second = start(machine, "%0", "claude"), start(machine, "%1", "claude")
    machine.hook(first, "claude", "UserPromptSubmit", {}, "%0")
    machine.hook(second, "claude", "UserPromptSubmit", {}, "%1")
    assert (machine.board(), machine.tracker.refused) == ([("%0", "running")], 1)
    machine.processes.end(first)
    machine.wait(2)
    machine.hook(second, "claude", "PermissionRequest", ASKS, "%1")
    assert machine.board() == [("%1", "question")]


def test_a_feature_hears_every_transition_of_a_burst(machine):
    heard = []

    class Listener(Feature):
        def on_transition(self, agent, transition):
            heard.append((transition.before.state, transition.after.state))
            assert transition.was_caused_by(ev.Exited) == agent.facts.exited

    machine.tracker.features.append(Listener(machine.tracker))
    agent = start(machine, "%0", "claude")
    for event in ("UserPromptSubmit", "Stop", "SessionEnd"):
        machine.hook(agent, "claude", event, {}, "%0")
    assert heard == [("idle", "running"), ("running", "done"), ("done", "idle")]


def test_a_features_storage_is_saved_with_no_further_word(machine):
    machine.tracker.storage("mine").set({"server": SERVER})
    machine.wait(1)
    assert f'"mine": {{"server": {SERVER}}}' in (machine.home / "state.json").read_text()
