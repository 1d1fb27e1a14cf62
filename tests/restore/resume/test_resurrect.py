"""With tmux-resurrect, of which only the call of its last hook is played here."""

import shlex
from unittest import mock

import pytest

from claude_status.core.errors import UserError
from claude_status.system import libraries
from claude_status.tmux import restore_hooks
from support.waiting import wait_equal, wait_for

HOOK = "@resurrect-hook-post-restore-all"
THEIRS = """echo "$HOME #{pid} it's" >>"$HOME/theirs" # a comment"""
SET_THEIRS = f"set -g {HOOK} {shlex.quote(THEIRS)}\n"
SAVED_SIDEBAR = "pane\tmain\t1\t0\t:\t0\tclaude-status sidebar\t:/\t0\tpython3\t:\n"


def resurrect(server, saved=""):
    (server.sandbox.home / "last").write_text(saved)
    script = f'last_resurrect_file() {{ echo ~/last; }}; eval "$(tmux show-option -gqv {HOOK}) "'
    result = server.sandbox.run("bash", "-c", script, env=server.env)
    assert (result.returncode, result.stderr) == (0, "")


def hook(server):
    return server("show-options", "-gqv", HOOK)


@pytest.mark.parametrize("when", ["before", "after", "later", "reloaded"])
def test_ours_and_the_users_hook_both_run_once(sandbox, when):
    server = sandbox.tmux(load=False)
    load, config = server.load_line() + "\n", sandbox.home / "tmux.conf"
    config.write_text({"before": SET_THEIRS + load, "later": load}.get(when, load + SET_THEIRS))
    for _ in range(3 if when == "reloaded" else 1):
        server("source-file", config)
    if when == "later":
        server.settle()
        server("set", "-g", HOOK, THEIRS)
    wait_for(lambda: hook(server).count("@_claude_") == 1 and hook(server).endswith(THEIRS))
    server.settle()  # wiring that is still on its way would put our own command back
    server("set", "-g", "@_claude_resurrect", "echo ours >>~/theirs")
    resurrect(server)
    assert (sandbox.home / "theirs").read_text() == f"ours\n{sandbox.home} #{{pid}} it's\n"


def test_its_hook_closes_a_restored_sidebar_and_brings_the_agents_back(desk):
    agent = desk.start()
    desk.reboot()
    pane = desk.server.window("work")
    desk.server.split(pane, ["-hb"])
    wait_for(lambda: "@_claude_" in hook(desk.server))
    resurrect(desk.server, SAVED_SIDEBAR)
    wait_for(lambda: desk.server.format("#{@claude_status}", pane) == "error")
    assert [(n["session"], n["pane"]) for n in desk.resumes()] == [(agent["session"], pane)]
    assert desk.server.format("#{window_panes}", pane) == "1"


def test_a_restore_that_was_over_before_we_loaded(desk):
    agent = desk.start()
    desk.crash()
    script = desk.home / "restore.sh"
    config = f"set -g @continuum-restore on\nset -g @resurrect-restore-script-path '{script}'\n"
    desk.server.start(desk.config + config, load=False)
    pane = desk.server.window("work")
    desk.server.load()
    wait_equal(lambda: [note["pane"] for note in desk.resumes()], [pane])
    assert desk.resumes()[0]["session"] == agent["session"]
    desk.restore()  # waits for the other to end


def test_uninstall_gives_the_hook_back_and_erases_the_record(make_desk):
    desk = make_desk(SET_THEIRS)
    desk.start()
    assert "@_claude_" in hook(desk.server)
    desk.server.cli("uninstall", "--yes")
    assert hook(desk.server) == THEIRS
    assert not desk.files()


def test_a_hook_that_held_only_our_call_is_unset():
    ours = 'eval "$(tmux show-option -gqv @_claude_resurrect)"; '
    assert restore_hooks.undo({HOOK: ours}) == [["set-option", "-gu", HOOK]]


def test_the_option_turns_it_off(played):
    agent = played.start()
    played.reboot()
    played.server.window("work")
    played.server.set("@claude_restore", "off")
    played.server.cli("restore", "--resurrected", "", "0")
    played.expect_offered(agent)
    assert not played.resumes()


def test_panes_that_exist_need_no_library(played):
    housed, homeless = played.start(), played.start()
    played.reboot()
    played.server.window("work")
    with mock.patch.object(libraries, "require", side_effect=UserError("no network")):
        assert "its window could not be made" in played.restore(check=False).stdout
    assert [note["session"] for note in played.resumes()] == [housed["session"]]
    played.expect_offered(homeless)


@pytest.mark.parametrize("known_by", ["title", "file"])
@pytest.mark.parametrize("was_open", [True, False])
def test_a_restored_sidebar_is_closed_and_shifts_no_agent(played, known_by, was_open):
    def layout(count, has_title):
        first = played.server.window("work")
        played.server.panes[first].title = "claude-status sidebar" * has_title
        return [first, *(played.server.split(first) for _ in range(count - 1))][-2:]

    agents = [played.start(pane) for pane in layout(2 + was_open, was_open)]
    played.reboot()
    panes = layout(3, known_by == "title")
    (played.home / "last").write_text(SAVED_SIDEBAR * (known_by == "file"))
    played.server.cli("restore", "--resurrected", played.home / "last", "0")
    expected = {agent["session"]: pane for agent, pane in zip(agents, panes)}
    assert {note["session"]: note["pane"] for note in played.resumes()} == expected
    assert [pane.id for pane in played.server.find(panes[0]).window.panes] == panes
