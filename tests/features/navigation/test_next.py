"""`next`, `last`, `park` and `unread`, pressed on a real client."""

import shlex

import pytest

from support.waiting import wait_equal, wait_for


def press_next(screen, *agents):
    for agent in agents:
        screen.press("a")
        screen.wait_for_pane(agent.pane)


def test_by_rank_then_asking_then_longest_wait_across_sessions(server, screen):
    server("new-session", "-d", "-s", "other")
    old, new = (server.agent(name).reach("done") for name in ("old", "new"))
    asks = server.agent("asks").prompt().finish("Shall I push?").wait("done")
    server.agent("busy").reach("running")
    error = server.agent("error").reach("error")
    question = server.agent("question", session="other").reach("question")
    press_next(screen, question, error, asks, old, new, question, error, question)


def test_when_nothing_waits_it_returns_to_before_the_first_jump(server, screen):
    server("new-session", "-d", "-s", "other")
    first, second = server.agent("api").reach("question"), server.agent("web", session="other")
    press_next(screen, first, second.reach("done"), first)
    screen.press("a")
    screen.wait_for_text("No other agent needs you")
    first.prompt().wait("running")
    screen.press("a")
    screen.wait_for_pane("%0")
    assert server.cli("next").stdout == "No agent needs you\n"
    assert screen.pane == "%0"


def test_a_jump_within_the_session_sends_no_switch_client(server, screen):
    server("set-hook", "-g", "client-session-changed[0]", "set -g @switched yes")
    press_next(screen, server.agent("api").reach("question"))
    server.settle()
    assert server.format("#{@switched}") == ""


def test_from_a_popup_the_outer_client_moves_and_the_popup_closes(server, screen):
    if server.version < (3, 2):
        pytest.skip("tmux has popups from 3.2")
    server("new-session", "-d", "-s", "scratch")
    attach = shlex.join(["env", "-u", "TMUX", "tmux", "-S", str(server.socket), "attach"])
    server("bind", "P", "display-popup", "-E", f"{attach} -t scratch")
    agent = server.agent("api").reach("question")
    screen.press("P")
    wait_for(lambda: "scratch" in server("list-clients", "-F", "#{session_name}"))
    screen.wait_for_text(r"\[scratch\]")
    press_next(screen, agent)
    wait_equal(lambda: server("list-clients", "-F", "#{client_name}"), screen.name)


def test_our_keys_have_notes(server, screen):
    screen.press("?")
    screen.wait_for_text("C-b Space")
    notes = server("list-keys", "-N")
    assert "Agents: Go to the agent that most needs you" in notes
    assert "Agents: Open the dashboard" in notes


def test_newest_first(server, screen):
    server("set", "-g", "@claude_next_order", "newest")
    old, new = (server.agent(name).reach("question") for name in ("old", "new"))
    server.settle()
    press_next(screen, new, old)


def test_moving_by_hand_starts_again_from_the_top(server, screen):
    first, _ = (server.agent(name).reach("question") for name in ("first", "second"))
    press_next(screen, first)
    screen.press("0")
    screen.wait_for_pane("%0")
    press_next(screen, first)


def test_a_dev_server_comes_up_once_for_each_turn(server, screen):
    agent = server.agent("web")
    for _ in range(2):
        press_next(screen, agent.reach("shells"))
        screen.press("0")
        screen.press("a")
        screen.wait_for_text("No agent needs you")
        assert (screen.pane, agent.state) == ("%0", "shells")


def test_only_the_client_that_pressed_moves_in_grouped_sessions(server, screen):
    server("new-session", "-d", "-s", "twin", "-t", "main")
    other = server.attach("twin")
    press_next(other, server.agent("api").reach("question"))
    assert (screen.pane, other.format("#{session_name}")) == ("%0", "twin")
    assert len(server.sandbox.board()) == 1


def test_a_zoom_does_not_hide_the_target(server, screen):
    shell = server.window("api")
    agent = server.agent(beside=shell).reach("done")
    server("resize-pane", "-Z", "-t", shell)
    press_next(screen, agent)
    agent.wait("idle")
    assert screen.format("#{window_zoomed_flag}") == "0"


def test_a_jump_within_the_window_counts_as_seen(server, screen):
    agent = server.agent(beside="home").reach("done")
    press_next(screen, agent)
    agent.wait("idle")


def test_last_toggles_between_agents_however_they_were_reached(sandbox):
    server = sandbox.tmux("unbind Tab")  # tmux binds it from 3.8
    screen = server.attach()
    first, second = (server.agent(name).reach("running") for name in ("first", "second"))
    for key, pane in (("1", first.pane), ("0", "%0"), ("2", second.pane)):
        screen.press(key)
        screen.wait_for_pane(pane)
    for agent in (first, second, first):
        screen.press("Tab")
        screen.wait_for_pane(agent.pane)


def test_the_commands_move_the_client(server, screen):
    first, second = (server.agent(name).reach("question") for name in ("first", "second"))
    for command, agent in (("next", first), ("next", second), ("last", first)):
        server.cli(command)
        assert screen.pane == agent.pane


def test_a_parked_agent_returns_when_it_changes(server, screen):
    agent = server.agent("api").reach("question")
    server.cli("park", "--pane", agent.pane)
    assert server.cli("next").stdout == "No agent needs you\n"
    assert agent.state == "question"
    press_next(screen, agent.finish().wait("done"))


def test_unread_puts_done_back_until_the_next_visit(server, screen):
    agent = server.agent("api").reach("done")
    press_next(screen, agent)
    agent.wait("idle")
    server.cli("unread", "--pane", agent.pane)
    screen.wait_for_badges(api="done")


def test_we_never_take_a_bound_key_and_keys_can_be_moved(sandbox):
    server = sandbox.tmux("bind a set -g @mine yes\nbind C-a last-window")
    screen = server.attach()
    agent = server.agent("api").reach("question")
    screen.press("a")
    wait_for(lambda: server.format("#{@mine}"))
    for key in ("^A", "nonsense", "N"):
        server("set", "-g", "@claude_next_key", key)
        server.settle()
    screen.press("N")
    screen.wait_for_pane(agent.pane)
    server("set", "-g", "@claude_next_key", "off")
    server.settle()
    keys = server("list-keys", "-T", "prefix")
    assert "tmux next" not in keys
    assert any(line.split()[3:] == ["C-a", "last-window"] for line in keys.splitlines())
