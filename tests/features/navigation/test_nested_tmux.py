"""An agent in an inner tmux, whose client sits in a hidden window of the one that the user sees."""

import shlex

import pytest

from support.waiting import wait_for


@pytest.fixture
def client(tmux):
    return tmux.attach()


@pytest.fixture
def inner(rig, tmux, client):
    tmux.window("box")
    inner = rig.start_tmux()
    inner.attach(inside=tmux.find("box"))
    tmux.changed()
    return inner


def test_the_outer_tab_has_its_badge_and_next_goes_all_the_way(rig, tmux, client, inner):
    agent = inner.agent("api").reach("question")
    assert tmux.badges() == {"box": "question"}
    assert (client.press("next"), inner.clients[0].pane) == (tmux.find("box").id, agent.pane)
    client.press("next")
    assert client.messages == ["No other agent needs you"]
    assert len(rig.board()) == 1


def test_it_alerts_although_the_inner_client_shows_it(rig, client, inner):
    agent = inner.agent("api")
    inner.select("api")
    agent.reach("question")
    rig.wait(2)
    assert client.messages[0].startswith("claude needs permission")


def test_a_visit_to_the_outer_window_clears_only_what_the_inner_client_shows(client, inner):
    shown, hidden = inner.agent("api"), inner.agent("web")
    inner.select("api")
    shown.reach("done"), hidden.reach("done")
    client.go("box")
    assert (shown.state, hidden.state) == ("idle", "done")


def test_with_two_real_servers(sandbox, server, screen):
    inner = sandbox.tmux()
    attach = shlex.join(["tmux", "-S", str(inner.socket), "attach"])
    box = server.window("box", command=["sh", "-c", f"TMUX= exec {attach}"])
    wait_for(lambda: inner("list-clients"))
    agent = inner.agent("api").reach("done")
    server.wait_state(box, "done")
    screen.press("a")
    screen.wait_for_pane(box)
    wait_for(lambda: inner("list-clients", "-F", "#{pane_id}") == agent.pane)
    agent.wait("idle")
