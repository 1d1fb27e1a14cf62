"""Keys and hook slots that somebody else has."""

import pytest

from claude_status.tmux.gateway import Tmux
from claude_status.tmux.wiring import Survey
from support.waiting import wait_for


def told_on_attach(tmux):
    client = tmux.attach()
    tmux.rig.wait(5)
    return [message.removeprefix("claude-status: ") for message in client.messages]


def test_it_is_said_when_a_client_comes_and_never_again(rig, tmux):
    tmux.keys["a"] = "last-window"  # as tmux-sensible does
    assert told_on_attach(tmux) == ["prefix a is taken; set @claude_next_key to a free key"]
    rig.restart_tracker()
    assert told_on_attach(tmux) == []
    tmux.keys["A"] = "last-window"
    assert told_on_attach(tmux) == ["prefix A is taken; set @claude_dash_key to a free key"]


def test_several_keys_are_named_in_one_line(tmux):
    tmux.keys |= {"Tab": "last-window", "a": "last-window"}
    assert told_on_attach(tmux) == [
        "prefix a, Tab are taken; set @claude_next_key, @claude_last_key"
    ]


def test_a_real_server_tells_of_its_own_keys_and_of_those_bound_after_we_loaded(sandbox):
    server = sandbox.tmux("set -g @claude_last_key l")
    server.settle()
    server("bind", "a", "last-window")
    refused = Survey.of(Tmux(str(server.socket), server.pid, str(sandbox.bin))).refused_keys()
    assert refused == {"@claude_next_key": "a", "@claude_last_key": "l"}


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
