"""Which Python runs us, when the usual one is broken, a dialog, or missing."""

import shlex
import shutil
import subprocess
import sys

import pytest

from support import machine
from support.waiting import wait_for


def noted_python(sandbox):
    return (sandbox.state / "python").read_text().splitlines()[0]


def start_tracker(sandbox):
    return sandbox.run(sandbox.root / "scripts/claude-status", "--tracker")


@pytest.mark.parametrize("kind", ["--symlinks", "--copies"])
def test_a_first_start_in_a_venv_notes_the_python_behind_it(sandbox, kind):
    venv = sandbox.folder / "project/.venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", kind, venv], check=True)
    sandbox.cli("list", env={"PATH": f"{venv}/bin:{sandbox.env['PATH']}"})
    wait_for((sandbox.state / "python").exists)
    assert not noted_python(sandbox).startswith(str(venv))
    shutil.rmtree(venv)
    assert sandbox.run(noted_python(sandbox), "-c", "print(1)").stdout == "1\n"


@pytest.mark.parametrize("fault", ["deleted", "replaced", "lost its library", "first release"])
def test_a_noted_python_that_broke_is_passed_over(server, fault):
    sandbox = server.sandbox
    agent = server.agent("api").reach("running")
    server.settle()
    sandbox.kill_tracker()
    broken = sandbox.program("broken", "exit 1")
    library = {"lost its library": "/nowhere/os.py\n", "first release": ""}.get(fault, __file__)
    note = f"{broken}\n{library}\n"
    (sandbox.state / "python").write_text(note)
    if fault == "deleted":
        broken.unlink()
    elif fault == "replaced":
        subprocess.run(["touch", "-t", "200001010000", sandbox.state / "python"], check=True)
    assert sandbox.cli("--help").stdout

    (sandbox.state / "python").write_text(note)
    agent.finish().wait("done")
    wait_for(lambda: noted_python(sandbox) != str(broken))


@pytest.fixture
def calls(sandbox):
    """A machine whose only Pythons are those that the test makes. They note their runs here."""
    sandbox.root = sandbox.copy_plugin("plugin")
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
    result = sandbox.cli("--help", check=False)
    assert set(calls.read_text().split()) == used
    assert ("Python 3.9" in result.stderr) == (not used)


def test_a_macs_own_python_serves_once_the_tools_are_there(sandbox, calls):
    add_python(sandbox, "apples")
    sandbox.program("xcode-select", "echo /tmp")
    sandbox.cli("--help")
    assert "apples" in calls.read_text()


def test_with_no_python_hooks_search_again_only_when_one_may_have_come(sandbox, calls):
    (sandbox.state.with_name("local") if machine.PROCESSES else sandbox.state).mkdir(parents=True)
    add_python(sandbox, "snake", works=False)
    for _ in range(3):
        assert start_tracker(sandbox).returncode == 1
    assert calls.read_text() == "snake\n"
    add_python(sandbox, "homebrews")
    sandbox.run(sandbox.root / "scripts/hook", "claude", "Stop")
    wait_for((sandbox.state / "python").exists)
    assert not (sandbox.state / "failed-pythons").exists()
