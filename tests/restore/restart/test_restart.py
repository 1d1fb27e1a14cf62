"""`restart`, with stand-ins that draw a prompt box."""

import json
import os
import shutil
import time

import pytest

from support.restarts import RESTS, board, expect_back, restart
from support.sandbox import is_running
from support.waiting import wait_equal, wait_for

# Appended to the worker, in a copy of the plugin. Once, after the named call, it kills ours.
KILL = """
import os
from claude_status.tmux.keyboard import Keyboard
import claude_status.restore.restart.worker as worker

def _killing(real):
    def call(*arguments, **named):
        result = real(*arguments, **named)
        if not os.path.exists(paths.home("killed")):
            open(paths.home("killed"), "w").close()
            tracker = int(open(paths.state("tracker.pid")).read())
            for pid in {victims}:
                os.kill(pid, 9)
        return result
    return call

{point} = _killing({point})
"""
# Appended to the recorder. Once, it kills the tracker as the restarted entry leaves the disk.
KILL_AT_HANDOVER = """
from claude_status.system import paths

def _write(record, entries, real=Record.write):
    real(record, entries)
    if any(entry.restarting for entry in entries.values()):
        open(paths.home("begun"), "w").close()
    elif os.path.exists(paths.home("begun")):
        os.rename(paths.home("begun"), paths.home("killed"))
        os.kill(os.getpid(), 9)

Record.write = _write
WRITE_PAUSE = 0.01
"""
POINTS = (
    "worker._is_ready",
    "worker._move",
    "keeper.keep",
    "ending._set",
    "ending._is_alive",
    "ending.ask_to_end",
    "ending.has_ended",
    "ending.release_pane",
    "comeback._Comeback._note",
    "Keyboard.press",
    "Keyboard.paste",
    "shells.type_line",
    "worker._resume",
)


def test_it_comes_back_in_its_pane_with_its_flags_title_mark_and_parking(desk):
    agent = desk.start(command="claude --model opus", then=RESTS)
    for words in (["rename", "Fix login"], ["park"]):
        desk.server.cli(*words, "--pane", agent["pane"])
    assert restart(desk, "--pane", agent["pane"]).stdout.endswith(": restarted\n")
    expect_back(desk, agent)
    assert desk.resumes()[0]["argv"][2:] == ["--model", "opus"]
    [row] = board(desk)["agents"]
    assert (row["title"], row["state"], row["parked"]) == ("Fix login", "done", True)
    assert "remain" not in desk.server("show-options", "-p", "-t", agent["pane"])


@pytest.mark.parametrize("command", ["exec claude", "claude; exec sh"])
def test_a_pane_whose_own_command_it_was_stays(desk, command):
    pane = desk.server.window("work", command=[command])
    wait_for(lambda: desk.notes("ready"))
    agent = desk.tell(pane, *RESTS)
    restart(desk, "--pane", pane)
    expect_back(desk, agent)
    assert "remain" not in desk.server("show-options", "-p", "-t", pane)


@pytest.mark.parametrize(
    ("shell", "screen"),
    [
        ("bash --norc", "main"),
        *((shell, "alternate") for shell in ("bash --norc", "zsh -f", "fish", "sh")),
    ],
)
def test_one_that_dies_without_tidying_its_terminal_comes_back(make_desk, shell, screen):
    if not shutil.which(shell.split()[0]):
        pytest.skip(f"{shell} is not installed")
    desk = make_desk(f"set -g default-command 'exec {shell}'\n")
    # Without this folder, fish starts to read every manual page.
    (desk.home / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
    desk.server("set", "-s", "extended-keys", "on", check=False)  # tmux 3.1 has none
    agent = desk.start(then=(*RESTS, f"messy {screen}"))
    restart(desk, "--pane", agent["pane"])
    expect_back(desk, agent)
    modes = desk.server("display", "-p", "-t", agent["pane"], "#{alternate_on}#{mouse_any_flag}")
    assert modes == "00"
    assert "─" not in desk.text(agent["pane"])


def test_one_in_which_nothing_was_said_starts_anew(desk):
    pane = desk.server.window("work")
    desk.type(pane, "claude --model opus")
    wait_for(lambda: board(desk)["agents"])
    session = desk.tell(pane, "box")["session"]
    restart(desk, "--pane", pane)
    assert desk.notes("launched")[-1]["argv"] == ["--session-id", session, "--model", "opus"]
    wait_equal(desk.recorded, {})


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
def test_it_waits_for_rest_and_the_board_says_so(desk, busy, why, relief):
    agent = desk.start(then=(*RESTS, busy))
    assert f"pending, as {why}\n" in restart(desk, "--pane", agent["pane"]).stdout
    assert list(board(desk)["restarts"].values()) == [why]
    assert "restart pending" in desk.server.cli("list").stdout
    assert is_running(agent["pid"])
    desk.tell(agent["pane"], relief)
    expect_back(desk, agent)


def test_a_pending_one_can_be_cancelled_and_a_users_exit_stays_an_exit(desk):
    first, second = (desk.start(then=("box", "prompt")) for _ in range(2))
    restart(desk, "--all", "--yes")
    desk.type(first["pane"], "/exit")
    wait_for(lambda: len(board(desk)["restarts"]) == 1)
    assert restart(desk, "--cancel").stdout == "Cancelled 1.\n"
    assert "restarts" not in board(desk)
    assert is_running(second["pid"])
    desk.expect_offered()


def test_only_a_batch_leaves_a_pane_that_someone_is_using(desk):
    agent = desk.start(then=RESTS)
    desk.server("select-window", "-t", agent["pane"])
    desk.server.attach()
    assert "someone is using its pane" in restart(desk, "--all", "--yes").stdout
    restart(desk, "--pane", agent["pane"])
    expect_back(desk, agent)


def test_a_failure_stops_the_batch_after_its_three_and_loses_nothing(desk):
    agents = [desk.start(then=RESTS) for _ in range(4)]
    wait_for(lambda: all(time.time() - row["since"] > 1 for row in board(desk)["agents"]))
    (desk.home / "broken").touch()
    result = restart(desk, "--all", "--yes", check=False)
    assert result.returncode == 1
    assert result.stdout.count("failed: claude ended at once") == 3
    assert result.stdout.count("the batch has stopped") == 1
    ended = [agent for agent in agents if not is_running(agent["pid"])]
    assert [desk.server.state(agent["pane"]) for agent in ended] == ["error"] * 3
    (desk.home / "broken").unlink()
    assert "Resumed 3 conversations." in desk.restore().stdout
    wait_equal(lambda: [row["agent"] for row in board(desk)["agents"]], ["claude"] * 4)


def test_it_leaves_one_that_would_lack_a_limit_until_the_user_has_seen_that(desk, terminal):
    agent = desk.start(command="claude --append-system-prompt careful", then=RESTS)
    for how in (["--all"], ["--pane", agent["pane"]]):
        result = restart(desk, *how, "--yes", check=False)
        assert result.returncode == 1
        assert "not restarted, as it would lack --append-system-prompt" in result.stdout
    command = desk.sandbox.root / "scripts/claude-status"
    user = terminal(command, "restart", "--pane", agent["pane"], **desk.server.env)
    user.wait_for(r"Restart it without --append-system-prompt.*\[y/N\]")
    user.type("y\n")
    expect_back(desk, agent)


def test_it_leaves_a_conversation_that_is_open_twice(desk):
    first = desk.start(then=RESTS)
    second = desk.start(command=f"claude --resume {first['session']}", then=RESTS)
    said = restart(desk, "--pane", first["pane"], check=False).stdout
    assert f"not restarted, as its conversation is also open in {second['pane']}" in said
    assert is_running(first["pid"])


def test_an_end_that_looks_like_an_exit_is_kept(desk):
    agent = desk.start(command="gemini", then=("prompt", "start", "box"))
    (desk.home / "broken").touch()
    assert "failed" in restart(desk, "--pane", agent["pane"], check=False).stdout
    desk.expect_offered(agent)


def test_outdated_takes_only_the_older_and_setup_and_doctor_offer_it(desk):
    old, new = (desk.start(then=RESTS) for _ in range(2))
    folder = desk.home / ".claude/sessions"
    folder.mkdir(parents=True)
    for agent, version in ((old, "2.1.99"), (new, "2.1.358")):
        status = {"pid": agent["pid"], "status": "idle", "version": version}
        (folder / f"{agent['pid']}.json").write_text(json.dumps(status))
    assert "1 running agent is outdated" in desk.server.cli("setup", "claude", "--yes").stdout
    assert desk.server.cli("doctor", check=False).stdout.count("restart --outdated") == 1
    assert "pass --yes" in restart(desk, "--outdated", check=False).stderr
    assert "it runs 2.1.99, and 2.1.358 is" in restart(desk, "--outdated", "--yes").stdout
    expect_back(desk, old)
    assert restart(desk, "--outdated").stdout == "No running agent is outdated.\n"


def test_a_program_that_was_replaced_makes_its_agents_outdated(desk):
    agent = desk.start(command="gemini", then=("prompt", "start", "box"))
    assert restart(desk, "--outdated").stdout == "No running agent is outdated.\n"

    def is_offered():  # a process's start is known only to a second
        os.utime(desk.sandbox.bin / "gemini", (0, 0))
        return "has been replaced" in restart(desk, "--outdated", check=False).stdout

    wait_for(is_offered)
    restart(desk, "--outdated", "--yes")
    expect_back(desk, agent)


def test_kill_9_as_the_old_entry_goes_loses_no_title_or_mark(sandbox, make_desk):
    sandbox.root = sandbox.copy_plugin("mortal")
    with open(sandbox.root / "python/claude_status/restore/record/records.py", "a") as records:
        records.write(KILL_AT_HANDOVER)
    desk = make_desk()
    agent = desk.start(then=RESTS)
    desk.server.cli("rename", "Fix login", "--pane", agent["pane"])
    restart(desk, "--pane", agent["pane"], check=False)
    wait_for((desk.home / "killed").exists)
    expect_back(desk, agent)
    assert [(row["title"], row["state"]) for row in board(desk)["agents"]] == [
        ("Fix login", "done")
    ]


@pytest.mark.parametrize(
    ("point", "victims"),
    [
        *((point, "tracker, os.getpid()") for point in POINTS),
        ("ending.ask_to_end", "[tracker]"),
        ("ending.ask_to_end", "[os.getpid()]"),
        ("shells.type_line", "[tracker]"),
    ],
)
def test_kill_9_at_any_point_loses_no_conversation(sandbox, make_desk, point, victims):
    """Gemini's goodbye gives no reason, so only our own note tells this end from the user's."""
    sandbox.root = sandbox.copy_plugin("mortal")
    with open(sandbox.root / "python/claude_status/restore/restart/worker.py", "a") as worker:
        worker.write(KILL.format(point=point, victims=victims))
    desk = make_desk()
    agent = desk.start(command="ONLY_ITS_OWN=1 gemini", then=("prompt", "start", "box"))
    restart(desk, "--pane", agent["pane"], check=False)
    assert (desk.home / "killed").exists()
    expect_back(desk, agent)
    assert desk.resumes()[0]["env"]["ONLY_ITS_OWN"] == "1"
    assert "remain" not in desk.server("show-options", "-p", "-t", agent["pane"])
