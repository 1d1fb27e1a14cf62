"""Where `next` and `last` go, and what `park` and `unread` change about that."""

import pytest

from claude_status import protocol


@pytest.fixture
def client(tmux):
    return tmux.attach()


def assert_next_goes_to(client, *agents):
    assert [client.press("next") for _ in agents] == [agent.pane for agent in agents]


def test_by_rank_then_asking_then_longest_wait_across_sessions(tmux, client):
    tmux.session("other")
    old, new = (tmux.agent(name).reach("done") for name in ("old", "new"))
    asks = tmux.agent("asks").prompt().finish("Shall I push?")
    tmux.agent("busy").reach("running")
    error = tmux.agent("error").reach("error")
    question = tmux.agent("question", session="other").reach("question")
    assert_next_goes_to(client, question, error, asks, old, new, question, error, question)


def test_when_nothing_waits_it_returns_to_before_the_first_jump(rig, tmux, client):
    tmux.session("other")
    first, second = tmux.agent("api").reach("question"), tmux.agent("web", session="other")
    assert_next_goes_to(client, first, second.reach("done"), first, first)
    assert "No other agent needs you" in client.messages
    first.prompt()
    assert client.press("next") == "%0"
    assert rig.ask(protocol.Next) == {"message": "No agent needs you"}
    assert client.pane == "%0"


def test_a_jump_within_the_session_sends_no_switch_client(tmux, client):
    assert_next_goes_to(client, tmux.agent("api").reach("question"))
    assert "switch-client" not in [name for name, *_ in tmux.commands]


def test_newest_first(tmux, client):
    tmux.set("@claude_next_order", "newest")
    old, new = (tmux.agent(name).reach("question") for name in ("old", "new"))
    assert_next_goes_to(client, new, old)


def test_moving_by_hand_starts_again_from_the_top(tmux, client):
    first, _ = (tmux.agent(name).reach("question") for name in ("first", "second"))
    assert_next_goes_to(client, first)
    client.go("home")
    assert_next_goes_to(client, first)


def test_a_dev_server_comes_up_once_for_each_turn(tmux, client):
    agent = tmux.agent("web")
    for _ in range(2):
        assert_next_goes_to(client, agent.reach("shells"))
        client.go("home")
        assert (client.press("next"), agent.state) == ("%0", "shells")
        assert client.messages.pop() == "No agent needs you"


def test_only_the_client_that_pressed_moves_in_grouped_sessions(rig, tmux, client):
    tmux.session("twin", group="main")
    other = tmux.attach("twin")
    assert_next_goes_to(other, tmux.agent("api").reach("question"))
    assert (client.pane, other.session.name) == ("%0", "twin")
    assert len(rig.board()) == 1


def test_a_jump_within_the_window_counts_as_seen(tmux, client):
    agent = tmux.agent(beside="home").reach("done")
    assert_next_goes_to(client, agent)
    assert agent.state == "idle"


def test_last_toggles_between_agents_however_they_were_reached(tmux, client):
    assert client.press("last") == "%0"
    assert client.messages == ["No other agent has been visited"]
    first, second = (tmux.agent(name).reach("running") for name in ("first", "second"))
    for window in ("first", "home", "second"):
        client.go(window)
    assert [client.press("last") for _ in range(3)] == [first.pane, second.pane, first.pane]


def test_the_commands_move_the_client(rig, tmux, client):
    first, second = (tmux.agent(name).reach("question") for name in ("first", "second"))
    for command, agent in ((protocol.Next, first), (protocol.Next, second), (protocol.Last, first)):
        rig.ask(command)
        assert client.pane == agent.pane


def test_a_parked_agent_returns_when_it_changes(rig, tmux, client):
    agent = tmux.agent("api").reach("question")
    agent.request(protocol.Park)
    assert rig.ask(protocol.Next) == {"message": "No agent needs you"}
    assert agent.state == "question"
    assert_next_goes_to(client, agent.finish())


def test_unread_puts_done_back_until_the_next_visit(tmux, client):
    agent = tmux.agent("api").reach("done")
    assert_next_goes_to(client, agent)
    assert tmux.badges() == {}
    agent.request(protocol.MarkUnread)
    assert tmux.badges() == {"api": "done"}


def test_with_no_client_the_session_moves_and_a_client_that_is_not_there_is_refused(rig, tmux):
    assert rig.ask(protocol.Next, client="gone") == {"error": "no tmux client gone"}
    assert rig.ask(protocol.Next, pane="%0") == {"message": "No agent needs you"}
    tmux.agent("api").reach("question")
    rig.ask(protocol.Next, pane="%0")
    assert tmux.sessions["main"].current.name == "api"
