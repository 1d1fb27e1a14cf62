"""Another machine's agents. The test plays ssh; test_ssh.py has the real one."""

import json

import pytest

from claude_status import protocol
from claude_status.core.board import Row
from claude_status.core.reasons import Reason
from claude_status.core.states import State
from claude_status.system import ssh


def far(window, state="question", pane="%1"):
    place = {"pane": pane, "window": window, "session": "main", "window_index": 1}
    row = Row(window, "claude", State(state), Reason.NONE, "make", 5.0, **place)
    return row._replace(socket="/played/far", queued=True)


@pytest.fixture
def box(rig, tmux):
    """The first ssh to a host that `tmux` follows."""
    tmux.set("@claude_hosts", "box")
    rig.links[0].show()
    return rig.links[0]


def details(rig):
    """By host. That of a reachable host is empty."""
    return {each["host"]: each["detail"] for each in rig.ask(protocol.ListBoard).get("hosts", [])}


def viewed(tmux):
    """The far pane that each window named `box` has been opened on."""
    commands = (pane.command for pane in tmux.panes.values() if pane.window.name == "box")
    return [words[-1].split()[-1].strip("'") for words in commands]


def test_its_agents_join_the_board_and_the_counts_but_paint_no_pane_here(rig, tmux, box):
    here = tmux.agent("here").reach("done")
    box.show(far("api", pane=here.pane))
    assert [(row.host, row.window) for row in rig.tracker.board()] == [
        ("box", "api"),
        (None, "here"),
    ]
    assert tmux.options["", "@_claude_count_question"] == "1"
    assert tmux.badges() == {"here": "done"}


def test_a_host_that_drops_is_unreachable_and_comes_back_with_no_repeat(rig, tmux, box):
    tmux.set("@claude_notify_command", "cat")
    box.show(far("api"))
    rig.wait(5)
    box.end(255, "Welcome\nssh: Connection refused\n")
    assert (details(rig), rig.board()) == ({"box": "ssh: Connection refused"}, [])
    rig.wait(1)
    rig.links[1].send(b"Welcome\n")
    rig.links[1].show(far("api"), far("web", "done"))
    rig.wait(5)
    assert [event["body"] for event in rig.events()] == [
        f"box main:1 {w}: make" for w in ("api", "web")
    ]


def test_removing_a_host_ends_its_ssh(rig, tmux, box):
    tmux.set("@claude_hosts", "")
    rig.wait(5)
    assert (details(rig), box.is_hung_up, rig.links) == ({}, True, [box])


def test_ssh_gets_tmuxs_environment_and_may_not_prompt(rig, tmux):
    tmux.environment["SSH_AUTH_SOCK"] = "the user's"
    tmux.set("@claude_hosts", "box")
    assert rig.links[0].env.items() >= {**tmux.environment, **ssh.NO_PROMPT}.items()


def test_a_host_without_us_a_silent_one_and_names_that_are_not_hosts(rig, tmux):
    tmux.set("@claude_hosts", "box mute -V a;b")
    links = {link.host: link for link in rig.links}
    assert links.keys() == {"box", "mute"}
    links["box"].end(ssh.NOT_INSTALLED)
    rig.wait(30)
    refused = dict.fromkeys(["-V", "a;b"], "not a host name")
    expected = {"box": "claude-status is not installed there", "mute": "sent no board in 30 s"}
    assert details(rig) == {**expected, **refused}


@pytest.mark.parametrize(
    ("data", "detail"),
    [
        (bytes(3 << 20), "more than 2 MiB"),
        (b'{"version": 2}\n', "another format"),
        (b"y\n", "not a board"),
    ],
    ids=["endless", "later", "text"],
)
def test_a_host_that_sends_rubbish_is_dropped(rig, box, data, detail):
    box.send(data)
    assert detail in details(rig)["box"]
    assert box.is_hung_up


def test_next_opens_one_window_and_reuses_it(tmux, box):
    tmux.session("twin", group="main")
    client, other = tmux.attach(), tmux.attach("twin")
    box.show(far("api"), far("web", "done", "%2"))
    assert (client.press("next"), viewed(tmux)) == (tmux.find("box").id, ["%1"])
    assert (client.press("next"), viewed(tmux)) == (tmux.find("box").id, ["%2"])
    assert other.pane == "%0"


def test_last_toggles_between_machines(tmux, box):
    client, here = tmux.attach(), tmux.agent("here").reach("running")
    box.show(far("api"))
    client.go("here")
    window = client.press("next")
    assert [client.press("last") for _ in range(2)] == [here.pane, window]


def test_no_alert_for_the_agent_whose_window_is_in_view(rig, tmux, box):
    client = tmux.attach()
    box.show(far("api"))
    client.press("next")
    rig.wait(5)
    assert client.messages == []


def test_a_window_that_the_user_has_taken_over_is_not_killed(tmux, box):
    client = tmux.attach()
    box.show(far("api"))
    tmux.respawn(client.press("next"), ["cat"])
    client.press("next")
    assert viewed(tmux) == ["cat", "%1"]


def test_commands_about_its_window_go_to_the_other_machine(rig, tmux, box):
    box.show(far("api"))
    pane = tmux.attach().press("next")
    for request in (protocol.Park, protocol.MarkUnread):
        rig.ask(request, pane=pane)
        assert rig.runs[-1].argv[-1].endswith(f"'/played/far' '%1' '{request.op}'")
    rig.program = lambda run: (0, '{"error": "no"}')
    rig.ask(protocol.Rename, pane=pane, text="it's $HOME")
    assert rig.runs[-1].argv == ssh.serve("box")
    assert json.loads(rig.runs[-1].stdin) == {"call": "rename", "id": "api", "text": "it's $HOME"}
    assert "`rename` failed on box" in rig.log()


def test_a_turn_with_background_work_comes_up_once_unless_marked_unread(rig, tmux, box):
    box.show(far("api", "shells"))
    pane = tmux.attach().press("next")
    assert not rig.tracker.board()[0].queued
    rig.ask(protocol.MarkUnread, pane=pane)
    assert rig.tracker.board()[0].queued
