"""Updates, second copies and broken copies never cost the badges.

These run real trackers. The rules are in system/test_copies.py, and test_handover.py has each way
in which a successor can fail.
"""

import shutil
import signal

import pytest

from support.sandbox import is_running
from support.waiting import wait_equal, wait_for

# For each way to be broken: a file of the package, and what is added to it.
FAULTS = {
    "import error": ("service/main.py", "import no_such_module"),
    "broken launcher": ("service/launch.py", "<<<<<<< HEAD"),
}


def add_code(root, file, line):
    with open(root / "python/claude_status" / file, "a") as stream:
        stream.write(f"\n{line}\n")


def link(sandbox):
    return sandbox.home / ".local/share/claude-status/current"


def in_charge(sandbox):
    """The name of the copy that runs each tracker."""
    after_folder = (line.rpartition(f"{sandbox.folder}/")[2] for line in sandbox.trackers())
    return [path.partition("/")[0] for path in after_folder]


def wait_in_charge(sandbox, name):
    wait_equal(lambda: in_charge(sandbox), [name], sandbox.log)


def forgive_tracebacks(sandbox):
    (sandbox.state / "tracker.log").unlink(missing_ok=True)


@pytest.fixture
def server(sandbox):
    sandbox.root = sandbox.copy_plugin("installed", "2.0.0")
    return sandbox.tmux()


def pull_new_key_binding(root):
    add_code(root, "tmux/hooks.py", 'KEYS["@claude_next_key"] += " ; set -g @pulled 1"')


def wait_for_starter(sandbox):
    """With no /proc, loading the plugin also starts a process that tries the tracker's lock."""
    file = sandbox.state / "starting.pid"
    pid = int(file.read_text() or 0) if file.exists() else 0
    wait_for(lambda: not (pid and is_running(pid)) or pid == sandbox.tracker_pid())


def test_a_clone_that_ran_once_can_be_deleted(server, sandbox):
    agent = server.agent("api").reach("question")
    clone = sandbox.copy_plugin("clone", "3.0.0")
    assert "question" in sandbox.run(clone / "scripts/claude-status", "list").stdout
    wait_in_charge(sandbox, "clone")
    assert link(sandbox).resolve() == sandbox.root
    link(sandbox).unlink()
    link(sandbox).symlink_to(clone)  # as its `setup` would
    shutil.rmtree(clone)
    wait_equal(link(sandbox).resolve, sandbox.root)
    wait_in_charge(sandbox, "installed")
    assert agent.state == "question"
    agent.hook("Stop", root=link(sandbox)).wait("done")
    wait_for(lambda: "/installed/" in server("show", "-gv", "@_claude_hook"))


def test_a_broken_newer_copy_is_tried_once(server, sandbox):
    asking = server.agent("api").reach("question")
    agent = server.agent("web").reach("running")
    pid = sandbox.tracker_pid()
    broken = sandbox.copy_plugin("broken", "3.0.0")
    add_code(broken, *FAULTS["import error"])
    agent.hook("Stop", root=broken)
    wait_for(lambda: f"{broken} does not start" in sandbox.log())
    agent.wait("done")
    assert sandbox.tracker_pid() == pid

    sandbox.run(broken / "scripts/hook", "tmux", "load", env=server.env)
    server.settle()
    wait_for_starter(sandbox)
    wait_equal(lambda: len(sandbox.trackers()), 1)
    sandbox.kill_tracker()
    agent.prompt().wait("running")
    assert sandbox.log().count("does not start") == 1
    assert (asking.state, link(sandbox).resolve()) == ("question", sandbox.root)
    forgive_tracebacks(sandbox)


def test_a_broken_copy_that_is_asked_to_start_the_tracker_starts_a_sound_one(server, sandbox):
    agent = server.agent("api")
    broken = sandbox.copy_plugin("broken", "3.0.0")
    for fault in FAULTS.values():  # the later fault stops it sooner
        agent.reach("running")
        server.settle()
        sandbox.kill_tracker()
        add_code(broken, *fault)
        agent.hook("Stop", root=broken).wait("done")
        wait_for(lambda: "does not start" in sandbox.log())
        wait_in_charge(sandbox, "installed")
        forgive_tracebacks(sandbox)


def test_after_a_broken_pull_the_old_code_goes_on_until_the_fix(server, sandbox):
    agent = server.agent("api").reach("question")
    pid = sandbox.tracker_pid()
    main = sandbox.root / "python/claude_status/service/main.py"
    sound = main.read_text()
    add_code(sandbox.root, *FAULTS["import error"])
    server.load()
    wait_for(lambda: "does not start: ModuleNotFoundError" in sandbox.log())
    agent.finish().wait("done")
    assert sandbox.tracker_pid() == pid

    main.write_text(sound)
    pull_new_key_binding(sandbox.root)  # with no new version
    server.load()
    wait_for(lambda: not is_running(pid))
    server.settle()
    assert "@pulled" in server("list-keys", "-T", "prefix")
    assert agent.state == "done"
    agent.prompt().wait("running")
    assert sandbox.log().count("does not start") == 1
    forgive_tracebacks(sandbox)


def test_an_event_in_a_later_format_waits_for_the_copy_that_wrote_it(server, sandbox):
    agent = server.agent("api").reach("running")
    later = sandbox.copy_plugin("later", "3.0.0")
    hook = later / "scripts/hook"
    hook.write_text(hook.read_text().replace("format=1", "format=2"))
    add_code(later, "tracker/inbox.py", "HEAD = stored.Format((dict,))")
    agent.hook("Stop", root=later).wait("done")
    wait_in_charge(sandbox, "later")


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_window_switch_corrects_what_died_after_the_tracker(sandbox, number):
    server = sandbox.tmux()
    server("set", "-g", "remain-on-exit", "on")
    server.window("other")
    agent = server.agent("api").reach("question")
    screen = server.attach()
    screen.wait_for_badges(api="question")
    server.settle()
    sandbox.kill_tracker(number)
    agent.kill()
    wait_for(lambda: server.format("#{@_claude_tracker_gone}"))
    server("select-window", "-t", "other")
    agent.wait("idle")
    assert server.format("#{@_claude_tracker_gone}") == ""
