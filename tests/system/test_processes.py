"""Each source of facts about processes, and the tracker on a machine without /proc."""

import os
import runpy
import shutil
import signal
import subprocess
import sys
import time
from ctypes import sizeof

import pytest

from claude_status.system.processes import Process, darwin, linux, ps
from support import apple_kernel
from support.waiting import wait_for

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="it plays a Mac from /proc")
WORDS = ["why does mkdir -p fail", "", "--add-dir", "~/My Projects", "é\n"]


def source_named(name):
    if name == "sysctl":
        return darwin.connect() or darwin.Kernel(apple_kernel.Libc())
    return linux.ProcFiles() if name == "proc" else ps.Listing()


SOURCES = [pytest.param("proc", marks=ON_LINUX), "sysctl", "ps"]


@pytest.fixture
def child(tmp_path):
    argv = [sys.executable, "-c", "print(flush=True); input()", *WORDS]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    env = {"FIRST": "a b", "SECOND": "c=d"}
    with subprocess.Popen(argv, cwd=tmp_path, env=env, start_new_session=True, **pipes) as child:
        child.stdout.readline()
        yield child
        child.kill()


@pytest.mark.parametrize("name", SOURCES)
def test_a_process_from_start_to_end(name, child, tmp_path):
    source = source_named(name)
    found = source.find(child.pid)
    assert (found.parent, found.group, found.tty) == (os.getpid(), child.pid, 0)
    assert found in source.everything()
    assert -2 < source.age(found) < 600
    assert source.cwd(child.pid) == str(tmp_path.resolve())
    assert source.environment(child.pid).items() >= {"FIRST": "a b", "SECOND": "c=d"}.items()
    assert source.has_exact_argv() == (source.argv(child.pid)[3:] == WORDS) == (name != "ps")
    child.send_signal(signal.SIGSTOP)
    wait_for(lambda: source.find(child.pid).stopped)
    child.kill()  # and not waited for, so it stays as a zombie
    wait_for(lambda: source.find(child.pid) is None)


def test_ps_forgets_a_process_that_has_gone_without_a_new_listing(child):
    source = ps.Listing()
    assert source.find(child.pid)
    child.kill()
    child.wait()
    assert source.find(child.pid) is None


def test_sysctl_and_ps_give_a_process_the_same_name(child):
    assert source_named("sysctl").find(child.pid).started == ps.Listing().find(child.pid).started


def test_apples_structures():
    assert (sizeof(apple_kernel.KinfoProc), sizeof(apple_kernel.VnodePaths)) == (648, 2352)
    stopped = apple_kernel.kinfo_proc(7, 6, 5, 0x10000003, 4, status=4, started=86400)
    zombie = apple_kernel.kinfo_proc(8, 6, 5, 0, 0, status=5, started=0)
    assert darwin.parse_processes(stopped + zombie) == [
        Process(7, 6, 5, 4, True, 0x10000003, "Fri Jan 2 00:00:00 1970")
    ]


@pytest.mark.parametrize("path", [b"/bin/x", b"/bin/xy", b"/bin/xyz"], ids=len)
@pytest.mark.parametrize("environment", [[], ["A=1", "B="]], ids=["hidden", "shown"])
def test_apples_arguments(path, environment):
    argv = ["claude", *WORDS, ""]
    data = apple_kernel.procargs2(path, [*map(os.fsencode, argv)], [*map(os.fsencode, environment)])
    assert darwin.parse_arguments(data) == (argv, environment)


@pytest.mark.parametrize("environment", [[], ["A=1", "B="]])
def test_apples_environment_follows_the_padding_of_a_title(environment):
    memory = [b"pi", *[b""] * 30]
    data = apple_kernel.procargs2(b"/bin/node", memory, [*map(os.fsencode, environment)], count=3)
    assert darwin.parse_arguments(data) == (["pi", "", ""], environment)


@ON_LINUX
@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")
def test_a_real_node_that_sets_its_title_keeps_its_environment_on_a_mac():
    script = "process.title = 'pi'; console.log(); process.stdin.resume()"
    argv, pipe = [shutil.which("node"), "-e", script], subprocess.PIPE
    with subprocess.Popen(argv, stdin=pipe, stdout=pipe, env={"A": "1"}) as child:
        child.stdout.readline()
        kernel = darwin.Kernel(apple_kernel.Libc())
        assert (kernel.argv(child.pid), kernel.environment(child.pid)) == (["pi"], {"A": "1"})


def test_a_kernel_whose_answers_are_wrong_is_not_used(monkeypatch):
    monkeypatch.setattr(darwin, "_load_libc", apple_kernel.Libc)
    monkeypatch.setattr(apple_kernel, "answer", lambda name: b"\1" * 648)
    assert darwin.connect() is None


@ON_LINUX
def test_the_mac_that_we_play_knows_a_start_to_within_a_second(sandbox):
    [kernel] = sandbox.copy_plugin("mac", processes="sysctl").glob("python/**/apple_kernel.py")
    played = darwin.Kernel(runpy.run_path(kernel)["Libc"]())
    before = time.time() - 0.02  # Linux counts a start in hundredths of a second
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as child:
        assert played.age(played.find(child.pid)) <= time.time() - int(before)


def use_source(sandbox, name):
    """Returns the file in which the plugin notes each `ps` or `lsof` that it starts."""
    sandbox.root = sandbox.copy_plugin("no proc", processes=name)
    calls = sandbox.folder / "calls"
    calls.touch()
    for program in ("ps", "lsof"):
        gate = f"while [ -e {sandbox.folder}/stall ]; do sleep 0.05; done"
        sandbox.program(program, f'echo >>{calls}; {gate}; exec {shutil.which(program)} "$@"')
    [source] = sandbox.root.glob("python/**/ps.py")
    source.write_text(source.read_text().replace('"PATH": "', f'"PATH": "{sandbox.bin}:'))
    return calls


@ON_LINUX
@pytest.mark.parametrize("name", ["sysctl", "ps"])
def test_known_agents_neither_start_a_ps_nor_wait_for_one(sandbox, name):
    calls = use_source(sandbox, name)
    server = sandbox.tmux()
    agent, other = server.agent("api").reach("running"), server.agent("web").reach("done")
    server.settle()
    before = calls.read_text()
    for state in ("question", "done", "running"):
        agent.reach(state)
    # The tracker finds a dropped badge only by a sweep, so it has been through a whole one.
    unset = ("set", "-wu", "-t", other.pane)
    server(*unset, "@_claude_window", ";", *unset, "@claude_status")
    server.wait_state(other.pane, "done")
    assert calls.read_text() == before
    assert bool(before) == (name == "ps")
    if name == "ps":
        check_that_a_slow_ps_holds_up_only_newcomers(agent, calls)


def check_that_a_slow_ps_holds_up_only_newcomers(agent, calls):
    before, stall = calls.read_text(), agent.sandbox.folder / "stall"
    stall.touch()
    newcomer = agent.server.agent("new").prompt()
    wait_for(lambda: calls.read_text() != before)
    agent.reach("question")
    assert newcomer.state == "idle"
    stall.unlink()
    newcomer.wait("running")


@ON_LINUX
@pytest.mark.parametrize("name", ["proc", "sysctl"])
def test_a_wrapper_that_has_gone_still_shows_in_what_confines_its_program(name, child):
    source = source_named(name)
    assert source.confinement(child.pid) == source.confinement(os.getpid())
    command = ["setpriv", "--no-new-privs", "sh", "-c", "echo; read line"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as confined:
        confined.stdout.readline()
        assert source.confinement(confined.pid) - source.confinement(os.getpid())
