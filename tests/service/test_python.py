"""Which Python runs us, when the usual one is broken, a dialog, or missing."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

from claude_status.service import interpreter
from support import machine
from support.waiting import wait_for


def noted_python(sandbox):
    return (sandbox.state / "python").read_text().splitlines()[0]


def start_tracker(sandbox):
    return sandbox.run(sandbox.root / "scripts/claude-status", "--tracker")


@pytest.mark.parametrize("place", [os.symlink, shutil.copy])
def test_the_python_behind_a_venv_is_noted(tmp_path, monkeypatch, place):
    python = tmp_path / ".venv/bin/python3"
    python.parent.mkdir(parents=True)
    place(os.path.realpath(sys.executable), python)
    (tmp_path / ".venv/pyvenv.cfg").touch()
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(interpreter.paths, "state", tmp_path.joinpath("{}").as_posix().format)
    interpreter.note_python()
    assert not (tmp_path / "python").read_text().startswith(str(tmp_path))


def test_a_first_start_in_a_venv_notes_a_python_that_outlasts_it(sandbox):
    venv = sandbox.folder / "project/.venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", "--copies", venv], check=True)
    sandbox.cli("list", env={"PATH": f"{venv}/bin:{sandbox.env['PATH']}"})
    wait_for((sandbox.state / "python").exists)
    shutil.rmtree(venv)
    assert sandbox.run(noted_python(sandbox), "-c", "print(1)").stdout == "1\n"


def make_state_folder(sandbox):
    (sandbox.state.with_name("local") if machine.PROCESSES else sandbox.state).mkdir(parents=True)


def note_broken_python(sandbox, library):
    make_state_folder(sandbox)
    broken = sandbox.program("broken", "exit 1")
    (sandbox.state / "python").write_text(f"{broken}\n{library}\n")
    return broken


@pytest.mark.parametrize("fault", ["deleted", "replaced", "lost its library", "no library noted"])
def test_a_command_passes_over_a_noted_python_that_broke(sandbox, fault):
    library = {"lost its library": "/nowhere/os.py", "no library noted": ""}.get(fault, __file__)
    broken = note_broken_python(sandbox, library)
    if fault == "deleted":
        broken.unlink()
    elif fault == "replaced":
        os.utime(sandbox.state / "python", (1, 1))
    assert sandbox.cli("--version").stdout


def test_a_hook_passes_over_a_noted_python_that_broke(sandbox):
    broken = note_broken_python(sandbox, __file__)
    sandbox.run(sandbox.root / "scripts/hook", "claude", "Stop")
    wait_for(lambda: (sandbox.state / "control").exists() and sandbox.request("ping"))
    wait_for(lambda: noted_python(sandbox) != str(broken))


@pytest.fixture
def calls(sandbox):
    """A machine whose only Pythons are those that the test makes. They note their runs here."""
    shutil.copytree(sandbox.root / "scripts", sandbox.folder / "plugin/scripts")
    (sandbox.folder / "plugin/python").symlink_to(sandbox.root / "python")
    sandbox.root = sandbox.folder / "plugin"
    command = sandbox.root / "scripts/claude-status"
    text = command.read_text().replace("/usr/bin/python3", f"{sandbox.bin}/apples")
    text = text.replace("/opt/homebrew/bin/python3", f"{sandbox.bin}/homebrews")
    command.write_text(text.replace("python3", "snake"))
    (sandbox.folder / "calls").write_text("")
    return sandbox.folder / "calls"


def add_python(sandbox, name, works=True):
    then = f'exec {shlex.quote(sys.executable)} "$@"' if works else "exit 1"
    return sandbox.program(name, f"echo {name} >>{sandbox.folder}/calls; {then}")


@pytest.mark.parametrize(
    ("tools", "homebrew", "used"),
    [(False, False, set()), (False, True, {"homebrews"}), (True, True, {"homebrews"})],
)
def test_a_macs_own_python_comes_last(sandbox, calls, tools, homebrew, used):
    (sandbox.bin / "snake").symlink_to(add_python(sandbox, "apples"))
    sandbox.program("xcode-select", "echo /tmp" if tools else "exit 2")
    if homebrew:
        add_python(sandbox, "homebrews")
    result = sandbox.cli("--version", check=False)
    assert set(calls.read_text().split()) == used
    assert ("Python 3.9" in result.stderr) == (not used)


def test_a_macs_own_python_serves_once_the_tools_are_there(sandbox, calls):
    add_python(sandbox, "apples")
    sandbox.program("xcode-select", "echo /tmp")
    sandbox.cli("--version")
    assert "apples" in calls.read_text()


def test_with_no_python_hooks_search_again_only_when_one_may_have_come(sandbox, calls):
    make_state_folder(sandbox)
    add_python(sandbox, "snake", works=False)
    for _ in range(3):
        assert start_tracker(sandbox).returncode == 1
    assert calls.read_text() == "snake\n"
    add_python(sandbox, "homebrews")
    sandbox.run(sandbox.root / "scripts/hook", "claude", "Stop")
    wait_for((sandbox.state / "python").exists)
    assert not (sandbox.state / "failed-pythons").exists()
