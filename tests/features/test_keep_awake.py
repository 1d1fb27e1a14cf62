"""When the machine is kept awake. `cat` stands for the program that holds off sleep."""

import subprocess

import pytest

from claude_status.setup.doctor import away
from claude_status.system import sleep

on_linux = pytest.mark.skipif(sleep.PROGRAM != "systemd-inhibit", reason="for systemd")


@pytest.fixture
def supply(tmp_path, monkeypatch):
    monkeypatch.setattr(sleep, "_SUPPLIES", str(tmp_path))

    def write(name, **files):
        (tmp_path / name).mkdir(exist_ok=True)
        for file, text in files.items():
            (tmp_path / name / file).write_text(f"{text}\n")

    return write


@pytest.fixture
def holds(rig, tmux, supply, monkeypatch):
    """Gives how many run now. `all` lists every one that was started."""
    start = subprocess.Popen

    def count(after=1):
        rig.wait(after)
        return sum(hold.poll() is None for hold in count.all)

    def note(*arguments, **options):
        count.all.append(start(*arguments, **options))
        return count.all[-1]

    count.all = []
    monkeypatch.setattr(subprocess, "Popen", note)
    tmux.set("@claude_web", "on")
    yield count
    tmux.set("@claude_web", "off")
    assert count() == 0


def test_one_hold_lasts_while_an_agent_works_or_waits(tmux, holds):
    agent = tmux.agent("api")
    assert holds() == 0
    assert [agent.reach(state) and holds() for state in ("running", "question", "done")] == [1] * 3
    assert (holds(600), len(holds.all)) == (1, 1)
    tmux.attach().go(agent.pane)
    assert holds() == 0


@pytest.mark.parametrize("option", ["@claude_web", "@claude_keep_awake"])
def test_either_option_ends_it(tmux, holds, option):
    tmux.agent("api").reach("question")
    assert holds() == 1
    tmux.set(option, "off")
    assert holds() == 0
    tmux.set(option, "on")
    assert holds() == 1


def test_only_the_machines_own_battery_ends_it(tmux, holds, supply):
    supply("mouse", type="Battery", scope="Device", status="Discharging")
    tmux.agent("api").reach("question")
    assert holds() == 1
    supply("BAT0", type="Battery", status="Discharging")
    supply("AC", type="Mains", online=0)
    assert holds(30) == 0
    supply("AC", online=1)  # a battery can drain under load, or down to its charge limit
    assert holds(30) == 1


def test_a_hold_that_fails_is_tried_again_only_now_and_then(tmux, holds):
    tmux.agent("api").reach("question")
    assert holds() == 1
    holds.all[0].kill()
    holds.all[0].wait()
    assert (holds(200), holds(200)) == (0, 1)


@pytest.fixture
def inhibit(tmp_path, monkeypatch):
    """Writes a systemd-inhibit that fails for arguments like `refused`, and notes the others."""
    monkeypatch.setenv("PATH", f"{tmp_path}:/usr/bin:/bin")

    def write(refused):
        program = tmp_path / "systemd-inhibit"
        program.write_text(
            f'#!/bin/sh\ncase "$*" in {refused}) echo Access denied >&2; exit 1 ;; esac\n'
            f'echo "$*" >{tmp_path}/granted\n'
        )
        program.chmod(0o755)
        return tmp_path / "granted"

    return write


@on_linux
@pytest.mark.parametrize(
    ("refused", "granted"),
    [
        ("nothing", "--no-ask-password --what=idle:sleep "),
        ("*--no-ask-password*", "--what=idle:sleep "),  # an older systemd, which never asks
        ("*:sleep*", "--no-ask-password --what=idle "),  # after a login over ssh
    ],
)
def test_it_takes_what_it_can_get_without_a_password(inhibit, refused, granted):
    noted = inhibit(refused)
    assert away._check_keep_awake().level == "ok"
    assert noted.read_text().startswith(granted)


@on_linux
def test_doctor_says_why_it_cannot_work(inhibit, monkeypatch):
    inhibit("*--what*")
    finding = away._check_keep_awake()
    assert (finding.level, finding.message.endswith("Access denied")) == ("warning", True)
    monkeypatch.setenv("PATH", "/nowhere")
    assert "systemd-inhibit is not installed" in away._check_keep_awake().message
