"""An agent in an inner tmux, whose client sits in a hidden window of the one that the user sees."""

import shlex

import pytest

from support.waiting import wait_for


@pytest.fixture
def inner(sandbox, server, screen):
    inner = sandbox.tmux()
    attach = shlex.join(["tmux", "-S", str(inner.socket), "attach"])
    inner.outer_pane = server.window("box", command=["sh", "-c", f"TMUX= exec {attach}"])
    wait_for(lambda: inner("list-clients"))
    return inner


def test_the_outer_tab_has_its_badge_and_next_goes_all_the_way(server, screen, inner):
    server("set", "-g", "@claude_notify_via", "off")
    agent = inner.agent("api").reach("question")
    screen.wait_for_badges(box="question")
    screen.press("a")
    screen.wait_for_pane(inner.outer_pane)
    wait_for(lambda: inner("list-clients", "-F", "#{pane_id}") == agent.pane)
    screen.press("a")
    screen.wait_for_text("No other agent needs you")
    assert len(server.sandbox.board()) == 1


def test_it_alerts_although_the_inner_client_shows_it(screen, inner):
    agent = inner.agent("api")
    inner("select-window", "-t", agent.pane)
    agent.reach("question")
    screen.wait_for_text("claude needs permission")


def test_a_visit_to_the_outer_window_clears_only_what_the_inner_client_shows(server, screen, inner):
    shown, hidden = inner.agent("api"), inner.agent("web")
    inner("select-window", "-t", shown.pane)
    inner.settle()
    shown.reach("done")
    hidden.reach("done")
    server.wait_state(inner.outer_pane, "done")
    server("select-window", "-t", inner.outer_pane)
    shown.wait("idle")
    assert hidden.state == "done"
