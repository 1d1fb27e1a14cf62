"""`claude-status restore`."""

import os
import shutil
import signal
from itertools import accumulate

from claude_status.restore.resume import restorer
from support.played_desk import Worker
from support.waiting import wait_equal, wait_for

PLACE = "#{session_name}:#{window_index}.#{pane_index} #{window_name}"


def places(desk, notes):
    return {note["session"]: desk.server.format(PLACE, note["pane"]) for note in notes}


def test_with_no_server_everything_is_made_again(desk):
    (desk.home / "api").mkdir()
    config = f"CLAUDE_CONFIG_DIR='{desk.home}/other config'"
    first = desk.start(command=f"{config} claude --model opus", cwd=desk.home / "api")
    second = desk.start(desk.server.split(first["pane"]), "gemini")
    pane = desk.server("new-session", "-dPF", "#{pane_id}", "-s", "a ##{pid} b", "-n", "x##(y)\\;")
    desk.server("move-window", "-s", pane, "-t", "$1:7")
    third = desk.start(pane)
    before = places(desk, [first, second, third])
    desk.crash()

    command = f"cd '{desk.home}/api' && {config} claude --resume {first['session']} --model opus"
    wait_for(lambda: command in desk.restore("--dry-run").stdout.splitlines())
    assert not desk.server.pid
    assert "3 conversations wait to be" in desk.sandbox.cli("doctor", check=False).stdout

    said = desk.restore().stdout
    assert "[3/3]" in said
    assert "Resumed 3 conversations." in said
    assert places(desk, desk.resumes()) == before
    (back,) = [note for note in desk.resumes() if note["session"] == first["session"]]
    assert (back["cwd"], back["config"]) == (first["cwd"], first["config"])
    assert back["argv"] == ["--resume", first["session"], "--model", "opus"]

    assert "No conversation" in desk.restore().stdout
    assert len(desk.resumes()) == 3


def test_the_to_do_list_comes_back_and_survives_start_up_and_another_reboot(played):
    turns = {
        ("done", "finished"): ("prompt", "finish"),
        ("error", "cut_off_mid_turn"): ("prompt",),
        ("error", "cut_off_at_dialog"): ("prompt", "ask"),
        ("idle", "fresh"): ("prompt", "finish"),
    }
    agents = {todo: played.start(then=lines) for todo, lines in turns.items()}
    played.server.cli("set", "idle", "--pane", agents["idle", "fresh"]["pane"])
    expected = {agent["session"]: todo for todo, agent in agents.items()}

    def board():
        return {row["session_id"]: (row["state"], row["reason"]) for row in played.board()}

    for _ in range(2):
        played.reboot()
        played.restore()
        wait_equal(board, expected)
        for note in played.resumes()[-4:]:
            played.tell(note["pane"], "start")
        played.settle()
        wait_equal(board, expected)
    assert played.server.state(played.server.attach().press("next")) == "error"


def test_an_agent_that_sends_no_hook_until_its_first_prompt(played):
    agent = played.start(command="copilot")
    for _ in range(2):
        played.reboot()
        played.restore()
        (row,) = played.board()
        assert (row["session_id"], row["reason"]) == (agent["session"], "cut_off_mid_turn")


def test_what_is_missing_is_reported_and_kept_and_the_rest_go_on(played):
    (played.home / "gone").mkdir()
    folder, transcript = played.start(cwd=played.home / "gone"), played.start()
    program, fine = played.start(command="gemini"), played.start()
    played.reboot()
    shutil.rmtree(played.home / "gone")
    (played.home / f"{transcript['session']}.jsonl").unlink()
    (played.bin / "gemini").unlink()
    result = played.restore(check=False)
    assert result.returncode == 1
    for missing in (f"folder {folder['cwd']}", f"{transcript['session']}.jsonl", "program gemini"):
        assert f"{missing} is missing" in result.stdout
    assert [note["session"] for note in played.resumes()] == [fine["session"]]
    waiting = {agent["session"] for agent in (folder, transcript, program)}
    wait_equal(lambda: {id for id, entry in played.recorded().items() if entry["cut_at"]}, waiting)


def test_a_failed_resume_stays_and_is_tried_again_in_the_same_pane(played):
    played.start()
    played.reboot()
    (played.home / "broken").touch()
    assert "claude ended at once" in played.restore(check=False).stdout
    (played.home / "broken").unlink()
    played.restore()
    failed, resumed = played.resumes()
    assert failed["pane"] == resumed["pane"]


def test_a_crashed_agent_returns_to_its_pane_wherever_that_is_now(played):
    agent = played.start()
    os.kill(agent["pid"], signal.SIGKILL)
    played.expect_offered(agent)
    played.server.sessions["main"].windows.reverse()
    played.restore()
    assert [note["pane"] for note in played.resumes()] == [agent["pane"]]


def test_run_from_the_agents_own_pane(played):
    played.start("%0")
    played.reboot()
    shell = played.server.shell("%0")
    shell.give_terminal(played.processes.start(["claude-status"], shell.pid, pid=os.getpid()))
    began_at = played.now
    assert "Resumed 1 conversation." in played.restore().stdout
    assert played.resumes()[0]["pane"] != "%0"
    assert played.now - began_at < restorer.SHELL_TIMEOUT / 2


def test_a_slow_shell_is_waited_for_and_a_busy_pane_is_left_alone(played):
    agents = [played.start(), played.start()]
    played.reboot()
    slow, busy = played.server.window("work"), played.server.window("work")
    played.server.shell(slow).busy_until = played.now + 5
    played.server.shell(busy).busy_until = float("inf")
    played.restore()
    panes = {note["session"]: note["pane"] for note in played.resumes()}
    assert panes[agents[0]["session"]] == slow
    assert panes[agents[1]["session"]] not in (slow, busy)
    assert not played.server.shell(busy).typed


def test_many_start_three_at_a_time_visible_first_and_once_each(played):
    for _ in range(10):
        played.start()
    played.reboot()
    panes = [played.server.window("work") for _ in range(10)]
    played.server.attach().go(panes[5])
    played.boot_time = 1
    assert played.restore().stdout.count(": resumed") == 10
    assert played.resumes()[0]["pane"] == panes[5]
    assert sorted(note["pane"] for note in played.resumes()) == sorted(panes)
    steps = ({"launched": 1, "ready": -1}.get(note["what"], 0) for note in played.all_notes)
    assert max(accumulate(steps)) == 3


def test_a_second_restore_waits_for_the_first_and_resumes_nothing_again(played):
    agents = [played.start() for _ in range(4)]
    played.reboot()
    panes = [played.server.window("work") for _ in agents]
    played.boot_time = 1
    second = Worker(played, "restore", "--socket", played.server.socket)
    said = played.restore().stdout
    wait_for(lambda: second.poll() is not None)
    assert "Waiting for another restore to end." in said  # both print to the same stream
    assert sorted(note["pane"] for note in played.resumes()) == sorted(panes)
    assert {note["session"] for note in played.resumes()} == {each["session"] for each in agents}
