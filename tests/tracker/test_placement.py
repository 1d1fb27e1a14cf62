"""Which process owns a pane, and agents that send no hooks."""

import shlex
import shutil
import signal

import pytest

from support.standin import StandIn
from support.waiting import wait_equal, wait_for


def start_under(parent, kind="claude", before="", **options):
    child = StandIn(parent.sandbox, kind, **options)
    parent.send(f"{before} {shlex.join(child.argv)} &")
    child.started(parent.server, parent.pane)
    return child


@pytest.mark.parametrize("kind", ["claude", "gemini"])
def test_a_nested_agent_never_disturbs_its_parent(server, kind):
    parent = server.agent("api").reach("question")
    child = start_under(parent, kind)
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"):
        child.hook(event)
    [row] = server.sandbox.board()
    assert (row["state"], row["session_id"]) == ("question", parent.session_id)


def test_a_wrapper_script_is_not_a_parent(server):
    start_under(server.agent("api")).reach("done")


def test_claude_print_has_a_pane_that_no_other_agent_has(server):
    server.agent("api", env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}).reach("running")


def test_an_agent_with_no_tmux_variables_is_placed_by_its_ancestors(server):
    shell = server.agent("api")
    start_under(shell, before="env -u TMUX -u TMUX_PANE").reach("done")


def test_a_killed_agent_loses_its_badge(server, screen):
    agent = start_under(server.agent("api"), status_file=True).reach("running")
    agent.kill()
    screen.wait_for_badges()
    assert [row["reason"] for row in server.sandbox.board()] == ["died"]


def test_a_suspended_agent_is_not_running(server):
    agent = start_under(server.agent("api")).reach("running")
    agent.kill(signal.SIGSTOP)
    agent.wait("idle").kill(signal.SIGCONT)
    agent.wait("running")


def test_a_conversation_moved_to_the_background_keeps_its_pane(server):
    viewer = server.agent("api", status_file=True).reach("running")
    hosted = StandIn(server.sandbox, status_file=True, env={"CLAUDE_CODE_SESSION_ATTENDED": "0"})
    server("run-shell", "-b", "env -u TMUX " + shlex.join(hosted.argv))
    hosted.started(server, viewer.pane)
    viewer.status("busy", parkedJobId=hosted.session_id[:8])
    hosted.prompt().ask().wait("question")
    assert [row["session_id"] for row in server.sandbox.board()] == [hosted.session_id]
    server("kill-pane", "-t", viewer.pane)
    wait_equal(lambda: [row["pane"] for row in server.sandbox.board()], [None])
    hosted.kill()


def test_claude_with_no_hooks_is_followed_by_its_status_file(sandbox):
    server = sandbox.tmux(load=False)
    agent = server.agent("api", status_file=True).status("busy")
    server.load()
    agent.wait("running")
    agent.status("waiting", waitingFor="permission prompt").wait("question")
    agent.status("busy").wait("running")
    agent.status("idle").wait("done")


def test_a_disabled_agent_is_not_found_by_other_means(server):
    server.agent("off", status_file=True, env={"CLAUDE_STATUS_DISABLE": "1"}).prompt()
    found = server.agent("on", status_file=True).status("busy").wait("running")
    assert [row["pane"] for row in server.sandbox.board()] == [found.pane]


def test_an_agent_is_found_by_its_process_and_followed_by_its_title(server):
    script = "printf '\\033]2;✋  Action Required (x)\\007'; read line; exit"
    command = [shutil.which("bash"), "-c", f"exec -a gemini sh -c {shlex.quote(script)}"]
    pane = server.window("api", command=command)
    server.wait_state(pane, "question")
    assert [row["agent"] for row in server.sandbox.board()] == ["gemini"]


def test_a_helper_in_a_job_of_its_own_speaks_for_the_agent_that_started_it(server):
    helper, bash = StandIn(server.sandbox, "vibe"), shutil.which("bash")
    start = shlex.join([bash, "-c", 'exec -a vibe-app-server "$@"', "-", *helper.argv[1:]])
    command = [bash, "-c", 'exec -a vibe-rs "$0" -c "$1"', bash, f"set -m; {start} & wait"]
    helper.started(server, server.window("api", command=command))
    helper.hook("post_agent").wait("done")
    [row] = server.sandbox.board()
    assert row["session_id"] == helper.session_id
    assert row["pid"] == int(server.format("#{pane_pid}", helper.pane))


def test_a_still_screen_is_an_interrupt_only_where_nothing_better_tells(server):
    alone = server.agent("alone").reach("running")
    quiet = server.agent("quiet", status_file=True).reach("running")
    wait_for(lambda: alone.state == "idle", timeout=40)
    assert [row["reason"] for row in server.sandbox.board()] == ["turn", "interrupted"]
    alone.shell("echo more >/dev/tty")
    alone.wait("running")
    assert quiet.state == "running"
