"""What is recorded, and that the record survives."""

import inspect
import json
import os
import time
from pathlib import Path

import pytest

from claude_status import agents
from claude_status.agents import specs
from claude_status.restore.record import record_file as record
from support.waiting import wait_equal, wait_for


def source_of_reader(spec):
    """Its classes, and the files that a large reader is split into."""
    classes = [inspect.getsource(base) for base in spec.reader.__mro__[:-1]]
    files = Path(agents.__file__).parent.glob(f"builtin/{spec.name}/*.py")
    return "".join(classes + [file.read_text(encoding="utf-8") for file in files])


def test_the_list_of_agents_with_no_goodbye_is_complete():
    silent = {name for name, spec in specs().items() if "Exited" not in source_of_reader(spec)}
    assert silent == {name for name, spec in specs().items() if not spec.says_goodbye}


def test_nothing_that_was_said_is_recorded(desk):
    command = "API_KEY=secret claude --model opus --api-key secret 'the secret prompt'"
    agent = desk.start(command=command, then=("prompt", "finish", "prompt", "ask"))
    wait_equal(lambda: desk.recorded()[agent["session"]]["todo"], "cut_off_at_dialog")
    (file,) = desk.files()
    assert "secret" not in file.read_text()
    assert json.loads(file.read_text())["version"] == record.FORMAT.version
    assert file.stat().st_mode & 0o077 == 0


def test_the_entry_follows_clear_and_ignores_other_agents(desk):
    pane = desk.start()["pane"]
    desk.tell(pane, "/clear")
    wait_equal(desk.recorded, {})  # nothing has been said in the new one
    agent = desk.tell(pane, "prompt", "nest")
    headless = desk.server.window("batch")
    desk.type(headless, "claude -p")
    desk.tell(headless, "prompt")
    desk.server.cli("set", "running", "--pane", "%0")
    desk.crash()
    desk.expect_offered(agent)


def test_events_that_change_no_entry_write_nothing(desk):
    agent = desk.start()
    wait_equal(lambda: desk.recorded()[agent["session"]]["todo"], "cut_off_mid_turn")
    written = desk.files()[0].stat().st_mtime_ns
    desk.tell(agent["pane"], *["prompt"] * 10)
    desk.server.settle()
    desk.sandbox.kill_tracker(15)
    assert desk.files()[0].stat().st_mtime_ns == written


def test_later_servers_erase_nothing_and_other_servers_see_nothing(desk, make_desk):
    first = desk.start()
    desk.reboot()
    desk.reboot()
    second = desk.start()
    desk.crash()
    other = make_desk()
    third = other.start()
    other.crash()
    desk.expect_offered(first, second)
    other.expect_offered(third)
    assert f"--socket {other.server.socket}" in desk.restore("--dry-run").stdout
    assert "Forgot 2 conversations" in desk.restore("--forget").stdout
    desk.expect_offered()
    other.expect_offered(third)


@pytest.mark.parametrize("tracker_runs", [True, False])
@pytest.mark.parametrize("damage", ['{"version": 1, "sock', '{"version": 2}', "[]"])
def test_a_damaged_record_is_set_aside(desk, damage, tracker_runs):
    desk.start()
    (file,) = desk.files()
    if not tracker_runs:
        desk.sandbox.kill_tracker(15)
    else:
        wait_for(lambda: "cut_off_mid_turn" in file.read_text())
    file.write_text(damage)
    said = desk.restore("--dry-run").stdout
    (aside,) = desk.files("*.damaged")
    assert str(aside) in said
    wait_for(desk.recorded)
    assert aside.read_text() == damage


def test_a_month_with_the_machine_off_loses_nothing(desk):
    agent = desk.start()
    desk.crash()
    wait_for(lambda: desk.entry(agent)["cut_at"])
    desk.sandbox.kill_tracker(15)
    (file,) = desk.files()
    content, then = json.loads(file.read_text()), time.time() - 30 * 86400
    for entry in content["entries"].values():
        entry["cut_at"] = then
    file.write_text(json.dumps(content))
    os.utime(file, (then, then))
    desk.expect_offered(agent)


def test_the_record_is_bounded_by_age_and_count():
    now, kept = time.time(), record.Record("/socket")
    entry = record.Entry("claude", "", "/", [], {}, "", 0, "", "", "", "", 0, "", 0)
    kept.entries = {"live": entry, "old": entry._replace(cut_at=now - 15 * 86400)}
    assert kept.excess(now) == ["old"]
    kept.entries |= {str(n): entry._replace(cut_at=now - n) for n in range(501)}
    assert kept.excess(now) == ["500", "old"]
