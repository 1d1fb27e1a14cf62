"""The dashboard, opened with its key in a real client."""

import shlex

from claude_status.views.answering import is_same_dialog
from claude_status.views.words import branch
from support.waiting import wait_equal, wait_for


def show(agent, text):
    agent.shell(f"printf '\\033[H\\033[2J%s\\n' {shlex.quote(text)} >/dev/tty")


def pane_text(agent):
    return agent.server("capture-pane", "-p", "-t", agent.pane)


def answer(screen, seeing):
    screen.press("A")
    screen.wait_for_text(seeing)
    screen.keys("Right")
    screen.wait_for_text("typing into")


def test_empty_help_and_close(screen):
    screen.press("A")
    screen.wait_for_text("No agents yet")
    screen.type("?")
    screen.wait_for_text("mark unread")
    screen.type("qq")
    wait_for(lambda: "agents" not in screen.text(), screen.text)


def test_the_key_works_from_a_folder_with_any_name(sandbox):
    sandbox.root = sandbox.copy_plugin('it\'s #{pid} #(a) $HOME; 100%d ~ "x"')
    server = sandbox.tmux(load=False)
    sandbox.run(sandbox.root / "claude-status.tmux", env=server.env)
    screen = server.attach()
    screen.press("A")
    screen.wait_for_text("No agents yet")


def test_rows_are_text_and_filter_then_enter_jumps(server, screen):
    server.agent("api").prompt().ask("echo [bold]日本語[/]").wait("question")
    web = server.agent("web").reach("done")
    screen.press("A")
    screen.wait_for_text(r"question .*main:1 api .*\[bold\]日本語\[/\].*\n.*done .*main:2 web")
    screen.type("web")
    screen.wait_for_text("1 of 2 agents")
    screen.keys("Enter")
    screen.wait_for_pane(web.pane)


def test_selection_follows_its_agent_and_parks_it(sandbox, server, screen):
    server.agent("api").reach("done")
    web = server.agent("web").reach("running")
    screen.press("A")
    screen.wait_for_text("─ main:1 api")
    screen.type("j")
    screen.wait_for_text("─ main:2 web.* 2/2")
    web.ask()
    screen.wait_for_text("─ main:2 web.* 1/2")
    screen.keys("C-p")
    screen.wait_for_text("parked .*web")
    screen.keys("C-r")
    wait_equal(lambda: [row["parked"] for row in sandbox.board()], [False, False])


def test_typing_at_a_dialog_reaches_only_its_pane(server, screen):
    other, agent = server.agent("web").reach("running"), server.agent("api").reach("question")
    show(agent, "Proceed?")
    answer(screen, "Proceed")
    screen.type("no; use -v")
    wait_for(lambda: "no; use -v" in pane_text(agent), screen.text)
    assert pane_text(other) == ""


def test_keys_for_an_exited_agent_are_refused(server, screen):
    other, agent = server.agent("web").reach("running"), server.agent("api").reach("question")
    show(agent, "Proceed?")
    answer(screen, "Proceed")
    agent.kill()
    screen.wait_for_text("has exited")
    screen.type("y")
    screen.wait_for_text("Not sent")
    assert pane_text(other) == ""


def test_a_dialog_replaced_since_it_was_drawn_is_refused(server):
    agent = server.agent("api").reach("question")
    show(agent, "Read hosts?")
    program = f"""
import os, sys
sys.path.insert(0, {str(server.sandbox.root / "python")!r})
from claude_status import client
from claude_status.views.answering import Panes
panes = Panes(None)
drawn = panes.look(client.board()[0])
panes.send(drawn._replace(screen="Read shells?"), None, "y")
"""
    assert "dialog has changed" in server.sandbox.run("python3", "-c", program).stderr
    assert pane_text(agent) == "Read hosts?"


def test_what_counts_as_the_same_dialog():
    drawn = "rm a/b\n❯ 1. Yes\n  2. No (3s)"
    assert is_same_dialog(drawn, "rm a/b\n  1. Yes\n\x1b[1m❯ 2. No (4s)")
    assert is_same_dialog(drawn, drawn + " wait", typed="wait")
    assert not is_same_dialog(drawn, drawn.replace("a/b", "a/*"))
    assert not is_same_dialog(drawn, drawn.replace("a/b", "a/c"), typed="1")


def test_branch_of_a_worktree(tmp_path):
    (tmp_path / "meta").mkdir()
    (tmp_path / "meta/HEAD").write_text("ref: refs/heads/fix/login\n")
    (tmp_path / "tree/src").mkdir(parents=True)
    (tmp_path / "tree/.git").write_text("gitdir: ../meta\n")
    assert branch(str(tmp_path / "tree/src")) == "fix/login"


def test_hints_that_follow_the_pointer_are_no_new_dialog():
    on_second = "rm a\n  1. Yes\n❯ 2. Always\nesc to cancel"
    on_first = "rm a\n❯ 1. Yes\n  2. Always\ntab to amend · esc to cancel"
    assert is_same_dialog(on_second, on_first, "")
    assert is_same_dialog(on_first, on_second, "")
    assert not is_same_dialog(on_second, on_first.replace("rm a", "rm b"), "")
