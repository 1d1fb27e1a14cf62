"""`claude-status restore`."""

import os
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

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

    said = desk.restore().stdout
    assert "[3/3]" in said
    assert "Resumed 3 conversations." in said
    assert places(desk, desk.resumes()) == before
    (back,) = [note for note in desk.resumes() if note["session"] == first["session"]]
    assert (back["cwd"], back["config"]) == (first["cwd"], first["config"])
    assert back["argv"] == ["--resume", first["session"], "--model", "opus"]

    assert "No conversation" in desk.restore().stdout
    assert len(desk.resumes()) == 3


def test_unusual_names_and_folders_come_back_as_they_were(desk):
    agents = []
    for number, name in enumerate(["a#{pid}#b", "a;b;", "$work", "$1", "x␞y", "-n", "two\nlines"]):
        (desk.home / name).mkdir()
        word = name.replace("#", "##").removesuffix(";") + ("\\;" if name.endswith(";") else "")
        new = ["new-session", "-dPF", "#{pane_id}", "-n", word, "-c", f"{desk.home}/{word}"]
        pane = desk.server(*new, "-s", f"s{number}" if "\n" in name else word)
        agents.append(desk.start(pane))
    assert agents[-1]["cwd"].endswith("two\nlines")
    before = places(desk, agents)
    desk.crash()
    desk.restore()
    assert places(desk, desk.resumes()) == before
    assert {note["cwd"] for note in desk.resumes()} == {agent["cwd"] for agent in agents}
    for note in desk.resumes():
        assert desk.server.format("#{pane_current_path}", note["pane"]) == note["cwd"]


def test_the_to_do_list_comes_back_and_survives_start_up_and_another_reboot(desk):
    turns = {
        ("done", "finished"): ("prompt", "finish"),
        ("error", "cut_off_mid_turn"): ("prompt",),
        ("error", "cut_off_at_dialog"): ("prompt", "ask"),
        ("idle", "fresh"): ("prompt", "finish"),
    }
    agents = {todo: desk.start(then=lines) for todo, lines in turns.items()}
    desk.server.cli("set", "idle", "--pane", agents["idle", "fresh"]["pane"])
    expected = {agent["session"]: todo for todo, agent in agents.items()}

    def board():
        return {row["session_id"]: (row["state"], row["reason"]) for row in desk.sandbox.board()}

    for _ in range(2):
        desk.reboot()
        desk.restore()
        wait_equal(board, expected)
        for note in desk.resumes()[-4:]:
            desk.tell(note["pane"], "start")
        desk.server.settle()
        wait_equal(board, expected)
    screen = desk.server.attach()
    screen.press("a")
    wait_for(lambda: screen.format("#{@claude_pane_status}") == "error")


def test_an_agent_that_sends_no_hook_until_its_first_prompt(desk):
    agent = desk.start(command="copilot")
    for _ in range(2):
        desk.reboot()
        desk.restore()
        (row,) = desk.sandbox.board()
        assert (row["session_id"], row["reason"]) == (agent["session"], "cut_off_mid_turn")


def test_what_is_missing_is_reported_and_kept_and_the_rest_go_on(desk):
    (desk.home / "gone").mkdir()
    folder, transcript = desk.start(cwd=desk.home / "gone"), desk.start()
    program, fine = desk.start(command="gemini"), desk.start()
    desk.reboot()
    shutil.rmtree(desk.home / "gone")
    (desk.home / f"{transcript['session']}.jsonl").unlink()
    (desk.sandbox.bin / "gemini").unlink()
    result = desk.restore(check=False)
    assert result.returncode == 1
    for missing in (f"folder {folder['cwd']}", f"{transcript['session']}.jsonl", "program gemini"):
        assert f"{missing} is missing" in result.stdout
    assert [note["session"] for note in desk.resumes()] == [fine["session"]]
    waiting = {agent["session"] for agent in (folder, transcript, program)}
    wait_equal(lambda: {id for id, entry in desk.recorded().items() if entry["cut_at"]}, waiting)


@pytest.mark.parametrize("has_server", [True, False])
def test_a_session_that_tmux_destroys_is_one_line_and_the_rest_go_on(desk, has_server):
    desk.server("new-session", "-ds", "api")
    desk.start(desk.server.format("#D", "api"))
    rest = [desk.start()["session"]]
    if has_server:
        desk.reboot()
        desk.server.attach()
        desk.server("set-option", "-g", "destroy-unattached", "on")
    else:
        desk.crash()
        (desk.home / ".tmux.conf").write_text("set -g destroy-unattached on\n")
    result = desk.restore(check=False)
    (line,) = [line for line in result.stdout.splitlines() if "api:0" in line]
    assert "destroy-unattached" in line
    assert (result.returncode, result.stderr) == (1, "")
    assert [note["session"] for note in desk.resumes()] == rest * has_server


def test_a_failed_resume_stays_and_is_tried_again_in_the_same_pane(desk):
    desk.start()
    desk.reboot()
    (desk.home / "broken").touch()
    assert "claude ended at once" in desk.restore(check=False).stdout
    (desk.home / "broken").unlink()
    desk.restore()
    failed, resumed = desk.resumes()
    assert failed["pane"] == resumed["pane"]


def test_a_crashed_agent_returns_to_its_pane_wherever_that_is_now(desk):
    agent = desk.start()
    os.kill(agent["pid"], signal.SIGKILL)
    desk.wait_gone(agent)
    desk.expect_offered(agent)
    desk.server("join-pane", "-s", agent["pane"], "-t", "%0")
    desk.restore()
    assert [note["pane"] for note in desk.resumes()] == [agent["pane"]]


def test_run_from_the_agents_own_pane(desk):
    desk.start("%0")
    desk.reboot()
    desk.type("%0", f"'{desk.sandbox.root}/scripts/claude-status' restore")
    wait_for(lambda: "Resumed 1 conversation." in desk.text("%0"), lambda: desk.text("%0"))
    assert desk.resumes()[0]["pane"] != "%0"


def test_fifty_start_three_at_a_time_visible_first_and_once_each(desk):
    panes = [desk.server.window("work", command=["claude"]) for _ in range(50)]
    for pane in panes:
        desk.type(pane, "prompt")
    wait_for(lambda: len(desk.recorded()) == 50, timeout=120)
    desk.reboot()
    panes = [desk.server.window("work") for _ in range(50)]
    desk.server("select-window", "-t", panes[40])
    desk.server.attach()
    (desk.home / "hold").touch()
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(desk.restore) for _ in range(2)]
        wait_equal(lambda: len(desk.resumes()), 3)
        assert panes[40] in [note["pane"] for note in desk.resumes()]
        (desk.home / "hold").unlink()
        said = "".join(run.result().stdout for run in runs)
    assert said.count(": resumed") == 50
    assert sorted(note["pane"] for note in desk.resumes()) == sorted(panes)
    starting = most = 0
    for line in (desk.home / "notes").read_text().splitlines():
        if "--resume" in line:
            starting += ('"launched"' in line) - ('"ready"' in line)
            most = max(most, starting)
    assert most == 3
