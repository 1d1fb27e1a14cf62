"""Keys and hook slots that somebody else has."""

import pytest

from support.waiting import wait_for

FREE_TAB = "unbind Tab\n"  # tmux binds it from 3.8


def test_it_is_said_when_a_client_comes_and_never_again(sandbox):
    server = sandbox.tmux(FREE_TAB + "bind a last-window")  # as tmux-sensible does
    server.settle()
    server.attach().wait_for_text("prefix a is taken; set @claude_next_key to a free key")
    wait_for(lambda: "@claude_next_key a" in (sandbox.state / "state.json").read_text())
    server.kill()
    sandbox.kill_tracker()
    # Only the key that is newly taken is named.
    server = sandbox.tmux(FREE_TAB + "bind a last-window\nbind A last-window")
    server.load()
    server.attach().wait_for_text("prefix A is taken; set @claude_dash_key")


def test_keys_taken_after_we_loaded(server):
    server.settle()
    server("bind", "Tab", "last-window", ";", "bind", "a", "last-window")
    server.attach().wait_for_text("prefix a, Tab are taken")


def test_a_key_that_tmux_itself_binds(sandbox):
    server = sandbox.tmux(FREE_TAB + "set -g @claude_last_key l")
    server.attach().wait_for_text("prefix l is taken; set @claude_last_key")


def test_hooks_with_names_as_keys_stay(sandbox):
    server = sandbox.tmux(load=False)
    if server.version < (3, 8):
        pytest.skip("keys are numbers before 3.8")
    slots = ["client-attached[mine]", "client-attached[my 2nd]", "client-attached[700]"]
    for slot in slots:
        server("set-hook", "-g", slot, "set -ga @mine x")
    server.load()
    server.agent("api").reach("question")
    assert "client-attached[701]" in server("show-hooks", "-g")
    server.attach()
    wait_for(lambda: server.format("#{@mine}") == "xxx")
