"""A user adds an agent with the files in the manual, while the tracker runs."""

import json
import shutil
import sys
from pathlib import Path

import pytest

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

    def start(command="wren"):
        pane = desk.server.window("work")
        desk.type(pane, command)
        wait_for(lambda: "wren>" in desk.text(pane), lambda: desk.text(pane))
        return pane

    return start


def agents(desk):
    return [row["agent"] for row in desk.sandbox.board()]


def step(desk, pane, line, state):
    desk.type(pane, line)
    desk.server.wait_state(pane, state)


def findings(desk):
    checks = json.loads(desk.server.cli("doctor", "--json", check=False).stdout)["checks"]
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
    assert findings(desk) == [("ok", f"~/{manual.FOLDER}/wren.ini describes wren")]
    file.unlink()
    wait_equal(lambda: agents(desk), [])
    desk.server.wait_state(pane, "idle")


def test_a_shell_script_can_be_the_agent(desk):
    manual.write(desk.home, "wren", WREN, SCREEN)
    desk.sandbox.program("wren", "printf 'Allow this? [y/n]'; read -r answer")
    step(desk, desk.server.window("work"), "wren", "question")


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


def test_without_a_setup_section_setup_prints_commands_that_work(desk):
    manual.write(desk.home, "wren", WREN, HOOKS.partition("[setup]")[0])
    said = desk.sandbox.cli("setup", "wren", "--yes").stdout
    command = said.split("At Approval, have it run: ")[1].splitlines()[0]
    (desk.home / "approval").write_text(command)
    desk.sandbox.program("wren", 'sh "$HOME/approval" </dev/null; read -r answer')
    step(desk, desk.server.window("work"), "wren", "question")


def test_a_file_that_goes_bad_is_named_and_its_last_good_version_stays(desk, wren):
    manual.write(desk.home, "wren", WREN, SCREEN)
    pane = wren()
    step(desk, pane, "work", "running")
    manual.write(desk.home, "wren", WREN, "oops", SCREEN)
    [(level, message)] = findings(desk)
    assert (level, "wren.ini: line 4" in message) == ("broken", True)
    step(desk, pane, "finish", "done")
    desk.server.agent("other").reach("question")
    desk.sandbox.kill_tracker()  # the next one has a stored agent that it does not know
    desk.server.agent("third").reach("running")
    assert agents(desk) == ["claude", "claude"]


def test_a_runaway_pattern_is_given_up_and_named(desk, wren):
    manual.write(desk.home, "wren", WREN, RUNAWAY, SCREEN)
    pane = wren()
    assert [level for level, _ in findings(desk)] == ["ok"]  # only this screen shows it up
    desk.type(pane, "=" * 60)
    step(desk, pane, "ask", "question")
    [(level, message)] = findings(desk)
    assert (level, "[screen greedy] pattern" in message) == ("broken", True)
    desk.server.agent("other").reach("done")


def test_doctor_finds_a_plain_runaway_and_a_file_in_another_format(desk):
    file = manual.write(desk.home, "wren", WREN, "[title t]\nshows = running\npattern = (a+)+$")
    file.with_name("lark.toml").touch()
    [slow, other] = findings(desk)
    assert (slow[0], "[title t] pattern" in slow[1]) == ("broken", True)
    assert (other[0], "lark.toml is not read" in other[1]) == ("warning", True)


def test_explain_tries_the_rules_on_a_saved_screen(sandbox):
    manual.write(sandbox.home, "wren", WREN, SCREEN)
    screen = "│ \x1b[1mAllow\x1b[0m   rm x? [y/n] │\r\n\r\n"
    for whose in (["--agent", "wren"], []):
        said = sandbox.cli("explain", *whose, "--screen", "-", input=screen).stdout
        assert "MATCH wren [screen approval] permission\n" in said
        assert "Its detail: rm x\n" in said
    result = sandbox.cli("explain", "--screen", "-", input=screen + "y\n", check=False)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (1, "No rule matches.")
    assert not sandbox.trackers()


def cut_off(desk, wren, command, *parts):
    manual.write(desk.home, "wren", WREN, *parts)
    desk.sandbox.cli("setup", "wren", "--yes")
    step(desk, wren(command), "work", "running")
    wait_for(desk.recorded, desk.sandbox.log)
    pid = desk.sandbox.board()[0]["pid"]
    desk.reboot()
    desk.wait_gone({"pid": pid})


@exact
def test_restore_gives_the_listed_flags_again(desk, wren):
    cut_off(desk, wren, "wren --verbose -m big hello", HOOKS, RESUME)
    desk.restore()
    assert launches(desk)[-1] == "--resume nest -m big"


@exact
def test_restore_holds_a_widening_flag_and_a_yes_leaves_it_out(desk, wren):
    cut_off(desk, wren, "wren --yolo -m big", HOOKS, RESUME)
    assert "held, as it would lack --yolo" in desk.restore(check=False).stdout
    desk.restore("--yes")
    assert launches(desk)[1:] == ["--resume nest -m big"]


@exact
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
@pytest.mark.parametrize(("lists", "outcome"), [("", "resumed"), ("kept = --read-only", "held")])
def test_a_title_hides_the_flags_that_a_file_lists(desk, lists, outcome):
    screen = "[screen work]\nshows = running\npattern = busy\\Z"
    manual.write(desk.home, "wren", WREN, screen, f"[resume]\ncommand = wren --continue\n{lists}")
    program = desk.sandbox.program("wren", "")
    script = "process.title = 'wren'; console.log('busy'); process.stdin.resume()"
    program.write_text(f"#!{shutil.which('node')}\n{script}")
    desk.type(desk.server.window("work"), "wren --read-only")
    (entry,) = wait_for(desk.recorded, desk.sandbox.log).values()
    assert bool(entry["missing"]) == (outcome == "held")
    desk.crash()
    assert ("# held" in desk.restore("--dry-run").stdout) == (outcome == "held")


@exact
def test_restore_by_folder_needs_no_hook(desk, wren):
    resume = "[resume]\ncommand = wren --continue\nkept = --read-only"
    cut_off(desk, wren, "wren --read-only", SCREEN, resume)
    assert "wren: resumed" in desk.restore().stdout
    assert launches(desk)[-1] == "--continue --read-only"


@exact
@pytest.mark.parametrize(
    ("command", "lack"),
    [
        ("wren --jail", "--jail"),
        ("WREN_JAIL=1 wren", "WREN_JAIL"),
        ("sh ~/jail/wren", "its wrapper wren"),
    ],
)
def test_restore_holds_one_that_would_have_more_power(desk, wren, command, lack):
    (desk.home / "jail").mkdir()
    (desk.home / "jail/wren").write_text('ulimit -n 99; wren "$@"; true')
    cut_off(desk, wren, command, HOOKS, RESUME)
    assert f"held, as it would lack {lack}" in desk.restore(check=False).stdout
    assert len(launches(desk)) == 1
