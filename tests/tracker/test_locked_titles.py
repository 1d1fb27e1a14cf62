"""Agents that we read by their titles, where the title never changes. The screens are real."""

from pathlib import Path

import pytest

from support.played import PlayedMachine

SCREENS = Path(__file__).parents[1] / "screens"


@pytest.fixture
def machine():
    with PlayedMachine() as machine:
        yield machine


def start(machine, agent, pane="%0", locked=True):
    shell = machine.tmux.open(pane)
    machine.tmux.panes[pane] |= {"pane_title": "host", "allow-set-title": int(not locked)}
    pid = machine.processes.start([agent], shell)
    show(machine, agent, "at_rest.done", pane)
    machine.wait(2)
    return pid


def show(machine, agent, name, *panes):
    for pane in panes or ["%0"]:
        machine.show(pane, min((SCREENS / agent).glob(f"{name}.*")).read_text(encoding="utf-8"))
    machine.wait(2)
    return sorted(machine.board(), key=str)


@pytest.mark.parametrize("locked", [True, False], ids=["by tmux", "by the agent's settings"])
@pytest.mark.parametrize("agent", ["codex", "gemini", "grok", "omp", "qwen", "vibe"])
def test_with_no_hooks_the_screen_tells_all(machine, agent, locked):
    start(machine, agent, locked=locked)
    seen = [show(machine, agent, name) for name in ("running", "permission", "running")]
    assert seen == [[("%0", state)] for state in ("running", "question", "running")]
    assert show(machine, agent, "at_rest.done") == [("%0", "done")]


def test_a_title_that_is_locked_in_a_turn_is_not_believed(machine):
    start(machine, "gemini", locked=False)
    machine.tmux.panes["%0"]["pane_title"] = "✦  Working… (project)"
    assert show(machine, "gemini", "running") == [("%0", "running")]
    machine.tmux.panes["%0"]["allow-set-title"] = 0
    machine.wait(3)
    assert show(machine, "gemini", "at_rest.done") == [("%0", "done")]


def prompt(machine, server, session, cwd="/project"):
    machine.hook(server, "codex", "UserPromptSubmit", {"session_id": session, "cwd": cwd}, "%0")


def test_a_hosted_session_takes_the_pane_whose_turn_begins_with_its_own(machine):
    start(machine, "codex")
    start(machine, "codex", "%1")
    server = machine.processes.start(["codex", "app-server"], tty=0)
    prompt(machine, server, "first")
    assert show(machine, "codex", "running", "%1") == [("%0", "idle"), ("%1", "running")]
    request = {"session_id": "first", "tool_name": "Bash", "tool_input": {"command": "make"}}
    machine.hook(server, "codex", "PermissionRequest", request, "%0")
    assert show(machine, "codex", "permission", "%1") == [("%0", "idle"), ("%1", "question")]
    assert show(machine, "codex", "running", "%1") == [("%0", "idle"), ("%1", "running")]
    machine.hook(server, "codex", "Interrupt", {"session_id": "first"}, "%0")
    show(machine, "codex", "interrupted", "%1")
    prompt(machine, server, "second")  # after /new
    assert show(machine, "codex", "running", "%1") == [("%0", "idle"), ("%1", "running")]
    assert {row.session_id for row in machine.tracker.board()} == {None, "second"}


@pytest.mark.parametrize(("cwd", "panes"), [("/elsewhere", ["%0"]), ("/project", ["%0", "%1"])])
def test_a_hosted_session_takes_no_pane_in_doubt(machine, cwd, panes):
    for pane in panes:
        start(machine, "codex", pane)
    prompt(machine, machine.processes.start(["codex", "app-server"], tty=0), "first", cwd)
    assert show(machine, "codex", "running", *panes) == [(p, "running") for p in [*panes, None]]


def test_a_turn_of_qwen_that_comes_to_rest_with_no_hook_was_interrupted(machine):
    pid = start(machine, "qwen")
    machine.hook(pid, "qwen", "UserPromptSubmit", {"submitted_prompt": "go"}, "%0")
    assert show(machine, "qwen", "running") == [("%0", "running")]
    assert show(machine, "qwen", "at_rest.done") == [("%0", "idle")]
