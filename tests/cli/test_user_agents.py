"""A user adds an agent with the files in the manual, while the tracker runs."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from claude_status.agents import user_files
from claude_status.protocol import Ping
from claude_status.screen import time_limit
from claude_status.setup.doctor.user_agents import check_files
from support import machine, manual
from support.manual import HOOKS, RESUME, SCREEN, WREN
from support.waiting import wait_equal, wait_for

RUNAWAY = "[screen greedy]\nshows = running\npattern = ^(\\W+)+x\n"
exact = pytest.mark.skipif(machine.PROCESSES == "ps", reason="ps cannot tell these flags")


@pytest.fixture
def wren(desk):
    """Starts one, and returns its pane."""
    source = Path(manual.__file__).with_name("wren.py").read_text()
    (desk.sandbox.bin / "wren").write_text(f"#!{sys.executable} -IS\n{source}")
    (desk.sandbox.bin / "wren").chmod(0o755)

    def start(command="wren", cwd=None):
        pane = desk.server.window("work", cwd=cwd)
        desk.type(pane, command)
        wait_for(lambda: "wren>" in desk.text(pane), lambda: desk.text(pane))
        return pane

    return start


def agents(desk):
    return [row["agent"] for row in desk.sandbox.board()]


def step(desk, pane, line, state):
    desk.type(pane, line)
    desk.server.wait_state(pane, state)


def findings(cli):
    checks = json.loads(cli("doctor", "--json", check=False).stdout)["checks"]
    return [(each["level"], each["message"]) for each in checks if each["check"] == "agent files"]


def launches(desk):
    return (desk.home / "launches").read_text().splitlines()


def test_a_file_applies_when_it_is_added_changed_and_removed(desk, wren):
    pane = wren()
    file = manual.write(desk.home, "wren", WREN)
    wait_equal(lambda: agents(desk), ["wren"])
    desk.type(pane, "work")
    manual.write(desk.home, "wren", WREN, SCREEN)
    desk.server.wait_state(pane, "running")
    step(desk, pane, "ask", "question")
    assert desk.sandbox.board()[0]["detail"] == "make clean"
    assert "[screen approval]" in desk.server.cli("explain", "--pane", pane).stdout
    step(desk, pane, "y", "running")
    step(desk, pane, "finish", "done")
    assert findings(desk.server.cli) == [("ok", f"~/{manual.FOLDER}/wren.ini describes wren")]
    file.unlink()
    wait_equal(lambda: agents(desk), [])
    desk.server.wait_state(pane, "idle")


def test_setup_adds_its_hooks_and_uninstall_takes_them_out(desk, wren):
    manual.write(desk.home, "wren", WREN, HOOKS)
    desk.sandbox.cli("setup", "wren", "--yes")
    pane = wren()
    step(desk, pane, "work", "running")
    step(desk, pane, "ask", "question")
    step(desk, pane, "finish", "done")
    assert desk.sandbox.board()[0]["detail"] == "All clean."
    step(desk, pane, "work", "running")
    step(desk, pane, "cancel", "idle")
    desk.sandbox.cli("uninstall", "wren", "--yes")
    assert not (desk.home / ".wren/settings.json").exists()


def test_a_shell_script_can_be_the_agent_with_the_commands_that_setup_prints_or_none(desk):
    manual.write(desk.home, "wren", WREN, HOOKS.partition("[setup]")[0])
    said = desk.sandbox.cli("setup", "wren", "--yes").stdout
    command = said.split("At Approval, have it run: ")[1].splitlines()[0]
    (desk.home / "approval").write_text(command)
    desk.sandbox.program("wren", 'sh "$HOME/approval" </dev/null; read -r answer')
    step(desk, desk.server.window("work"), "wren", "question")
    manual.write(desk.home, "lark", "[agent]\nprograms = lark\n", SCREEN)  # a script with no hook
    desk.sandbox.program("lark", "printf 'Allow this? [y/n]'; read -r answer")
    step(desk, desk.server.window("work"), "lark", "question")


@pytest.fixture
def played_wren(rig):
    """Starts one on the rig. Returns a function that prints text there and gives the state."""

    def start(*parts):
        manual.write(rig.home, "wren", WREN, *parts)
        rig.wait(2)
        agent = rig.tmux.agent("work", kind="wren")
        pane = rig.tmux.panes[agent.pane]

        def show(text):
            pane.screen += f"\n{text}"
            rig.processes.writes[pane.terminal.path] = rig.now
            rig.wait(5)
            return agent.state

        return show

    user_files.cache_clear()
    yield start
    user_files.cache_clear()
    time_limit.slow_patterns.clear()


def played_findings(rig):
    return [(each.level, each.message) for each in check_files(rig.ask(Ping)["slow_patterns"])]


def test_a_file_that_goes_bad_is_named_and_its_last_good_version_stays(rig, tmux, played_wren):
    show = played_wren(SCREEN)
    assert show("Thinking (esc to stop)") == "running"
    manual.write(rig.home, "wren", WREN, "oops", SCREEN)
    assert show("wren> ") == "done"
    level, message = played_findings(rig)[0]
    assert (level, "wren.ini: line 4" in message) == ("broken", True)
    tmux.agent("other").reach("question")
    user_files.cache_clear()
    rig.restart_tracker()  # the next tracker has a stored agent that it does not know
    tmux.agent("third").reach("running")
    assert [row.agent for row in rig.tracker.board()] == ["claude", "claude"]


def test_explain_names_the_rule_that_matched(cli, rig, played_wren):
    assert played_wren(SCREEN)("Allow make clean? [y/n]") == "question"
    [row] = rig.tracker.board()
    assert "  rule:    [screen approval]\n" in cli("explain", "--pane", row.pane).stdout


def test_setup_has_no_file_to_change_for_one_whose_file_names_none(account):
    manual.write(account.home, "wren", WREN, HOOKS.partition("[setup]")[0])
    link = account.home / ".local/share/claude-status/current"
    said = account.cli("setup", "wren", "--dry-run").stdout
    assert "there is no file to change.\n  " in said
    assert "At Approval, have it run: " in said
    assert not link.exists()
    account.cli("setup", "wren", "--yes")
    assert (link / "scripts/hook").exists()  # which the printed commands run


def test_a_runaway_pattern_is_given_up_and_named(rig, tmux, played_wren):
    show = played_wren(RUNAWAY, SCREEN)
    assert [level for level, _ in played_findings(rig)] == ["ok"]  # only the next screen is slow
    assert show("=" * 60 + "\nAllow make clean? [y/n]") == "question"
    reported = rig.ask(Ping)["slow_patterns"]
    time_limit.slow_patterns.clear()  # `doctor` is another process than the tracker
    [found] = check_files(reported)
    assert (found.level, "[screen greedy] pattern" in found.message) == ("broken", True)
    tmux.agent("other").reach("done")


def test_doctor_finds_a_plain_runaway_and_a_file_in_another_format(account):
    (account.home / ".local").touch()  # with no state folder, doctor tries no tracker
    file = manual.write(account.home, "wren", WREN, "[title t]\nshows = running\npattern = (a+)+$")
    file.with_name("lark.toml").touch()
    [slow, other] = findings(account.cli)
    assert (slow[0], "[title t] pattern" in slow[1]) == ("broken", True)
    assert (other[0], "lark.toml is not read" in other[1]) == ("warning", True)


def test_explain_tries_the_rules_on_a_saved_screen(account):
    manual.write(account.home, "wren", WREN, SCREEN)
    screen = "│ \x1b[1mAllow\x1b[0m   rm x? [y/n] │\r\n\r\n"
    for whose in (["--agent", "wren"], []):
        said = account.cli("explain", *whose, "--screen", "-", input=screen).stdout
        assert "MATCH wren [screen approval] permission\n" in said
        assert "Its detail: rm x\n" in said
    result = account.cli("explain", "--screen", "-", input=screen + "y\n", check=False)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "No rule matches.")
    assert not (account.home / ".local").exists()


# How each wren is started, and what it would lack after a restore.
STARTS = {
    "wren --verbose -m big hello": "",
    "wren --yolo -m small": "--yolo",
    "wren --jail": "--jail",
    "WREN_JAIL=1 wren": "WREN_JAIL",
    "sh ~/jail/wren": "its wrapper wren",
}


@exact
def test_restore_gives_the_listed_flags_again_and_holds_one_that_would_have_more_power(desk, wren):
    """A lark has no hook, so it is resumed by its folder."""
    by_folder = "[resume]\ncommand = lark --continue\nkept = --read-only"
    manual.write(desk.home, "lark", "[agent]\nprograms = lark\n", SCREEN, by_folder)
    shutil.copy(desk.sandbox.bin / "wren", desk.sandbox.bin / "lark")
    manual.write(desk.home, "wren", WREN, HOOKS, "[hook Start]\nmeans = session started", RESUME)
    desk.sandbox.cli("setup", "wren", "--yes")
    (desk.home / "jail").mkdir()
    (desk.home / "jail/wren").write_text('ulimit -n 99; wren "$@"; true')
    panes = []
    for number, command in enumerate([*STARTS, "lark --read-only"]):
        (desk.home / str(number)).mkdir()
        panes.append(wren(command, cwd=desk.home / str(number)))
        desk.type(panes[-1], "work")
    for pane in panes:
        desk.server.wait_state(pane, "running")
    wait_for(lambda: len(desk.recorded()) == len(panes), desk.sandbox.log)
    rows = desk.sandbox.board()
    desk.reboot()
    desk.wait_gone(*rows)

    said = desk.restore(check=False).stdout
    assert "lark: resumed" in said
    for lack in filter(None, STARTS.values()):
        assert f"held, as it would lack {lack}" in said
    resumed = sorted(launches(desk)[len(panes) :])
    assert resumed == ["--continue --read-only", "--resume nest0 -m big"]
    after_a_yes = desk.restore("--yes", "--dry-run").stdout.splitlines()
    assert [line for line in after_a_yes if line.endswith("wren --resume nest1 -m small")]


@exact
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_a_title_hides_the_flags_that_a_file_lists(desk):
    screen = "[screen work]\nshows = running\npattern = busy\\Z"
    for name, lists in {"wren": "", "lark": "kept = --read-only"}.items():
        resume = f"[resume]\ncommand = {name} --continue\n{lists}"
        manual.write(desk.home, name, f"[agent]\nprograms = {name}\n", screen, resume)
        script = f"process.title = '{name}'; console.log('busy'); process.stdin.resume()"
        desk.sandbox.program(name, "").write_text(f"#!{shutil.which('node')}\n{script}")
        desk.type(desk.server.window("work"), f"{name} --read-only")
    wait_for(lambda: len(desk.recorded()) == 2, desk.sandbox.log)
    is_held = {entry["kind"]: bool(entry["missing"]) for entry in desk.recorded().values()}
    assert is_held == {"wren": False, "lark": True}
    desk.crash()
    assert desk.restore("--dry-run").stdout.count("# held") == 1
