"""The dashboard's wires, in a real client. The rules are tested in-process, beside this file."""

import re
import time

from claude_status.views.dashboard.answer_panel import READING_TIME
from support.drawing_claude import DrawingClaude
from support.waiting import wait_equal, wait_for

ALLOWED = {"decision": {"behavior": "allow"}}


def test_rows_are_text_and_filter_then_enter_jumps(server, screen):
    server.agent("api").prompt().ask("echo [bold]日本語[/]").wait("question")
    web = server.agent("web").reach("done")
    screen.press("A")
    screen.wait_for_text(r"question .*api .*main:1 .*\[bold\]日本語\[/\].*\n.*done .*web .*main:2")
    screen.keys("C-l")
    screen.wait_for_text(r"finished +web .*still waits.*\n.* asked +api ")
    assert "echo" not in screen.text()
    screen.type("qweb")
    screen.wait_for_text("1 of 2 agents")
    screen.keys("Enter")
    screen.wait_for_pane(web.pane)


def test_two_keys_in_one_burst_approve_an_edit_and_its_agent_raises_no_alert(
    sandbox, server, screen
):
    agent, other = DrawingClaude.start(server), server.agent("web").reach("running")
    server("resize-window", "-t", agent.pane, "-y", "100")
    agent.request("Edit", {"file_path": "/a.py", "old_string": "old", "new_string": "new"})
    screen.press("A")
    screen.wait_for_text(r"-old.*\n.*\+new[\s\S]*1\. Yes")
    screen.keys("Right", "1", "Enter")
    screen.wait_for_text("Sent to api: Yes")
    assert agent.received() == [ALLOWED]

    alerts = sandbox.folder / "alerts"
    alerts.touch()
    server("set", "-g", "@claude_notify_command", f"cat >>{alerts}")
    server.settle()
    agent.ask("make again")
    other.ask("make other")
    wait_for(lambda: "make other" in alerts.read_text())
    assert "make again" not in alerts.read_text()


def test_a_last_message_is_read_and_a_pasted_prompt_arrives_and_is_interrupted(server, screen):
    agent = DrawingClaude.start(server).work().finish("One \x1b]2;x\x07step\nand the end")
    screen.press("A")
    screen.wait_for_text("for shortcuts")
    screen.keys("C-o")
    screen.wait_for_text(r"Last message · api[\s\S]*One .*step.*\n.*and the end")
    screen.keys("Right")
    screen.wait_for_text("Next prompt")
    screen.type("\x1b[200~Do not deploy yet.\rtwo '#{x}' é\x1b[201~\r")
    screen.wait_for_text(r"Sent to api: your prompt[\s\S]*\^\] interrupt")
    time.sleep(READING_TIME)  # the dashboard takes no key sooner after something new
    screen.keys("C-]")
    expected = [{"prompt": "Do not deploy yet.\ntwo '#{x}' é"}, {"escape": True}]
    wait_equal(agent.received, expected, screen.text)


def test_the_empty_dashboard_runs_setup_and_comes_back(sandbox, server, screen, discarded):
    (sandbox.home / ".claude").mkdir(exist_ok=True)
    screen.press("A")
    screen.wait_for_text("Press Enter to run setup")
    screen.keys("Enter")
    screen.wait_for_text(r"(?i)\[y/n")
    screen.keys("C-c")
    screen.wait_for_text("Press Enter to go back")
    screen.keys("Enter")
    screen.wait_for_text("Press Enter to run setup")
    screen.type("q")
    wait_for(lambda: "agents" not in screen.text(), screen.text)


def test_the_users_glyphs_and_colours_in_both_views(server, screen):
    server("set", "-g", "@claude_badge_icons", "ascii")
    server("set", "-g", "@claude_colour_done", "colour93")
    server("set", "-g", "@theme_red", "colour161")
    server("set", "-g", "@claude_badge_error", "#[fg=#{@theme_red}]Oh#[default]")
    for state in ("question", "error", "done"):
        server.agent(state[0]).reach(state)
    server("set", "-g", "status", "off")
    coloured = re.compile(r"(?s)38;5;161m(\x1b.49m| )*Oh .*38;5;93m(\x1b.49m| )*\+  ")
    screen.press("A")
    screen.wait_for_text("3 waiting")
    wait_for(lambda: coloured.search("".join(screen.lines(escapes=True))), screen.text)
    screen.type("q")
    wait_for(lambda: "agents" not in screen.text(), screen.text)
    server.cli("sidebar", "--client", screen.name)
    screen.wait_for_text("3 waiting")
    wait_for(lambda: coloured.search("".join(screen.lines(escapes=True))), screen.text)


def test_keys_rename_mute_park_and_dismiss(sandbox, server, screen, discarded):
    (sandbox.home / ".git").mkdir()
    (sandbox.home / ".git/HEAD").write_text("ref: refs/heads/fix/login\n")
    agent = server.agent("claude").reach("done")
    screen.press("A")
    screen.wait_for_text("done .* claude +my home:fix/login +main:1 ")
    screen.type("\x0equiet #{pid} jobs\r")  # Ctrl-N first
    screen.wait_for_text(r"done .* quiet #\{pid\} jobs +my home:fix/login")
    screen.keys("C-n", "Enter", "C-s", "C-p")
    screen.wait_for_text(r"parked .* claude .*\(muted\)")
    screen.keys("C-s", "C-r")
    wait_for(lambda: not re.search("muted|parked", screen.text()), screen.text)
    screen.keys("C-x")
    agent.wait("idle")

    server("set", "-g", "remain-on-exit", "on")
    agent.ask().wait("question")
    screen.keys("C-x")
    screen.wait_for_text("it is at a dialog")
    agent.reach("running").kill()
    screen.wait_for_text("died")
    screen.keys("C-x")
    screen.wait_for_text("No agents yet")
    screen.type("q")
    wait_for(lambda: "agents" not in screen.text(), screen.text)
