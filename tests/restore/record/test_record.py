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
from support.played_programs import StandIn
from support.waiting import wait_equal, wait_for


def source_of_reader(spec):
    """Its classes, and the files that a large reader is split into."""
    classes = [inspect.getsource(base) for base in spec.reader.__mro__[:-1]]
    files = Path(agents.__file__).parent.glob(f"builtin/{spec.name}/*.py")
    return "".join(classes + [file.read_text(encoding="utf-8") for file in files])


def test_the_list_of_agents_with_no_goodbye_is_complete():
    silent = {name for name, spec in specs().items() if "Exited" not in source_of_reader(spec)}
    assert silent == {name for name, spec in specs().items() if not spec.says_goodbye}


def test_nothing_that_was_said_is_recorded(played):
    command = "API_KEY=secret claude --model opus --api-key secret 'the secret prompt'"
    agent = played.start(command=command, then=("prompt", "finish", "prompt", "ask"))
    wait_equal(lambda: played.recorded()[agent["session"]]["todo"], "cut_off_at_dialog")
    (file,) = played.files()
    assert "secret" not in file.read_text()
    assert json.loads(file.read_text())["version"] == record.FORMAT.version
    assert file.stat().st_mode & 0o077 == 0


def test_the_entry_follows_clear_and_ignores_other_agents(played):
    pane = played.start()["pane"]
    played.tell(pane, "/clear")
    wait_equal(played.recorded, {})  # nothing has been said in the new one
    agent = played.tell(pane, "prompt")
    pid = played.processes.start(["claude"], agent["pid"], job=False, env=agent["env"])
    nested = StandIn(played, ["claude"], agent["env"], agent["cwd"], pid=pid)
    nested.obey("prompt")
    played.sleep(1)
    nested.leave()
    headless = played.server.window("batch")
    played.type(headless, "claude -p")
    played.tell(headless, "prompt")
    played.server.cli("set", "running", "--pane", "%0")
    played.crash()
    played.expect_offered(agent)


def test_events_that_change_no_entry_write_nothing(played):
    agent = played.start()
    wait_equal(lambda: played.recorded()[agent["session"]]["todo"], "cut_off_mid_turn")
    written = played.files()[0].stat().st_mtime_ns
    played.tell(agent["pane"], *["prompt"] * 10)
    played.settle()
    played.kill_tracker(15)
    assert played.files()[0].stat().st_mtime_ns == written


def test_later_servers_erase_nothing_and_other_servers_see_nothing(played):
    first = played.start()
    played.reboot()
    played.reboot()
    second = played.start()
    played.crash()
    ours, played.tmux = played.tmux, played.start_tmux()
    third = played.start()
    played.crash()
    played.expect_offered(third)
    other, played.tmux = played.tmux, ours
    played.expect_offered(first, second)
    assert f"--socket {other.socket}" in played.restore("--dry-run").stdout
    assert "Forgot 2 conversations" in played.restore("--forget").stdout
    played.expect_offered()
    played.tmux = other
    played.expect_offered(third)


@pytest.mark.parametrize("tracker_runs", [True, False])
@pytest.mark.parametrize("damage", ['{"version": 1, "sock', '{"version": 2}', "[]"])
def test_a_damaged_record_is_set_aside(played, damage, tracker_runs):
    played.start()
    (file,) = played.files()
    if not tracker_runs:
        played.kill_tracker(15)
    else:
        wait_for(lambda: "cut_off_mid_turn" in file.read_text())
    file.write_text(damage)
    said = played.restore("--dry-run").stdout
    (aside,) = played.files("*.damaged")
    assert str(aside) in said
    wait_for(played.recorded)
    assert aside.read_text() == damage


def test_a_month_with_the_machine_off_loses_nothing(played):
    agent = played.start()
    played.crash()
    wait_for(lambda: played.entry(agent)["cut_at"])
    played.kill_tracker(15)
    (file,) = played.files()
    content, then = json.loads(file.read_text()), time.time() - 30 * 86400
    for entry in content["entries"].values():
        entry["cut_at"] = then
    file.write_text(json.dumps(content))
    os.utime(file, (then, then))
    played.expect_offered(agent)


def test_the_record_is_bounded_by_age_and_count():
    now, kept = time.time(), record.Record("/socket")
    entry = record.Entry("claude", "", "/", [], {}, "", 0, "", "", "", "", 0, "", 0)
    kept.entries = {"live": entry, "old": entry._replace(cut_at=now - 15 * 86400)}
    assert kept.excess(now) == ["old"]
    kept.entries |= {str(n): entry._replace(cut_at=now - n) for n in range(501)}
    assert kept.excess(now) == ["500", "old"]
