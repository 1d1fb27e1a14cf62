"""Which process owns a pane, and agents that send no hooks."""

import shlex
import shutil
import signal

import pytest

from support.played import SERVER
from support.played_agent import PlayedAgent
from support.standin import StandIn


def start_under(parent, kind="claude", before="", **options):
    child = StandIn(parent.sandbox, kind, **options)
    parent.send(f"{before} {shlex.join(child.argv)} &")
    child.started(parent.server, parent.pane)
    return child


def test_real_processes_are_placed_by_their_ancestors_and_followed_to_their_end(server, screen):
    wrapper = server.agent("api")
    agent = start_under(wrapper, before="env -u TMUX -u TMUX_PANE", status_file=True)
    agent.reach("question")
    start_under(agent).hook("UserPromptSubmit").hook("Stop")
    [row] = server.sandbox.board()
    assert (row["state"], row["session_id"]) == ("question", agent.session_id)
    agent.reach("running").kill(signal.SIGSTOP)
    agent.wait("idle").kill(signal.SIGCONT)
    screen.wait_for_badges(api="running")
    agent.kill()
    screen.wait_for_badges()
    assert [row["reason"] for row in server.sandbox.board()] == ["died"]


def test_real_agents_with_no_hooks_are_found_by_status_file_and_by_process(sandbox):
    server = sandbox.tmux(load=False)
    server.agent("off", status_file=True, env={"CLAUDE_STATUS_DISABLE": "1"}).prompt()
    claude = server.agent("api", status_file=True).status("busy")
    server.load()
    claude.wait("running")
    script = "printf '\\033]2;✋  Action Required (x)\\007'; read line; exit"
    command = [shutil.which("bash"), "-c", f"exec -a gemini sh -c {shlex.quote(script)}"]
    pane = server.window("web", command=command)
    server.wait_state(pane, "question")
    found = [(row["agent"], row["pane"]) for row in sandbox.board()]
    assert found == [("gemini", pane), ("claude", claude.pane)]


@pytest.mark.parametrize("kind", ["claude", "gemini"])
def test_a_nested_agent_never_disturbs_its_parent(machine, kind):
    parent = PlayedAgent.in_pane(machine).prompt().ask()
    child = PlayedAgent.in_pane(machine, kind=kind, parent=parent.pid)
    for event in ("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"):
        child.hook(event)
    [row] = machine.tracker.board()
    assert (row.state, row.session_id) == ("question", parent.session_id)


def test_a_wrapper_script_is_not_a_parent(machine):
    wrapper = machine.processes.start(["sh", "start-claude"], machine.tmux.open("%0"))
    assert PlayedAgent.in_pane(machine, parent=wrapper).prompt().finish().state == "done"


def test_claude_print_has_a_pane_that_no_other_agent_has(machine):
    PlayedAgent.in_pane(machine, env={"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}).prompt()
    [agent] = machine.tracker.agents.values()
    assert (agent.pane, agent.role.value) == ("%0", "headless")


def test_a_conversation_moved_to_the_background_keeps_its_pane(machine):
    viewer = PlayedAgent.in_pane(machine, "%1", status_file=True).prompt()
    env = {"CLAUDE_CODE_SESSION_ATTENDED": "0", "TMUX": "", "TMUX_PANE": ""}
    hosted = PlayedAgent.in_pane(machine, "%1", status_file=True, env=env, parent=SERVER)
    viewer.status("busy", parkedJobId=hosted.session_id[:8])
    hosted.prompt().ask()
    assert [row.session_id for row in machine.tracker.board()] == [hosted.session_id]
    del machine.tmux.panes["%1"]
    machine.processes.end(viewer.pid)
    machine.wait(2)
    assert machine.board() == [(None, "question")]


def test_claude_with_no_hooks_is_followed_by_its_status_file(machine):
    agent = PlayedAgent.in_pane(machine, status_file=True).status("busy").wait("running")
    agent.status("waiting", waitingFor="permission prompt").wait("question")
    agent.status("busy").wait("running")
    agent.status("idle").wait("done")


def test_a_helper_in_a_job_of_its_own_speaks_for_the_agent_that_started_it(machine):
    agent = machine.processes.start(["vibe-rs"], machine.tmux.open("%0"))
    helper = machine.processes.start(["vibe-app-server"], agent)
    machine.hook(helper, "vibe", "post_agent", {"session_id": "one"}, "%0")
    machine.wait(3)
    [row] = machine.tracker.board()
    assert (row.state, row.session_id, row.pid) == ("done", "one", agent)


def test_a_still_screen_is_an_interrupt_only_where_nothing_better_tells(machine):
    for pane in ("%0", "%1"):
        machine.show(pane, "some output")
    alone = PlayedAgent.in_pane(machine, "%0").prompt()
    quiet = PlayedAgent.in_pane(machine, "%1", status_file=True).prompt()
    machine.wait(12)
    assert [row.reason for row in machine.tracker.board()] == ["turn", "interrupted"]
    machine.show(alone.pane, "more output")
    alone.wait("running")
    assert quiet.state == "running"
