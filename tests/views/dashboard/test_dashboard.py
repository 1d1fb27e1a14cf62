"""The dashboard, opened with its key in a real client."""

import re

import pytest

from claude_status.views.dashboard import frame
from support.drawing_claude import DrawingClaude
from support.waiting import wait_equal, wait_for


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
    screen.wait_for_text(r"question .*api .*main:1 .*\[bold\]日本語\[/\].*\n.*done .*web .*main:2")
    screen.type("web")
    screen.wait_for_text("1 of 2 agents")
    screen.keys("Enter")
    screen.wait_for_pane(web.pane)


def test_selection_follows_its_agent_and_parks_it(sandbox, server, screen):
    server.agent("api").reach("done")
    web = server.agent("web").reach("running")
    screen.press("A")
    screen.wait_for_text("─ api")
    screen.type("j")
    screen.wait_for_text("─ web.* 2/2")
    web.ask()
    screen.wait_for_text("─ web.* 1/2")
    screen.keys("C-p")
    screen.wait_for_text("parked .*web")
    screen.keys("C-r")
    wait_equal(lambda: [row["parked"] for row in sandbox.board()], [False, False])


def test_titles_name_the_rows_and_a_key_renames(sandbox, server, screen):
    (sandbox.home / ".git").mkdir()
    (sandbox.home / ".git/HEAD").write_text("ref: refs/heads/fix/login\n")
    agent = server.agent("claude").reach("done")
    screen.press("A")
    screen.wait_for_text("done .* claude +my home:fix/login +main:1 ")
    screen.keys("C-n")
    screen.type("quiet #{pid} jobs\r")
    screen.wait_for_text(r"done .* quiet #\{pid\} jobs +my home:fix/login")
    assert [(row["pane"], row["title"]) for row in sandbox.board()] == [
        (agent.pane, "quiet #{pid} jobs")
    ]
    screen.keys("C-n", "Enter")
    wait_equal(lambda: sandbox.board()[0]["title"], None)


def test_two_agents_in_one_window_read_differently(server, screen):
    first = server.agent("claude").reach("running")
    second = server.agent(beside=first.pane).reach("running")
    screen.press("A")
    screen.wait_for_text(f"main:1 {first.pane} .*\n.*main:1 {second.pane} ")


def test_dismissing_goes_through_the_waits_but_leaves_a_dialog(sandbox, server, screen):
    server.agent("api").reach("question")
    for name in ("web", "docs"):
        server.agent(name).reach("done")
    screen.press("A")
    screen.wait_for_text("─ api")
    screen.keys("C-x")
    screen.wait_for_text("it is at a dialog")
    screen.keys("End", "C-x")
    screen.wait_for_text(r"2 waiting[\s\S]*─ api")
    states = {row["window"]: row["state"] for row in sandbox.board()}
    assert states == {"api": "question", "web": "done", "docs": "idle"}


def test_a_key_mutes_and_unmutes(sandbox, server, screen):
    server.agent("api").reach("running")
    screen.press("A")
    screen.wait_for_text("─ api")
    screen.keys("C-s")
    screen.wait_for_text(r"\(muted\)")
    screen.keys("C-s")
    wait_for(lambda: "muted" not in sandbox.request("barrier"))


@pytest.mark.parametrize("state", ["plan", "done"])
def test_a_whole_plan_or_last_message_can_be_read(server, screen, state):
    text = "\n".join(f"- step {n} \x1b]2;x\x07{'and so on ' * 9}end{n}" for n in range(80))
    agent = DrawingClaude.start(server).work()
    agent.request("ExitPlanMode", {"plan": text}) if state == "plan" else agent.finish(text)
    screen.press("A")
    screen.wait_for_text("─ api")
    screen.keys("C-o")
    screen.wait_for_text(r"(Plan|Last message) · api[\s\S]*step 0 .*and so on")
    screen.keys("PageDown")
    screen.wait_for_text(r"↑ \d+ more  ↓")
    screen.keys("End")
    screen.wait_for_text("end79")
    screen.keys("Right")
    screen.wait_for_text("typing into api")


def test_the_log(server, screen):
    server.agent("api").reach("question").reach("running")
    server.agent("web").reach("error")
    screen.press("A")
    screen.wait_for_text("2 agents")
    screen.keys("C-l")
    screen.wait_for_text(r"failed +web .*still waits.*\n.* asked +api .*waited \d+s")
    assert "rm -rf" not in screen.text()


def test_an_agent_that_died_says_how_to_resume_it_until_it_is_dismissed(sandbox, server):
    screen = server.attach(width=45)
    server("set", "-g", "remain-on-exit", "on")
    server.agent("api").reach("running").kill()
    [row] = wait_for(lambda: [row for row in sandbox.board() if row["reason"] == "died"])
    screen.press("A")
    wait_for(lambda: squeezed(row["detail"]) in squeezed(screen.text()), screen.text)
    screen.keys("C-x")
    screen.wait_for_text("No agents yet")


def test_it_says_that_conversations_wait_to_be_restored():
    lines = frame.notes({"version": 1, "agents": [], "restorable": 2}, 43)
    words = "".join(segment.text for line in lines for segment in line)
    assert words == " 2 conversations wait to be restored: claude-status restore"


def test_at_45_columns_each_agent_has_two_lines_and_nothing_is_cut_off(server):
    screen = server.attach(width=45, height=40)
    command = "find . -name '*.orig' -newer Makefile -print && make distclean"
    server.agent("api").prompt().ask(command).wait("question")
    server.agent("web").reach("done")
    screen.press("A")
    screen.wait_for_text(r"\? api .*\ds.*\n.*main:1 · .*\n.*✓ web .*\n.*main:2 · All done\.")
    screen.wait_for_text(r"Enter jump .* \? help")
    assert squeezed(command) in squeezed(screen.text())
    screen.type("?")
    screen.wait_for_text("Keys")
    assert squeezed("if it starts with j, k, g or q") in squeezed(screen.text())


@pytest.mark.parametrize("view", ["dash", "sidebar"])
def test_the_users_glyphs_and_colours(server, screen, view):
    server("set", "-g", "@claude_badge_icons", "ascii")
    server("set", "-g", "@claude_colour_done", "colour93")
    server("set", "-g", "@theme_red", "colour161")
    server("set", "-g", "@claude_badge_error", "#[fg=#{@theme_red}]Oh#[default]")
    for state in ("question", "error", "done"):
        server.agent(state[0]).reach(state)
    server("set", "-g", "status", "off")
    screen.press("A") if view == "dash" else server.cli("sidebar", "--client", screen.name)
    screen.wait_for_text("3 waiting")
    coloured = re.compile(r"(?s)38;5;161m(\x1b.49m| )*Oh .*38;5;93m(\x1b.49m| )*\+  ")
    wait_for(lambda: coloured.search("".join(screen.lines(escapes=True))), screen.text)


def squeezed(text):
    return re.sub(r"[\s│]", "", text)
