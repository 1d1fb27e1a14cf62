"""What the shell does when its tracker ends. A `sleep` and a command that take notes stand by."""

import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from claude_status.features.reviver import STEADY, Reviver
from claude_status.system import paths
from claude_status.tmux.options import Settings
from claude_status.tracker.store import Storage


@pytest.fixture
def desk(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(paths, "COMMAND", str(tmp_path / "command"))
    for name in ("sleep", "command"):
        (tmp_path / name).write_text(f'#!/bin/sh\necho "$1" >>{tmp_path}/notes\n')
        (tmp_path / name).chmod(0o755)
    desk = SimpleNamespace(state=Path(paths.state()), now=0.0)
    desk.state.mkdir(parents=True)
    (desk.state / "tracker.pid").write_text(f"{os.getpid():<10}\n")
    storage = Storage(None, lambda: None)

    def start(options=(("@claude_web", "on"),)):
        tracker = SimpleNamespace(
            loop=SimpleNamespace(monotonic=lambda: desk.now),
            servers={},
            settings=Settings(dict(options)),
            storage=lambda name: storage,
            save=(desk.state / "state.json").touch,
        )
        reviver = Reviver(tracker)
        reviver.on_rows()
        return reviver

    def crash(reviver):
        """Gives the arguments of what the shell then ran."""
        (tmp_path / "notes").write_text("")
        if reviver._shell:
            reviver._shell.communicate()
        return (tmp_path / "notes").read_text().split()

    desk.start, desk.crash = start, crash
    return desk


def test_it_is_for_those_with_the_web_view_or_pushes(desk):
    assert desk.crash(desk.start({})) == []
    assert desk.crash(desk.start({"@claude_push_url": "ntfy://played/a"})) == ["0", "--tracker"]
    assert desk.crash(desk.start({"@claude_web": "read-only"})) == ["0", "--tracker"]


def test_a_series_of_crashes_slows_down_until_a_tracker_lasts(desk):
    pauses = [int(desk.crash(desk.start())[0]) for _ in range(14)]
    assert (max(pauses[:10]), pauses[-2:]) == (2, [300, 300])
    steady = desk.start()
    desk.now += STEADY
    steady.on_rows()
    assert desk.crash(steady) == ["0", "--tracker"]


def test_a_tracker_that_is_killed_as_it_starts_is_started_again(desk):
    with open(paths.COMMAND, "a") as command:
        command.write("[ -e tried ] && exit; : >tried; echo $$ >tracker.pid; kill -9 $$")
    assert desk.crash(desk.start()) == ["0", "--tracker", "1", "--tracker"]


def test_nothing_follows_a_tracker_that_leaves(desk):
    reviver = desk.start()
    shell = reviver._shell
    reviver.close(uninstalling=False)
    assert shell.returncode < 0
    assert desk.crash(reviver) == []


@pytest.mark.parametrize(
    "meanwhile",
    [
        pytest.param(lambda state: (state / "state.json").unlink(), id="uninstall"),
        pytest.param(lambda state: (state / "tracker.pid").write_text("\n"), id="start and stop"),
    ],
)
def test_what_happens_during_the_pause_can_call_it_off(desk, meanwhile):
    reviver = desk.start()
    meanwhile(desk.state)
    assert desk.crash(reviver) == ["0"]
