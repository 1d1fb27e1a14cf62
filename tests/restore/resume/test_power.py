"""A conversation starts by itself only with the limits, mode, wrapper and endpoint that it had."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from claude_status.restore.record import record_file as record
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


@exact
def test_a_bypass_comes_back_with_its_limits_or_not_by_itself(desk):
    (desk.home / "deny.json").touch()
    flags = f"{BYPASS} --disallowedTools Bash --settings deny.json"
    desk.start(command=f"claude {flags}", then=["prompt", "mode bypassPermissions"], cwd=desk.home)
    desk.reboot()
    (desk.home / "deny.json").unlink()
    expect_held(desk, "--settings deny.json")
    (desk.home / "deny.json").touch()
    assert flags_on_return(desk) == flags.split()


@exact
def test_a_held_conversation_says_why_and_takes_one_step(desk):
    agent = desk.start(command="""claude --settings '{"key":"secret"}'""")
    desk.reboot()
    desk.expect_offered()
    for _ in range(2):
        expect_held(desk, "--settings")
    pane = wait_for(lambda: desk.entry(agent)["held"] and desk.entry(agent)["pane"])
    assert "is held. It would lack:\n  --settings" in desk.text(pane)
    assert "secret" not in desk.files()[0].read_text()
    assert "resumed without --settings" in desk.restore("--yes").stdout
    assert [note["pane"] for note in desk.resumes()] == [pane]


@exact
def test_on_a_terminal_it_asks(desk):
    desk.start(command="claude --new-limit")
    desk.reboot()
    desk.server.window("work")
    question = "without --new-limit? [y/N]"
    for answer, outcome in (("", "Resumed 0 of 1"), ("y", "Resumed 1 conversation.")):
        assert not desk.resumes()
        desk.type("%0", f"clear; '{desk.sandbox.root}/scripts/claude-status' restore")
        wait_for(lambda: desk.text("%0").rstrip().endswith(question), lambda: desk.text("%0"))
        desk.type("%0", answer)
        wait_for(lambda outcome=outcome: outcome in desk.text("%0"), lambda: desk.text("%0"))
    assert len(desk.resumes()) == 1


@exact
def test_after_resurrect_a_badge_stays_until_it_is_resumed_by_hand(desk):
    agent = desk.start(command="claude --new-limit", then=["prompt", "finish"])
    desk.reboot()
    pane = desk.server.window("work")
    desk.server.cli("restore", "--resurrected", "none", "0")
    wait_equal(lambda: desk.server.format("#{@claude_status}", pane), "question")
    assert "--new-limit" in desk.text(pane)
    assert not desk.resumes()
    desk.type(pane, f"claude --resume {agent['session']} --new-limit")
    wait_equal(lambda: [row["state"] for row in desk.sandbox.board()], ["done"])
    assert "No conversation" in desk.restore().stdout


@pytest.mark.parametrize("switch", ["mode plan", "shift-tab"])
def test_the_mode_is_the_last_one(desk, switch):
    agent = desk.start(command=f"claude {BYPASS}", then=["prompt", "mode bypassPermissions"])
    wait_equal(lambda: desk.entry(agent)["flags"], [BYPASS])
    desk.tell(agent["pane"], switch)
    wait_for(lambda: "plan" in desk.entry(agent)["flags"])
    desk.sandbox.kill_tracker(15)
    desk.reboot()
    assert flags_on_return(desk) == ["--permission-mode", "plan"]


def test_a_mode_that_was_written_as_the_agent_died(desk):
    agent = desk.start(command=f"claude {BYPASS}", then=["prompt", "mode bypassPermissions"])
    desk.reboot()
    line = '{"type":"permission-mode","permissionMode":"plan"}\n'
    (desk.home / f"{agent['session']}.jsonl").write_text(line)
    assert flags_on_return(desk) == ["--permission-mode", "plan"]


def test_a_wrapper_holds_and_a_launcher_does_not(desk):
    (desk.home / "jail").write_text("claude\nexit\n")
    (desk.home / "launcher").write_text("exec env EDITOR=vi claude\n")
    desk.start(command="sh ~/jail")
    launched = desk.start(command="sh ~/launcher")
    desk.reboot()
    assert "would lack its wrapper jail" in desk.restore(check=False).stdout
    assert [note["session"] for note in desk.resumes()] == [launched["session"]]


@pytest.mark.skipif(machine.PROCESSES != "", reason="only /proc tells of namespaces")
def test_a_wrapper_that_execs_into_a_namespace_holds(desk):
    unshare = ["unshare", "--map-root-user", "--net"]
    if not shutil.which("unshare") or subprocess.run([*unshare, "true"], check=False).returncode:
        pytest.skip("this system allows no namespace")
    desk.start(command=" ".join([*unshare, "claude"]))
    desk.reboot()
    expect_held(desk, "its sandbox")


@pytest.mark.parametrize(
    ("before", "after", "why"),
    [
        ("ANTHROPIC_API_KEY=secret", "", "ANTHROPIC_API_KEY (not set"),
        ("ANTHROPIC_BASE_URL=secret", "ANTHROPIC_BASE_URL=other", "its ANTHROPIC_BASE_URL"),
        ("", "CLAUDE_CONFIG_DIR=/other", "an unset CLAUDE_CONFIG_DIR"),
    ],
)
def test_the_panes_own_shell_must_have_the_same_endpoint(desk, before, after, why):
    agent = desk.start(command=f"{before} claude")
    desk.reboot()
    pane = desk.server.window("work")
    desk.type(pane, f"export A=1 {after}; echo set$A")
    wait_for(lambda: "set1" in desk.text(pane))
    expect_held(desk, why)
    assert "secret" not in desk.files()[0].read_text()
    desk.type(pane, f"unset CLAUDE_CONFIG_DIR; export A=2 {before}; echo set$A")
    wait_for(lambda: "set2" in desk.text(pane))
    desk.restore()
    assert [note["session"] for note in desk.resumes()] == [agent["session"]]


def test_an_alias_adds_no_power(desk):
    desk.start()
    desk.reboot()
    pane = desk.server.window("work")
    desk.type(pane, f"alias claude='claude {BYPASS}'; echo set$((1))")
    wait_for(lambda: "set1" in desk.text(pane))
    desk.restore()
    assert [(BYPASS in n["argv"], n["pane"]) for n in desk.resumes()] == [(False, pane)]


@exact
@pytest.mark.parametrize("name", [".claude-unwrapped", "claude-2.1"])
def test_a_launcher_script_that_execs_another_name_comes_back(desk, name):
    program = desk.home / name
    source = (desk.sandbox.bin / "claude").read_text()
    program.write_text(source.replace("os.path.basename(sys.argv[0])", "'claude'"))
    program.chmod(0o755)
    desk.sandbox.program("claude", f"export DISABLE_AUTOUPDATER=1\nexec '{program}' \"$@\"")
    desk.start(command="claude --model opus --rc")
    desk.reboot()
    assert flags_on_return(desk) == ["--model", "opus"]


@exact
def test_a_launcher_script_does_not_give_back_a_bypass_that_was_switched_off(desk):
    program = shutil.move(desk.sandbox.bin / "claude", desk.home / "claude")
    desk.sandbox.program("claude", f"exec '{program}' {BYPASS} \"$@\"")
    kept = desk.start(then=["prompt", "mode bypassPermissions"])
    lowered = desk.start(then=["prompt", "mode plan"])
    wait_for(lambda: "plan" in desk.entry(lowered)["flags"])
    desk.reboot()
    assert f"would lack a start without {BYPASS}" in desk.restore(check=False).stdout
    assert [note["session"] for note in desk.resumes()] == [kept["session"]]


@pytest.mark.skipif(machine.PROCESSES != "", reason="only /proc tells of another's limits")
def test_a_ulimit_that_a_launcher_set_holds(desk):
    desk.start(command="(ulimit -n 99; exec claude)")
    desk.reboot()
    expect_held(desk, "its ulimit")


def test_an_agent_that_is_not_on_the_path_comes_back(desk):
    shutil.move(desk.sandbox.bin / "claude", desk.home / "claude")
    desk.start(command="~/claude")
    desk.reboot()
    assert flags_on_return(desk) == []


def test_a_prompt_that_mentions_a_flag_is_never_recorded_as_that_flag(desk):
    entry = desk.entry(desk.start(command=f"claude 'why is {BYPASS} bad'"))
    assert entry["flags"] == []
    assert bool(entry["missing"]) == (machine.PROCESSES == "ps")


def test_cursor_is_neither_listed_nor_resumed_as_claude(desk):
    pane = desk.server.window("cursor")
    hook = f"'{desk.sandbox.root}/scripts/hook' claude UserPromptSubmit"
    payload = json.dumps({"session_id": "cursors", "cursor_version": "2026.1"})
    desk.type(pane, f"echo '{payload}' | {hook}; echo sent$((1))")
    wait_for(lambda: "sent1" in desk.text(pane))
    agent = desk.start()
    assert [row["session_id"] for row in desk.sandbox.board()] == [agent["session"]]
    desk.crash()
    desk.expect_offered(agent)


def test_of_the_first_releases_record_only_a_bypass_is_held():
    entries = record.Record.read(str(FIRST_RELEASE)).entries.values()
    assert {(*entry.flags, bool(entry.missing)) for entry in entries} == {
        ("--model", "opus", "--permission-mode", "acceptEdits", False),
        (BYPASS, True),
        ("--allow-all-tools", True),
    }
    before = json.loads(FIRST_RELEASE.read_text())["entries"].values()
    assert all(old.items() <= new._asdict().items() for old, new in zip(before, entries))


def move_to_another_host(desk, monkeypatch, change):
    monkeypatch.setattr(type(desk.sandbox), "state", desk.sandbox.state)  # it takes any host's
    desk.crash()
    wait_for(lambda: all(entry["cut_at"] for entry in desk.recorded().values()))
    desk.sandbox.kill_tracker(15)
    (file,) = desk.files()
    moved = desk.sandbox.state.with_name("old-name") / "resume" / file.name
    moved.parent.mkdir(parents=True)
    moved.write_text(json.dumps(change(json.loads(file.read_text()))))
    file.unlink()
    return moved


def test_the_record_is_found_after_the_host_name_changes(monkeypatch, desk):
    agent = desk.start()
    moved = move_to_another_host(desk, monkeypatch, lambda content: content)
    desk.expect_offered(agent)
    wait_equal(lambda: (len(desk.recorded()), moved.exists()), (1, False))


def test_the_record_of_another_machine_is_taken_only_when_named(monkeypatch, desk):
    def elsewhere(content):
        for entry in content["entries"].values():
            entry["started"] = "another-boot:1"
        return {**content, "machine": ""}

    agent = desk.start()
    moved = move_to_another_host(desk, monkeypatch, elsewhere)
    assert "--from-host old-name" in desk.restore().stdout
    assert moved.exists()
    desk.restore("--from-host", "old-name")
    assert [note["session"] for note in desk.resumes()] == [agent["session"]]
    wait_for(lambda: not moved.exists())


def test_a_socket_is_known_by_any_of_its_paths(desk):
    agent = desk.start()
    desk.crash()
    (desk.home / "link").symlink_to(desk.server.socket.parent)
    other = desk.home / "link" / desk.server.socket.name
    assert agent["session"] in desk.sandbox.cli("restore", "--dry-run", "--socket", other).stdout


def test_names_that_tmux_escapes_stay_as_they_were(desk):
    shown = "#{session_name} #{window_name}"
    before = {}
    for name in ("$work", "a\\b ${c}"):
        pane = desk.server("new-session", "-dPF", "#{pane_id}", "-s", name)
        desk.server("rename-window", "-t", pane, name)
        before[desk.start(pane)["session"]] = desk.server.format(shown, pane)
    desk.crash()
    desk.restore()
    assert {n["session"]: desk.server.format(shown, n["pane"]) for n in desk.resumes()} == before
