"""`restart`, with stand-ins that draw a prompt box."""

import json
import re
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

from claude_status import protocol
from claude_status.restore.record.record_file import Record
from claude_status.restore.restart import comeback, ending, keeper, worker
from claude_status.restore.restart.stages import Restart
from claude_status.system.locks import locked
from claude_status.tmux import shells
from support.played_desk import Killed
from support.restarts import RESTS, board, expect_back, restart
from support.waiting import wait_equal, wait_for

# Runs in place of the worker. After its first paste, it kills the tracker and itself.
MORTAL_WORKER = """
import contextlib, os, sys
sys.path.insert(0, sys.argv[1])
from claude_status.cli import commands
from claude_status.restore.restart import worker
from claude_status.tmux.keyboard import Keyboard

def paste(*arguments, real=Keyboard.paste):
    real(*arguments)
    os.kill(int(sys.argv[2]), 9)
    os.kill(os.getpid(), 9)

for stream in (1, 2):  # the keeper would hold the test's pipes open
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
Keyboard.paste, worker.locked = paste, contextlib.nullcontext
commands.dispatch(["restart", "--work"])
"""
POINTS = [
    (worker, "_is_ready"),
    (worker, "_move"),
    (keeper, "keep"),
    (ending, "_set"),
    (ending, "_is_alive"),
    (ending, "ask_to_end"),
    (ending, "has_ended"),
    (ending, "release_pane"),
    (comeback._Comeback, "_note"),
    (shells, "type_line"),
    (worker, "_resume"),
]


def test_it_comes_back_in_its_pane_with_its_flags_title_mark_and_parking(played):
    agent = played.start(command="claude --model opus", then=RESTS)
    for words in (["rename", "Fix login"], ["park"]):
        played.server.cli(*words, "--pane", agent["pane"])
    assert restart(played, "--pane", agent["pane"]).stdout.endswith(": restarted\n")
    expect_back(played, agent)
    assert played.resumes()[0]["argv"][2:] == ["--model", "opus"]
    [row] = board(played)["agents"]
    assert (row["title"], row["state"], row["parked"]) == ("Fix login", "done", True)
    assert "remain" not in str(played.server.options)


def test_a_pane_whose_own_command_it_was_stays(desk):
    panes = [desk.server.window("work", command=[c]) for c in ("exec claude", "claude; exec sh")]
    wait_for(lambda: len(desk.notes("ready")) == 2)
    agents = [desk.tell(pane, *RESTS) for pane in panes]
    restart(desk, "--all", "--yes")
    expect_back(desk, *agents)
    assert not any("remain" in desk.server("show-options", "-p", "-t", pane) for pane in panes)


def test_one_in_which_nothing_was_said_starts_afresh(played):
    pane = played.server.window("work")
    played.type(pane, "claude --model opus")
    wait_for(lambda: board(played)["agents"])
    session = played.tell(pane, "box")["session"]
    restart(played, "--pane", pane)
    assert played.notes("launched")[-1]["argv"] == ["--session-id", session, "--model", "opus"]
    wait_equal(played.recorded, {})


@pytest.mark.parametrize(
    ("busy", "why", "relief"),
    [
        ("prompt", "it is in a turn", "finish"),
        ("ask", "it is at a dialog", "finish"),
        ("background", "it has work in the background", "finish"),
        ("wakeup", "it will wake itself", "finish"),
        ("box half a thought", "its prompt box holds unsent text", "box"),
    ],
)
def test_it_waits_for_rest_and_the_board_says_so(played, busy, why, relief):
    agent = played.start(then=(*RESTS, busy))
    assert f"pending, as {why}\n" in restart(played, "--pane", agent["pane"]).stdout
    assert list(board(played)["restarts"].values()) == [why]
    assert "restart pending" in played.server.cli("list").stdout
    assert played.is_running(agent)
    played.tell(agent["pane"], relief)
    expect_back(played, agent)


def test_a_pending_one_can_be_cancelled_and_a_users_exit_stays_an_exit(played):
    first, second = (played.start(then=("box", "prompt")) for _ in range(2))
    restart(played, "--all", "--yes")
    played.type(first["pane"], "/exit")
    wait_for(lambda: len(board(played)["restarts"]) == 1)
    assert restart(played, "--cancel").stdout == "Cancelled 1.\n"
    assert "restarts" not in board(played)
    assert played.is_running(second)
    played.expect_offered()


def test_only_a_batch_leaves_a_pane_that_someone_is_using(played):
    agent = played.start(then=RESTS)
    played.server.attach().go(agent["pane"])
    assert "someone is using its pane" in restart(played, "--all", "--yes").stdout
    restart(played, "--pane", agent["pane"])
    expect_back(played, agent)


def test_a_failure_stops_the_batch_after_its_three_and_loses_nothing(played):
    agents = [played.start(then=RESTS) for _ in range(4)]
    wait_for(lambda: all(time.time() - row["since"] > 1 for row in board(played)["agents"]))
    (played.home / "broken").touch()
    result = restart(played, "--all", "--yes", check=False)
    assert result.returncode == 1
    assert result.stdout.count("failed: claude ended at once") == 3
    assert result.stdout.count("the batch has stopped") == 1
    ended = [agent for agent in agents if not played.is_running(agent)]
    assert [played.server.state(agent["pane"]) for agent in ended] == ["error"] * 3
    (played.home / "broken").unlink()
    assert "Resumed 3 conversations." in played.restore().stdout
    wait_equal(lambda: [row["agent"] for row in board(played)["agents"]], ["claude"] * 4)


def test_it_leaves_one_that_would_lack_a_limit_until_the_user_has_seen_that(played):
    agent = played.start(command="claude --append-system-prompt careful", then=RESTS)
    for how in (["--all"], ["--pane", agent["pane"]]):
        result = restart(played, *how, "--yes", check=False)
        assert result.returncode == 1
        assert "not restarted, as it would lack --append-system-prompt" in result.stdout
    asked = restart(played, "--pane", agent["pane"], answers="y\n").stdout
    assert re.search(r"Restart it without --append-system-prompt.*\[y/N\]", asked)
    expect_back(played, agent)


def test_it_leaves_a_conversation_that_is_open_twice(played):
    first = played.start(then=RESTS)
    second = played.start(command=f"claude --resume {first['session']}", then=RESTS)
    said = restart(played, "--pane", first["pane"], check=False).stdout
    assert f"not restarted, as its conversation is also open in {second['pane']}" in said
    assert played.is_running(first)


def test_an_end_that_looks_like_an_exit_is_kept(played):
    agent = played.start(command="gemini", then=("prompt", "start", "box"))
    (played.home / "broken").touch()
    assert "failed" in restart(played, "--pane", agent["pane"], check=False).stdout
    played.expect_offered(agent)


def running(desk, agent, version):
    """Claude's status file says which version runs."""
    file = desk.home / f".claude/sessions/{agent['pid']}.json"
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(json.dumps({"pid": agent["pid"], "status": "idle", "version": version}))
    return agent


def test_outdated_takes_only_the_older(played):
    old, _ = (running(played, played.start(then=RESTS), v) for v in ("2.1.99", "2.1.358"))
    assert "pass --yes" in restart(played, "--outdated", check=False).stderr
    assert "it runs 2.1.99, and 2.1.358 is" in restart(played, "--outdated", "--yes").stdout
    expect_back(played, old)
    assert restart(played, "--outdated").stdout == "No running agent is outdated.\n"


def test_setup_and_doctor_offer_to_restart_an_outdated_agent(desk):
    running(desk, desk.start(), "2.1.99")
    assert "1 running agent is outdated" in desk.server.cli("setup", "claude", "--yes").stdout
    assert desk.server.cli("doctor", check=False).stdout.count("restart --outdated") == 1


def test_a_program_that_was_replaced_makes_its_agents_outdated(played):
    agent = played.start(command="gemini", then=("prompt", "start", "box"))
    assert restart(played, "--outdated").stdout == "No running agent is outdated.\n"
    played.born[agent["pid"]] = (played.bin / "gemini").stat().st_ctime - 10
    assert "has been replaced" in restart(played, "--outdated", "--yes").stdout
    expect_back(played, agent)


def test_kill_9_as_the_old_entry_goes_loses_no_title_or_mark(played):
    """The next tracker gets state.json as it was when the record lost the old entry."""
    state, saved = played.home / "state.json", []

    def write(record, entries, real=Record.write):
        real(record, entries)
        if not any(entry.pid == agent["pid"] for entry in entries.values()):
            saved.append((state.read_text(), Path(record.path).read_text() if entries else ""))

    agent = played.start(then=RESTS)
    played.server.cli("rename", "Fix login", "--pane", agent["pane"])
    [file] = played.files()
    with mock.patch.object(Record, "write", write):
        restart(played, "--pane", agent["pane"])
        wait_for(lambda: saved)
    played.kill_tracker()
    state.write_text(saved[0][0])
    file.write_text(saved[0][1]) if saved[0][1] else file.unlink(missing_ok=True)
    expect_back(played, agent)
    [row] = board(played)["agents"]
    assert (row["title"], row["state"]) == ("Fix login", "done")


@pytest.mark.parametrize(
    ("owner", "name", "victims"),
    [
        *((*point, "tracker worker") for point in POINTS),
        (ending, "ask_to_end", "tracker"),
        (ending, "ask_to_end", "worker"),
        (shells, "type_line", "tracker"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_kill_9_at_any_point_loses_no_conversation(played, owner, name, victims):
    """Gemini's goodbye gives no reason, so only our own note tells this end from the user's."""
    real, killed = getattr(owner, name), []

    def kill_once(*arguments, **named):
        result = real(*arguments, **named)
        if not killed:
            killed.append(True)
            if "tracker" in victims:
                played.kill_tracker()
            if "worker" in victims:
                raise Killed
        return result

    agent = played.start(command="ONLY_ITS_OWN=1 gemini", then=("prompt", "start", "box"))
    with mock.patch.object(owner, name, kill_once):
        restart(played, "--pane", agent["pane"], check=False)
    assert killed
    expect_back(played, agent)
    assert played.resumes()[0]["env"]["ONLY_ITS_OWN"] == "1"
    assert "remain" not in str(played.server.options)


@pytest.mark.parametrize("is_back", [True, False], ids=["it is back", "its pane was killed"])
def test_a_worker_that_takes_over_finds_the_old_entry_gone(played, is_back):
    """The first worker is killed just after its signal."""

    def die_after(tmux, entry, shell, real=ending.ask_to_end):
        real(tmux, entry, shell)
        if is_back:
            played.server.shell(entry.pane).run(f"claude --resume {entry.session_id}")
        else:
            played.server.close(entry.pane)
        wait_for(lambda: not any(each["pid"] == entry.pid for each in played.recorded().values()))
        raise Killed

    agent = played.start(then=RESTS)
    with mock.patch.object(ending, "ask_to_end", die_after):
        said = restart(played, "--pane", agent["pane"], check=False).stdout
    assert said.endswith(": restarted\n" if is_back else "failed: its pane was killed\n")
    assert len(played.resumes()) == is_back
    assert "restarts" not in board(played)


def test_a_real_kill_9_between_the_paste_and_enter_loses_nothing(desk):
    sandbox = desk.sandbox
    agent = desk.start(command="ONLY_ITS_OWN=1 gemini", then=("prompt", "start", "box"))
    [row] = sandbox.board()
    tracker = sandbox.tracker_pid()
    with locked(str(sandbox.state / "restart.lock")):  # so the tracker starts no worker
        sandbox.ask(protocol.AddRestarts(restarts=[Restart(row["id"], "gemini")._asdict()]))
        killed = sandbox.run(sys.executable, "-c", MORTAL_WORKER, sandbox.root / "python", tracker)
    assert killed.returncode == -9, sandbox.log()
    board(desk)  # starts the next tracker
    expect_back(desk, agent)
    assert desk.resumes()[0]["env"]["ONLY_ITS_OWN"] == "1"
    assert "remain" not in desk.server("show-options", "-p", "-t", agent["pane"])
