"""`restart`, with an agent from a user's file that is resumed by its folder, as Aider is."""

import json
import sys
from pathlib import Path

import pytest

from support import machine, manual
from support.waiting import wait_equal, wait_for

BY_FOLDER = "[resume]\ncommand = wren --continue\nkept = --read-only"

pytestmark = pytest.mark.skipif(machine.PROCESSES == "ps", reason="ps cannot tell these flags")


def describe(desk, *parts):
    source = Path(manual.__file__).with_name("wren.py").read_text()
    (desk.sandbox.bin / "wren").write_text(f"#!{sys.executable} -IS\n{source}")
    (desk.sandbox.bin / "wren").chmod(0o755)
    manual.write(desk.home, "wren", manual.WREN, *parts)


def finish_a_turn(desk):
    """Returns its row."""
    pane = desk.server.window("work")
    desk.type(pane, "wren --read-only")
    wait_for(lambda: "wren>" in desk.text(pane))
    for line, state in (("work", "running"), ("finish", "done")):
        desk.type(pane, line)
        desk.server.wait_state(pane, state)
    return next(row for row in desk.sandbox.board() if row["pane"] == pane)


def restart(desk, row):
    return desk.server.cli("restart", "--pane", row["pane"], check=False, timeout=200).stdout


def test_it_waits_for_unsent_text_and_comes_back_by_its_folder(desk):
    describe(desk, manual.SCREEN, BY_FOLDER)
    row = finish_a_turn(desk)
    desk.server("send-keys", "-t", row["pane"], "-l", "half")
    wait_for(lambda: "half" in desk.text(row["pane"]))
    assert "pending, as its prompt box holds unsent text" in restart(desk, row)
    desk.server("send-keys", "-t", row["pane"], "C-u")
    wait_for(lambda: "restarts" not in json.loads(desk.server.cli("list", "--json").stdout))
    assert (desk.home / "launches").read_text() == "--read-only\n--continue --read-only\n"
    wait_equal(
        lambda: [(r["pane"], r["state"]) for r in desk.sandbox.board()], [(row["pane"], "done")]
    )


def played_wren(played, *parts):
    """One that has finished a turn."""
    manual.write(played.home, "wren", manual.WREN, *parts)
    played.write_program("wren", "")
    played.sleep(2)
    agent = played.start(command="wren --read-only", then=())
    for screen in ("Thinking (esc to stop)", "wren> "):
        played.server.panes[agent["pane"]].screen = screen
        played.processes.writes[played.server.panes[agent["pane"]].terminal.path] = played.now
        played.server.changed()
        played.sleep(3)
    return agent


def test_two_in_one_folder_are_left_as_we_cannot_tell_their_conversations_apart(played):
    first, second = (played_wren(played, manual.SCREEN, BY_FOLDER) for _ in range(2))
    why = f"its conversation is also open in {second['pane']}"
    assert f"not restarted, as {why}" in restart(played, first)
    assert played.is_running(first)


@pytest.mark.parametrize(
    ("parts", "why"),
    [
        ([manual.SCREEN], "we cannot resume that agent"),
        ([manual.SCREEN.replace("?P<draft>", ""), BY_FOLDER], "we cannot see its unsent text"),
    ],
    ids=["no resume", "no draft"],
)
def test_one_whose_file_says_too_little_is_left_at_once(played, parts, why):
    agent = played_wren(played, *parts)
    assert f"not restarted, as {why}" in restart(played, agent)
    assert played.is_running(agent)
