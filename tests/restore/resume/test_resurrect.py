"""With tmux-resurrect, of which only the call of its last hook is played here."""

import shlex

import pytest

from support.waiting import wait_equal, wait_for

HOOK = "@resurrect-hook-post-restore-all"
THEIRS = """echo "$HOME #{pid} it's" >>"$HOME/theirs" # a comment"""
SET_THEIRS = f"set -g {HOOK} {shlex.quote(THEIRS)}\n"


def resurrect(desk, saved=""):
    (desk.home / "last").write_text(saved)
    script = f'last_resurrect_file() {{ echo ~/last; }}; eval "$(tmux show-option -gqv {HOOK}) "'
    result = desk.sandbox.run("bash", "-c", script, env=desk.server.env)
    assert (result.returncode, result.stderr) == (0, "")


def hook(desk):
    return desk.server("show-options", "-gqv", HOOK)


@pytest.mark.parametrize("when", ["before", "after", "later", "reloaded"])
def test_ours_and_the_users_hook_both_run_once(desk, when):
    agent, server = desk.start(), desk.server
    desk.crash()
    load = server.load_line() + "\n"
    lines = {"before": SET_THEIRS + load, "later": load}.get(when, load + SET_THEIRS)
    server.start(desk.config + lines, load=False)
    if when == "later":
        server.settle()
        server("set", "-g", HOOK, THEIRS)
    for _ in range(2 * (when == "reloaded")):
        server("source-file", server.socket.with_suffix(".conf"))
    pane = server.window("work")
    wait_for(lambda: hook(desk).count("@_claude_") == 1 and hook(desk).endswith(THEIRS))
    resurrect(desk)
    wait_equal(
        lambda: [(n["session"], n["pane"]) for n in desk.resumes()], [(agent["session"], pane)]
    )
    assert (desk.home / "theirs").read_text() == f"{desk.home} #{{pid}} it's\n"
    wait_for(lambda: server.format("#{@claude_status}", pane) == "error")
    desk.restore()  # waits for the other to end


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


@pytest.mark.parametrize("theirs", [THEIRS, None])
def test_uninstall_gives_the_hook_back(make_desk, theirs):
    desk = make_desk(SET_THEIRS if theirs else "")
    desk.start()
    assert "@_claude_" in hook(desk)
    desk.server.cli("uninstall", "--yes")
    assert hook(desk) == (theirs or "")
    assert (HOOK in desk.server("show-options", "-g")) == bool(theirs)
    assert not desk.files()


def test_the_option_turns_it_off(desk):
    agent = desk.start()
    desk.reboot()
    desk.server.window("work")
    desk.server("set", "-g", "@claude_restore", "off")
    desk.server.cli("restore", "--resurrected", "", "0")
    desk.expect_offered(agent)
    assert not desk.resumes()


def test_panes_that_exist_need_no_library(desk):
    housed, homeless = desk.start(), desk.start()
    desk.reboot()
    desk.server.window("work")
    for library in desk.home.glob(".local/share/claude-status/libraries/*/lib"):
        library.unlink()
    assert "its window could not be made" in desk.restore(check=False).stdout
    assert [note["session"] for note in desk.resumes()] == [housed["session"]]
    desk.expect_offered(homeless)


@pytest.mark.parametrize("known_by", ["title", "file"])
@pytest.mark.parametrize("was_open", [True, False])
def test_a_restored_sidebar_is_closed_and_shifts_no_agent(desk, known_by, was_open):
    def layout(with_sidebar):
        left = desk.server.window("work")
        right = desk.server.split(left)
        return left, right, with_sidebar and desk.server.split(left, ["-hb"])

    left, right, sidebar = layout(was_open)
    if sidebar:
        desk.server("select-pane", "-t", sidebar, "-T", "claude-status sidebar")
    agents = [desk.start(left), desk.start(right)]
    desk.reboot()
    *panes, sidebar = layout(True)
    if known_by == "title":
        desk.server("select-pane", "-t", sidebar, "-T", "claude-status sidebar")
    saved = "pane\tmain\t1\t0\t:\t0\tclaude-status sidebar\t:/\t0\tpython3\t:\n"
    resurrect(desk, saved * (known_by == "file"))
    expected = {agent["session"]: pane for agent, pane in zip(agents, panes)}
    wait_equal(lambda: {note["session"]: note["pane"] for note in desk.resumes()}, expected)
    assert desk.server("list-panes", "-t", "main:1", "-F", "#{pane_id}").split() == panes
    desk.restore()  # waits for the other to end
