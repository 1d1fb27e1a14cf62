"""A conversation starts by itself only with the limits, mode, wrapper and endpoint that it had."""

import json
import shutil
from pathlib import Path
from unittest import mock

import pytest

from claude_status.restore.record import record_file as record
from claude_status.system.processes import processes
from support import machine
from support.waiting import wait_equal, wait_for

BYPASS = "--dangerously-skip-permissions"
FIRST_RELEASE = Path(__file__).parents[2] / "fixtures/stored/resume-1.0.0.json"
exact = pytest.mark.skipif(machine.PROCESSES == "ps", reason="ps cannot tell these flags")


def flags_on_return(desk):
    desk.restore()
    return desk.resumes()[-1]["argv"][2:]


def expect_held(desk, why, *arguments):
    result = desk.restore(*arguments, check=False)
    assert result.returncode == 1
    assert f"held, as it would lack {why}" in result.stdout
    assert not desk.resumes()


def test_a_bypass_comes_back_with_its_limits_or_not_by_itself(played):
    (played.home / "deny.json").touch()
    flags = f"{BYPASS} --disallowedTools Bash --settings deny.json"
    played.start(
        command=f"claude {flags}", then=["prompt", "mode bypassPermissions"], cwd=played.home
    )
    played.reboot()
    (played.home / "deny.json").unlink()
    expect_held(played, "--settings deny.json")
    (played.home / "deny.json").touch()
    assert flags_on_return(played) == flags.split()


def test_a_held_conversation_says_why_and_takes_one_step(played):
    agent = played.start(command="""claude --settings '{"key":"secret"}'""")
    played.reboot()
    played.expect_offered()
    for _ in range(2):
        expect_held(played, "--settings")
    pane = wait_for(lambda: played.entry(agent)["held"] and played.entry(agent)["pane"])
    assert "is held. It would lack:\n  --settings" in played.text(pane)
    assert "secret" not in played.files()[0].read_text()
    assert "resumed without --settings" in played.restore("--yes").stdout
    assert [note["pane"] for note in played.resumes()] == [pane]


def test_on_a_terminal_it_asks(played):
    played.start(command="claude --new-limit")
    played.reboot()
    for answer, outcome in (("", "Resumed 0 of 1"), ("y", "Resumed 1 conversation.")):
        assert not played.resumes()
        said = played.restore(answers=answer + "\n", check=False).stdout
        assert "without --new-limit? [y/N]" in said
        assert outcome in said
    assert len(played.resumes()) == 1


def test_after_resurrect_a_badge_stays_until_it_is_resumed_by_hand(played):
    agent = played.start(command="claude --new-limit", then=["prompt", "finish"])
    played.reboot()
    pane = played.server.window("work")
    played.server.cli("restore", "--resurrected", "none", "0")
    wait_equal(lambda: played.server.state(pane), "question")
    assert "--new-limit" in played.text(pane)
    assert not played.resumes()
    played.type(pane, f"claude --resume {agent['session']} --new-limit")
    wait_equal(lambda: [row["state"] for row in played.board()], ["done"])
    assert "No conversation" in played.restore().stdout


@pytest.mark.parametrize("switch", ["mode plan", "footer   ⏸ plan mode on (shift+tab to cycle)"])
def test_the_mode_is_the_last_one(played, switch):
    agent = played.start(command=f"claude {BYPASS}", then=["prompt", "mode bypassPermissions"])
    wait_equal(lambda: played.entry(agent)["flags"], [BYPASS])
    played.tell(agent["pane"], switch)
    wait_for(lambda: "plan" in played.entry(agent)["flags"])
    played.kill_tracker(15)
    played.reboot()
    assert flags_on_return(played) == ["--permission-mode", "plan"]


def test_a_mode_that_was_written_as_the_agent_died(played):
    agent = played.start(command=f"claude {BYPASS}", then=["prompt", "mode bypassPermissions"])
    played.reboot()
    line = '{"type":"permission-mode","permissionMode":"plan"}\n'
    (played.home / f"{agent['session']}.jsonl").write_text(line)
    assert flags_on_return(played) == ["--permission-mode", "plan"]


@exact
def test_in_real_shells_only_what_has_no_more_power_comes_back(desk):
    """A launcher that execs is harmless, and an alias adds nothing. A wrapper or a limit holds."""
    (desk.home / "jail").write_text("claude\nexit\n")
    (desk.home / "launcher").write_text("exec env EDITOR=vi claude\n")
    launched = desk.start(command="sh ~/launcher")
    limits = {"its wrapper jail": "sh ~/jail"}
    if not machine.PROCESSES:  # only /proc tells of another's limits and namespaces
        limits["its ulimit"] = "(ulimit -n 99; exec claude)"
        unshare = "unshare --map-root-user --net"
        if not desk.sandbox.run("sh", "-c", f"{unshare} true").returncode:
            limits["its sandbox"] = f"{unshare} claude"
    for command in limits.values():
        desk.start(command=command)
    desk.reboot()
    pane = desk.server.window("work")
    desk.type(pane, f"alias claude='claude {BYPASS}'; echo set$((1))")
    wait_for(lambda: "set1" in desk.text(pane))
    said = desk.restore(check=False).stdout
    assert all(f"held, as it would lack {why}" in said for why in limits), said
    resumes = [(note["argv"], note["pane"]) for note in desk.resumes()]
    assert resumes == [(["--resume", launched["session"]], pane)]


def test_a_wrapper_holds(played):
    played.start(under=[["sh", "/home/me/jail"]])
    played.reboot()
    expect_held(played, "its wrapper jail")


@pytest.mark.parametrize(
    ("before", "after", "why"),
    [
        ("ANTHROPIC_API_KEY=secret", "", "ANTHROPIC_API_KEY (not set"),
        ("ANTHROPIC_BASE_URL=secret", "ANTHROPIC_BASE_URL=other", "its ANTHROPIC_BASE_URL"),
        ("", "CLAUDE_CONFIG_DIR=/other", "an unset CLAUDE_CONFIG_DIR"),
    ],
)
def test_the_panes_own_shell_must_have_the_same_endpoint(played, before, after, why):
    agent = played.start(command=f"{before} claude")
    played.reboot()
    pane = played.server.window("work")
    played.type(pane, f"export {after}")
    expect_held(played, why)
    assert "secret" not in played.files()[0].read_text()
    played.type(pane, f"unset CLAUDE_CONFIG_DIR && export {before}")
    played.restore()
    assert [note["session"] for note in played.resumes()] == [agent["session"]]


@pytest.mark.parametrize("name", [".claude-unwrapped", "claude-2.1"])
def test_a_launcher_script_that_execs_another_name_comes_back(played, name):
    played.write_program("claude", f"export DISABLE_AUTOUPDATER=1\nexec '/opt/{name}' \"$@\"")
    played.execs = {"claude": [f"/opt/{name}"]}
    played.start(command="claude --model opus --rc")
    played.reboot()
    assert flags_on_return(played) == ["--model", "opus"]


def test_a_launcher_script_does_not_give_back_a_bypass_that_was_switched_off(played):
    played.write_program("claude", f'exec /opt/claude {BYPASS} "$@"')
    played.execs = {"claude": ["/opt/claude", BYPASS]}
    kept = played.start(then=["prompt", "mode bypassPermissions"])
    lowered = played.start(then=["prompt", "mode plan"])
    wait_for(lambda: "plan" in played.entry(lowered)["flags"])
    played.reboot()
    assert f"would lack a start without {BYPASS}" in played.restore(check=False).stdout
    assert [note["session"] for note in played.resumes()] == [kept["session"]]


def test_an_agent_that_is_not_on_the_path_comes_back(played):
    shutil.move(played.bin / "claude", played.home / "claude")
    played.start(command=f"{played.home}/claude")
    played.reboot()
    assert flags_on_return(played) == []


@pytest.mark.parametrize("is_exact", [True, False], ids=["/proc", "ps"])
def test_a_prompt_that_mentions_a_flag_is_never_recorded_as_one(played, is_exact):
    prompt = f"why is {BYPASS} bad"
    with mock.patch.object(processes, "has_exact_argv", lambda: is_exact):
        entry = played.entry(played.start(command=f"claude {repr(prompt) if is_exact else prompt}"))
    assert (entry["flags"], bool(entry["missing"])) == ([], not is_exact)


def test_cursor_is_neither_listed_nor_resumed_as_claude(played):
    shell = played.server.shell(played.server.window("cursor"))
    payload = {"session_id": "cursors", "cursor_version": "2026.1"}
    played.hook(shell.pid, "claude", "UserPromptSubmit", payload, **shell.env)
    agent = played.start()
    assert [row["session_id"] for row in played.board()] == [agent["session"]]
    played.crash()
    played.expect_offered(agent)


def test_of_the_first_releases_record_only_a_bypass_is_held():
    entries = record.Record.read(str(FIRST_RELEASE)).entries.values()
    assert {(*entry.flags, bool(entry.missing)) for entry in entries} == {
        ("--model", "opus", "--permission-mode", "acceptEdits", False),
        (BYPASS, True),
        ("--allow-all-tools", True),
    }
    before = json.loads(FIRST_RELEASE.read_text())["entries"].values()
    assert all(old.items() <= new._asdict().items() for old, new in zip(before, entries))


def move_to_another_host(played, change):
    played.crash()
    wait_for(lambda: all(entry["cut_at"] for entry in played.recorded().values()))
    played.kill_tracker(15)
    (file,) = played.files()
    moved = played.state.with_name("old-name") / "resume" / file.name
    moved.parent.mkdir(parents=True)
    moved.write_text(json.dumps(change(json.loads(file.read_text()))))
    file.unlink()
    return moved


def test_the_record_is_found_after_the_host_name_changes(played):
    agent = played.start()
    moved = move_to_another_host(played, lambda content: content)
    played.expect_offered(agent)
    wait_equal(lambda: (len(played.recorded()), moved.exists()), (1, False))


def test_the_record_of_another_machine_is_taken_only_when_named(played):
    def elsewhere(content):
        for entry in content["entries"].values():
            entry["started"] = "another-boot:1"
        return {**content, "machine": ""}

    agent = played.start()
    moved = move_to_another_host(played, elsewhere)
    assert "--from-host old-name" in played.restore().stdout
    assert moved.exists()
    played.reboot()
    played.restore("--from-host", "old-name")
    assert [note["session"] for note in played.resumes()] == [agent["session"]]
    wait_for(lambda: not moved.exists())


def test_a_socket_is_known_by_any_of_its_paths(played):
    agent = played.start()
    played.crash()
    (played.home / "link").symlink_to(played.home)
    other = played.home / "link" / Path(played.server.socket).name
    assert agent["session"] in played.cli("restore", "--dry-run", "--socket", other).stdout
