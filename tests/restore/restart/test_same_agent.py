"""`restart` knows that the same agent can start again before it ends one, and loses nothing."""

import json
import shutil
import sys

import pytest

from claude_status.agents.builtin.claude.wakeups import last_wakeup
from claude_status.core.errors import UserError
from claude_status.restore.restart import callers, programs, readiness
from support import machine
from support.restarts import RESTS, board, expect_back, restart
from support.sandbox import is_running
from support.waiting import wait_equal, wait_for

CLEAN_UP = "mkdir -p scratch; claude; rm -rf scratch"
BOX = f"{'─' * 20}\n❯\n{'─' * 20}\n"
STASHED, LIMITED = "it has a stashed draft", "it will go on when its usage limit resets"

pytestmark = pytest.mark.skipif(machine.PROCESSES == "ps", reason="ps cannot tell an environment")


def start_in_shells(desk, lines, then):
    """An agent for each shell and line. Shells that are not installed are left out."""
    # Without this folder, fish starts to read every manual page.
    (desk.home / ".local/share/fish/generated_completions").mkdir(parents=True, exist_ok=True)
    return [
        desk.start(desk.server.window("work", command=[f"exec {shell}"], cwd=desk.home), line, then)
        for shell, line in lines.items()
        if shutil.which(shell.split()[0])
    ]


def expect_left(desk, agent, why):
    result = restart(desk, "--pane", agent["pane"], "--yes", check=False)
    assert (result.returncode, f"not restarted, as {why}" in result.stdout) == (1, True), result
    assert desk.is_running(agent)


def test_it_gets_the_environment_that_it_had_through_no_file_or_argument(desk):
    pane = desk.server.window("work")
    desk.type(pane, "export GH_TOKEN=admin SSH_AUTH_SOCK=/agent; own=read; unset HISTFILE")
    own = "GH_TOKEN=$own-only ANTHROPIC_MODEL=x ODD=$'a\\n\\xff b' EMPTY="
    command = f"(umask 027; exec nice -n 3 env -u SSH_AUTH_SOCK {own} claude)"
    agent = desk.start(pane, command, RESTS)
    for count in (1, 2):
        restart(desk, "--pane", pane)
        wait_equal(lambda: len(desk.resumes()), count)
        desk.tell(pane, "box")
    old, *new = desk.notes("launched")
    assert (old["env"]["GH_TOKEN"], "SSH_AUTH_SOCK" in old["env"]) == ("read-only", False)
    tells_umask = sys.platform == "linux" and not machine.PROCESSES
    for member in ("env", "niceness", "cwd", *["umask"] * tells_umask):
        assert [each[member] for each in new] == [old[member]] * 2
    assert not is_running(agent["pid"])
    files = [path for path in desk.sandbox.state.rglob("*") if path.is_file()]
    assert not any(b"read-only" in path.read_bytes() for path in files if path.exists())
    assert "read-only" not in desk.server("capture-pane", "-pJS-", "-t", pane)
    assert not list(desk.sandbox.state.glob("*.socket"))


def test_each_shell_drops_the_rest_of_its_line_and_gets_a_tidy_terminal(desk):
    """These agents die of the signal as Codex does, and leave their screen and modes behind."""
    lines = dict.fromkeys(["bash --norc", "zsh -f", "sh"], f"try() {{ {CLEAN_UP}; }}; try")
    lines["fish"] = f"function try; {CLEAN_UP}; end; try"
    desk.server("set", "-s", "extended-keys", "on", check=False)  # tmux 3.1 has none
    agents = start_in_shells(desk, lines, ("prompt", "finish", "messy alternate"))
    agents.append(desk.start(then=("prompt", "finish", "messy main")))
    restart(desk, "--all", "--yes")
    expect_back(desk, *agents)
    assert (desk.home / "scratch").is_dir()
    for agent in agents:
        assert desk.server.format("#{alternate_on}#{mouse_any_flag}", agent["pane"]) == "00"
        assert "─" not in desk.text(agent["pane"])


def test_one_under_a_real_subshell_is_left(desk):
    agent = desk.start(command=f"({CLEAN_UP})", then=RESTS, cwd=desk.home)
    expect_left(desk, agent, "a script or subshell")


@pytest.mark.parametrize("caller", [["sh", "-c", CLEAN_UP], ["sh", "try.sh"]])
def test_one_under_a_script_is_left(played, caller):
    expect_left(played, played.start(under=[caller], then=RESTS), "a script or subshell")


@pytest.mark.parametrize(
    ("script", "is_safe"),
    [
        ("claude", True),
        ("cd '/my work' && A=1 /opt/claude --model 'a; b' 2>&1", True),
        ('claude; exec "$SHELL" -l', True),
        ("npx claude", True),
        ("claude; rm -rf scratch", False),
        ("claude && git reset --hard; exec bash", False),
        ("claude\nrm x", False),
        ("trap 'rm x' EXIT; claude", False),
        ("cd $(claude) && claude", False),
        ('env A="$(claude)" rm x', False),
        ("while :; do claude; done", False),
        ("try claude", False),
    ],
)
def test_which_commands_end_with_their_agent(script, is_safe):
    assert callers.ends_with_agent(["-zsh", "-lc", script], ["claude"]) is is_safe


def test_it_comes_back_at_a_prompt_of_any_look(desk):
    looks = {"bash --norc": "PS1='work: '", "zsh -f": "PS1='why? '"}
    looks["fish"] = "function fish_prompt; end"
    agents = start_in_shells(desk, {sh: f"{look}; claude" for sh, look in looks.items()}, RESTS)
    restart(desk, "--all", "--yes")
    expect_back(desk, *agents)


def test_one_whose_program_would_not_start_is_left(played):
    agent = played.start(then=RESTS)
    played.write_program("claude", "echo 'not installed' >&2; exit 1")
    expect_left(played, agent, "claude does not start (not installed)")
    (played.bin / "claude").unlink()
    expect_left(played, agent, "the program claude is missing")


@pytest.mark.parametrize("first_line", ["#!/gone/python -I", "#!/usr/bin/env gone"])
def test_a_script_needs_its_interpreter(tmp_path, first_line):
    (tmp_path / "wren").write_text(f"{first_line}\n")
    (tmp_path / "wren").chmod(0o755)
    with pytest.raises(UserError, match=r"interpreter of wren, \S*gone"):
        programs.find("wren", {"PATH": str(tmp_path)})


def test_a_panes_own_command_is_left_if_a_new_pane_has_no_shell_of_ours(played):
    agent = played.start(command="exec claude", then=RESTS)
    played.server.options["", "default-command"] = "nu"
    expect_left(played, agent, "it is its pane's own command")


def test_one_that_is_left_after_a_wait_is_reported(played):
    agent = played.start(then=(*RESTS, "footer   draft stashed"))
    client = played.server.attach()
    assert f"pending, as {STASHED}" in restart(played, "--pane", agent["pane"]).stdout
    (played.bin / "claude").unlink()
    played.tell(agent["pane"], "box")
    wait_for(lambda: "was not restarted" in "".join(client.messages))


def test_one_whose_conversation_has_moved_to_the_background_is_left(played):
    agent = played.start(then=RESTS)
    status = {"pid": agent["pid"], "status": "idle", "parkedJobId": agent["session"][:8]}
    (played.home / ".claude/sessions").mkdir(parents=True)
    (played.home / f".claude/sessions/{agent['pid']}.json").write_text(json.dumps(status))
    wait_for(
        lambda: "status file idle" in played.server.cli("explain", "--pane", agent["pane"]).stdout
    )
    expect_left(played, agent, "its pane only shows a conversation that runs in the background")


def test_after_a_wait_it_also_waits_for_the_user_to_stop_typing(played):
    agent = played.start(then=(*RESTS, "prompt"))
    restart(played, "--pane", agent["pane"])
    played.server.attach().go(agent["pane"])
    played.tell(agent["pane"], "finish")
    wait_equal(lambda: list(board(played)["restarts"].values()), ["someone is using its pane"])


def test_its_mute_stays(played):
    agent = played.start(then=RESTS)
    played.server.cli("mute", "2h", "--pane", agent["pane"])
    [until] = board(played)["muted"].values()
    restart(played, "--pane", agent["pane"])
    expect_back(played, agent)
    assert board(played)["muted"] == {board(played)["agents"][0]["id"]: until}


@pytest.mark.parametrize(
    ("kind", "screen", "why"),
    [
        ("claude", f"  tmux focu… · draft stashed\n{BOX}  ⏸ manual mode on", STASHED),
        ("claude", f"{BOX}  ⏸ manual mode on    ● high · /effort · › stashed\n", STASHED),
        (
            "claude",
            f"{BOX}  ⚠ Usage limit reached\n    Continuing\n    automatically at 3pm",
            LIMITED,
        ),
        (
            "claude",
            f"● Your changes are stashed\n  Continuing shortly\n{BOX}  ⏸ manual mode on",
            "",
        ),
        ("copilot", f"{BOX} ← open sidebar · ? help      stashed · mock", STASHED),
        ("copilot", f"● I stashed them\n{BOX} ← open sidebar · ? help", ""),
        ("grok", "  ╭──────── Stashed ─╮\n  │ ❯                │\n  ╰─────────── mock ─╯", STASHED),
    ],
)
def test_what_would_be_lost_outside_the_prompt_box(kind, screen, why):
    assert readiness.unsaved(kind, screen) == why


def logged(result, at="2027-01-02T09:00:00Z"):
    return json.dumps({"timestamp": at, "toolUseResult": result}).encode()


WAKEUP = {"scheduledFor": 5000}
CRON = {"id": "a1", "humanSchedule": "Every day", "recurring": True, "nextFireAt": 7000}
CLEAR = {"timestamp": "2027-01-02T09:00:00Z", "message": {"content": "<command-name>/clear</"}}


@pytest.mark.parametrize(
    ("lines", "due"),
    [
        ([logged(WAKEUP), logged("an error"), b'{"toolUseResult": {"sch'], 5),
        ([logged(WAKEUP), logged({"scheduledFor": 0, "stopped": True})], 0),
        ([logged(WAKEUP, at="1999-01-01T00:00:00Z")], 0),
        ([logged(CRON)], float("inf")),
        ([logged({**CRON, "recurring": False})], 7),
        ([logged({**CRON, "durable": True})], 0),
        ([logged(CRON), logged({"id": "a1"})], 0),
        ([json.dumps(CLEAR).encode()], None),
    ],
)
def test_claudes_transcript_tells_its_wakeups(lines, due):
    assert last_wakeup(lines, started_at=1e9) == due


def test_one_without_hooks_whose_wakeups_we_cannot_see_needs_a_yes(played):
    agent = played.start(command="gemini", then=("prompt", "start", "box"))
    played.reboot()
    played.has_hooks = False
    played.restore()
    agent = played.tell(played.resumes()[0]["pane"], "box")
    expect_left(played, agent, "it would lack any wakeup or background work")
