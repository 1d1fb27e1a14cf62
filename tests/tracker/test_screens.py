"""When the screen is read, and what it may say. The rules are made up; the machine is played."""

import pytest

from claude_status.agents import specs
from claude_status.core.board import Row
from claude_status.core.fields import replace
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.screen.rules import ScreenRule, Sign
from support.played import START, PlayedMachine

RULES = tuple(ScreenRule(sign.value, sign, rf"^<{sign.name}>\Z") for sign in Sign)


@pytest.fixture
def machine(monkeypatch):
    monkeypatch.setitem(specs(), "kiro", replace(specs()["kiro"], screen=RULES))
    with PlayedMachine() as machine:
        yield machine


def start(machine, *argv, pane="%0"):
    machine.show(pane, "$")
    pid = machine.processes.start(argv, machine.tmux.open(pane))
    machine.wait(2)
    return pid


def after(machine, sign, pane="%0", seconds=2):
    machine.show(pane, f"<{sign}>")
    machine.wait(seconds)
    return [state for _, state in machine.board()]


def captures(machine):
    return sum("capture-pane" in call for call in machine.tmux.calls)


def test_a_start_up_dialog_in_a_server_whose_sweeps_are_far_apart(machine):
    for number in range(1, 60):
        machine.tmux.open(f"%{number}")
    machine.wait(45)
    shell = machine.tmux.open("%7")
    agent = machine.processes.start(["kiro-cli"], shell)
    machine.processes.running[shell] = machine.processes.find(shell)._replace(foreground=agent)
    assert after(machine, "START_DIALOG", "%7") == ["question"]
    assert after(machine, "AT_REST", "%7") == ["idle"]


def test_a_retry_that_no_hook_tells_of(machine):
    agent = start(machine, "kiro-cli")
    machine.hook(agent, "kiro", "UserPromptSubmit", {}, "%0")
    assert after(machine, "RETRYING") == ["error"]
    assert after(machine, "RUNNING") == ["running"]
    assert after(machine, "PERMISSION") == ["question"]
    assert after(machine, "RUNNING") == ["running"]


@pytest.mark.parametrize("sign", ["RETRYING", "PERMISSION", "START_DIALOG", "RUNNING"])
def test_the_screen_never_overrules_a_fresher_hook(machine, sign):
    agent = start(machine, "kiro-cli")
    machine.hook(agent, "kiro", "UserPromptSubmit", {}, "%0")
    after(machine, sign)
    machine.hook(agent, "kiro", "Stop", {}, "%0")
    assert after(machine, sign, seconds=5) == ["done"]


def test_a_screen_that_lags_a_new_prompt_is_not_believed(machine):
    agent = start(machine, "kiro-cli")
    machine.show("%0", "<RETRYING>")
    for _ in range(20):
        machine.hook(agent, "kiro", "UserPromptSubmit", {}, "%0")
        machine.wait(0.3)
        assert machine.board() == [("%0", "running")]


def test_a_hook_does_not_keep_a_dialog_that_only_the_screen_showed(machine):
    agent = start(machine, "kiro-cli")
    assert after(machine, "START_DIALOG") == ["question"]
    machine.hook(agent, "kiro", "PostToolUse", {}, "%0")
    assert after(machine, "RUNNING", seconds=0.45) == ["idle"]


def test_a_dialog_that_is_answered_at_once_clears_within_half_a_second(machine):
    machine.hook(start(machine, "kiro-cli"), "kiro", "UserPromptSubmit", {}, "%0")
    after(machine, "RUNNING")
    while after(machine, "PERMISSION", seconds=0.05) != ["question"]:
        assert machine.loop.now < START + 10
    assert after(machine, "RUNNING", seconds=0.45) == ["running"]


@pytest.mark.parametrize("delay", [0.0, 0.2, 0.4, 0.6])
def test_an_ending_that_a_reader_awaits_is_read_within_half_a_second(machine, monkeypatch, delay):
    monkeypatch.setitem(specs(), "vibe", replace(specs()["vibe"], screen=RULES))
    start(machine, "vibe")
    machine.tmux.panes["%0"]["pane_title"] = ">> Vibe"
    assert after(machine, "RUNNING", seconds=3 + delay) == ["running"]
    machine.tmux.panes["%0"]["pane_title"] = "Vibe"
    assert after(machine, "INTERRUPTED", seconds=0.45) == ["idle"]


def test_no_screen_is_read_at_rest(machine):
    start(machine, "kiro-cli")
    start(machine, "ssh", "host", pane="%1")
    finished = start(machine, "kiro-cli", pane="%2")
    machine.hook(finished, "kiro", "Stop", {}, "%2")
    machine.wait(12)
    before = captures(machine)
    after(machine, "AT_REST", "%2", seconds=60)
    assert captures(machine) == before > 0


@pytest.mark.parametrize("relay", ["ssh", "mosh-client", "docker", "/usr/bin/podman"])
def test_an_agent_behind_a_relay(machine, relay):
    pid = start(machine, relay, "host")
    assert machine.board() == []
    steps = {
        "AT_REST": "idle",
        "RUNNING": "running",
        "PERMISSION": "question",
        "RETRYING": "error",
        "COMPACTING": "compacting",
        "PLAN": "plan",
    }
    for sign, state in steps.items():
        assert after(machine, sign) == [state]
    machine.restart_tracker()
    assert after(machine, "AT_REST") == after(machine, "OWN_MENU", seconds=20) == ["done"]
    assert after(machine, "RUNNING") + after(machine, "INTERRUPTED") == ["running", "idle"]
    assert after(machine, "RUNNING") + after(machine, "FAILED") == ["running", "error"]
    assert after(machine, "a shell's prompt", seconds=6) == []
    assert after(machine, "QUESTION") == ["question"]
    machine.processes.end(pid)
    assert after(machine, "QUESTION") == []


@pytest.mark.parametrize("program", ["kiro-cli", "copilot", "ssh"])
def test_a_screen_that_is_the_only_signal_is_followed_within_half_a_second(
    machine, monkeypatch, program
):
    monkeypatch.setitem(specs(), "copilot", replace(specs()["copilot"], screen=RULES))
    start(machine, program)
    after(machine, "AT_REST")
    for sign, state in [("RUNNING", "running"), ("PERMISSION", "question")] * 4:
        assert after(machine, sign, seconds=0.45) == [state]
    after(machine, "AT_REST", seconds=12)
    before = captures(machine)
    machine.wait(60)
    assert captures(machine) == before


def test_a_pager_that_shows_an_agents_screen_is_no_agent(machine):
    start(machine, "less", "saved.txt")
    assert after(machine, "PERMISSION") == []


def test_an_agent_that_its_host_reports_too_has_one_row(machine):
    start(machine, "ssh", "-t", "me@build", "kiro-cli")
    assert after(machine, "RUNNING") == ["running"]
    row = Row("build:1", "kiro", State.RUNNING, Reason.TURN, "", 0, host="build")
    machine.tracker.show_remote({"build": [row], "other": []})
    after(machine, "RUNNING")
    assert machine.tracker.board() == [row]


def test_a_screen_that_fits_no_rule_in_a_turn_is_a_warning(machine):
    machine.hook(start(machine, "kiro-cli"), "kiro", "UserPromptSubmit", {}, "%0")
    [agent] = machine.tracker.agents.values()
    after(machine, "reworded", seconds=9)
    assert agent.signal_warnings == {"screen": "in a turn, its screen fits none of our rules"}
    after(machine, "RUNNING")
    assert agent.signal_warnings == {}


@pytest.mark.parametrize("delay", [0.0, 0.4, 0.8])
def test_an_agent_that_ends_with_no_goodbye_goes_within_half_a_second(machine, delay):
    pid = start(machine, "kiro-cli")
    assert after(machine, "PERMISSION", seconds=12 + delay) == ["question"]
    machine.processes.end(pid)
    machine.wait(0.45)
    assert machine.board() == []


@pytest.mark.parametrize("delay", [0.0, 0.4, 0.8])  # its screen may be read before its end is seen
def test_what_follows_an_agents_end_is_not_its_turn(machine, delay):
    pid = start(machine, "kiro-cli")
    after(machine, "RUNNING")
    assert after(machine, "AT_REST", seconds=2 + delay) == ["done"]
    [agent] = machine.tracker.agents.values()
    machine.processes.end(pid)
    assert after(machine, "RUNNING") == []
    assert not agent.facts.working


def test_an_agent_whose_title_says_nothing_of_turns_has_its_screen_until_a_hook(
    machine, monkeypatch
):
    monkeypatch.setitem(specs(), "opencode", replace(specs()["opencode"], screen=RULES))
    pid = start(machine, "opencode")
    assert after(machine, "PERMISSION") == ["question"]
    assert after(machine, "AT_REST") == ["done"]
    assert after(machine, "RUNNING") == ["running"]
    for status in ("busy", "idle"):
        payload = {"root": "one", "session": "one", "status": status}
        machine.hook(pid, "opencode", "session.status", payload, "%0")
    assert after(machine, "AT_REST") == ["done"]
