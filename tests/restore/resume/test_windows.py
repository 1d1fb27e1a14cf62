"""Making sessions, windows and panes in the real tmux, through libtmux."""

import os

import pytest

from claude_status.core.conversations import Entry
from claude_status.restore.resume.windows import Builder
from claude_status.tmux.gateway import Tmux
from claude_status.tmux.snapshot import SIDEBAR_TITLE, Snapshot

PLACE = "#{session_name}:#{window_index} #{window_name} #{pane_current_path}"
ENTRY = Entry("claude", "id", "/", [], {}, "", 0, "", "", "", "api", 0, "", 0)
NAMES = ["a#{pid}#b", "a;b;", "$work", "$1", "x␞y", "-n", "two\nlines", "a\\b ${c}"]


@pytest.fixture
def bare(sandbox):
    """A server without the plugin."""
    return sandbox.tmux(load=False)


def tmux_of(server):
    return Tmux(str(server.socket), server.pid)


def entry_of(server, pane, cwd="/"):
    snapshot = Snapshot.of(tmux_of(server))
    found = snapshot.panes[pane]
    return ENTRY._replace(
        cwd=str(cwd),
        session=found.session_name,
        window_index=found.window_index,
        window_name=found.window_name,
        position=snapshot.positions[pane],
        layout=found.window_layout,
        sidebar=snapshot.sidebars.get(found.window_id, -1),
    )


def test_unusual_names_and_folders_come_back_as_they_were(sandbox, bare):
    entries = {}
    for number, name in enumerate(NAMES):
        (sandbox.home / name).mkdir()
        word = name.replace("#", "##").removesuffix(";") + ("\\;" if name.endswith(";") else "")
        new = ["new-session", "-dPF", "#{pane_id}", "-n", word, "-c", f"{sandbox.home}/{word}"]
        pane = bare(*new, "-s", f"s{number}" if "\n" in name else word)
        if "$" in name:  # only a rename escapes a window's name
            bare("rename-window", "-t", pane, name)
        entries[pane] = entry_of(bare, pane, sandbox.home / name)
    later = sandbox.tmux(load=False)
    made = Builder(tmux_of(later)).build(entries, problems := {})
    assert not problems
    for old in entries:
        assert later.format(PLACE, made[old]) == bare.format(PLACE, old)


@pytest.mark.parametrize("with_sidebar", [False, True])
def test_agents_that_shared_a_window_come_back_in_its_layout(bare, with_sidebar):
    left = bare.window("work")
    below = bare.split(bare.split(left, ["-h", "-l", "40"]), ["-v", "-l", "8"])
    if with_sidebar:
        bare("select-pane", "-t", bare.split(left, ["-hb", "-l", "20"]), "-T", SIDEBAR_TITLE)
    entries = {pane: entry_of(bare, pane)._replace(session="api") for pane in (left, below)}
    made = Builder(tmux_of(bare)).build(entries, {})
    place = "#I #{pane_left},#{pane_top},#{pane_width},#{pane_height} #{window_panes}"
    shown = [bare.format(place, made[pane]) for pane in entries]
    assert shown == ["1 0,0,79,30 3", "1 80,22,40,8 3"]


def test_a_session_that_tmux_destroys_has_a_reason_and_the_rest_go_on(bare):
    bare.attach()
    bare("set-option", "-g", "destroy-unattached", "on")
    entries = {"gone": ENTRY, "index taken": ENTRY._replace(session="main")}
    made = Builder(tmux_of(bare)).build(entries, problems := {})
    assert "destroy-unattached" in problems["gone"]
    assert [bare.format("#S:#I", pane) for pane in made.values()] == ["main:1"]


def test_a_server_that_ends_with_its_first_session_has_the_same_reason(sandbox, monkeypatch):
    (sandbox.home / ".tmux.conf").write_text("set -g destroy-unattached on\n")
    monkeypatch.setattr(os, "environ", sandbox.env)
    assert Builder(Tmux(f"{sandbox.folder}/new")).build({"gone": ENTRY}, problems := {}) == {}
    assert "destroy-unattached" in problems["gone"]


def test_another_server_at_the_socket_gets_no_window(bare):
    builder = Builder(tmux_of(bare))
    successor = bare.replace()
    assert builder.build({"key": ENTRY}, problems := {}) == {}
    assert "another tmux server has taken the socket" in problems["key"]
    assert successor("list-sessions", "-F", "#S") == "main"
